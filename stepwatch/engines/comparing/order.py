"""How a run's order of steps differs from that of the others."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from stepwatch.engines.comparing.account import Account, letters
from stepwatch.engines.comparing.results import Departure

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


def usual_order(accounts: Sequence[Account]) -> Account:
    """The run whose order is closest to all the others', and of equals the one closest to the procedure's."""
    orders = {tuple(account.visits): None for account in accounts}
    moves = {(one, other): len(_moved(one, other)) for one in orders for other in orders}

    def distance(account: Account) -> tuple[int, int, int]:
        own = tuple(account.visits)
        from_others = sum(moves[own, tuple(other.visits)] for other in accounts)
        return from_others, len(_moved(own, list(account.procedure.by_id))), -len(own)

    return min(accounts, key=distance)


def order_departures(account: Account, usual: Account, others: Sequence[Account]) -> Iterator[Departure]:
    """Where a procedure leaves the order free, every run has its own, and a list of the moves would say nothing."""
    moves = list(_moves(account, usual))
    free = [move for move in moves if _allowed(account, move)]
    if len(free) > MOST_MOVES:
        steps = account.quoted(*dict.fromkeys(move.step for move in free))
        sentence = f"It had an order of its own, with {steps} elsewhere than in {usual.letter}. {ALLOWED}"
        yield Departure("order", None, sentence)
        moves = [move for move in moves if move not in free]
    for move in moves:
        unlike = [each for each in others if all(_before(each, later, first) for first, later in move.pairs)]
        told = f"{account.quoted(move.step)} came {'before' if move.early else 'after'} {account.quoted(*move.passed)}"
        why = ALLOWED if move in free else "That is not held against it."
        yield Departure("order", move.step, f"{told}, unlike in {letters(unlike)}. {why}")


def _moves(account: Account, usual: Account) -> Iterator[Move]:
    """What a finding has already said is left to it."""
    found = {step for each in account.mistakes if each.kind == "transposition" for step in (each.step, *each.related)}
    shared = [step for step in account.visits if step in usual.visits]
    for step in _moved(shared, list(usual.visits)):
        crossed = [other for other in shared if _before(account, step, other) != _before(usual, step, other)]
        for early in True, False:
            passed = [other for other in crossed if _before(account, step, other) == early]
            if passed and not (step in found and found.intersection(passed)):
                yield Move(step, early, passed)


def _allowed(account: Account, move: Move) -> bool:
    return not any(later in account.procedure.prerequisites[first] for first, later in move.pairs)


def same_order(accounts: Sequence[Account]) -> bool:
    return all(not _moved(list(one.visits), list(other.visits)) for one in accounts for other in accounts)


def _before(account: Account, step: str, other: str) -> bool:
    return step in account.places and other in account.places and account.places[step] < account.places[other]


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
