"""What lines say about the steps, and how one act follows another."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from stepwatch.engines.arrays import Flags, Floats
from stepwatch.engines.debrief.mistake import Form, Mistake
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.language import Comparison, StepReader, correction_chance
from stepwatch.engines.traces.wording import Wording, clauses_of, is_prohibition, spells_out, without_counts, wording_of
from stepwatch.engines.tracking.states import Moves
from stepwatch.protocols.line import Line
from stepwatch.protocols.procedure import Step
from stepwatch.protocols.report import Difference

FOREIGN_CHANCE = 0.03  # that a step is followed by an act that is no step
ONE_ACT_CHANCE = 0.9  # that an act is the last one for its step
REPEATABLE_ONE_ACT_CHANCE = 0.5
MOST_NATS = 25.0  # no single act is believed beyond this
PLAINLY = 0.9  # the chance from which words alone name a step
MOST_CLAUSES = 4
APART_NATS = 4.0  # by which each clause must fit its own step better than the others'
AS_WRITTEN = 0.1  # the chance of a difference, below which a clause is plainly its step
REMEMBERED = 10_000
FORMS = {"wrong_execution": Form.DIFFERENT, "substitution": Form.OTHER_ACTION, "deletion": Form.DENIED}
MEASURED_ROLES = "amount", "time", "temperature"


class Act(NamedTuple):
    """One action that a line tells of. Most lines tell of exactly one."""

    line: Line  # with its share of the line's time
    wording: Wording
    scores: Floats  # [N + 1] log-likelihoods; the last is for no step

    @property
    def best(self) -> int:
        return int(self.scores.argmax())

    @property
    def plain_step(self) -> int | None:
        return self.best if softmax(self.scores)[:-1].max() > PLAINLY else None


def act_moves(graph: StepGraph) -> Moves:
    """Each step has one phase, and a pause is an act that is no step."""
    leave = np.where(graph.most_visits > 1, REPEATABLE_ONE_ACT_CHANCE, ONE_ACT_CHANCE)
    return Moves(np.arange(len(graph) + 1), leave, np.full(len(graph) + 1, ONE_ACT_CHANCE), FOREIGN_CHANCE)


def need_lines(graph: StepGraph) -> Flags:
    """[N] whether a step that is done is sure to have a line. A wait or a prohibition is not."""
    return np.array([step.visible and not is_prohibition(step.text) for step in graph.steps])


class LineReader:
    def __init__(self, steps: tuple[Step, ...], representation: str) -> None:
        self._steps, self._reader = steps, StepReader([step.text for step in steps], representation)
        self._scores, self._compared = lru_cache(REMEMBERED)(self._score), lru_cache(REMEMBERED)(self._compare)

    def acts(self, line: Line) -> list[Act]:
        """None for a line that is only about the run, and several for one that tells of several steps."""
        wording = wording_of(line.text)
        whole = Act(line, wording, self._scores(wording.action))
        if wording.status and whole.plain_step is None:
            return []
        clauses = clauses_of(wording.action)
        if not 1 < len(clauses) <= MOST_CLAUSES:
            return [whole]
        times = np.linspace(line.start, line.end, len(clauses) + 1).tolist()
        parts = [
            Act(Line(start, end, clause), wording._replace(action=clause), self._scores(clause))
            for start, end, clause in zip(times, times[1:], clauses, strict=False)
        ]
        return parts if self._are_separate_steps(parts) else [whole]

    def compare(self, step: int, act: Act) -> Comparison:
        return self._compared(step, act.wording.action)

    def mends(self, step: int, act: Act) -> float:
        """The chance that it puts an earlier mistake right. It does not if its own quantity is wrong."""
        chance = correction_chance(act.wording.action)
        if chance < 0.5 or step == len(self._steps):
            return chance
        differences = self.compare(step, act).differences
        return 0.0 if any(d.role in MEASURED_ROLES and d.expected and d.seen for d in differences) else chance

    def _are_separate_steps(self, parts: list[Act]) -> bool:
        """Whether each is its own step, done as written, and no part of another's."""
        steps = [part.best for part in parts]
        if len({*steps, len(self._steps)}) <= len(parts):
            return False
        if not all(spells_out(part.wording.action, self._steps[part.best].text) for part in parts):
            return False
        apart = all(part.scores[step] < -APART_NATS for part in parts for step in steps if step != part.best)
        return apart and all(self.compare(part.best, part).chance < AS_WRITTEN for part in parts)

    def _score(self, action: str) -> Floats:
        return np.maximum(self._reader.log_likelihoods(action), -MOST_NATS)

    def _compare(self, k: int, action: str) -> Comparison:
        step = self._steps[k]
        return self._reader.compare([(k, without_counts(action, step.text, repeatable=step.repeat[1] > 1))])[0]


def reader_for(graph: StepGraph, representation: str) -> LineReader:
    """Shared, so that a debrief need not read again what was read live."""
    return _reader(tuple(graph.steps), representation)


_reader = lru_cache(4)(LineReader)


def as_mistake(comparison: Comparison, step_id: str, line: Line) -> Mistake:
    return Mistake(
        FORMS[comparison.kind],
        step_id,
        line.start,
        line.end,
        detail=comparison.summary or f'the line says "{line.text.rstrip(".")}"',
        differences=tuple(Difference(*difference) for difference in comparison.differences),
    )
