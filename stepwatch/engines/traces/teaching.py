"""Text traces need no teaching. Demonstrations add the usual order and pace, and measure the false findings."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from stepwatch.engines.debrief.rules import Reading
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.habits import Visit, learn_habits
from stepwatch.engines.model import TraceModel, Trust
from stepwatch.engines.teaching.budget import flagged, threshold_for
from stepwatch.engines.teaching.coaching import RELIABLE, Coaching, StepGrade, false_alarm_sentence
from stepwatch.engines.teaching.fitting import UNKNOWN_SECONDS
from stepwatch.engines.traces.conclusion import done_acts, told_acts, weigh_trace
from stepwatch.protocols.errors import ModelError
from stepwatch.protocols.line import Line
from stepwatch.protocols.report import Segment

FALSE_EACH_STEP = 0.06  # times (1 - threshold): the false findings that each step of a correct run is assumed to bring
MISREAD_CHANCE = 0.001
SHORTEST_LINE = 0.1  # seconds


def untaught_model(graph: StepGraph, representation: str, budget: float) -> TraceModel:
    count, threshold = len(graph), threshold_for(budget, [], 0, FALSE_EACH_STEP * len(graph))
    misread = np.full(count, MISREAD_CHANCE)
    return TraceModel(
        procedure=graph.procedure.name,
        step_ids=graph.ids,
        taught_texts={step.id: step.text for step in graph.procedure.steps},
        habits=learn_habits([], np.full(count, UNKNOWN_SECONDS), SHORTEST_LINE),
        trust=Trust(budget, threshold, threshold, misread, misread, np.ones(count), 0.0),
        representation=representation,
    )


def teach_traces(
    model: TraceModel, graph: StepGraph, traces: Sequence[Sequence[Line]], labels: Sequence[Sequence[Segment] | None]
) -> tuple[TraceModel, Coaching, list[list[Segment]]]:
    """From the untaught `model`. Also gives each trace's lines as segments, by its labels or else as read."""
    labelled: list[list[Segment]] = []
    correct = 0
    false: list[float] = []
    confusion = np.zeros((len(graph), len(graph) + 1))
    for lines, given in zip(traces, labels, strict=True):
        if not (acts := done_acts(told_acts(lines, model, graph))):
            raise ModelError(f"demonstration {len(labelled) + 1} tells of nothing that was done")
        weighing, segments = weigh_trace(acts, model, graph, finished=True)
        labels_here = segments if given is None else given
        labelled.append([_labelled(line, labels_here) for line in lines])
        for act in acts:
            if step := _labelled(act.line, labels_here).step:
                confusion[graph.index[step], act.best] += 1
        foreign = [(segment.start, segment.end) for segment in labelled[-1] if not segment.step]
        reading = Reading(_visits(labelled[-1], graph), graph, model.habits, (0.0, lines[-1].end))
        if given is None or not reading.mistakes(foreign):
            correct += 1
            false += flagged(weighing.suspicions, model, graph).values()

    threshold = threshold_for(model.trust.budget, false, correct, FALSE_EACH_STEP * len(graph))
    habits = learn_habits([_visits(segments, graph) for segments in labelled], model.habits.seconds, SHORTEST_LINE)
    model = replace(model, habits=habits, trust=replace(model.trust, threshold=threshold, live_threshold=threshold))
    grades = [_grade(k, row, model, graph) for k, row in enumerate(confusion)]
    sentence = false_alarm_sentence(model.trust, correct, sum(value >= threshold for value in false), tried=True)
    advice = [
        f"Reword '{grade.step}': its lines are often read as another step." for grade in grades if grade.grade == "weak"
    ]
    return model, Coaching(grades, sentence, advice), labelled


def _labelled(line: Line, labels: Sequence[Segment]) -> Segment:
    """By the label that is nearest in time, of those within a second of the line."""
    touching = [label for label in labels if label.start <= line.end + 1 and line.start <= label.end + 1]
    nearest = min(touching, key=lambda label: abs(label.start - line.start) + abs(label.end - line.end), default=None)
    return Segment(nearest.step if nearest else None, line.start, line.end)


def _visits(segments: Sequence[Segment], graph: StepGraph) -> list[Visit]:
    return [Visit(graph.index[segment.step], segment.start, segment.end) for segment in segments if segment.step]


def _grade(k: int, row: np.ndarray, model: TraceModel, graph: StepGraph) -> StepGrade:
    share = round(float(row[k] / row.sum()), 2) if row.any() else None
    rivals = row[:-1] * (np.arange(len(graph)) != k)
    return StepGrade(
        step=graph.ids[k],
        shown=int(model.habits.shown[k]),
        seconds=round(float(model.habits.seconds[k]), 1),
        recognised=share,
        grade="untested" if share is None else "reliable" if share >= RELIABLE else "weak",
        looks_like=graph.ids[int(rivals.argmax())] if rivals.any() else None,
    )
