"""The chance that a line's words tell of a mistake. A quick model clears most lines; a large one hears the rest."""

from __future__ import annotations

import numpy as np

from stepwatch.engines.arrays import Floats
from stepwatch.engines.language.entailment import doubt, second_opinion
from stepwatch.engines.language.sentence import Sentence

# Log-odds for each of `clues`, by logistic regression.
WEIGHTS = np.array([0.32, 0.24, 0.35, -0.64, 1.05, 2.25, 0.67, 1.05])
OFFSET = -3.4  # Lowered from the fit, whose lines are wrong far more often than a run's.

CLEARED = -2.5  # The quick model's doubt, below which nothing more is asked.
CLEARED_CHANCE = 0.01
IN_CONFLICT = 1.0  # The conflict from which it no longer matters what else the line adds.
SAME_TOOL = 0.6
# Each with the doubt above which it says nothing, and the most nats that it can say.
MISHAP = "Something was spilled, dropped or damaged.", 4.0, 5.0
CARELESSNESS = "It was done badly.", 7.0, 4.0


def chance_from_words(step: Sentence, line: Sentence, asked: str, told: str) -> float:
    """`asked` and `told` are the step and the line as the models are to read them."""
    if doubt(asked, told) < CLEARED:
        return CLEARED_CHANCE
    return float(1 / (1 + np.exp(-OFFSET - clues(step, line, asked, told) @ WEIGHTS)))


def clues(step: Sentence, line: Sentence, asked: str, told: str) -> Floats:
    """Both models' doubt, the conflict, a new verb, a new tool, the words kept, a mishap and carelessness.

    Doubt rises with anything added, however harmless, so it accuses only beside a conflict or an addition that does
    harm. The models make too much of another verb and of a free retelling, and too little of a new tool.
    """
    opinion = second_opinion(asked, told)
    new_verb = max((1 - step.likeness(verb) for verb in line.verbs[:1]), default=0.0)
    lost_verb = max((1 - line.likeness(verb) for verb in step.verbs), default=0.0)
    tools = [thing.head for thing in line.things if thing.role == "tool" and thing.lead]
    new_tool = any(step.likeness(tool) < SAME_TOOL for tool in tools)
    kept = sum(map(line.has, step.content)) / (len(step.content) or 1)
    only_adds = opinion.doubt > 0 and opinion.conflict < IN_CONFLICT
    goes_on = any(word in line.content and not step.has(word) for clause in line.clauses[1:] for word in clause)
    mishap = _sign_of(line, *MISHAP) if only_adds and goes_on else 0.0
    careless = _sign_of(line, *CARELESSNESS) if only_adds else 0.0
    return np.array([doubt(asked, told), *opinion, new_verb + lost_verb, new_tool, kept, mishap, careless])


def _sign_of(line: Sentence, claim: str, silent_from: float, most: float) -> float:
    return min(max(silent_from - second_opinion(line.text, claim).doubt, 0.0), most)
