"""Decides whether a line reports its step as written. The cheap tests come first, and most lines need no more."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from stepwatch.engines.arrays import Floats
from stepwatch.engines.encoders.sentences import load_entailment_model
from stepwatch.engines.language.amounts import Amounts, compare_amounts
from stepwatch.engines.language.comparison import Comparison, Difference, Kind
from stepwatch.engines.language.differences import amount_differences, probe, word_differences
from stepwatch.engines.language.omissions import says_not_done
from stepwatch.engines.language.restating import premise, restate
from stepwatch.engines.language.sentence import Sentence, meaning

# Log-odds for each of `clues`, and their sum's offset, by logistic regression.
WEIGHTS = np.array([0.49, 0.17, -2.0])
OFFSET = 0.3

AS_WRITTEN = 0.005
WRONG_AMOUNT = 0.97
CANNOT_TELL = 0.4  # The most that is claimed of text that cannot be read whole, or is not English.
SETTLED = 3.5  # With less doubt than minus this, or more than twice it, the second reading changes nothing.
WORTH_EXPLAINING = 0.25
SIMILAR_ACTION = 0.5  # The cosine from which one verb is a manner of doing the other.


def judge(step: Sentence, line: Sentence) -> Comparison:
    amounts = compare_amounts(step, line)
    if not line.words or not step.words or _wording(restate(line, step, amounts)) == _wording(step.text):
        return Comparison(AS_WRITTEN)
    legible = step.in_english and line.in_english and not step.is_cut
    if amounts.differing and not says_not_done(line, step):
        chance = CANNOT_TELL if step.is_cut else WRONG_AMOUNT
        return Comparison(chance, differences=amount_differences(step, line, amounts))
    chance = 1 / (1 + math.exp(-OFFSET - clues(step, line, amounts) @ WEIGHTS))
    chance = chance if legible else min(chance, CANNOT_TELL)
    if chance < WORTH_EXPLAINING:
        return Comparison(chance)
    if says_not_done(line, step):
        return Comparison(chance, "deletion", [Difference("negation", step.text, line.text.rstrip("."))])
    differences = word_differences(step, line, probe(step, line, amounts, _doubt))
    return Comparison(chance, _kind(step, differences[0]), differences)


def clues(step: Sentence, line: Sentence, amounts: Amounts) -> Floats:
    """The doubt that the step implies the line, the doubt of the reverse, and how new the line's verbs are.

    The first rises with anything added or changed. The second tells a change from a harmless elaboration, but would
    also rise with a detail left out, so it counts against a line only if that has put something in the detail's place.
    A new verb raises doubt without cause, which the third takes back.
    """
    asked, told = premise(step, line), restate(line, step, amounts)
    new = [word for word in line.content if not step.has(word) and word not in line.doer]
    replaces = any(word.tag != "verb" for word in new) and not all(map(line.has, step.content))
    forward = _doubt(asked, told)
    backward = _doubt(told, asked) if -SETTLED < forward < 2 * SETTLED else forward
    new_verb = max((1 - step.likeness(word) for word in new if word.tag == "verb"), default=0.0)
    return np.array([forward, backward if replaces or forward > 0 else min(backward, 0.0), new_verb])


@lru_cache(maxsize=4096)
def _doubt(premise: str, hypothesis: str) -> float:
    return load_entailment_model().doubt(premise, hypothesis)


def _wording(text: str) -> list[str]:
    return [word for word in text.lower().rstrip(".!").split() if word not in ("a", "an", "the")]


def _kind(step: Sentence, difference: Difference) -> Kind:
    if difference.role != "action" or not step.verbs or not difference.expected.startswith(step.quote(step.verbs[0])):
        return "wrong_execution"
    similar = meaning(difference.expected) @ meaning(difference.seen) >= SIMILAR_ACTION
    return "wrong_execution" if similar else "substitution"
