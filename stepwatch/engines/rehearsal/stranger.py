"""A fair foreign action: a real step, in the same scene and by the same hands, that a model was never taught."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from stepwatch.engines.graph import StepGraph
from stepwatch.engines.habits import Visit
from stepwatch.engines.model import Trust
from stepwatch.engines.rehearsal.cuts import Cuts, pieces_of, procedure_without, starts_of, without
from stepwatch.engines.rehearsal.splicing import span_of, splice
from stepwatch.engines.teaching.fitting import Demonstration, Lesson
from stepwatch.protocols.report import Segment

FEWEST_STEPS = 3  # one to play the stranger, and two for it to come between


def take_of(shown: Demonstration, graph: StepGraph) -> Cuts:
    segments = [Segment(graph.ids[step], start, end) for step, start, end in shown.visits]
    return pieces_of(0, segments, *span_of(shown.times))


def lesson_without(lesson: Lesson, step: str) -> Lesson:
    """As if the procedure had never had the step, nor any demonstration shown it."""
    procedure = procedure_without(lesson.graph.procedure, {step})
    graph = StepGraph(procedure, [other for other in lesson.graph.ids if other != step])
    shown = [_cut_out(one, step, lesson.graph, graph) for one in lesson.demonstrations]
    return Lesson(graph, shown, lesson.interval)


def trust_without(trust: Trust, k: int) -> Trust:
    return replace(
        trust,
        miss_chance=np.delete(trust.miss_chance, k),
        phantom_chance=np.delete(trust.phantom_chance, k),
        recognised=np.delete(trust.recognised, k),
    )


def _cut_out(shown: Demonstration, step: str, whole: StepGraph, graph: StepGraph) -> Demonstration:
    cuts = without(take_of(shown, whole), step)
    times, vectors, frames = splice(cuts, shown.times, shown.vectors)
    starts = starts_of(cuts)
    visits = [Visit(graph.index[p.step], starts[at], starts[at + 1]) for at, p in enumerate(cuts) if p.step]
    return Demonstration(times, vectors, visits, [variant[frames] for variant in shown.variants])
