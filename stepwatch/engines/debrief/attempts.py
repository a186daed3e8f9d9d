"""Tells a step that was interrupted and resumed from one that was done again."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from stepwatch.engines.habits import Habits, Visit
from stepwatch.protocols.procedure import Step

# The odds of "again" against "resumed", before the lengths are looked at.
ODDS_WITHOUT_PAUSE = 0.01
ODDS_AFTER_PAUSE = 0.1
ODDS_AFTER_ONE_STEP = 0.5
BETWEEN_POWER = 2.5  # people come back to finish a step soon, or not at all
ALLOWED_FACTOR = 30.0  # where the procedure lets the step be repeated
REDONE_CHANCE = 0.85  # where a try too short to count is followed by a whole one
LEAST_SPREAD = 0.25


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

    def log_density(seconds: float) -> float:
        return -0.5 * (math.log(seconds / usual) / spread) ** 2 - math.log(seconds * spread * math.sqrt(2 * math.pi))

    odds = ODDS_AFTER_ONE_STEP * between**BETWEEN_POWER or (ODDS_AFTER_PAUSE if apart else ODDS_WITHOUT_PAUSE)
    odds *= ALLOWED_FACTOR if step.repeat[1] > 1 else 1.0
    first, second = max(earlier.seconds, 1e-3), max(visit.seconds, 1e-3)
    resumed = log_density(first + second) - math.log(first + second)  # the break may fall anywhere in it
    return 0.5 + 0.5 * math.tanh((math.log(odds) + log_density(first) + log_density(second) - resumed) / 2)


def group_attempts(visits: Sequence[Visit], steps: Sequence[Step], habits: Habits, doubt: float) -> list[list[Attempt]]:
    """Each step's attempts. A return to a step is a new attempt where the chance of that is above `doubt`."""
    attempts: list[list[Attempt]] = [[] for _ in steps]
    for position, visit in enumerate(visits):
        own = attempts[visit.step]
        if own and chance_of_again(own[-1], visit, position, steps[visit.step], habits) <= doubt:
            own[-1] = Attempt(own[-1].start, visit.end, own[-1].seconds + visit.seconds, (*own[-1].positions, position))
        else:
            own.append(Attempt(visit.start, visit.end, visit.seconds, (position,)))
    return attempts
