"""Teaches each fold and follows its test runs, as `teach` and `run` do, but with no database."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from stepwatch.engines.debrief.conclusion import conclude
from stepwatch.engines.evidence import Evidence
from stepwatch.engines.live import Live
from stepwatch.engines.model import Area, Model
from stepwatch.engines.model_file import model_from_bytes, model_to_bytes
from stepwatch.pipelines.setup import Setup
from stepwatch.pipelines.sources.features import is_features
from stepwatch.pipelines.sources.recordings import OnProgress, load_recording
from stepwatch.pipelines.sources.sample import Sample
from stepwatch.pipelines.sources.video import DEFAULT_FPS
from stepwatch.pipelines.teaching import teach_from
from stepwatch.protocols.errors import ModelError
from stepwatch.protocols.report import DEFAULT_BUDGET
from stepwatch.storage.runs import BLOB_DTYPE
from stepwatch.tools.evaluation.outcome import LiveChange, Outcome
from stepwatch.tools.evaluation.suites.task import Fold, SuiteError, Task


@dataclass(frozen=True, kw_only=True)
class Settings:
    model: Model | None = None  # scored on every run, in place of the folds
    budget: float = DEFAULT_BUDGET
    unlabelled: bool = False
    area: Sequence[float] = Area()
    fps: float = DEFAULT_FPS
    precision: str | None = None


def try_suite(tasks: Sequence[Task], settings: Settings, on_progress: OnProgress) -> list[Outcome]:
    plan = [(task, fold) for task in tasks for fold in _folds(task, settings)]
    total = sum(len(fold.test) for _, fold in plan)
    outcomes: list[Outcome] = []
    for task, fold in plan:
        on_progress(task.name, len(outcomes), total)
        try:
            setup = _setup(task, fold, settings, on_progress)
        except ModelError as error:
            raise ModelError(f"{task.name}: {error}") from error
        for run in fold.test:
            outcomes.append(_follow(task, run, setup, on_progress))
            on_progress(task.name, len(outcomes), total)
    return outcomes


def _folds(task: Task, settings: Settings) -> list[Fold]:
    if settings.model:
        return [Fold([], list(task.runs))]
    if not task.folds:
        needed = "two correct runs" if settings.unlabelled else "two runs"
        raise SuiteError(f"{task.folder}: leaving runs out needs at least {needed}; add more, or give --model")
    if any(is_features(run) for fold in task.folds if not fold.teach for run in fold.test):
        raise SuiteError(f"{task.folder}: a fold teaches nothing, and .npz features need a model taught on them")
    return task.folds


def _setup(task: Task, fold: Fold, settings: Settings, on_progress: OnProgress) -> Setup:
    if settings.model:
        return Setup.taught(task.procedure, settings.model, settings.precision)
    if not fold.teach:
        return Setup.from_text(task.procedure, settings.precision)
    teaching = teach_from(
        task.procedure,
        [task.source(run) for run in fold.teach],
        [None if settings.unlabelled else task.runs[run].segments for run in fold.teach],
        budget=settings.budget,
        area=settings.area,
        fps=settings.fps,
        precision=settings.precision,
        on_progress=on_progress,
    )
    # Through the file format, so that the numbers are those that `run` would load.
    model = model_from_bytes(model_to_bytes(teaching.model), task.name)
    return Setup.taught(task.procedure, model, settings.precision)


def _samples(source: str, setup: Setup, on_progress: OnProgress) -> Iterator[Sample]:
    if setup.eye and not is_features(source):
        yield from load_recording(source, setup.eye, setup.model.interval, on_progress).samples()
    else:
        with setup.open(source) as opened:  # it refuses a source that the model cannot follow
            yield from opened


def _follow(task: Task, run: str, setup: Setup, on_progress: OnProgress) -> Outcome:
    live, ids = Live(setup.model, setup.graph), (*setup.graph.ids, None)
    observations, believed, changes = [], [], []
    with threadpool_limits(1, "blas"):
        for sample in _samples(task.source(run), setup, on_progress):
            tick = live.update(sample.t, sample.vector, sample.light)
            observations.append(tick.observation)
            believed.append(ids[tick.belief.step])
            changes += [LiveChange(sample.t, *change) for change in tick.changes]
    evidence = Evidence(
        np.array([seen.t for seen in observations]),
        np.array([seen.scores for seen in observations], BLOB_DTYPE),  # as a stored run's debrief reads them
        np.array([seen.strangeness for seen in observations]),
        [seen.view for seen in observations],
    )
    conclusion = conclude(evidence, setup.model, setup.graph, finished=True, confirmed=frozenset())
    return Outcome(task, run, evidence.times, believed, changes, conclusion)
