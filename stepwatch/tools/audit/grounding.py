"""Has the step in a picture named as tracking has it named, which gives the weight."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from stepwatch.engines.vlm.groundings import Moment, try_grounding
from stepwatch.engines.vlm.interface import Vlm
from stepwatch.tools.audit.bias import FEWEST_ITEMS, METHODS
from stepwatch.tools.audit.figures import Advance, Part, share
from stepwatch.tools.audit.items import GroundingItem, Paper


def audit_grounding(
    vlm: Vlm, paper: Paper, items: Sequence[GroundingItem], random: np.random.Generator, advance: Advance, *, name: str
) -> Part:
    """By teaching's own trial, so that a weight is lost only where these pictures do not bear it out."""
    texts = list(dict.fromkeys(item.step for item in items))
    if name == "dialogue":
        return Part("grounding", [], "The grounding `dialogue` goes by speech, which an audit does not have.")
    if len(items) < FEWEST_ITEMS or len(texts) < 2:
        lacking = f"This needs {FEWEST_ITEMS} items of at least 2 steps, and there are {len(items)} of {len(texts)}."
        return Part("grounding", [], lacking)
    no_hints = np.full(len(texts), 1 / len(texts))
    examples = [(Moment(paper.shown(item)[0], (), no_hints), texts.index(item.step)) for item in items]
    trial = try_grounding(name, vlm, texts, examples)
    for _ in items:
        advance()
    if not trial.examples:
        return Part("grounding", [], f"By the grounding `{name}`, it prefers no step in any picture.", 0.0)
    accuracies = trial.accuracy_before, trial.accuracy_unweighted, trial.accuracy_after
    figures = [
        share("Right answers", name, method, [accuracy] * trial.examples, trial.chance)
        for method, accuracy in zip(METHODS, accuracies, strict=True)
    ]
    verdict = (
        f"By the grounding `{name}`, it names the step in {figures[-1]} after weighted BOLD. "
        f"Luck would give as much evidence {max(trial.luck, 0.001):.1%} of the time."
    )
    return Part("grounding", figures, verdict, trial.weight)
