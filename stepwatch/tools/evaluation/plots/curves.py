"""Calibration, and recall against false findings."""

from __future__ import annotations

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from stepwatch.tools.evaluation.plots.drawing import BLUE, GREY, RED
from stepwatch.tools.evaluation.summary import Summary

SHARES = -0.04, 1.08  # room for the marks at 0 and 1, and for their labels
LABELS_APART = 0.07  # of the axes


def draw_calibration(figure: Figure, summary: Summary) -> None:
    axes, bins = _axes(figure), summary.calibration
    axes.set(title="Calibration", xlabel="confidence", ylabel="share that are right", xlim=SHARES, ylim=SHARES)
    if not bins:
        _say(axes, "Nothing was found or suspected.")
        return
    axes.plot([0, 1], [0, 1], "--", color=GREY, linewidth=1, label="perfect")
    name = "findings and suspicions, with their count"
    axes.plot([row.confidence for row in bins], [row.right for row in bins], "o-", color=BLUE, label=name)
    for row in bins:
        axes.annotate(str(row.entries), (row.confidence, row.right), (0, 7), textcoords="offset points", ha="center")
    figure.legend(loc="outside lower center", ncols=2, frameon=False)


def draw_tradeoff(figure: Figure, summary: Summary) -> None:
    axes, figures = _axes(figure), summary.figures
    axes.set(title="Recall against false findings", xlabel="steps flagged per correct run", ylim=SHARES)
    axes.set_ylabel("recall of skips, repeats and order errors")
    if not {"false", "recall"} <= figures.keys():
        _say(axes, "This needs a correct run,\nand a run with a skip, a repeat or an order error.")
        return
    points = [(row.false or 0.0, row.recall or 0.0) for row in summary.thresholds]
    widest = max([1.0, *(false for false, _ in points)])
    axes.set_xlim(-0.04 * widest, 1.1 * widest)
    axes.plot([x for x, _ in points], [y for _, y in points], ".-", color=BLUE, label="at each threshold")
    axes.plot(figures["false"], figures["recall"], "*", color=RED, markersize=14, label="as reported")
    labelled = (-widest, -1.0)
    for row, (false, recall) in zip(summary.thresholds, points, strict=True):
        if max((false - labelled[0]) / widest, recall - labelled[1]) > LABELS_APART:
            labelled = false, recall
            axes.annotate(f"{row.threshold:.2f}", labelled, (7, -11), textcoords="offset points", color=BLUE)
    control = f"Flagging everything: recall {summary.control['recall']:.2f} at {summary.control['false']:.1f}"
    figure.legend(loc="outside lower center", ncols=2, frameon=False, title=control)


def _axes(figure: Figure) -> Axes:
    figure.set_size_inches(6, 5.2)
    axes = figure.subplots()
    axes.grid(color="#e8e8e8")
    return axes


def _say(axes: Axes, words: str) -> None:
    axes.text(0.5, 0.5, words, ha="center", va="center", transform=axes.transAxes)
