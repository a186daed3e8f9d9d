"""The rules, where words and not looks tell how often and how well a step was done."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from stepwatch.engines.debrief.attempts import REDONE_CHANCE, Attempt
from stepwatch.engines.debrief.mistake import Form, Mistake
from stepwatch.engines.debrief.rules import Reading
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.habits import Habits, Visit
from stepwatch.engines.traces.consequences import without_consequences
from stepwatch.engines.traces.lines import Act, LineReader, as_mistake
from stepwatch.engines.traces.wording import may_concern, says_again, shares_a_word, stated_count
from stepwatch.protocols.procedure import Step

# The chance that a further act for a step is a further doing of it.
SAID_AGAIN_CHANCE = 0.95
APART_CHANCE = 0.8
ADJACENT_CHANCE = 0.35  # captions often spend several lines on one action
HANDLING_CHANCE = 0.15  # that picking something up, or the like, is an action of its own
MENDING_REACH = 3  # acts
QUOTING = {Form.FOREIGN: Form.FOREIGN_LINE, Form.REPLACED: Form.REPLACED_BY_LINE}


class TraceReading(Reading):
    """Each act that does a step is one visit."""

    def __init__(
        self,
        acts: Sequence[Act],
        steps: Sequence[int],
        reader: LineReader,
        graph: StepGraph,
        habits: Habits,
        *,
        finished: bool,
        doubt: float,
    ) -> None:
        """`steps` holds each act's step, with N for none."""
        self._acts, self._steps, self._reader, self._graph, self._doubt = acts, steps, reader, graph, doubt
        self._denials: dict[str, Mistake] = {}
        self._foreign: list[int] = []
        self._act_at: list[int] = []  # for each visit
        done_outright = {step for act, step in zip(acts, steps, strict=True) if not act.wording.handling}
        for index, (act, step) in enumerate(zip(acts, steps, strict=True)):
            if act.wording.handling and doubt > HANDLING_CHANCE and (step == len(graph) or step in done_outright):
                continue
            if step == len(graph):
                self._foreign.append(index)
            elif (mistake := self._differs(index)) and mistake.form is Form.DENIED:
                self._denials[graph.ids[step]] = mistake
            else:
                self._act_at.append(index)
        visits = [Visit(steps[index], *acts[index].line[:2]) for index in self._act_at]
        span = acts[0].line.start, max(act.line.end for act in acts)
        super().__init__(visits, graph, habits, span, finished=finished, doubt=doubt)

    @property
    def actions(self) -> list[int]:
        """The acts in which something was done."""
        return sorted([*self._foreign, *self._act_at])

    def told_mistakes(self) -> list[Mistake]:
        foreign = {self._acts[index].line[:2]: self._acts[index].line.text for index in self._foreign}
        found = self.mistakes(list(foreign), at_ends=True)
        found += self._counted_too_often()
        for index in self.actions:
            if self._mends(index) and (target := self._mended_by(index, found)) is not None:
                found[target] = replace(found[target], corrected=True)
                found = [m for m in found if (m.form, m.start) != (Form.FOREIGN, self._acts[index].line.start)]
        found = [m for m in found if m.form is not Form.FOREIGN or not self._belongs_to_another(m, found)]
        found = without_consequences(found, {act.line.start: act.line.text for act in self._acts})
        found = [self._denials.get(m.step or "", m) if m.form is Form.SKIPPED else m for m in found]
        return [
            replace(m, form=QUOTING[m.form], detail=foreign[m.start, m.end]) if m.form in QUOTING else m for m in found
        ]

    def timed(self, step: Step) -> bool:
        """Lines that are points in time, and come all at once, tell only their order."""
        lines = [act.line for act in self._acts]
        spaced = any(line.end > line.start for line in lines) or all(b.start - a.start >= 1 for a, b in pairwise(lines))
        return spaced and super().timed(step)

    def _differs(self, index: int) -> Mistake | None:
        step, act = self._steps[index], self._acts[index]
        comparison = self._reader.compare(step, act)
        chance = max(comparison.chance, comparison.chance_alone if self._steps.count(step) == 1 else 0.0)
        return as_mistake(comparison, self._graph.ids[step], act.line) if chance > self._doubt else None

    def _belongs_to_another(self, foreign: Mistake, found: Sequence[Mistake]) -> bool:
        """Whether it clears the way for a botched step to be redone, or goes on with the foreign act before it."""
        index = next(index for index in self._foreign if self._acts[index].line.start == foreign.start)
        if index - 1 in self._foreign:
            return shares_a_word(self._acts[index].wording.action, self._acts[index - 1].wording.action)
        following = self._steps[index + 1] if index + 1 < len(self._steps) else len(self._graph)
        redone = self._graph.ids[following] if following < len(self._graph) else None
        return any(m.corrected and m.step and m.step == redone and m.start < foreign.start for m in found)

    def _mends(self, index: int) -> bool:
        return self._reader.mends(self._steps[index], self._acts[index]) > self._doubt

    def _mended_by(self, index: int, found: Sequence[Mistake]) -> int | None:
        """The latest mistake about the act's step or, where it has none, a recent one that its words concern."""
        act, step = self._acts[index], self._steps[index]
        recent = {
            earlier.line.start: earlier.line.text for earlier in self._acts[max(index - MENDING_REACH, 0) : index]
        }

        def concerned(mistake: Mistake) -> bool:
            if step < len(self._graph):
                return mistake.start < act.line.start and self._graph.ids[step] in (mistake.step, *mistake.related)
            return mistake.start in recent and may_concern(act.wording.action, recent[mistake.start])

        places = [
            place for place, mistake in enumerate(found) if mistake.form is not Form.SKIPPED and concerned(mistake)
        ]
        return max(places, key=lambda place: found[place].start, default=None)

    def _chance_of_again(self, earlier: Attempt, visit: Visit, position: int) -> float:
        index, step = self._act_at[position], self._graph.steps[visit.step]
        between = [self._steps[other] for other in self._act_at[earlier.positions[-1] + 1 : position]]
        if self._mends(index) and self._graph.before[between, visit.step].any():  # it was first done too early
            return REDONE_CHANCE
        if self._mends(index) or self._acts[index].wording.continued:
            return 0.0
        if not self._differs(index) and self._differs(self._act_at[earlier.positions[-1]]):
            return REDONE_CHANCE
        if says_again(self._acts[index].wording.action, step.text):
            return SAID_AGAIN_CHANCE
        return ADJACENT_CHANCE if position == earlier.positions[-1] + 1 and step.repeat[1] == 1 else APART_CHANCE

    def _flaw(self, k: int, attempt: Attempt, times: int = 1) -> Mistake | None:
        timed = attempt.seconds and not self._graph.steps[k].wait  # a wait outlasts its line
        return self._difference(attempt.positions) or (super()._flaw(k, attempt, times) if timed else None)

    def _difference(self, positions: Sequence[int]) -> Mistake | None:
        """An act that mends an earlier one is not itself held against the step."""
        first, *later = (self._act_at[position] for position in positions)
        return next(filter(None, map(self._differs, [first, *(i for i in later if not self._mends(i))])), None)

    def _stated_times(self, k: int) -> list[int | None]:
        return [stated_count(self._acts[i].wording.action) for i in self._act_at if self._steps[i] == k]

    def _too_few(self, k: int, attempts: Sequence[Attempt]) -> Mistake | None:
        """A lone act that gives no count may stand for all the repetitions."""
        stated, least = self._stated_times(k), self._graph.steps[k].repeat[0]
        if stated == [None] or (times := sum(count or 1 for count in stated)) >= least:
            return None
        return Mistake(Form.TOO_FEW_COUNTED, self._graph.ids[k], attempts[0].start, attempts[-1].end, (), times, least)

    def _counted_too_often(self) -> Iterator[Mistake]:
        for k, (step, attempts) in enumerate(zip(self._graph.steps, self._attempts, strict=True)):
            counted = step.repeat[1] > 1 and not stated_count(step.text)
            if counted and (times := sum(filter(None, self._stated_times(k)))) > step.repeat[1]:
                yield Mistake(Form.REPEATED, step.id, attempts[0].start, attempts[-1].end, (), times, step.repeat[1])
