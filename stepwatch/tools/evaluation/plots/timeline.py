"""One run: a row for each step, with its labelled, live and final times and what was held against it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from stepwatch.protocols.report import Segment
from stepwatch.tools.evaluation.measures.segmentation import stretches_of
from stepwatch.tools.evaluation.outcome import Outcome
from stepwatch.tools.evaluation.plots.drawing import BLUE, GREY, ORANGE, RED, SKY, caption

Rows = dict[str | None, int]

LANE = 0.26  # of a row
ROW_INCHES = 0.32
TALLEST_INCHES = 80
OTHER = "(something else)"


def draw_timeline(figure: Figure, outcome: Outcome) -> None:
    rows: Rows = {step: row for row, step in enumerate([*outcome.task.procedure.by_id, None])}
    figure.set_size_inches(12, min(1.6 + ROW_INCHES * len(rows), TALLEST_INCHES))
    axes = figure.subplots()
    for row in range(0, len(rows), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="#f3f3f3", linewidth=0, zorder=0)
    _lane(axes, rows, outcome.truth.segments, -LANE, GREY, "truth")
    _lane(axes, rows, _live_segments(outcome), 0, SKY, "live")
    _lane(axes, rows, outcome.conclusion.segments, LANE, BLUE, "final")
    _marks(axes, rows, outcome)

    axes.set_yticks(range(len(rows)), [caption(step or OTHER) for step in rows])
    axes.set(xlabel="seconds", ylim=(len(rows) - 0.5, -0.5))
    axes.tick_params(axis="y", length=0)
    axes.margins(x=0.015)
    _remarks(axes, rows, outcome)
    labels = "correct" if outcome.truth.correct else "faulty"
    name = caption(f"{outcome.task.name} / {outcome.run}", 60)
    axes.set_title(f"{name}: labelled {labels}, verdict {outcome.conclusion.verdict}", loc="left")
    figure.legend(loc="outside lower center", ncols=6, frameon=False)


def _live_segments(outcome: Outcome) -> list[Segment]:
    edges = np.append(outcome.times, 2 * outcome.times[-1] - outcome.times[-2:][0])
    return [Segment(step, edges[first], edges[stop]) for step, first, stop in stretches_of(outcome.live)]


def _lane(axes: Axes, rows: Rows, segments: Sequence[Segment], offset: float, colour: str, name: str) -> None:
    places = [rows[segment.step] + offset for segment in segments]
    starts, ends = [segment.start for segment in segments], [segment.end for segment in segments]
    axes.hlines(places, starts, ends, colors=colour, linewidth=5.5, label=name)


def _marks(axes: Axes, rows: Rows, outcome: Outcome) -> None:
    warned = [(t, finding.step) for t, state, finding in outcome.changes if state == "raised"]
    found = [(finding.start, finding.step) for finding in outcome.conclusion.findings]
    unsure = [(entry.start, entry.step) for entry in outcome.conclusion.unsure]
    for name, marks, marker, face, edge in (
        ("live warning", warned, "v", ORANGE, "black"),
        ("unsure", unsure, "o", "white", RED),
        ("finding", found, "X", RED, "black"),
    ):
        times, places = [t for t, _ in marks], [rows[step] for _, step in marks]
        axes.scatter(times, places, 70, marker=marker, facecolor=face, edgecolor=edge, label=name, zorder=3)


def _remarks(axes: Axes, rows: Rows, outcome: Outcome) -> None:
    """Beside each row, which of its mistakes were caught or missed, and which findings are false."""
    true, found = outcome.truth.mistakes, outcome.flags
    remarks: dict[int, list[str]] = {}
    for word, flags in ("caught", found & true), ("missed", true - found), ("false", found - true):
        for step, kind in sorted(flags):
            remarks.setdefault(rows.get(step, rows[None]), []).append(f"{word} {kind.replace('_', ' ')}")
    side = axes.secondary_yaxis("right")
    side.set_ticks(list(remarks), [caption(", ".join(words), 60) for words in remarks.values()])
