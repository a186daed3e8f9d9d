"""Reports, for people. Everything goes out as `Text`, so that nothing in a user's words is taken for markup."""

from __future__ import annotations

from collections.abc import Iterable

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from stepwatch.protocols.display import clock, printable
from stepwatch.protocols.report import Finding, Report, Segment
from stepwatch.storage.reviews import Review
from stepwatch.tools.cli.words import VERDICT_COLOURS

WIDEST_BAR = 40


def print_report(report: Report, console: Console, review: Review | None = None) -> None:
    review = review or Review()
    console.print(plain(f"{report.procedure}: ", "bold") + _verdict(report, review))
    facts = [f"run {report.run}", f"revision {report.revision}", report.status, clock(report.duration)]
    if report.dropped_frames:
        facts.append(f"dropped frames: {report.dropped_frames}")
    console.print(plain(", ".join(facts), "dim"))
    console.print(plain(f"{report.source}, started {report.started_at}", "dim"))
    if report.labels:
        console.print(plain(", ".join(f"{name}: {value}" for name, value in report.labels.items())))
    if report.reason:
        console.print(plain(f"Reason: {report.reason}", "yellow"))
    if review.mending:
        console.print(plain(f"The step times were checked in review{_by(review.mending.by)}."))
    for note in report.notes:
        console.print(plain(f"Note: {note}"))
    bar_width = max(min(WIDEST_BAR, console.width - 55), 0)
    mended = review.mending.segments if review.mending and review.mending.segments != report.segments else []
    sections = {
        "Timeline": _timeline(report.segments, report.duration, bar_width),
        "Timeline, as mended in review": _timeline(mended, report.duration, bar_width),
        "Could not see": _timed((gap.start, f"{gap.end - gap.start:.1f} s, {gap.view}") for gap in report.gaps),
        "Objects": _timed((span.start, f"{span.object}: {span.state}") for span in report.states),
        "Checks": _timed(
            (check.t, f"{check.step}: {check.question} {check.answer.capitalize()}.") for check in report.checks
        ),
        "Findings": _sentences(report.findings, "red", review),
        "Unsure": _sentences(report.unsure, "yellow", review),
    }
    for title, table in sections.items():
        if table.row_count:
            console.print(Text(f"\n{title}", "bold"))
            console.print(Padding.indent(table, 2))


def plain(words: str, style: str = "") -> Text:
    """Words that are shown just as they are."""
    return Text.assemble((printable(words), style))


def _verdict(report: Report, review: Review) -> Text:
    outcome = review.outcome(report)
    if outcome == "cleared":
        return plain(f"{report.verdict}, but every finding was dismissed in review", "bold")
    upheld = ", but the review found a mistake" * (outcome == "upheld" and report.verdict != "deviated")
    return plain(report.verdict + upheld, f"bold {VERDICT_COLOURS['deviated' if upheld else report.verdict]}")


def _by(name: str) -> str:
    return f" by {name}" if name else ""


def _timeline(segments: list[Segment], duration: float, bar_width: int) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(justify="right", no_wrap=True)
    table.add_column(justify="right", no_wrap=True)
    table.add_column(overflow="fold")
    table.add_column(no_wrap=True, style="cyan")
    length = max([duration, *(segment.end for segment in segments)])
    for segment in segments:
        table.add_row(
            plain(clock(segment.start)),
            plain(f"{segment.end - segment.start:.1f} s", "dim"),
            plain(segment.step) if segment.step else plain("(something else)", "italic"),
            plain(_bar(segment, length, bar_width)),
        )
    return table


def _bar(segment: Segment, length: float, width: int) -> str:
    if length <= 0 or width == 0:
        return ""
    first = min(round(segment.start / length * width), width - 1)
    return " " * first + "█" * max(round(segment.end / length * width) - first, 1)


def _timed(rows: Iterable[tuple[float, str | Text]]) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(justify="right", no_wrap=True)
    table.add_column(overflow="fold")
    for t, words in rows:
        table.add_row(plain(clock(t)), words if isinstance(words, Text) else plain(words))
    return table


def _sentences(findings: list[Finding], style: str, review: Review) -> Table:
    rows = []
    for finding in findings:
        # Never 100%: rounding must not claim certainty.
        facts = [finding.kind.replace("_", " "), f"confidence {min(finding.confidence, 0.99):.0%}"]
        if finding.corrected:
            facts.append("put right later")
        sentence = plain(finding.explanation, "dim" if review.of(finding) == "dismissed" else style)
        sentence += plain(f" ({', '.join(facts)})", "dim")
        if decided := review.decisions.get(finding.id):
            sentence = plain(f"{decided.decision.capitalize()} in review{_by(decided.by)}: ", "bold") + sentence
        rows.append((finding.start, sentence))
    return _timed(rows)
