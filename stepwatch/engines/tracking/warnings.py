"""Mistakes that show while the work goes on. Each is raised, and later perhaps withdrawn or marked as corrected."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from stepwatch.engines.arrays import Floats
from stepwatch.engines.debrief.attempts import Attempt, chance_of_again
from stepwatch.engines.debrief.mistake import Form, Mistake
from stepwatch.engines.debrief.rules import skip_mistake, timing_mistake
from stepwatch.engines.debrief.suspicions import calibrated, repeated_if_seen_again, skipped_if_absent
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.habits import Visit
from stepwatch.engines.model import Model
from stepwatch.engines.tracking.tracker import Belief
from stepwatch.protocols.report import Finding

STEADY = 0.25  # typical steps for which a skip must have been believed
LIVE_DISCOUNT = 0.9  # a length or a repeat is read off one path, with no hindsight


class Change(NamedTuple):
    state: Literal["raised", "withdrawn", "corrected"]
    finding: Finding


def overtaken(graph: StepGraph, done: Floats) -> Floats:
    """[N] at least this chance that a step which needs this one was begun without it."""
    return np.maximum((graph.before * done).max(axis=1) - graph.met(done), 0) * graph.owed


class Warnings:
    def __init__(self, model: Model, graph: StepGraph, steady: float = STEADY) -> None:
        self._model, self._graph = model, graph
        self._steady_seconds = steady * model.habits.typical_seconds
        self._weight = skipped_if_absent(model) * model.trust.verifiable * (graph.choice == np.arange(len(graph)))
        self._skip = np.zeros(len(graph))
        self._last_t = 0.0
        self._attempts: dict[int, tuple[Attempt, int]] = {}  # each step's latest, and how many have counted
        self._seconds = np.zeros(len(graph))  # of those attempts
        self._position = 0
        self._forgotten = np.full(len(graph), -np.inf)
        self._blind_until = -np.inf
        self._excused = np.zeros(len(graph), bool)  # may have been done unseen, until the work is short of it again
        self._start_unseen = False
        self._vouched = np.zeros(len(graph), bool)
        self._peak = np.zeros(len(graph))
        self._skips: dict[int, Finding] = {}
        self.standing: dict[str, Finding] = {}

    def update(self, belief: Belief, settled: Sequence[tuple[Visit, float]], *, blind: bool) -> list[Change]:
        if blind:
            self._blind_until, self._excused = belief.t, self._excused | (belief.careful.done < 0.9)
        elif belief.step < len(self._graph) and belief.careful.chances[belief.step] > 0.9:
            passed = self._graph.before @ (belief.careful.done > 0.9)
            self._excused &= ~self._graph.before[belief.step] | (passed & self._start_unseen)
        changes = [] if blind else list(self._of_skips(belief))
        for visit, certainty in settled:
            changes += self._of_visit(visit, float(calibrated(certainty)) * LIVE_DISCOUNT)
        return self.record(changes)

    def record(self, changes: list[Change]) -> list[Change]:
        for state, finding in changes:
            if state == "raised":
                self.standing[finding.id] = finding
            else:
                self.standing.pop(finding.id, None)
        return changes

    def excuse(self) -> None:
        """Whatever came before the first step that is seen may have been done."""
        self._excused[:], self._start_unseen = True, True

    def vouch(self, confirmed: Set[str]) -> list[Change]:
        """Steps that somebody says were done are not called skipped."""
        self._vouched = self._graph.met(np.array([step in confirmed for step in self._graph.ids], float)) > 0
        return self.record([Change("withdrawn", self._skips.pop(k)) for k in list(self._skips) if self._vouched[k]])

    def forget(self, step: int, t: float) -> None:
        """Its visits before `t` do not count, even those that have yet to be settled."""
        self._attempts.pop(step, None)
        self._forgotten[step] = t

    def peaks(self) -> dict[str, float]:
        """The highest confidence that a warning about each step has reached."""
        return dict(zip(self._graph.ids, self._peak.tolist(), strict=True))

    def _of_skips(self, belief: Belief) -> Iterator[Change]:
        graph, threshold = self._graph, self._model.trust.live_threshold
        pace = min((belief.t - self._last_t) / self._steady_seconds, 1.0) if self._steady_seconds else 1.0
        self._last_t = belief.t
        now = overtaken(graph, belief.careful.done)
        self._skip += pace * (now - self._skip)
        confidence = calibrated(np.minimum(self._skip, now)) * self._weight * ~(self._excused | self._vouched)
        self._peak = np.maximum(self._peak, confidence)
        for k in [k for k in self._skips if now[k] < 0.3]:
            finding = self._skips.pop(k)
            if graph.met(belief.careful.chances[:-1])[k] > 0.3:
                yield Change("corrected", replace(finding, corrected=True))
            else:
                yield Change("withdrawn", finding)
        for k in np.flatnonzero(confidence >= threshold).tolist():
            if k not in self._skips:
                self._skips[k] = skip_mistake(graph, k, belief.t, belief.t).finding(graph.procedure, confidence[k])
                yield Change("raised", self._skips[k])

    def _of_visit(self, visit: Visit, certainty: float) -> Iterator[Change]:
        step, trust = self._graph.steps[visit.step], self._model.trust
        self._position += 1
        if visit.start < self._forgotten[visit.step]:
            return
        attempt, times = Attempt(visit.start, visit.end, visit.seconds, (self._position,)), 1
        resumed = False
        if visit.step in self._attempts:
            earlier, times = self._attempts[visit.step]
            again = chance_of_again(earlier, visit, self._position, step, self._model.habits.at_pace(self._seconds))
            resumed = again <= 0.5
            certainty *= max(again, 1 - again)
            if resumed:
                attempt = attempt._replace(start=earlier.start, seconds=earlier.seconds + visit.seconds)
            elif not timing_mistake(step, earlier, step.repeat[1]):
                times += 1
        # The path guesses its way through a blind spell, so a visit there counts as no doing of the step.
        self._attempts[visit.step] = attempt, times * (self._blind_until < attempt.start)
        self._seconds[visit.step] = attempt.seconds * (step.repeat[1] == 1)

        mistake = timing_mistake(step, attempt, step.repeat[1])
        for finding in self.standing.values():
            if finding.step == step.id and finding.id.endswith((Form.SHORT.suffix, Form.LONG.suffix)) and not mistake:
                yield Change("withdrawn", finding) if resumed else Change("corrected", replace(finding, corrected=True))
        if times > step.repeat[1]:
            mistake = Mistake(Form.REPEATED, step.id, visit.start, visit.end, (), times, step.repeat[1])
            certainty *= repeated_if_seen_again(self._model)[visit.step]
        believed = (
            certainty >= trust.live_threshold and trust.verifiable[visit.step] and self._blind_until < attempt.start
        )
        if mistake and believed and mistake.id not in self.standing:
            self._peak[visit.step] = max(self._peak[visit.step], certainty)
            yield Change("raised", mistake.finding(self._graph.procedure, certainty))
