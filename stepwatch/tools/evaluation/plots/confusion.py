"""Which steps of one task are taken for which."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from stepwatch.tools.evaluation.measures.segmentation import confusion
from stepwatch.tools.evaluation.outcome import Outcome
from stepwatch.tools.evaluation.plots.drawing import NO_STEP, caption

CELL_INCHES = 0.36
MOST_NAMED = 40  # steps; beyond this the cells are too small for numbers, and only some rows are named


def draw_confusion(figure: Figure, outcomes: Sequence[Outcome]) -> None:
    task = outcomes[0].task
    steps = [*task.procedure.by_id, None]
    counts = confusion(outcomes, steps)
    shares = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)

    side = 3.5 + CELL_INCHES * min(len(steps), MOST_NAMED)
    figure.set_size_inches(side + 1, side)
    axes = figure.subplots()
    image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=100, interpolation="nearest")
    figure.colorbar(image, shrink=0.7, label="% of the labelled step's frames")
    named = range(0, len(steps), math.ceil(len(steps) / MOST_NAMED))
    names = [caption(steps[index] or NO_STEP) for index in named]
    axes.set_xticks(named, names, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(named, names)
    axes.set(title=caption(task.name, 50), xlabel="step in the report", ylabel="labelled step")
    if len(steps) <= MOST_NAMED:
        for row, column in np.argwhere(shares >= 1):
            colour = "white" if shares[row, column] > 55 else "black"
            axes.text(column, row, f"{shares[row, column]:.0f}", ha="center", va="center", color=colour, size=8)
