"""The incremental Viterbi path, told as visits to steps."""

from __future__ import annotations

from collections import deque

import numpy as np

from stepwatch.engines.arrays import Floats, stretches
from stepwatch.engines.habits import Visit
from stepwatch.engines.tracking.states import Moves, step_of_state
from stepwatch.engines.tracking.viterbi import IncrementalViterbi


class BestPath:
    def __init__(self, moves: Moves) -> None:
        self._viterbi = IncrementalViterbi(moves)
        self._step_of = step_of_state(moves.first_phase)
        self._none = len(moves.leave_phase)
        self._pending: deque[tuple[float, Floats]] = deque()
        self._step, self._since, self._peak = self._none, 0.0, 0.0
        self.settled: list[tuple[Visit, float]] = []  # by the last update, each with the highest belief that it had

    def update(self, t: float, moves: Moves, handover: Floats, likelihood: Floats, chances: Floats) -> None:
        self._pending.append((t, chances))
        self.settled = []
        for step in self._step_of[self._viterbi.update(moves, handover, likelihood)].tolist():
            then, chances_then = self._pending.popleft()
            if step != self._step:
                if self._step != self._none:
                    self.settled.append((Visit(self._step, self._since, then), self._peak))
                self._step, self._since, self._peak = step, then, 0.0
            self._peak = max(self._peak, float(chances_then[step]))

    def unsettled(self, now: float) -> list[Visit]:
        """The rest of the best path, which may still change. It holds stretches of no step too, and ends `now`."""
        steps = np.append(self._step, self._step_of[self._viterbi.pending()])
        times = [self._since, *(t for t, _ in self._pending), now]
        return [Visit(step, times[start], times[stop]) for step, start, stop in stretches(steps)]
