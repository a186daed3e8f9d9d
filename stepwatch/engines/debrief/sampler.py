"""Draws whole explanations of a trace, each as often as it deserves.

Each step has a few slots. One move lifts a slot's visit out of the sequence, weighs leaving it out against putting it
back at every position, with all the timings summed out, and draws one of these. Another leaves the visit where it is,
and draws which step it was. That is Gibbs sampling, and its cost does not depend on how many valid orders there are.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from stepwatch.engines.arrays import Floats, Ints, kernel
from stepwatch.engines.debrief.chain import (
    FORWARD,
    Trace,
    log_overlap,
    make_rows,
    through_visit,
)
from stepwatch.engines.debrief.prior import FRAGMENT, Prior, sequence_cost
from stepwatch.engines.debrief.walk import Walk, begin, draw_times, refresh, shift

HOPELESS = 7.0  # nats below the best option
MOST_BONUS = 2.0  # nats that adding a visit can save, besides those for its absence
MOST_SAVED = 18.0  # and that renaming one can
SETTLED = 0.998  # a slot that is this sure of its place is tried only now and then
SETTLED_EVERY = 6
# With twice this many steps or more, sure slots are tried ever more rarely, and only the likeliest places are priced.
USUAL_STEPS, MOST_PRICED = 24, 24


class Explanation(NamedTuple):
    tokens: Ints  # [M]
    starts: Ints  # [M] ticks
    stops: Ints  # [M]


def draw_explanations(trace: Trace, prior: Prior, start: Ints, sweeps: int, seed: int) -> list[Explanation]:
    """One explanation for each sweep over the slots, walking from the tokens `start`."""
    count = len(prior.choice)
    spare = np.repeat(np.arange(count), np.where(np.bincount(start, minlength=count), 1, 2))
    slot_step = np.concatenate([start, spare])
    rows = make_rows(3 * (len(slot_step) + 1) + 2, len(trace.likelihood))
    walk = Walk(slot_step, np.arange(len(slot_step)), slot_step.copy(), np.array([len(start), 0, 0]), rows)
    begin(trace, walk, seed)
    random = np.random.default_rng(seed)
    settled, rarity = np.zeros(len(slot_step), bool), max(count // USUAL_STEPS, 1)
    explanations = []
    for _ in range(sweeps):
        due = np.flatnonzero(~settled | (random.integers(SETTLED_EVERY * rarity, size=len(settled)) == 0))
        if rarity > 1:  # one more visit to a step that has one: leaving these untried accuses nobody
            length = walk.sizes[0]
            extra = np.isin(slot_step[due], walk.tokens[:length] % count) & ~np.isin(due, walk.slots[:length])
            due = due[~extra | (random.integers(rarity, size=len(due)) == 0)]
        for slot in random.permutation(due):
            settled[slot] = _move(trace, prior, walk, slot) > SETTLED
        for slot in np.intersect1d(due, walk.slots[: walk.sizes[0]]):
            settled[slot] &= _rename(trace, prior, walk, slot) > SETTLED
        explanations.append(Explanation(walk.tokens[: walk.sizes[0]].copy(), *draw_times(trace, walk)))
    return explanations


@kernel
def _weigh_options(trace: Trace, prior: Prior, walk: Walk, step: int) -> Floats:
    """Log-weights [3 (M + 1) + 1]: for each kind of visit, one at each position; and last, no visit."""
    block, rows, length, count = len(walk.slot_step) + 1, walk.rows, walk.sizes[0], len(prior.choice)
    tokens, free_slots, done = walk.tokens[:length], 0, False
    for other in walk.slot_step:
        free_slots += other == step
    for token in tokens:
        free_slots -= token % count == step
        done |= token % count == step
    weights = np.full(3 * (length + 1) + 1, -np.inf)
    for option in range(len(weights) - 1):
        kind, position = divmod(option, length + 1)
        if (kind == FRAGMENT and not done) or not trace.phases[step + kind * count]:
            continue
        through_visit(trace, step + kind * count, rows, position, 3 * block, FORWARD)
        # Any of the free slots could hold this visit, so each stands for only its share of it.
        weights[option] = log_overlap(rows, 3 * block, 2 * block + length - position) - np.log(free_slots)
    cost_without = sequence_cost(tokens, prior)
    weights[-1] = best = log_overlap(rows, block + length, 2 * block) - cost_without

    # The prior is the dearer part, so it is worked out only for options that it could still make matter.
    least_cost = cost_without - MOST_BONUS - (0.0 if done else prior.absent_cost[step] + prior.first_mistake_cost)
    least_cost = least_cost if least_cost < np.inf else 0.0  # a fragment is waiting for this visit
    trial, floor = np.empty(length + 1, np.int64), -np.inf
    if done and count >= 2 * USUAL_STEPS and len(weights) > MOST_PRICED:
        floor = np.sort(weights[:-1])[-MOST_PRICED]
    for option in range(len(weights) - 1):
        if weights[option] >= floor and weights[option] - least_cost > best - HOPELESS:
            kind, position = divmod(option, length + 1)
            for index in range(length):
                trial[index + (index >= position)] = tokens[index]
            trial[position] = step + kind * count
            weights[option] -= sequence_cost(trial, prior)
            best = max(best, weights[option])
        else:
            weights[option] = -np.inf
    return weights


@kernel
def _move(trace: Trace, prior: Prior, walk: Walk, slot: int) -> float:
    """Redraws one slot. Returns the chance that it had of staying as it was."""
    step, count, old = walk.slot_step[slot], len(prior.choice), -1
    for position in range(walk.sizes[0]):
        if walk.slots[position] == slot:
            old = position + walk.tokens[position] // count * walk.sizes[0]
            shift(walk, position, -1)
            break
    refresh(trace, walk)
    weights = _weigh_options(trace, prior, walk, step)
    option, staying = _draw(weights, old % len(weights))
    if option < len(weights) - 1:
        kind, position = divmod(option, walk.sizes[0] + 1)
        shift(walk, position, 1)
        walk.slots[position], walk.tokens[position] = slot, step + kind * count
    return staying


@kernel
def _rename(trace: Trace, prior: Prior, walk: Walk, slot: int) -> float:
    """Redraws which step a slot's visit is to. Lifting it out first would leave a hole too costly to pass through."""
    refresh(trace, walk)
    block, rows, length, count = len(walk.slot_step) + 1, walk.rows, walk.sizes[0], len(prior.choice)
    position, free_slot = int(np.argmax(walk.slots[:length] == slot)), np.full(count, -1)
    taken = np.zeros(len(walk.slot_step), np.bool_)
    for other in walk.slots[:length]:
        taken[other] = other != slot
    for other in np.flatnonzero(~taken):
        free_slot[walk.slot_step[other]] = other
    weights, trial = np.full(3 * count, -np.inf), walk.tokens[:length].copy()
    for token in range(len(weights)):
        if free_slot[token % count] >= 0 and trace.phases[token]:
            through_visit(trace, token, rows, position, 3 * block, FORWARD)
            weights[token] = log_overlap(rows, 3 * block, 2 * block + length - position - 1)
    floor = weights[walk.tokens[position]] - MOST_SAVED
    for token in range(len(weights)):
        trial[position] = token
        weights[token] -= sequence_cost(trial, prior) if weights[token] > floor else np.inf
    token, staying = _draw(weights, walk.tokens[position])
    if token != walk.tokens[position]:
        shift(walk, position, -1)
        shift(walk, position, 1)
        walk.slots[position], walk.tokens[position] = free_slot[token % count], token
    return staying


@kernel
def _draw(log_weights: Floats, present: int) -> tuple[int, float]:
    """An option drawn by its weight, and the chance that the present one had."""
    if log_weights.max() == -np.inf:
        return present, 1.0
    chances = np.exp(log_weights - log_weights.max())
    bounds = np.cumsum(chances)
    return int(np.argmax(bounds > np.random.random() * bounds[-1])), chances[present] / bounds[-1]
