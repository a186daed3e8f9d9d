"""Compares a line's quantities with its step's, by arithmetic."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import pairwise

from stepwatch.engines.language.grammar import is_plural, stems
from stepwatch.engines.language.roles import Phrase
from stepwatch.engines.language.sentence import Sentence, meaning
from stepwatch.protocols.quantities import Quantity

SAME_THING = 0.5  # The cosine from which two counted things are taken for one.


@dataclass(eq=False)
class Amount:
    quantity: Quantity
    phrase: Phrase
    thing: Phrase | None  # What is counted or measured, if it comes next.


@dataclass
class Amounts:
    """Pairs are (the step's, the line's)."""

    agreed: list[tuple[Amount, Amount]] = field(default_factory=list)
    differing: list[tuple[Amount, Amount]] = field(default_factory=list)


def compare_amounts(step: Sentence, line: Sentence) -> Amounts:
    asked, seen = amounts_in(step), amounts_in(line)
    result = Amounts()
    unmet, unexplained = list(asked), list(seen)
    for fits in (_allows_for_the_same_thing, _allows):
        for done in list(unexplained):
            if wanted := next((wanted for wanted in unmet if fits(wanted, done)), None):
                result.agreed.append((wanted, done))
                unmet.remove(wanted)
                unexplained.remove(done)
    for done in unexplained:
        rivals = [wanted for wanted in unmet if _measure_the_same(wanted, done)]
        if rivals and not _adds_up(asked, seen, done) and not _restates(done, result):
            result.differing.append((max(rivals, key=lambda wanted: _likeness(wanted, done)), done))
        elif not any(wanted.quantity.allows(done.quantity) for wanted in asked) and (one := _just_one(step, done)):
            result.differing.append((one, done))
    return result


def _just_one(step: Sentence, done: Amount) -> Amount | None:
    """The step's "a filter" or "the filter", where the line has "two filters"."""
    if done.quantity.unit or done.quantity.low < 2 or not done.thing or not is_plural(done.thing.head.text):
        return None
    namesakes = [phrase for phrase in step.things if stems(phrase.head.text) & stems(done.thing.head.text)]
    if not namesakes or any(is_plural(phrase.head.text) for phrase in namesakes):
        return None
    for before, word in pairwise(step.words):
        if word is namesakes[0].words[0] and before.text in ("a", "an", "the"):
            one = Quantity(before.span, step.quote(before), "count", 1, 1, approximate=False, written=(1, 1))
            return Amount(one, Phrase("amount", [before]), namesakes[0])
    return None


def amounts_in(sentence: Sentence) -> list[Amount]:
    amounts = []
    for phrase, following in pairwise([*sentence.phrases, None]):
        if phrase and (quantity := phrase.words[0].quantity):
            between = sentence.text[phrase.span[1] : following.span[0]].split() if following else []
            named = following and following.words[0].tag == "noun" and set(between) <= {"of", "the", "a", "an", "-"}
            amounts.append(Amount(quantity, phrase, following if named else None))
    return amounts


def _allows(wanted: Amount, done: Amount) -> bool:
    asked, seen = wanted.quantity, done.quantity
    if asked.unit and not seen.unit:  # "Until it reads 180"
        return not done.thing and asked.written[0] <= seen.written[0] <= seen.written[1] <= asked.written[1]
    return asked.allows(seen)


def _allows_for_the_same_thing(wanted: Amount, done: Amount) -> bool:
    return _allows(wanted, done) and _likeness(wanted, done) >= SAME_THING


def _measure_the_same(wanted: Amount, done: Amount) -> bool:
    if not wanted.quantity.comparable(done.quantity):
        return False
    if done.quantity.unit:
        return True
    if not wanted.thing or not done.thing:  # A lone "one" is mostly a pronoun.
        return 1 not in (done.quantity.low, wanted.quantity.low)
    return _likeness(wanted, done) >= SAME_THING


def _likeness(wanted: Amount, done: Amount) -> float:
    if not wanted.thing or not done.thing:
        return 0.0
    pairs = [(one.text, other.text) for one in wanted.thing.words for other in done.thing.words]
    return max(1.0 if stems(one) & stems(other) else float(meaning(one) @ meaning(other)) for one, other in pairs)


def _adds_up(asked: list[Amount], seen: list[Amount], done: Amount) -> bool:
    """One minute and then another is two minutes, whichever side gives the parts."""
    return done.quantity.dimension != "temperature" and _total(asked, done).allows(_total(seen, done))


def _total(amounts: list[Amount], like: Amount) -> Quantity:
    first, *others = (amount.quantity for amount in amounts if amount.quantity.comparable(like.quantity))
    for other in others:
        first = first.plus(other)
    return first


def _restates(done: Amount, result: Amounts) -> bool:
    """ "A minute (60 s)" gives one quantity twice."""
    return any(
        wanted.quantity.allows(done.quantity) and 0 < done.phrase.span[0] - earlier.phrase.span[1] <= len(", i.e. ")
        for wanted, earlier in result.agreed
    )
