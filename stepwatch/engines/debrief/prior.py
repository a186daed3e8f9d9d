"""How surprising a sequence of visits is before any evidence, in nats. A valid way through costs about nothing.

With N steps, token N * kind + k is a visit to step k. It is whole; or a fragment, which is part of the step done apart;
or disguised, which is whole but may look like the step's twin, as another person's way of doing it sometimes does.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from stepwatch.engines.appearance.twins import DISGUISE_COST
from stepwatch.engines.arrays import Flags, Floats, Ints, kernel
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.habits import Habits
from stepwatch.engines.model import Model

WHOLE, FRAGMENT, DISGUISED = range(3)

# Mistakes come together: most runs have none, and one that has any often has several. So the first is the dearest.
FIRST_MISTAKE_COST = 5.0
SKIP_CHANCE = 0.12  # of a step, in a run that has mistakes
SWAP_CHANCE = 0.15  # likewise, of a step and its direct prerequisite
PRIOR_RUNS = 6.0  # the chances above count as much as this many demonstrations
REPEAT_COST = 5.5
FRAGMENT_COST = 4.5
FRAGMENT_DISTANCE_COST = 1.0  # times the log of the visits between a fragment and its step
ORDER_HABIT = 0.15
FOLLOW_HABIT = 0.3


class Prior(NamedTuple):
    before: Flags  # [N, N] as in StepGraph
    choice: Ints  # [N]
    most_visits: Ints  # [N]
    absent_cost: Floats  # [N] paid once for a choice of which no step is visited
    swap_cost: Floats  # [N, N] paid where the column's step comes before the row's
    follow_bonus: Floats  # [N + 1, N]
    repeat_cost: float
    fragment_cost: float
    distance_cost: float
    disguise_cost: float  # paid once for a step
    first_mistake_cost: float
    open_ended: bool  # steps that nothing has overtaken are merely not reached


def skip_chance(habits: Habits) -> Floats:
    """[N] that a step is left out of a run."""
    left_out = habits.demonstrations - habits.shown
    overall = (left_out.mean() + PRIOR_RUNS * SKIP_CHANCE) / (habits.demonstrations + PRIOR_RUNS)
    return (left_out + PRIOR_RUNS * overall) / (habits.demonstrations + PRIOR_RUNS)


def make_prior(model: Model, graph: StepGraph, *, open_ended: bool) -> Prior:
    habits = model.habits
    absent = np.minimum(skip_chance(habits) + model.trust.miss_chance, 0.5)
    kept, swapped = habits.precedes, habits.precedes.T
    # One step moved far crosses many others. Weighing each by 1 / distance makes the cost grow with the log of it.
    forbidden = np.log((kept + PRIOR_RUNS * (1 - SWAP_CHANCE)) / (swapped + PRIOR_RUNS * SWAP_CHANCE))
    forbidden = np.maximum(forbidden, 0.1) / (1 + graph.between)
    unusual = ORDER_HABIT * np.maximum(np.log((kept + 1) / (swapped + 1)), 0) * ~graph.before.T
    return Prior(
        before=graph.before,
        choice=graph.choice,
        most_visits=graph.most_visits,
        absent_cost=np.log((1 - absent) / absent) * graph.owed,
        swap_cost=np.where(graph.before, forbidden, unusual),
        follow_bonus=FOLLOW_HABIT * np.log1p(habits.follows),
        repeat_cost=REPEAT_COST,
        fragment_cost=FRAGMENT_COST,
        distance_cost=FRAGMENT_DISTANCE_COST,
        disguise_cost=DISGUISE_COST,
        first_mistake_cost=FIRST_MISTAKE_COST,
        open_ended=open_ended,
    )


@kernel
def counted_visits(tokens: Ints, before: Flags) -> Ints:
    """[N] the position of the whole visit that counts as doing each step, or -1: the first that fits the order best."""
    count = len(before)
    counted = np.full(count, -1)
    for position in range(len(tokens) - 1, -1, -1):
        kind, step = divmod(tokens[position], count)
        if kind != FRAGMENT:
            counted[step] = position
    for position, token in enumerate(tokens):
        kind, step = divmod(token, count)
        if kind != FRAGMENT and counted[step] < position:
            gain = 0
            for other in range(count):
                if counted[step] < counted[other] < position:
                    gain += int(before[other, step]) - int(before[step, other])
            if gain > 0:
                counted[step] = position
    return counted


@kernel
def sequence_cost(tokens: Ints, prior: Prior) -> float:
    count = len(prior.choice)
    counted = counted_visits(tokens, prior.before)
    visits, chosen = np.zeros(count, np.int64), np.full(count, -1)
    disguised = np.zeros(count, np.bool_)
    mistakes = habit = 0.0
    previous = count
    for position, token in enumerate(tokens):
        kind, step = divmod(token, count)
        if counted[step] < 0:
            return np.inf  # a fragment of nothing
        if kind == FRAGMENT:
            habit += prior.fragment_cost + prior.distance_cost * np.log(abs(position - counted[step]))
            continue
        visits[step] += 1
        disguised[step] |= kind == DISGUISED
        if visits[step] > prior.most_visits[step] or chosen[prior.choice[step]] not in (-1, step):
            mistakes += prior.repeat_cost
        elif visits[step] > 1:
            habit += 1.0 + prior.distance_cost * np.log(max(abs(position - counted[step]), 1))
        chosen[prior.choice[step]] = step
        if counted[step] == position:
            habit -= prior.follow_bonus[previous, step]
            previous = step

    for step in range(count):
        overtaken = not prior.open_ended
        for other in range(count):
            if counted[other] >= 0 and prior.before[step, other]:
                overtaken = True
                mistakes += prior.swap_cost[step, other] * (counted[other] < counted[step])
            elif 0 <= counted[other] < counted[step]:
                habit += prior.swap_cost[step, other]
        if overtaken and prior.choice[step] == step and chosen[step] < 0:
            mistakes += prior.absent_cost[step]
    habit += prior.disguise_cost * disguised.sum()
    return habit + mistakes + prior.first_mistake_cost * (1 - np.exp(-mistakes / 3))
