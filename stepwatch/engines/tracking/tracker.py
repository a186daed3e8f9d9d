"""Beliefs about the step under way, from nothing later than the present observation."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from stepwatch.engines.appearance import adaptation
from stepwatch.engines.appearance.adaptation import RunningMean, stretch_weight
from stepwatch.engines.appearance.sharpness import FOREIGN_FROM, LIVE_GAIN, SharpnessGauge
from stepwatch.engines.arrays import Floats
from stepwatch.engines.evidence import CLEAR, Observation, longest_wait
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.model import Model
from stepwatch.engines.tracking.kernels import at_rest, forward_tick
from stepwatch.engines.tracking.memory import DoneMemory
from stepwatch.engines.tracking.path import BestPath
from stepwatch.engines.tracking.states import moves_in, step_of_state, usual_handover

PATH_EMPHASIS = 2.0  # one path pays for every boundary that the beliefs sum out, and would stay at rest without this


class Belief(NamedTuple):
    t: float
    chances: Floats  # [N + 1] of each step being under way; the last is for none
    done: Floats  # [N] of each step having been begun
    left_of_step: Floats  # [N] the share still to come of each step, times its chance of being under way

    @property
    def step(self) -> int:
        return int(self.chances.argmax())


class Tracker:
    def __init__(self, model: Model, graph: StepGraph) -> None:
        self._model = model
        self._step_of = step_of_state(model.first_phase)
        moves = moves_in(model.interval, model.first_phase, model.habits)
        self._weights = at_rest(moves)
        self._memory = DoneMemory(graph, usual_handover(graph, model.habits), len(self._weights))
        self.path = BestPath(moves)

        columns = model.first_phase[-1] + 1
        self._gauge = SharpnessGauge(model.scorer.expected, self._step_of[:columns])
        self._offset = RunningMean(np.zeros(columns), adaptation.TAUGHT_WEIGHT if model.taught else 0.0)
        self._moments = RunningMean(self._gauge.assumed, adaptation.TAUGHT_WEIGHT)
        self._share_left = np.concatenate([1 - (np.arange(n) + 0.5) / n for n in np.diff(model.first_phase)])
        self._last_t: float | None = None
        self._step, self._step_since = -1, 0.0

    def update(self, seen: Observation) -> Belief:
        model = self._model
        seconds = model.interval if self._last_t is None else min(seen.t - self._last_t, longest_wait(model.interval))
        self._last_t = seen.t
        tick = seconds / model.habits.typical_seconds
        scores = seen.scores - self._offset.value
        weight = LIVE_GAIN * tick * (seen.view == CLEAR)
        log_likelihoods = self._gauge.measure(self._moments.value).log_likelihoods(scores, seen.strangeness, weight)
        likelihood = np.exp(log_likelihoods)

        moves = moves_in(seconds, model.first_phase, model.habits)
        handover = self._memory.advance(self._weights, moves)
        self._weights, _ = forward_tick(self._weights, moves, handover, likelihood)
        phases = len(self._share_left)
        belief = Belief(
            seen.t,
            np.bincount(self._step_of, self._weights).astype(float),
            self._memory.done(self._weights),
            np.bincount(self._step_of[:phases], self._weights[:phases] * self._share_left).astype(float),
        )
        self.path.update(seen.t, moves, handover, likelihood**PATH_EMPHASIS, belief.chances)

        if belief.step != self._step:
            self._step, self._step_since = belief.step, seen.t
        if seen.view == CLEAR and seen.strangeness < FOREIGN_FROM:
            weight = tick * float(stretch_weight((seen.t - self._step_since) / model.habits.typical_seconds))
            self._offset.add(seen.scores, weight)
            self._moments.add(self._gauge.moments(scores, belief.step), weight)
        return belief
