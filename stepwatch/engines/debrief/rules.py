"""The mistakes in one sequence of visits, taken as certain. A valid way through the procedure has none."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from stepwatch.engines.debrief.attempts import Attempt, chance_of_again, group_attempts
from stepwatch.engines.debrief.mistake import Form, Mistake
from stepwatch.engines.debrief.prior import FRAGMENT, counted_visits
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.habits import Habits, Visit
from stepwatch.protocols.procedure import Step

Span = tuple[float, float]
TIME_ALLOWANCE = 0.1  # of a limit: where a step begins and ends is no sharper than this
UNCOUNTED_ALLOWANCE = 0.9  # of one repetition, where no pause lets them be counted


def timing_mistake(step: Step, attempt: Attempt, times: int = 1) -> Mistake | None:
    """`times` is how many doings the attempt may hold."""
    if attempt.seconds < (step.min_seconds or 0) * (1 - TIME_ALLOWANCE):
        return Mistake(Form.SHORT, step.id, attempt.start, attempt.end, (), attempt.seconds, step.min_seconds or 0)
    if step.max_seconds and attempt.seconds > step.max_seconds * times * (1 + TIME_ALLOWANCE):
        return Mistake(Form.LONG, step.id, attempt.start, attempt.end, (), attempt.seconds, step.max_seconds * times)
    return None


def skip_mistake(graph: StepGraph, k: int, start: float, end: float) -> Mistake:
    """Of a lone step, or of the alternatives of which `k` is the first."""
    others = tuple(graph.ids[other] for other in np.flatnonzero(graph.choice == k)[1:])
    return Mistake(Form.NONE_CHOSEN if others else Form.SKIPPED, graph.ids[k], start, end, others)


class Reading:
    """One way in which a run may have gone, set against the procedure."""

    def __init__(
        self,
        visits: Sequence[Visit],
        graph: StepGraph,
        habits: Habits,
        run: Span,
        *,
        finished: bool = True,
        fragments: Sequence[int] = (),
        doubt: float = 0.5,
    ) -> None:
        """`fragments` are the positions of visits that are only parts. `doubt` settles what is not clear-cut."""
        self._graph, self._run, self._finished, self._doubt = graph, run, finished, doubt
        self._visits = np.array(visits, float).reshape(-1, 3)
        steps, lengths = self._visits[:, 0].astype(int), self._visits[:, 2] - self._visits[:, 1]
        self._habits = habits.at_pace(np.bincount(steps, lengths, len(graph)) * (graph.most_visits == 1))
        tokens = np.array([visit.step for visit in visits], np.int64)
        tokens[list(fragments)] += FRAGMENT * len(graph)
        self._counted = counted_visits(tokens, graph.before)
        self._attempts = group_attempts(visits, len(graph), self._chance_of_again, doubt)
        self._starts, self._ends = np.full(len(graph), np.inf), np.full(len(graph), -np.inf)
        for k in np.flatnonzero(self._counted >= 0).tolist():
            self._starts[k], self._ends[k] = visits[self._counted[k]][1:]
        self.done = self._counted >= 0
        self._last_needed_starts = self._starts.copy()
        for k, (step, attempts) in enumerate(zip(graph.steps, self._attempts, strict=True)):
            if attempts and step.repeat[0] > 1:
                self._last_needed_starts[k] = max(self._starts[k], attempts[: step.repeat[0]][-1].start)

    def mistakes(self, foreign: Sequence[Span] = (), *, at_ends: bool = False) -> list[Mistake]:
        """Unless `at_ends`, what is foreign before the first step or after the last is no mistake."""
        found = [mistake for k in np.flatnonzero(self.done).tolist() for mistake in self._of_done_step(k)]
        found += self._of_waits()
        excused = [self.place_of(step) for step in self._graph.unfollowed]
        for start, end in foreign:
            if not any(since <= (start + end) / 2 <= until for since, until in excused):
                found.append(Mistake(Form.FOREIGN, None, start, end, seen=end - start))
        for skipped in self._skipped():
            found.append(self._as_substitution(skipped, found))
        first, last = self._starts.min(), self._ends.max()
        return [m for m in found if at_ends or m.form is not Form.FOREIGN or first < m.start < last]

    def place_of(self, step: Step) -> Span:
        """When a step would have been done: after its last prerequisite, and before the first step that needs it."""
        earlier, later = self._graph.relatives(step.id)
        until = min(self._starts[later].min(initial=np.inf), self._run[1])
        steps, starts, ends = self._visits.T
        # A wait begins after every piece and repetition. For another step, a repeat may be what took its place.
        if step.wait:
            ends = ends[earlier[steps.astype(int)] & (starts < until)]
        else:
            ends = self._ends[earlier & (self._starts < until)]
        return float(min(max(ends.max(initial=-np.inf), self._run[0]), until)), float(until)

    def reached(self, step: Step) -> bool:
        return self._finished or bool(self.done[self._graph.relatives(step.id)[1]].any())

    def _skipped(self) -> Iterator[Mistake]:
        graph = self._graph
        for k in np.flatnonzero(graph.owed & (graph.met(self.done.astype(float)) == 0)).tolist():
            if graph.choice[k] == k and self.reached(graph.steps[k]):
                yield skip_mistake(graph, k, *self.place_of(graph.steps[k]))

    def _as_substitution(self, skipped: Mistake, found: list[Mistake]) -> Mistake:
        """Where an extra action fills the skipped step's place, the two are one mistake. Takes that out of `found`."""
        for extra in found:
            between = skipped.start <= (extra.start + extra.end) / 2 <= skipped.end
            # Among steps in any order, a repeat somewhere has nothing to do with a skip.
            alone = not ((skipped.start < self._starts) & (self._starts < skipped.end)).any()
            if between and (extra.form is Form.FOREIGN or (extra.form is Form.REPEATED and alone)):
                found.remove(extra)
                form, related = (Form.REPLACED_BY_STEP, (extra.step,)) if extra.step else (Form.REPLACED, ())
                return Mistake(form, skipped.step, extra.start, extra.end, related)
        return skipped

    def _of_done_step(self, k: int) -> Iterator[Mistake]:
        graph, step, attempts = self._graph, self._graph.steps[k], self._attempts[k]
        rivals = np.flatnonzero((graph.choice == graph.choice[k]) & (self._starts < self._starts[k]))
        if len(rivals):
            yield Mistake(Form.SECOND_CHOICE, step.id, self._starts[k], self._ends[k], (graph.ids[rivals[0]],))
            return
        if early := self._too_early(k, self._starts[k], self._ends[k]):
            yield early

        # An attempt that went wrong and was followed by another is one mistake, put right, and no repeat.
        kept: list[Attempt] = []
        for attempt in attempts:
            mistake = self._flaw(k, attempt, max(step.repeat[1] - len(attempts) + 1, 1))
            if mistake and mistake.form is Form.SHORT and self._cut_off(attempt):
                mistake = None
            if attempt.positions[-1] < self._counted[k] and not early:
                mistake = self._too_early(k, attempt.start, attempt.end) or mistake
            redone = mistake is not None and attempt is not attempts[-1] and not self._flaw(k, attempts[-1])
            if mistake and len(kept) < step.repeat[1]:
                yield replace(mistake, corrected=redone)
            if not redone or len(kept) >= step.repeat[1]:
                kept.append(attempt)
        if len(kept) > step.repeat[1]:
            extra = kept[step.repeat[1]]
            yield Mistake(Form.REPEATED, step.id, extra.start, extra.end, (), len(kept), step.repeat[1])
        elif len(kept) < step.repeat[0] and self.reached(step) and (too_few := self._too_few(k, kept)):
            yield too_few

    def _chance_of_again(self, earlier: Attempt, visit: Visit, position: int) -> float:
        return chance_of_again(earlier, visit, position, self._graph.steps[visit.step], self._habits)

    def _flaw(self, k: int, attempt: Attempt, times: int = 1) -> Mistake | None:
        return timing_mistake(self._graph.steps[k], attempt, times)

    def _too_few(self, k: int, attempts: Sequence[Attempt]) -> Mistake | None:
        times, least = self._times(k), self._graph.steps[k].repeat[0]
        if times < least:
            return Mistake(Form.TOO_FEW, self._graph.ids[k], attempts[0].start, attempts[-1].end, (), times, least)
        return None

    def _cut_off(self, attempt: Attempt) -> bool:
        """Whether the run was interrupted before this attempt was plainly over."""
        return not self._finished and attempt.end >= self._ends.max()

    def _too_early(self, k: int, start: float, end: float) -> Mistake | None:
        # Steps that are both repeated may take turns.
        due = self._starts if self._graph.most_visits[k] > 1 else self._last_needed_starts
        later = np.flatnonzero(self._graph.before[:, k] & self.done & (due > start))
        related = tuple(self._graph.ids[other] for other in later)
        return Mistake(Form.EARLY, self._graph.ids[k], start, end, related) if related else None

    def _times(self, k: int) -> int:
        """How often a step was done. Repetitions with no pause between them show only in the time taken."""
        habits, attempts = self._habits, self._attempts[k]
        marked = max(habits.follows[:, k].sum() / max(habits.shown[k], 1), 1)  # visits in a demonstration
        once = habits.seconds[k] * marked / max(marked, self._graph.steps[k].repeat[0])
        pace = (self._doubt / (1 - self._doubt)) ** (habits.spread * 0.55)  # a log-logistic quantile
        by_time = sum(attempt.seconds for attempt in attempts) / once * pace
        visits = sum(len(attempt.positions) for attempt in attempts)
        return max(visits, int(by_time + (0.5 if visits > 1 else UNCOUNTED_ALLOWANCE)))

    def _of_waits(self) -> Iterator[Mistake]:
        for step in self._graph.procedure.steps:
            if step.wait and self.timed(step):
                start, end = self.place_of(step)
                # Other unseen steps in the same stretch take time too, and an earlier wait needs its own.
                unseen = (o for o in self._graph.procedure.steps if not (o.visible and o.id in self._graph.index))
                others = [o for o in unseen if o is not step and self.place_of(o) == (start, end)]
                needs = self._graph.procedure.prerequisites[step.id]
                start += sum(o.min_seconds or 0 for o in others if o.wait and o.id in needs and not o.optional)
                mistake = timing_mistake(step, Attempt(min(start, end), end, max(end - start, 0), ()))
                if mistake and not (mistake.form is Form.LONG and others) and not (step.optional or step.one_of):
                    yield mistake

    def timed(self, step: Step) -> bool:
        """Whether a wait lies between steps that were seen."""
        return all(self.done[relatives].any() for relatives in self._graph.relatives(step.id))
