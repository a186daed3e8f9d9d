"""The rules, where words and not looks tell how often and how well a step was done."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from stepwatch.engines.arrays import Ints
from stepwatch.engines.debrief.attempts import REDONE_CHANCE, Attempt
from stepwatch.engines.debrief.mistake import Form, Mistake
from stepwatch.engines.debrief.rules import Reading
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.habits import Habits, Visit
from stepwatch.engines.language import Comparison, correction_chance
from stepwatch.engines.traces.lines import LineReader, as_mistake
from stepwatch.protocols.line import Line

SAYS_AGAIN = re.compile(
    r"\b(again|once more|one more time|(second|third|another|extra) time|repeat(s|ed|ing)?)\b", re.I
)
# The chance that a further line for a step is a further doing of it.
SAID_AGAIN_CHANCE = 0.95
APART_CHANCE = 0.8
ADJACENT_CHANCE = 0.35  # captions often spend several lines on one action
CORRECTION_REACH = 3  # lines


class Told:
    """A run's lines, with what is worked out once for all its explanations."""

    def __init__(self, lines: Sequence[Line], reader: LineReader) -> None:
        self.lines, self._reader = lines, reader
        self.span = lines[0].start, max(line.end for line in lines)

    @cached_property
    def correcting(self) -> list[float]:
        return [correction_chance(line.text) for line in self.lines]

    def comparison(self, step: int, index: int) -> Comparison:
        return self._reader.compare(step, self.lines[index].text)


class TraceReading(Reading):
    """Each line that is a step is one visit."""

    def __init__(
        self, told: Told, steps: Ints, graph: StepGraph, habits: Habits, *, finished: bool, doubt: float
    ) -> None:
        """`steps` [L] holds each line's step, with N for none."""
        self._told, self._steps = told, steps.tolist()
        self._line_at = [index for index, step in enumerate(self._steps) if step < len(graph)]
        visits = [Visit(self._steps[index], *told.lines[index][:2]) for index in self._line_at]
        super().__init__(visits, graph, habits, told.span, finished=finished, doubt=doubt)

    def told_mistakes(self) -> list[Mistake]:
        lines, none = self._told.lines, len(self._graph)
        foreign = [index for index, step in enumerate(self._steps) if step == none]
        found = self.mistakes([lines[index][:2] for index in foreign], at_ends=True)
        for index in filter(self._corrects, range(1, len(lines))):
            if (target := self._corrected_by(index, found)) is not None:
                found[target] = replace(found[target], corrected=True)
                found = [m for m in found if (m.form, m.start) != (Form.FOREIGN, lines[index].start)]
        texts = {lines[index][:2]: lines[index].text for index in foreign}
        forms = {Form.FOREIGN: Form.FOREIGN_LINE, Form.REPLACED: Form.REPLACED_BY_LINE}
        return [replace(m, form=forms[m.form], detail=texts[m.start, m.end]) if m.form in forms else m for m in found]

    def _corrects(self, index: int) -> bool:
        return self._told.correcting[index] > self._doubt

    def _corrected_by(self, index: int, found: Sequence[Mistake]) -> int | None:
        """The latest mistake about the line's step or, where it has none, in the last few lines."""
        lines, step = self._told.lines, self._steps[index]
        if step < len(self._graph):
            near = [self._graph.ids[step] in (mistake.step, *mistake.related) for mistake in found]
        else:
            near = [mistake.start >= lines[max(index - CORRECTION_REACH, 0)].start for mistake in found]
        earlier = [
            place
            for place, mistake in enumerate(found)
            if near[place] and mistake.start < lines[index].start and mistake.form is not Form.SKIPPED
        ]
        return max(earlier, key=lambda place: found[place].start, default=None)

    def _chance_of_again(self, earlier: Attempt, visit: Visit, position: int) -> float:
        index = self._line_at[position]
        if self._corrects(index):
            return 0.0
        if self._difference(visit.step, earlier.positions) and not self._difference(visit.step, [position]):
            return REDONE_CHANCE
        if SAYS_AGAIN.search(self._told.lines[index].text):
            return SAID_AGAIN_CHANCE
        adjacent = position == earlier.positions[-1] + 1 and self._graph.most_visits[visit.step] == 1
        return ADJACENT_CHANCE if adjacent else APART_CHANCE

    def _flaw(self, k: int, attempt: Attempt, times: int = 1) -> Mistake | None:
        return self._difference(k, attempt.positions) or (super()._flaw(k, attempt, times) if attempt.seconds else None)

    def _difference(self, k: int, positions: Sequence[int]) -> Mistake | None:
        """A line that mends an earlier one is not itself held against the step."""
        first, *later = (self._line_at[position] for position in positions)
        for index in first, *(index for index in later if not self._corrects(index)):
            if (comparison := self._told.comparison(k, index)).chance > self._doubt:
                return as_mistake(comparison, self._graph.ids[k], self._told.lines[index])
        return None

    def _too_few(self, k: int, attempts: Sequence[Attempt]) -> Mistake | None:
        """A lone line may stand for all the repetitions."""
        lines, least = self._steps.count(k), self._graph.steps[k].repeat[0]
        if 1 < lines < least:
            return Mistake(
                Form.TOO_FEW_COUNTED, self._graph.ids[k], attempts[0].start, attempts[-1].end, (), lines, least
            )
        return None
