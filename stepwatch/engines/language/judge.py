"""Decides whether a line reports its step as written. The cheap tests come first, and most lines need no more."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from stepwatch.engines.arrays import Floats
from stepwatch.engines.encoders.sentences import load_entailment_model
from stepwatch.engines.language.amounts import Amounts, compare_amounts
from stepwatch.engines.language.comparison import Comparison, Difference, Kind
from stepwatch.engines.language.differences import amount_differences, word_differences
from stepwatch.engines.language.grammar import base_form
from stepwatch.engines.language.omissions import says_not_done
from stepwatch.engines.language.restating import LONGEST_PREMISE, premise, restate
from stepwatch.engines.language.sentence import Sentence, meaning

# Log-odds for each of `clues`, by logistic regression.
WEIGHTS = np.array([0.37, 0.22, -0.9, 1.6, 1.8, 1.5])
OFFSET = -1.45

AS_WRITTEN = 0.005
WRONG_AMOUNT = 0.97
CANNOT_TELL = 0.4  # The most that is claimed of text that cannot be read whole, or is not English.
SETTLED = 3.5  # With less doubt than minus this, or more than twice it, the second reading changes nothing.
WORTH_EXPLAINING = 0.25
MISHAP = "Something was spilled, dropped or damaged."
NO_MISHAP = 2.5  # The doubt of that, above which it says nothing.
SAME_TOOL = 0.6
SIMILAR_ACTION = 0.5  # The cosine from which one verb is a manner of doing the other.


def judge(step: Sentence, line: Sentence) -> Comparison:
    amounts = compare_amounts(step, line)
    if not line.words or not step.words or _wording(restate(line, step, amounts)) == _wording(step.text):
        return Comparison(AS_WRITTEN)
    legible = step.in_english and line.in_english and not (step.is_cut or line.is_cut)
    legible = legible and len(premise(step, line)) <= LONGEST_PREMISE + 1
    if amounts.differing and not says_not_done(line, step):
        chance = CANNOT_TELL if step.is_cut else WRONG_AMOUNT
        return Comparison(chance, differences=amount_differences(step, line, amounts))
    chance = 1 / (1 + math.exp(-OFFSET - clues(step, line, amounts) @ WEIGHTS))
    if amounts.granted or not legible:  # The model cannot reckon, and would object to a number that is right.
        chance = min(chance, CANNOT_TELL)
    if chance < WORTH_EXPLAINING:
        return Comparison(chance)
    if says_not_done(line, step):
        return Comparison(chance, "deletion", [Difference("negation", step.text, line.text.rstrip("."))])
    differences = word_differences(step, line, amounts, _doubt)
    return Comparison(chance, _kind(step, differences[0]), differences)


def clues(step: Sentence, line: Sentence, amounts: Amounts) -> Floats:
    """The doubt that the step implies the line, that of the reverse, a new verb, a new tool, words kept, a mishap.

    The first rises with anything added or changed. The second tells a change from a harmless elaboration, but also
    rises with a detail left out, so it counts against a line only beside some other sign of a change. The model makes
    too much of another verb and of a free retelling, and too little of a new tool or mishap: the rest set that right.
    """
    asked, told = premise(step, line), restate(line, step, amounts)
    new = [word for word in line.content if not step.has(word) and word not in line.doer]
    replaces = any(word.tag != "verb" for word in new) and not all(map(line.has, step.content))
    forward = _doubt(asked, told)
    backward = _doubt(told, asked) if -SETTLED < forward < 2 * SETTLED else forward
    new_verb = max((1 - step.likeness(verb) for verb in line.verbs[:1]), default=0.0)
    lost_verb = max((1 - line.likeness(verb) for verb in step.verbs), default=0.0)
    tools = [thing.head for thing in line.things if thing.role == "tool" and thing.lead]
    new_tool = any(step.likeness(tool) < SAME_TOOL for tool in tools)
    kept = sum(map(line.has, step.content)) / (len(step.content) or 1)
    backward = backward if replaces or forward > 0 else min(backward, 0.0)
    return np.array([forward, backward, new_verb + lost_verb, new_tool, kept, _mishap(step, line, forward)])


def _mishap(step: Sentence, line: Sentence, forward: float) -> float:
    """Asked only of a doubtful line that goes on to say something new."""
    later = [word for clause in line.clauses[1:] for word in clause if word in line.content]
    if not 0 < forward < 2 * SETTLED or all(map(step.has, later)):
        return 0.0
    return max(NO_MISHAP - _doubt(line.text, MISHAP), 0.0)


@lru_cache(maxsize=4096)
def _doubt(premise: str, hypothesis: str) -> float:
    return load_entailment_model().doubt(premise, hypothesis)


def _wording(text: str) -> list[str]:
    return [word for word in text.lower().rstrip(".!").split() if word not in ("a", "an", "the")]


def _kind(step: Sentence, difference: Difference) -> Kind:
    if difference.role != "action" or not step.verbs or not difference.expected.startswith(step.quote(step.verbs[0])):
        return "wrong_execution"
    asked, done = (meaning(base_form(words.split()[0].lower())) for words in (difference.expected, difference.seen))
    return "wrong_execution" if asked @ done >= SIMILAR_ACTION else "substitution"
