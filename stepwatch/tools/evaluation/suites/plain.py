"""A task that is only recordings with their step times. The mistakes and the folds follow from those."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from stepwatch.engines.debrief.rules import Reading
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.habits import Visit, learn_habits
from stepwatch.pipelines.sources.source import refuse_if_too_long
from stepwatch.pipelines.sources.step_times import read_step_times, step_times_beside
from stepwatch.pipelines.sources.traces import is_trace
from stepwatch.protocols.procedure import Procedure
from stepwatch.protocols.report import Segment
from stepwatch.tools.evaluation.suites.task import Fold, SuiteError, Task, Truth, flags_of

MOST_FOLDS = 5
RECORDINGS = ".npz", ".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".ts", ".mts", ".mpg", ".mpeg"
FINEST_LABEL = 0.1  # seconds


def read_plain(folder: Path, procedure: Procedure, *, unlabelled: bool) -> Task:
    """Demonstrations with no labels are taken to be correct, so with `unlabelled` only correct runs teach."""
    files = sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith("."))
    recordings = [path for path in files if path.suffix.lower() in RECORDINGS]
    runs_here = recordings or [path for path in files if is_trace(str(path))]  # beside video, they are its words
    labels = {path.name: _labels(path, procedure) for path in runs_here}
    if not labels:
        raise SuiteError(f"{folder}: it has no truth.json, and no runs ({', '.join(RECORDINGS)}, .jsonl)")
    runs = truths_from_labels(labels, procedure)
    teachers = [name for name, truth in runs.items() if truth.correct or not unlabelled]
    return Task(folder, procedure, runs, leave_out(list(runs), teachers) if recordings else [Fold([], list(runs))])


def truths_from_labels(labels: dict[str, Sequence[Segment]], procedure: Procedure) -> dict[str, Truth]:
    """The debrief's own rules, applied to step times that are taken as certain."""
    visible = [step.id for step in procedure.steps if step.visible]
    if not visible:
        raise SuiteError(f"{procedure.name}: there is no step for a camera to follow: each is a wait, or is confirmed")
    graph = StepGraph(procedure, visible)
    visits = {
        name: [Visit(graph.index[s.step], s.start, s.end) for s in segments if s.step in graph.index]
        for name, segments in labels.items()
    }
    usual_seconds = np.median([s.end - s.start for segments in labels.values() for s in segments])
    habits = learn_habits(list(visits.values()), np.full(len(graph), usual_seconds), FINEST_LABEL)

    truths = {}
    for name, segments in labels.items():
        reading = Reading(visits[name], graph, habits, (0.0, max(s.end for s in segments)))
        mistakes = reading.mistakes([(s.start, s.end) for s in segments if s.step is None])
        flags = flags_of((mistake.finding(procedure, 1.0) for mistake in mistakes), segments)
        truths[name] = Truth(segments, flags, correct=not flags)
    return truths


def leave_out(runs: Sequence[str], teachers: Sequence[str]) -> list[Fold]:
    """Each run is tested once, by a model that has not seen it. There are no folds without two teachers."""
    if len(teachers) < 2:
        return []
    # Dealing the teachers first spreads them out, so that no fold tests them all.
    dealt, count = sorted(runs, key=lambda run: run not in teachers), min(len(runs), MOST_FOLDS)
    tests = [dealt[first::count] for first in range(count)]
    return [Fold([run for run in teachers if run not in test], test) for test in tests]


def _labels(recording: Path, procedure: Procedure) -> Sequence[Segment]:
    path = step_times_beside(str(recording))
    if path is None:
        raise SuiteError(f"{recording}: it has no step times; write them in {recording.stem}.csv, or move it away")
    segments = read_step_times(path, procedure)
    refuse_if_too_long(str(path), max(segment.end for segment in segments))
    return segments
