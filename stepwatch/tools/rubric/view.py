"""The rubric's figures, for people."""

from __future__ import annotations

from typing import Any

from stepwatch.protocols.display import printable
from stepwatch.tools.rubric.measures import MEASURES, TAXONOMY, Measure

TITLES = {"people": "Rated by people", "model_labelled": "Rated by a model"}
ROW = "  {:24}{:22}{:>7}{:>10}{:>7}{:>7}"


def score_lines(scores: dict[str, Any]) -> list[str]:
    lines = []
    for group, figures in scores.items():
        lines += ["", f"{TITLES[group]}: {printable(', '.join(figures['raters']))}"]
        lines.append(ROW.format("measure", "figure", "all", "yes only", "alpha", "items"))
        for measure in MEASURES:
            if found := figures["measures"].get(measure.key):
                numbers = ("-" if found[key] is None else f"{found[key]:.2f}" for key in ("all", "yes_only", "alpha"))
                lines.append(ROW.format(measure.name, _meaning(measure), *numbers, found["items"]))
    return lines[1:]


def _meaning(measure: Measure) -> str:
    if measure.ordinal:
        return f"mean, 1 to {measure.answers[-1]}"
    return "share as labelled" if measure is TAXONOMY else "share of yes"
