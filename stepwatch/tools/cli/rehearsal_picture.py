"""The rehearsal as a heat map. Each box also has its figures, and a blind spot a frame and a cross."""

from __future__ import annotations

import textwrap

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from stepwatch.engines.rehearsal.result import Cell, Rehearsal
from stepwatch.tools.cli.rehearsal_view import interval_of
from stepwatch.tools.evaluation.plots.drawing import GREY, RED, caption

ROW_INCHES = 0.46
MOST_ROWS = 60  # beyond this, only the steps that were tried are drawn
MARGIN_ACROSS, MARGIN_DOWN = 0.025, 0.06  # of a box


def draw_rehearsal(figure: Figure, rehearsal: Rehearsal) -> None:
    rows, kinds = rehearsal.steps, rehearsal.kinds
    if len(rows) > MOST_ROWS:
        rows = [row for row in rows if any(cell.caught.of for cell in row.cells)][:MOST_ROWS]
    note = "\n".join(textwrap.fill(sentence, 125) for sentence in (*rehearsal.summary, rehearsal.caveats[0]))
    figure.set_size_inches(9, 2.2 + ROW_INCHES * (len(rows) + 1))
    figure.suptitle(f"{caption(rehearsal.procedure, 60)}: would it catch this?", weight="bold", size=13)
    figure.supxlabel(note, size=8, color=GREY, x=0.02, ha="left")
    axes = figure.subplots()
    axes.set(xlim=(-0.5, len(kinds) - 0.5), ylim=(len(rows) + 0.75, -0.5), frame_on=False)
    axes.set_title("Trials caught, and the 95% interval. Darker is surer; ✕ marks a blind spot.", size=9, color=GREY)
    axes.set_xticks(range(len(kinds)), [cell.kind.replace("foreign", "foreign, after it") for cell in kinds])
    places = [*range(len(rows)), len(rows) + 0.25]
    axes.set_yticks(places, [*(caption(row.text, 36) for row in rows), "All steps"])
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    for y, cells in zip(places, [*(row.cells for row in rows), kinds], strict=True):
        for x, cell in enumerate(cells):
            _box(axes, x, y, cell)
    for y, row in enumerate(rows):
        if row.unwatched:
            axes.text((len(kinds) - 1) / 2, y, row.unwatched, ha="center", va="center", size=8, color=GREY)


def _box(axes: Axes, x: float, y: float, cell: Cell) -> None:
    box = Rectangle((x - 0.5 + MARGIN_ACROSS, y - 0.5 + MARGIN_DOWN), 1 - 2 * MARGIN_ACROSS, 1 - 2 * MARGIN_DOWN)
    axes.add_patch(box)
    share, blind = cell.caught.share, cell.grade == "blind"
    if share is None:
        box.set(facecolor="white", edgecolor="#cccccc", linestyle=":")
        axes.text(x, y, "not a mistake" if cell.why else "not tried", ha="center", va="center", size=8, color=GREY)
        return
    box.set(facecolor=colormaps["Blues"](0.04 + 0.8 * share), edgecolor=RED if blind else "none", linewidth=1.8)
    ink = "white" if share > 0.75 else "black"
    counts = f"{'✕ ' * blind}{cell.caught.count} of {cell.caught.of}"
    axes.text(x, y - 0.14, counts, ha="center", va="center", weight="bold", color=ink)
    below = interval_of(cell) + f", {cell.unsure} unsure" * bool(cell.unsure)
    axes.text(x, y + 0.21, below, ha="center", va="center", size=7, color=ink)
