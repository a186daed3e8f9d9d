"""Decides whether a line reports its step as written. The cheap tests come first, and most lines need no more."""

from __future__ import annotations

from stepwatch.engines.language.actions import is_another_action, tells_none_of, untold_action
from stepwatch.engines.language.amounts import compare_amounts
from stepwatch.engines.language.clues import CLEARED_CHANCE, chance_from_words
from stepwatch.engines.language.comparison import Comparison, Difference
from stepwatch.engines.language.differences import amount_differences, whole_difference, word_differences
from stepwatch.engines.language.entailment import doubt
from stepwatch.engines.language.omissions import breaks_a_ban, only_obeys, says_not_done
from stepwatch.engines.language.restating import LONGEST_PREMISE, premise, restate
from stepwatch.engines.language.sentence import Sentence

AS_WRITTEN = 0.005
WRONG_AMOUNT = BAN_BROKEN = 0.97
SURE = 0.99  # The most that is claimed from words.
CANNOT_TELL = 0.4  # The most that is claimed of text that cannot be read whole, or is not English.
HALF_TOLD = 0.3  # The other half may have been done and left unsaid.
NOTHING_TOLD = 0.85  # Another action on the same thing contradicts nothing, so the models let it pass.
WORTH_EXPLAINING = 0.25


def judge(step: Sentence, line: Sentence) -> Comparison:
    amounts = compare_amounts(step, line)
    asked, told = premise(step, line), restate(line, step, amounts)
    if not line.words or not step.words or _wording(told) == _wording(step.text) or only_obeys(line, step):
        return Comparison(AS_WRITTEN)
    if amounts.differing and not says_not_done(line, step):
        chance = CANNOT_TELL if step.is_cut else WRONG_AMOUNT
        return Comparison(chance, differences=amount_differences(step, line, amounts))
    legible = step.in_english and line.in_english and not (step.is_cut or line.is_cut)
    legible = legible and len(asked) <= LONGEST_PREMISE + 1
    if legible and breaks_a_ban(line, step) and doubt(asked, told) > 0:
        return Comparison(BAN_BROKEN, differences=[whole_difference("negation", step, line)])
    # The models cannot reckon, and would object to a number that is right.
    chance = min(chance_from_words(step, line, asked, told), SURE if legible and not amounts.granted else CANNOT_TELL)
    if legible and chance > CLEARED_CHANCE and not says_not_done(line, step) and tells_none_of(step, line, asked, told):
        return Comparison(chance, "substitution", [whole_difference("action", step, line)], NOTHING_TOLD)
    if chance < HALF_TOLD and legible and (untold := untold_action(step, line, told)):
        return Comparison(HALF_TOLD, differences=[Difference("action", untold, "")])
    if chance < WORTH_EXPLAINING:
        return Comparison(chance)
    if says_not_done(line, step):
        return Comparison(chance, "deletion", [Difference("negation", step.text, line.text.rstrip("."))])
    if is_another_action(step, line, told):
        return Comparison(chance, "substitution", [whole_difference("action", step, line)])
    return Comparison(chance, differences=word_differences(step, line, amounts))


def _wording(text: str) -> list[str]:
    return [word for word in text.lower().rstrip(".!").split() if word not in ("a", "an", "the")]
