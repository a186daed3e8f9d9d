"""Reads deletions, insertions, substitutions and transpositions off the alignment with the closest reference."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from stepwatch.engines.arrays import Floats, Ints
from stepwatch.engines.chronofix.alignment import align, edit_distance
from stepwatch.engines.chronofix.references import FOREIGN, expected_steps, nearest_orders, reached
from stepwatch.engines.chronofix.settings import Settings
from stepwatch.engines.debrief.mistake import Form, Mistake
from stepwatch.engines.graph import StepGraph


def find_edits(
    graph: StepGraph, sequence: Ints, spans: Floats, pool: Ints, settings: Settings, *, finished: bool
) -> list[Mistake]:
    """The mistakes in a `sequence` of steps [L], against the closest of the orders in `pool` [R, N], by time."""
    kept = _to_align(graph, sequence, settings)
    run = sequence[kept]
    orders = [*pool, *(nearest_orders(graph, run) if settings.orders == "allowed" else ())]
    expected = expected_steps(graph, run, finished=finished)
    reference = min((order[expected[order]] for order in orders), key=lambda one: edit_distance(one, run, settings))
    script = _Script(graph, reference, run, spans[kept], np.bincount(sequence[sequence != FOREIGN]), settings)
    mistakes: dict[str, Mistake] = {}
    for mistake in (*script.transpositions(), *script.other_edits(), *_too_few(graph, sequence, spans, finished)):
        mistakes.setdefault(mistake.id, mistake)
    return sorted(mistakes.values(), key=lambda mistake: mistake.start)


def _to_align(graph: StepGraph, sequence: Ints, settings: Settings) -> Ints:
    """The places of the actions that are aligned. A reference holds a step once, so rightful repeats are left out."""
    keep = np.ones(len(sequence), bool)
    for step in np.unique(sequence[sequence != FOREIGN]):
        visits = np.flatnonzero(sequence == step)
        keep[visits[:-1] if settings.collapse_repeats else visits[1 : graph.most_visits[step]]] = False
    return np.flatnonzero(keep)


def _too_few(graph: StepGraph, sequence: Ints, spans: Floats, finished: bool) -> Iterator[Mistake]:
    for k in np.flatnonzero(reached(graph, sequence, finished=finished)):
        step, visits = graph.steps[k], spans[sequence == k]
        if 0 < len(visits) < step.repeat[0]:
            yield Mistake(Form.TOO_FEW_COUNTED, step.id, visits[0, 0], visits[-1, 1], (), len(visits), step.repeat[0])


class _Script:
    """One alignment. A step that it deletes in one place and inserts in another has moved, and is neither."""

    def __init__(
        self, graph: StepGraph, reference: Ints, run: Ints, spans: Floats, visits: Ints, settings: Settings
    ) -> None:
        self._graph, self._reference, self._run, self._spans, self._visits = graph, reference, run, spans, visits
        self._any_order_binds = settings.orders == "listed"
        self._columns = align(reference, run, settings)
        self._done_at = np.full(len(reference), -1)  # for each place in the reference, its place in the run
        for i, j in self._columns:
            if i is not None and j is not None and reference[i] == run[j]:
                self._done_at[i] = j
        for moved in np.flatnonzero((self._done_at < 0) & np.isin(reference, run)):
            self._done_at[moved] = np.argmax(run == reference[moved])

    def transpositions(self) -> Iterator[Mistake]:
        """One for each step that came early, which names the steps that it overtook."""
        graph, reference, done_at = self._graph, self._reference, self._done_at
        for i in np.flatnonzero(done_at >= 0):
            overtaken = reference[:i][done_at[:i] > done_at[i]]
            overtaken = overtaken[graph.before[overtaken, reference[i]] | self._any_order_binds]
            if len(overtaken):
                start, end = self._spans[done_at[i]]
                yield Mistake(Form.EARLY, graph.ids[reference[i]], start, end, tuple(graph.ids[k] for k in overtaken))

    def other_edits(self) -> Iterator[Mistake]:
        accounted_for, passed = set(self._done_at.tolist()), 0
        for i, j in self._columns:
            missing = int(self._reference[i]) if i is not None and self._done_at[i] < 0 else None
            extra = None if j in accounted_for else j
            if missing is not None:
                yield self._deletion(missing, passed) if extra is None else self._substitution(missing, extra)
            elif extra is not None:
                yield self._insertion(extra)
            passed += j is not None

    def _deletion(self, step: int, passed: int) -> Mistake:
        """It is placed between the `passed` actions ahead of it and the next one."""
        graph, spans = self._graph, self._spans
        until = spans[passed, 0] if passed < len(spans) else spans[:, 1].max()
        since = min(spans[passed - 1, 1], until) if passed else until
        others = tuple(graph.ids[k] for k in np.flatnonzero(graph.choice == step)[1:])
        return Mistake(Form.NONE_CHOSEN if others else Form.SKIPPED, graph.ids[step], since, until, others)

    def _substitution(self, step: int, place: int) -> Mistake:
        ids, seen, (start, end) = self._graph.ids, self._run[place], self._spans[place]
        if seen in self._reference:
            return Mistake(Form.REPLACED_BY_STEP, ids[step], start, end, (ids[seen],))
        return Mistake(Form.REPLACED, ids[step], start, end)

    def _insertion(self, place: int) -> Mistake:
        graph, seen, (start, end) = self._graph, self._run[place], self._spans[place]
        if seen == FOREIGN:
            return Mistake(Form.FOREIGN, None, start, end, seen=end - start)
        chosen = self._reference[graph.choice[self._reference] == graph.choice[seen]][0]
        if chosen != seen:
            return Mistake(Form.SECOND_CHOICE, graph.ids[seen], start, end, (graph.ids[chosen],))
        return Mistake(Form.REPEATED, graph.ids[seen], start, end, (), self._visits[seen], graph.most_visits[seen])
