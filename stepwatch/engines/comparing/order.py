"""How a run's order of steps differs from that of the others."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from stepwatch.engines.comparing.results import Departure
from stepwatch.engines.comparing.take import Take, letters

MOST_MOVES = 2
ALLOWED = "The procedure allows that."


class Move(NamedTuple):
    step: str
    early: bool
    passed: list[str]

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Each in the order that this run took."""
        return [(self.step, other) if self.early else (other, self.step) for other in self.passed]


def usual_order(takes: Sequence[Take]) -> Take:
    """The run whose order is closest to all the others', and of equals the one closest to the procedure's."""
    orders = {tuple(take.visits): None for take in takes}
    # A step that it lacks counts too, or a run that skipped it would agree with every order.
    moves = {(one, other): len({*_moved(one, other), *set(other) - set(one)}) for one in orders for other in orders}

    def distance(take: Take) -> tuple[int, int, int]:
        own = tuple(take.visits)
        from_others = sum(moves[own, tuple(other.visits)] for other in takes)
        return from_others, len(_moved(own, list(take.procedure.by_id))), -len(own)

    return min(takes, key=distance)


def order_departures(take: Take, usual: Take, others: Sequence[Take]) -> Iterator[Departure]:
    """Where a procedure leaves the order free, every run has its own, and a list of the moves would say nothing."""
    moves = list(_moves(take, usual))
    free = [move for move in moves if _allowed(take, move)]
    if len(free) > MOST_MOVES:
        steps = take.quoted(*dict.fromkeys(move.step for move in free))
        sentence = f"It had an order of its own, with {steps} elsewhere than in {usual.letter}. {ALLOWED}"
        yield Departure("order", None, sentence)
        moves = [move for move in moves if move not in free]
    for move in moves:
        unlike = [each for each in others if all(_before(each, later, first) for first, later in move.pairs)]
        told = f"{take.quoted(move.step)} came {'before' if move.early else 'after'} {take.quoted(*move.passed)}"
        why = ALLOWED if move in free else "That is not held against it."
        yield Departure("order", move.step, f"{told}, unlike in {letters(unlike)}. {why}")


def _moves(take: Take, usual: Take) -> Iterator[Move]:
    """What a finding has already said is left to it."""
    found = {step for each in take.mistakes if each.kind == "transposition" for step in (each.step, *each.related)}
    shared = [step for step in take.visits if step in usual.visits]
    for step in _moved(shared, list(usual.visits)):
        crossed = [other for other in shared if _before(take, step, other) != _before(usual, step, other)]
        for early in True, False:
            passed = [other for other in crossed if _before(take, step, other) == early]
            if passed and not (step in found and found.intersection(passed)):
                yield Move(step, early, passed)


def _allowed(take: Take, move: Move) -> bool:
    return not any(later in take.procedure.prerequisites[first] for first, later in move.pairs)


def same_order(takes: Sequence[Take]) -> bool:
    return not any(_moved(*orders) for orders in combinations({tuple(take.visits) for take in takes}, 2))


def _before(take: Take, step: str, other: str) -> bool:
    return step in take.places and other in take.places and take.places[step] < take.places[other]


def _moved(order: Sequence[str], usual: Sequence[str]) -> list[str]:
    """The fewest of the steps that both hold, without which the two orders agree."""
    places = {step: place for place, step in enumerate(usual)}
    shared = [step for step in order if step in places]
    chains: list[list[str]] = []  # for each length, the rising chain of that length that ends lowest
    for step in shared:
        length = bisect_left(chains, places[step], key=lambda chain: places[chain[-1]])
        chains[length : length + 1] = [[*(chains[length - 1] if length else ()), step]]
    kept = set(chains[-1] if chains else ())
    return [step for step in shared if step not in kept]
