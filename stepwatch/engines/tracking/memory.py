"""Which steps are done: for each hidden state, the chance of each step having been begun on the way to it.

A state for every set of done steps would need a million sets for twenty steps in any order. These chances need one
row a state, and they steer the handover towards steps that are ready and not yet done.
"""

from __future__ import annotations

import numpy as np

from stepwatch.engines.arrays import Floats, kernel
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.tracking.kernels import outflows, owners, predecessor
from stepwatch.engines.tracking.states import Moves, with_rest

EXACT_STEPS = 32  # in a longer procedure, only this many of the likeliest handovers use their memory in each tick
AGAIN_WEIGHT = 0.03  # of a step that is done already
UNREADY_WEIGHT = 0.3  # for each direct prerequisite that is not done
TINY = 1e-300


class DoneMemory:
    def __init__(self, graph: StepGraph, usual_handover: Floats, states: int, exact_steps: int = EXACT_STEPS) -> None:
        self._usual = usual_handover
        self._sources = min(exact_steps, len(graph)) + 1
        self._needs = (graph.before & graph.required[:, None] & (graph.between == 0)).astype(float)
        self._spent = (1 - AGAIN_WEIGHT) * (graph.most_visits == 1)
        self._done = np.zeros((states, len(graph)))

    def advance(self, belief: Floats, moves: Moves) -> Floats:
        """Moves the memory on by one tick from `belief`, and returns that tick's handover [N + 1, N + 1]."""
        straight, paused = outflows(belief, moves)
        flow = straight + paused
        sources = np.argsort(flow)[-self._sources :]
        last_phases = np.append(moves.first_phase[1:] - 1, 0)[sources]
        share = (straight[sources] / (flow[sources] + TINY))[:, None]
        done = share * self._done[last_phases] + (1 - share) * self._done[moves.first_phase[-1] + sources]

        ready = np.exp(np.log(UNREADY_WEIGHT + (1 - UNREADY_WEIGHT) * done) @ self._needs)
        handover = self._usual.copy()
        handover[sources] = with_rest(self._usual[sources, :-1] * ready * (1 - self._spent * done))

        flows = flow[sources, None] * handover[sources]
        done_on_entry = (flows / (flows.sum(axis=0) + TINY)).T @ done
        np.fill_diagonal(done_on_entry, 1.0)
        _mix(self._done, belief, moves, flow @ handover, done_on_entry)
        return handover

    def done(self, belief: Floats) -> Floats:
        """[N] the chance that each step has been begun."""
        return belief @ self._done


@kernel
def _mix(done: Floats, belief: Floats, moves: Moves, entering: Floats, done_on_entry: Floats) -> None:
    owner, stay = owners(moves)
    for state in range(len(belief) - 1, -1, -1):  # backwards, so that each predecessor's row is still the old one
        source, chance = predecessor(state, owner[state], moves)
        inflow = entering[owner[state]] if source < 0 else belief[source] * chance
        arriving = done_on_entry[owner[state]] if source < 0 else done[source]
        share = inflow / (inflow + belief[state] * stay[state] + TINY)
        for step in range(done.shape[1]):
            done[state, step] += share * (arriving[step] - done[state, step])
