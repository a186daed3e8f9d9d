"""The best path so far, in bounded memory: it is committed where the surviving paths merge."""

from __future__ import annotations

import numpy as np

from stepwatch.engines.arrays import Floats, Ints
from stepwatch.engines.tracking.kernels import at_rest, merge_point, trace_back, viterbi_tick
from stepwatch.engines.tracking.states import Moves

LONGEST_LAG = 2048  # ticks; paths that have not merged by then are settled by the best one


class IncrementalViterbi:
    def __init__(self, moves: Moves, longest_lag: int = LONGEST_LAG) -> None:
        self._best = at_rest(moves)
        self._came_from = np.empty((longest_lag, len(self._best)), np.int16)
        self._committed = 0
        self._last = -1

    def update(self, moves: Moves, handover: Floats, likelihood: Floats) -> Ints:
        """Takes one observation. Returns the states newly committed, which follow those returned before."""
        self._last += 1
        ring = len(self._came_from)
        self._best = viterbi_tick(self._best, moves, handover, likelihood, self._came_from[self._last % ring])
        tick, state = merge_point(self._came_from, self._committed, self._last, self._best)
        if tick >= 0:
            path = trace_back(self._came_from, self._committed, tick, state)
        elif self._last - self._committed + 1 == ring:
            path = self.pending()[: ring // 2]
        else:
            path = np.empty(0, np.int64)
        self._committed += len(path)
        return path

    def pending(self) -> Ints:
        """The best path's states since the last commit. Later observations may still change them."""
        return trace_back(self._came_from, self._committed, self._last, int(self._best.argmax()))
