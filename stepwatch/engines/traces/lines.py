"""What lines say about the steps, and how one line follows another."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from stepwatch.engines.arrays import Floats
from stepwatch.engines.debrief.mistake import Form, Mistake
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.language import Comparison, StepReader
from stepwatch.engines.tracking.states import Moves
from stepwatch.protocols.line import Line
from stepwatch.protocols.report import Difference

FOREIGN_CHANCE = 0.03  # that a step is followed by a line that is no step
ONE_LINE_CHANCE = 0.9  # that a line is the last one for its step
REPEATABLE_ONE_LINE_CHANCE = 0.5
MOST_NATS = 25.0  # no single line is believed beyond this
REMEMBERED_LINES = 10_000
FORMS = {"wrong_execution": Form.DIFFERENT, "substitution": Form.OTHER_ACTION, "deletion": Form.DENIED}


def line_moves(graph: StepGraph) -> Moves:
    """Each step has one phase, and a pause is a line that is no step."""
    leave = np.where(graph.most_visits > 1, REPEATABLE_ONE_LINE_CHANCE, ONE_LINE_CHANCE)
    return Moves(np.arange(len(graph) + 1), leave, np.full(len(graph) + 1, ONE_LINE_CHANCE), FOREIGN_CHANCE)


class LineReader:
    def __init__(self, step_texts: tuple[str, ...], representation: str) -> None:
        self._reader = StepReader(step_texts, representation)
        self.compare = lru_cache(REMEMBERED_LINES)(self._compare)

    def log_likelihoods(self, line: Line) -> Floats:
        """[N + 1]; the last is for no step."""
        return np.maximum(self._reader.log_likelihoods(line.text), -MOST_NATS)

    def _compare(self, step: int, text: str) -> Comparison:
        return self._reader.compare([(step, text)])[0]


def reader_for(graph: StepGraph, representation: str) -> LineReader:
    """Shared, so that a debrief need not compare again what was compared live."""
    return _reader(tuple(step.text for step in graph.steps), representation)


_reader = lru_cache(4)(LineReader)


def as_mistake(comparison: Comparison, step_id: str, line: Line) -> Mistake:
    return Mistake(
        FORMS[comparison.kind],
        step_id,
        line.start,
        line.end,
        detail=comparison.summary or f'the line says "{line.text}"',
        differences=tuple(Difference(*difference) for difference in comparison.differences),
    )
