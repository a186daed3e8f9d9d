"""Compares a line's quantities with its step's, by arithmetic."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import pairwise

from stepwatch.engines.language.grammar import is_plural, stems
from stepwatch.engines.language.roles import Phrase
from stepwatch.engines.language.sentence import CLAUSE_ENDS, Sentence, meaning
from stepwatch.protocols.quantities import Quantity

SAME_THING = 0.5  # The cosine from which two counted things are taken for one.
MOST_AMOUNTS = 20  # More are a table, whose pairing would be guesswork.
_OTHERS = ("another", "other", "second")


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
    # The line's that are right though the step has not got them: sums of its parts, and readings that it only tests.
    granted: list[Amount] = field(default_factory=list)


def compare_amounts(step: Sentence, line: Sentence) -> Amounts:
    asked, seen = amounts_in(step), amounts_in(line)
    result = Amounts()
    if max(len(asked), len(seen)) > MOST_AMOUNTS:
        return result
    unmet, unexplained = list(asked), list(seen)
    for by_thing in (True, False):
        for done in list(unexplained):
            namesakes = [wanted for wanted in unmet if _measure_the_same(wanted, done) and _of_one_thing(wanted, done)]
            # A count is of its thing alone: "three tablets" is not saved by "no more than 4 a day".
            choices = namesakes if by_thing or (namesakes and not done.quantity.unit) else unmet
            if wanted := next((wanted for wanted in choices if _allows(wanted, done)), None):
                result.agreed.append((wanted, done))
                unmet.remove(wanted)
                unexplained.remove(done)
    for done in [done for done in unexplained if not _is_only_a_part(done, line)]:
        rivals = [wanted for wanted in unmet if _measure_the_same(wanted, done)]
        demands = [wanted for wanted in rivals if not _is_a_test(wanted, step)]
        if again := _restated(done, line, result):
            result.agreed.append((again, done))
        elif demands and not _adds_up(asked, seen, done):
            result.differing.append((max(demands, key=lambda wanted: _likeness(wanted, done)), done))
        elif rivals:
            result.granted.append(done)
        elif not any(wanted.quantity.allows(done.quantity) for wanted in asked) and (one := _just_one(step, done)):
            result.differing.append((one, done))
    return result


def _just_one(step: Sentence, done: Amount) -> Amount | None:
    """The step's "a filter" or "the filter", where the line has "two filters"."""
    if done.quantity.unit or done.quantity.low < 2 or not done.thing or not is_plural(done.thing.head.text):
        return None
    namesakes = [phrase for phrase in step.things if stems(phrase.head.text) & stems(done.thing.head.text)]
    has_others = any(word.text in _OTHERS or word.text in ("one", "each") for word in step.words)
    if not namesakes or has_others or any(is_plural(phrase.head.text) for phrase in namesakes):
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
    counts_something_else = not seen.unit and wanted.thing and done.thing and not _of_one_thing(wanted, done)
    return asked.allows(seen) and not counts_something_else


def _of_one_thing(wanted: Amount, done: Amount) -> bool:
    return _likeness(wanted, done) >= SAME_THING


def _is_a_test(wanted: Amount, step: Sentence) -> bool:
    """ "If it reads above 38 °C" asks for nothing."""
    before = [word for word in step.words[: step.words.index(wanted.phrase.head)] if word.tag in CLAUSE_ENDS]
    return bool(before) and before[-1].text in ("if", "unless", "whether")


def _is_only_a_part(done: Amount, line: Sentence) -> bool:
    """ "One coat, then another" is not one coat."""
    later = line.words[line.words.index(done.phrase.head) :]
    return not done.quantity.unit and done.quantity.low == 1 and any(word.text in _OTHERS for word in later)


def _measure_the_same(wanted: Amount, done: Amount) -> bool:
    if not wanted.quantity.comparable(done.quantity):
        return False
    if done.quantity.unit:
        return True
    if not wanted.thing or not done.thing:  # A lone "one" is mostly a pronoun.
        return all(one.quantity.low != 1 or one.phrase.head.text == "once" for one in (wanted, done))
    return _of_one_thing(wanted, done)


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


def _restated(done: Amount, line: Sentence, result: Amounts) -> Amount | None:
    """The step's quantity, where the line gives it twice in a row: "a minute (60 s)"."""
    for wanted, earlier in result.agreed:
        between = line.text[earlier.phrase.span[1] : done.phrase.span[0]]
        if between and between.strip(" ,(/=") in ("", "or", "i.e.") and wanted.quantity.allows(done.quantity):
            return wanted
    return None
