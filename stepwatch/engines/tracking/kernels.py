"""One tick of the forward and Viterbi recursions, over the states of `states.py`."""

from __future__ import annotations

import numpy as np

from stepwatch.engines.arrays import Floats, Ints, kernel
from stepwatch.engines.tracking.states import Moves

NEGLIGIBLE = 1e-200  # evidence is floored here, so that no state is ever ruled out for good


@kernel
def outflows(weights: Floats, moves: Moves) -> tuple[Floats, Floats]:
    """What is handed over in this tick, [N + 1] each: straight from the steps' last phases, and from the pauses."""
    count = len(moves.leave_phase)
    straight = np.zeros(count + 1)
    for step in range(count):
        straight[step] = weights[moves.first_phase[step + 1] - 1] * moves.leave_phase[step] * (1 - moves.pause_chance)
    return straight, weights[moves.first_phase[count] :] * moves.leave_pause


@kernel
def predecessor(state: int, step: int, moves: Moves) -> tuple[int, float]:
    """The one other state that leads to `state`, and its chance; -1 where the state is entered by a handover."""
    count = len(moves.leave_phase)
    if step == count or state == moves.first_phase[step]:
        return -1, 0.0
    if state < moves.first_phase[count]:
        return state - 1, moves.leave_phase[step]
    return moves.first_phase[step + 1] - 1, moves.leave_phase[step] * moves.pause_chance


@kernel
def owners(moves: Moves) -> tuple[Ints, Floats]:
    """[S] each: the step that a state is a phase of or the pause after (N for rest), and the chance of staying."""
    count = len(moves.leave_phase)
    phases = moves.first_phase[count]
    owner, stay = np.empty(phases + count + 1, np.int64), np.empty(phases + count + 1)
    for step in range(count + 1):
        owner[phases + step], stay[phases + step] = step, 1 - moves.leave_pause[step]
        if step < count:
            for state in range(moves.first_phase[step], moves.first_phase[step + 1]):
                owner[state], stay[state] = step, 1 - moves.leave_phase[step]
    return owner, stay


@kernel
def forward_tick(belief: Floats, moves: Moves, handover: Floats, likelihood: Floats) -> tuple[Floats, float]:
    """The next belief [S], and the likelihood of this observation given the earlier ones."""
    straight, paused = outflows(belief, moves)
    entering = np.zeros(len(straight))
    for source in range(len(straight)):
        flow = straight[source] + paused[source]
        for target in range(len(straight)):
            entering[target] += flow * handover[source, target]
    owner, stay = owners(moves)
    updated = np.empty(len(belief))
    for state in range(len(belief)):
        source, chance = predecessor(state, owner[state], moves)
        inflow = entering[owner[state]] if source < 0 else belief[source] * chance
        seen = max(likelihood[min(state, len(likelihood) - 1)], NEGLIGIBLE)
        updated[state] = (belief[state] * stay[state] + inflow) * seen
    total = updated.sum()
    return updated / total, total


@kernel
def viterbi_tick(best: Floats, moves: Moves, handover: Floats, likelihood: Floats, came_from: Ints) -> Floats:
    """The next best-path weights [S], scaled to a maximum of one. Fills `came_from` [S]."""
    straight, paused = outflows(best, moves)
    count = len(moves.leave_phase)
    entering, entered_from = np.zeros(count + 1), np.full(count + 1, best.argmax())
    for step in range(count + 1):
        flow = max(straight[step], paused[step])
        source = moves.first_phase[step + 1] - 1 if straight[step] > paused[step] else moves.first_phase[count] + step
        for target in range(count + 1):
            if flow * handover[step, target] > entering[target]:
                entering[target], entered_from[target] = flow * handover[step, target], source
    owner, stay = owners(moves)
    updated = np.empty(len(best))
    for state in range(len(best)):
        source, chance = predecessor(state, owner[state], moves)
        inflow, staying = best[source] * chance, best[state] * stay[state]
        if source < 0:
            step = owner[state]
            source, inflow = entered_from[step], entering[step]
            if step == count or moves.first_phase[step + 1] == state + 1:  # a handover to itself is one way of staying
                staying += (paused[step] if step == count else straight[step]) * handover[step, step]
        came_from[state] = source if inflow > staying else state
        updated[state] = max(inflow, staying) * max(likelihood[min(state, len(likelihood) - 1)], NEGLIGIBLE)
    return updated / updated.max()


@kernel
def trace_back(came_from: Ints, first: int, last: int, state: int) -> Ints:
    """The path over ticks first..last that ends in `state`. `came_from` is a ring, indexed by tick."""
    path = np.empty(last - first + 1, np.int64)
    for tick in range(last, first - 1, -1):
        path[tick - first] = state
        state = came_from[tick % len(came_from), state]
    return path


@kernel
def merge_point(came_from: Ints, first: int, last: int, best: Floats) -> tuple[int, int]:
    """The latest tick from `first` on that every surviving path shares, with its state; -1 where there is none."""
    survivors = np.flatnonzero(best)
    alive = len(survivors)
    met_at = np.full(len(best), -1)
    for tick in range(last, first - 1, -1):
        if alive == 1:
            return tick, survivors[0]
        kept = 0
        for index in range(alive):
            parent = came_from[tick % len(came_from), survivors[index]]
            if met_at[parent] != tick:
                met_at[parent], survivors[kept] = tick, parent
                kept += 1
        alive = kept
    return -1, -1


@kernel
def at_rest(moves: Moves) -> Floats:
    """The weights [S] before a run's first observation."""
    weights = np.zeros(moves.first_phase[-1] + len(moves.leave_pause))
    weights[-1] = 1.0
    return weights


@kernel
def decode(moves: Moves, handover: Floats, likelihoods: Floats) -> tuple[Ints, Floats]:
    """For a whole trace [T, P + 1]: the best path's states, and each tick's likelihood given the earlier ones."""
    belief, best = at_rest(moves), at_rest(moves)
    came_from = np.empty((len(likelihoods), len(best)), np.int16)
    totals = np.empty(len(likelihoods))
    for tick in range(len(likelihoods)):
        belief, totals[tick] = forward_tick(belief, moves, handover, likelihoods[tick])
        best = viterbi_tick(best, moves, handover, likelihoods[tick], came_from[tick])
    return trace_back(came_from, 0, len(likelihoods) - 1, int(best.argmax())), totals
