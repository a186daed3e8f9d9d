"""`stepwatch report`: stored runs and their debriefs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from stepwatch.protocols.display import clock, printable
from stepwatch.protocols.report import Report
from stepwatch.tools.cli.options import database_option, json_option
from stepwatch.tools.cli.words import STANDARD_OUTPUT, VERDICT_COLOURS, show_report

if TYPE_CHECKING:
    from stepwatch.storage import Store

MAX_NAME_PART = 60
TO_A_FILE: dict[str, Any] = {"metavar": "[FILE]", "is_flag": False, "flag_value": STANDARD_OUTPUT}


@click.command("report")
@click.argument("run", required=False)
@database_option
@json_option
@click.option("--revision", type=click.IntRange(min=1), metavar="N", help="This revision of RUN, not its latest.")
@click.option(
    "--keyframes",
    type=Path,
    metavar="DIR",
    help="Write the findings' pictures into this folder, as JPEG files.",
)
@click.option("--html", **TO_A_FILE, help="Write the debrief as one file that needs no other, and prints well.")
@click.option("--csv", **TO_A_FILE, help="Write a row for each finding, and one for each run without any.")
def command(
    run: str | None,
    db: Path,
    as_json: bool,
    revision: int | None,
    keyframes: Path | None,
    html: str | None,
    csv: str | None,
) -> None:
    """Show a stored run's report, or list every run.

    RUN is a run's id, the beginning of it, or `last`. Without a FILE, --html and --csv write to standard output.
    """
    from stepwatch.storage import Store
    from stepwatch.storage.reviews import review_of

    if revision is not None and run is None:
        raise click.UsageError("--revision needs a RUN")
    if as_json + [html, csv].count(STANDARD_OUTPUT) > 1:
        raise click.UsageError("only one of --json, --html and --csv can write to standard output; give a FILE")
    with Store(db, create=False) as store:
        chosen = None if run is None else _to_show(store, store.report(store.resolve_run(run), revision))
        if exported := html is not None or csv is not None:
            from stepwatch.tools.cli.report_files import export

            export(store, chosen, lambda report: _to_show(store, report), html=html, csv=csv)
        reports: Iterable[Report] = [chosen] if chosen else (_to_show(store, each) for each in store.reports())
        shown = as_json or (chosen is not None and not exported)
        for report in _saving_keyframes(reports, store, keyframes) if keyframes else reports if shown else ():
            if shown:
                show_report(report, as_json=as_json, review=None if as_json else review_of(store, report.run))
        if not (shown or exported):
            click.echo("\n".join(_lines(store)) or "No runs are stored.")


def _lines(store: Store) -> Iterator[str]:
    from stepwatch.storage.reports import listing

    verdicts = {name: click.style(f"{name:<12}", colour, bold=True) for name, colour in VERDICT_COLOURS.items()}
    for run, started_at, duration, status, verdict, found, dismissed, procedure, source in listing(store.database):
        if verdict is None and status != "running":
            report = _to_show(store, store.report(run))
            verdict, found = report.verdict, len(report.findings)
        yield (
            printable(f"{run}  {started_at}  {clock(duration):>9}  {status:<11}  ")
            + verdicts[verdict or "inconclusive"]
            + printable(f"  {found} found{f', {dismissed} dismissed' * bool(dismissed)}  {procedure}  {source}")
        )


def _to_show(store: Store, report: Report) -> Report:
    if report.revision or report.status == "running":
        return report
    from stepwatch.pipelines.debriefing import report_to_show  # slow to import, and seldom needed

    return report_to_show(store, report.run)


def _saving_keyframes(reports: Iterable[Report], store: Store, folder: Path) -> Iterator[Report]:
    written = 0
    for report in reports:
        for part, findings in (("finding", report.findings), ("unsure", report.unsure)):
            for number, finding in enumerate(findings, 1):
                if finding.keyframe is not None:
                    name = f"{_safe(report.run)}-r{report.revision}-{part}{number}-{_safe(finding.id)}.jpg"
                    _write(folder / name, store.keyframe(finding.keyframe))
                    written += 1
        yield report
    click.echo(f"Pictures written to {click.format_filename(folder)}: {written}", err=True)


def _safe(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", text)[:MAX_NAME_PART].strip("-") or "_"


def _write(path: Path, jpeg: bytes) -> None:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        path.write_bytes(jpeg)
    except OSError as error:
        raise click.ClickException(f"{path}: cannot write the picture: {error.strerror}") from error
