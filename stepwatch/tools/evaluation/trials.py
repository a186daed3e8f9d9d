"""Teaches each fold and follows its test runs, as `teach` and `run` do, but with no database."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from threadpoolctl import threadpool_limits

from stepwatch.engines.evidence import Evidence
from stepwatch.engines.judging import judge
from stepwatch.engines.model import FrameModel, TraceModel
from stepwatch.engines.model_file import model_from_bytes, model_to_bytes
from stepwatch.engines.sample import Sample
from stepwatch.pipelines.methods import Method, reads_words
from stepwatch.pipelines.setup import Setup, Setups
from stepwatch.pipelines.sources.features import is_features
from stepwatch.pipelines.sources.recordings import OnProgress, load_recording
from stepwatch.pipelines.sources.words import Words, all_words
from stepwatch.pipelines.teaching import teach_from
from stepwatch.pipelines.teaching.options import Options
from stepwatch.protocols.errors import ModelError
from stepwatch.protocols.line import Line
from stepwatch.storage.runs import BLOB_DTYPE
from stepwatch.tools.evaluation.outcome import LiveChange, Outcome
from stepwatch.tools.evaluation.suites.task import Fold, SuiteError, Task


@dataclass(frozen=True, kw_only=True)
class Settings:
    model: FrameModel | TraceModel | None = None  # scored on every run, in place of the folds
    unlabelled: bool = False
    options: Options = field(default_factory=Options)


def try_suite(tasks: Sequence[Task], settings: Settings, on_progress: OnProgress) -> list[Outcome]:
    plan = [(task, fold) for task in tasks for fold in _folds(task, settings)]
    total = sum(len(fold.test) for _, fold in plan)
    outcomes: list[Outcome] = []
    for task, fold in plan:
        on_progress(task.name, len(outcomes), total)
        try:
            setups = _setups(task, fold, settings, on_progress)
        except ModelError as error:
            raise ModelError(f"{task.name}: {error}") from error
        for run in fold.test:
            outcomes.append(_follow(task, run, setups.of(task.source(run)), settings.options.speech, on_progress))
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


def _setups(task: Task, fold: Fold, settings: Settings, on_progress: OnProgress) -> Setups:
    options = settings.options
    if settings.model:
        return Setups(task.procedure, settings.model, options.method, precision=options.precision)
    if not fold.teach:
        return Setups(task.procedure, None, options.method, budget=options.budget, precision=options.precision)
    labels = [None if settings.unlabelled else task.runs[run].segments for run in fold.teach]
    teaching = teach_from(task.procedure, [task.source(run) for run in fold.teach], labels, options, on_progress)
    # Through the file format, so that the numbers are those that `run` would load.
    model = model_from_bytes(model_to_bytes(teaching.model), task.name)
    return Setups(task.procedure, model, Method(), precision=options.precision)


def _samples(source: str, setup: Setup, on_progress: OnProgress) -> Iterator[Sample]:
    if setup.eye and not is_features(source):
        yield from load_recording(source, setup.eye, setup.interval, on_progress).samples()
    else:
        with setup.open(source) as opened:  # it refuses a source that the model cannot follow
            yield from opened


def _follow(task: Task, run: str, setup: Setup, speech: bool, on_progress: OnProgress) -> Outcome:
    source, live, ids = task.source(run), setup.begin(), (*setup.graph.ids, None)
    described = reads_words(setup.model)
    words = Words(all_words(source, descriptions=described) if setup.interval and (speech or described) else ())
    observations, believed, changes, vectors = [], [], [], []
    lines: list[Line] = []
    with threadpool_limits(1, "blas"):
        for sample in words.along(_samples(source, setup, on_progress)):
            tick = live.update(sample)
            observations.append(tick.observation)
            believed.append(ids[tick.belief.step])
            changes += [LiveChange(sample.t, *change) for change in tick.changes]
            vectors.append(sample.vector)
            lines += sample.lines
    evidence = Evidence(
        np.array([seen.t for seen in observations]),
        np.array([seen.scores for seen in observations], BLOB_DTYPE),  # as a stored run's debrief reads them
        np.array([seen.strangeness for seen in observations]),
        np.array([seen.stir for seen in observations]),
        [seen.view for seen in observations],
        [*lines, *words.rest(observations[-1].t + setup.interval)],
        vectors=np.array(vectors),
    )
    conclusion = judge(evidence, setup.model, setup.graph, finished=True, confirmed=frozenset())
    return Outcome(task, run, evidence.times, believed, changes, conclusion)
