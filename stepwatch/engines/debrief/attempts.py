"""Tells a step that was interrupted and resumed from one that was done again."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from stepwatch.engines.habits import Habits, Visit
from stepwatch.protocols.procedure import Step

# The odds of "again" against "resumed", before the lengths are looked at.
ODDS_AFTER_PAUSE = 0.15
ODDS_AFTER_ONE_STEP = 0.5
BETWEEN_POWER = 2.5  # people come back to finish a step soon, or not at all
ALLOWED_FACTOR = 30.0  # where the procedure lets the step be repeated
REDONE_CHANCE = 0.85  # where a try too short to count is followed by a whole one
CHANCE_WITHOUT_PAUSE = 0.15  # twice in a row looks like once, slowly
LEAST_SPREAD = 0.2
ODD_SHARE, ODD_SPREAD = 0.03, 1.0


class Attempt(NamedTuple):
    """One doing of a step, perhaps in pieces. Positions count all the run's visits."""

    start: float
    end: float
    seconds: float
    positions: tuple[int, ...]


def chance_of_again(earlier: Attempt, visit: Visit, position: int, step: Step, habits: Habits) -> float:
    usual, spread = float(habits.seconds[visit.step]), max(habits.spread, LEAST_SPREAD)
    between = position - earlier.positions[-1] - 1
    apart = between > 0 or visit.start > earlier.end
    if apart and earlier.seconds < (step.min_seconds or 0) <= visit.seconds and visit.seconds > 0.8 * usual:
        return REDONE_CHANCE

    if not apart:
        return CHANCE_WITHOUT_PAUSE * (earlier.seconds + visit.seconds > 1.6 * usual)

    def log_density(seconds: float) -> float:
        """Log-normal, with a wide tail for the person who is simply slow or quick."""
        deviation = math.log(seconds / usual)
        parts = (1 - ODD_SHARE, spread), (ODD_SHARE, ODD_SPREAD)
        density = sum(share * math.exp(-0.5 * (deviation / width) ** 2) / width for share, width in parts)
        return math.log(density / (seconds * math.sqrt(2 * math.pi)) + 1e-300)

    odds = ODDS_AFTER_ONE_STEP * between**BETWEEN_POWER or ODDS_AFTER_PAUSE
    odds *= ALLOWED_FACTOR if step.repeat[1] > 1 else 1.0
    first, second = max(earlier.seconds, 1e-3), max(visit.seconds, 1e-3)
    resumed = log_density(first + second) - math.log(first + second)  # the break may fall anywhere in it
    return 0.5 + 0.5 * math.tanh((math.log(odds) + log_density(first) + log_density(second) - resumed) / 2)


def group_attempts(
    visits: Sequence[Visit], count: int, again: Callable[[Attempt, Visit, int], float], doubt: float
) -> list[list[Attempt]]:
    """Each step's attempts. A return to a step is a new attempt where the chance of that is above `doubt`."""
    attempts: list[list[Attempt]] = [[] for _ in range(count)]
    for position, visit in enumerate(visits):
        own = attempts[visit.step]
        if own and again(own[-1], visit, position) <= doubt:
            own[-1] = Attempt(own[-1].start, visit.end, own[-1].seconds + visit.seconds, (*own[-1].positions, position))
        else:
            own.append(Attempt(visit.start, visit.end, visit.seconds, (position,)))
    return attempts
