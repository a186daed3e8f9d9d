"""Says what a line has that its step has not, the most important first."""

from __future__ import annotations

from typing import NamedTuple

from stepwatch.engines.language.amounts import Amount, Amounts
from stepwatch.engines.language.changes import Change, find_changes
from stepwatch.engines.language.comparison import Difference
from stepwatch.engines.language.entailment import doubt
from stepwatch.engines.language.sentence import Sentence

MOST_PROBES = 3
PROMISE_WORTH = 6.0  # Nats of doubt that a promise of 1 is worth in the ranking.
ALSO_WORTH_SAYING = 3.0  # The doubt from which a change is named beside a greater one.


class Probed(NamedTuple):
    change: Change
    doubt: float


def amount_differences(step: Sentence, line: Sentence, amounts: Amounts) -> list[Difference]:
    """One for each of the step's quantities that was not kept to."""
    first_rivals = dict(reversed(amounts.differing))
    return [_amount_difference(step, line, wanted, done) for wanted, done in reversed(first_rivals.items())]


def word_differences(step: Sentence, line: Sentence, amounts: Amounts) -> list[Difference]:
    probed = _probe(step, line, amounts)
    if all(one.doubt < 0 for one in probed):  # No one phrase accounts for it, so both are quoted whole.
        return [whole_difference("manner", step, line)]
    first = probed[0].change.difference
    others = [one.change.difference for one in probed[1:] if one.doubt > ALSO_WORTH_SAYING]
    apart = [other for other in others if other.seen not in first.seen and first.seen not in other.seen]
    return [first, *(other for other in apart if other.role != "action" and not _is_a_fuller_name(other))]


def _is_a_fuller_name(difference: Difference) -> bool:
    return bool(difference.expected) and set(difference.expected.split()) <= set(difference.seen.split())


def whole_difference(role: str, step: Sentence, line: Sentence) -> Difference:
    return Difference(role, step.text.rstrip("."), line.text.rstrip("."))


def _probe(step: Sentence, line: Sentence, amounts: Amounts) -> list[Probed]:
    """Most new words are synonyms. Each change is put into the step alone, to see whether the step still holds."""
    changes = sorted(find_changes(step, line, amounts), key=lambda change: -change.promise)[:MOST_PROBES]
    probed = [Probed(change, doubt(change.premise, change.hypothesis)) for change in changes]
    return sorted(probed, key=lambda one: (one.doubt < 0, -one.doubt - PROMISE_WORTH * one.change.promise))


def _amount_difference(step: Sentence, line: Sentence, wanted: Amount, done: Amount) -> Difference:
    if done.phrase.role != "amount":
        return Difference(done.phrase.role, wanted.quantity.text, done.quantity.text)
    thing_is_plain = wanted.quantity.unit and wanted.thing and line.has(wanted.thing.head)
    expected = wanted.phrase if thing_is_plain else wanted.thing or wanted.phrase
    return Difference("amount", step.quote(wanted.phrase, expected), line.quote(done.phrase, done.thing or done.phrase))
