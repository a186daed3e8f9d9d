"""Chooses the trials, within a cap, and puts each through the debrief."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from stepwatch.engines.debrief.mistake import is_suspicion
from stepwatch.engines.debrief.timeline import tick_of
from stepwatch.engines.debrief.verdict import Conclusion
from stepwatch.engines.evidence import Evidence, appraise
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.judging import judge
from stepwatch.engines.model import FrameModel, Trust
from stepwatch.engines.rehearsal import cuts as cut
from stepwatch.engines.rehearsal.cuts import Cuts
from stepwatch.engines.rehearsal.mistakes import Kind, Slip, can_cut, cut_in, names, why_no_mistake
from stepwatch.engines.rehearsal.splicing import splice
from stepwatch.engines.rehearsal.stranger import FEWEST_STEPS, lesson_without, take_of, trust_without
from stepwatch.engines.teaching.fitting import Lesson
from stepwatch.engines.teaching.holdout import LeftOut, leave_out
from stepwatch.engines.view import ViewWatch

MOST_TRIALS, FEWEST_TRIALS = 300, 10
WORK = 12_000_000  # over all the trials; a debrief's cost is about its ticks times the square of its steps
PRIORITY = "skipped", "swapped", "shortened", "repeated", "foreign"
ENOUGH_CORRECT = 3  # with fewer correct demonstrations than this, faulty ones make up the number


class Trial(NamedTuple):
    slip: Slip
    caught: bool
    unsure: bool  # only suspected
    passed: bool  # the run was said to conform


class Untouched(NamedTuple):
    """A correct demonstration, debriefed as it was."""

    findings: int
    inconclusive: bool


def most_trials(lesson: Lesson, model: FrameModel) -> int:
    seconds = np.mean([np.ptp(shown.times) for shown in lesson.demonstrations])
    return int(np.clip(WORK / (len(lesson.graph) ** 2 * seconds / tick_of(model)), FEWEST_TRIALS, MOST_TRIALS))


class Stage:
    """Iterating gives each outcome as it comes, `total` in all."""

    def __init__(self, lesson: Lesson, trust: Trust, seed: int, cap: int, kinds: Sequence[Kind]) -> None:
        self._lesson, self._graph, self._trust = lesson, lesson.graph, trust
        self._random, self._groups = np.random.default_rng(seed), leave_out(lesson)
        self._takes = {
            one.place: take_of(lesson.demonstrations[one.place], self._graph) for g in self._groups for one in g
        }
        self._known = [self._taught_without(group) for group in self._groups]
        self._strangers = [self._stranger(*each) for each in zip(self._groups, self._known, strict=True)]
        ranked = self._ranked(kinds)
        self._slips: dict[int, list[Slip]] = {}
        for index, slip in ranked[:cap]:
            self._slips.setdefault(index, []).append(slip)
        correct = {one.place for group in self._groups for one in group if one.correct}
        self.cap, self.possible, self.total = cap, len(ranked), len(ranked[:cap]) + len(correct)
        self.used, self.uses_faulty = len(self._slips), not correct.issuperset(self._slips)

    def __iter__(self) -> Iterator[Trial | Untouched]:
        for group, known, stranger in zip(self._groups, self._known, self._strangers, strict=True):
            model = replace(self._lesson.model(self._trust.budget, [one.place for one in group]), trust=self._trust)
            for one in group:
                yield from self._edits(one, model, known)
            if stranger:
                yield from self._foreign_actions(group, stranger)

    def _taught_without(self, group: Sequence[LeftOut]) -> set[str]:
        """A step that only the left-out demonstrations hold cannot be tried on them."""
        out = {one.place for one in group}
        kept = (shown for index, shown in enumerate(self._lesson.demonstrations) if index not in out)
        return {self._graph.ids[visit.step] for shown in kept for visit in shown.visits}

    def _stranger(self, group: Sequence[LeftOut], known: set[str]) -> str | None:
        held = [cut.steps_of(self._takes[one.place]) for one in group]
        whole = min(len({visit.step for visit in shown.visits}) for shown in self._lesson.demonstrations) > 1
        common = [step for step in held[0] if all(step in steps for steps in held)]
        return common[self._random.integers(len(common))] if common and whole and len(known) >= FEWEST_STEPS else None

    def _ranked(self, kinds: Sequence[Kind]) -> list[tuple[int, Slip]]:
        """Each mistake is tried at most once on each demonstration, and every one once before any twice.

        Where the cap ends a round, the commoner kinds have gone first.
        """
        # The debrief finds a second mistake more readily than a first, so a faulty demonstration would flatter it.
        everyone = [(one, turn) for turn, group in enumerate(self._groups) for one in group]
        everyone.sort(key=lambda each: (not each[0].correct, len(each[0].at_fault)))
        cast = everyone[: max(sum(one.correct for one, _ in everyone), ENOUGH_CORRECT)]
        ranked = []
        for slip in (Slip(kind, step) for step in self._graph.ids for kind in kinds):
            if not why_no_mistake(slip, self._graph):
                able = [one.place for one, turn in cast if self._can_try(slip, one, turn)]
                rounds = enumerate(self._random.permutation(able).tolist())
                ranked += [
                    (number, PRIORITY.index(slip.kind), self._random.random(), index, slip) for number, index in rounds
                ]
        return [(index, slip) for *_, index, slip in sorted(ranked)]

    def _can_try(self, slip: Slip, one: LeftOut, turn: int) -> bool:
        take, stranger = self._takes[one.place], self._strangers[turn]
        if slip.kind == "foreign":
            if stranger is None:
                return False
            take = cut.without(take, stranger)
        return slip.step in self._known[turn] and can_cut(slip, take, self._graph, one.at_fault)

    def _edits(self, one: LeftOut, model: FrameModel, known: set[str]) -> Iterator[Trial | Untouched]:
        take, graph = self._takes[one.place], self._graph
        slips = [slip for slip in self._slips.get(one.place, ()) if slip.kind != "foreign"]
        if not (slips or one.correct):
            return
        untouched = self._debrief(one.place, take, model, graph)
        if one.correct:
            false = [finding for finding in untouched.findings if finding.step is None or finding.step in known]
            yield Untouched(len(false), untouched.verdict == "inconclusive")
        for slip in slips:
            cuts = cut_in(slip, take, graph, one.at_fault, self._random)
            trial = _outcome(slip, self._debrief(one.place, cuts, model, graph), graph)
            # What it says of the run even without the mistake is no catch.
            anyway = _outcome(slip, untouched, graph).caught
            yield trial._replace(caught=False) if anyway else trial

    def _foreign_actions(self, group: Sequence[LeftOut], stranger: str) -> Iterator[Trial]:
        slips = [(one.place, s) for one in group for s in self._slips.get(one.place, ()) if s.kind == "foreign"]
        if not slips:
            return
        lesson = lesson_without(self._lesson, stranger)
        trust = trust_without(self._trust, self._graph.index[stranger])
        model = replace(lesson.model(trust.budget, [one.place for one in group]), trust=trust)
        for index, slip in slips:
            action = cut.as_foreign(cut.footage_of(self._takes[index], stranger))
            cuts = cut.put_after(cut.without(self._takes[index], stranger), slip.step, action)
            end = cut.starts_of(cuts)[cuts.index(action[-1]) + 1]
            span = end - sum(piece.seconds for piece in action if not piece.idle), end
            yield _outcome(slip, self._debrief(index, cuts, model, lesson.graph), lesson.graph, span)

    def _debrief(self, index: int, cuts: Cuts, model: FrameModel, graph: StepGraph) -> Conclusion:
        shown = self._lesson.demonstrations[index]
        times, vectors, frames = splice(cuts, shown.times, shown.vectors)
        scores, strangeness = appraise(model, vectors)
        stir = self._lesson.stirs[index][frames]  # as each frame was filmed, so that no cut shows as a jump
        watch, rows = ViewWatch(model), zip(times.tolist(), strangeness.tolist(), stir.tolist(), strict=True)
        views = [watch.update(t, strange, None, moved, at_work=False) for t, strange, moved in rows]
        return judge(Evidence(times, scores, strangeness, stir, views), model, graph, finished=True, confirmed=set())


def _outcome(slip: Slip, conclusion: Conclusion, graph: StepGraph, foreign: tuple[float, float] | None = None) -> Trial:
    step = graph.procedure.by_id[slip.step]
    caught = any(names(finding, slip, step, foreign) for finding in conclusion.findings)
    suspicions = [entry for entry in conclusion.unsure if is_suspicion(entry, graph.procedure)]
    suspected = any(names(entry, slip, step, foreign) for entry in suspicions)
    return Trial(slip, caught, suspected and not caught, conclusion.verdict == "conforms")
