"""Trains ChronoFix: the task's own HMM or, where it has too few examples, the global one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np

from stepwatch.engines.arrays import Flags, Floats, Ints
from stepwatch.engines.chronofix.calibration import Examples, calibrate
from stepwatch.engines.chronofix.emissions import fit_gaussians, jitter, jitter_size
from stepwatch.engines.chronofix.features import fit_pca, project
from stepwatch.engines.chronofix.lessons import FROM_TEXT, Demonstration, Lesson, Task, lesson_of, stacked
from stepwatch.engines.chronofix.model import ChronoFix
from stepwatch.engines.chronofix.settings import Settings
from stepwatch.engines.chronofix.transitions import fit_transitions, within_band
from stepwatch.protocols.errors import ModelError
from stepwatch.protocols.procedure import Procedure

MOST_STATES = 2000  # of the global model, whose transitions grow with their square


def fit(
    procedure: Procedure,
    step_ids: Sequence[str],
    step_vectors: Floats | None,
    demonstrations: Sequence[Demonstration],
    settings: Settings,
    *,
    other_tasks: Sequence[Task] = (),
) -> ChronoFix:
    """`step_vectors` [N, Dt] are the steps' texts, embedded. `other_tasks` serve only the global fallback model."""
    own = lesson_of(Task(procedure, step_ids, step_vectors, demonstrations), settings)
    lessons = [own]
    if settings.fallback and len(demonstrations) < settings.fewest_examples:
        lessons += [lesson_of(task, settings) for task in other_tasks]
    states_of = _pooled_states(lessons)
    count = max(int(states.max()) for states in states_of) + 1
    if count > MOST_STATES:
        raise ModelError(f"ChronoFix's global model holds at most {MOST_STATES} steps, and these tasks have {count}")

    near, sequences = np.zeros((count, count), bool), []
    for lesson, states in zip(lessons, states_of, strict=True):
        near[np.ix_(states, states)] |= within_band(lesson.graph, settings.band)
        sequences += [states[sequence] for sequence in lesson.sequences]
    transitions = fit_transitions(sequences, near | (settings.band is None), settings)

    random = np.random.default_rng(settings.seed)
    vectors = stacked([lesson.vectors for lesson in lessons])
    centre, components = fit_pca(vectors, settings.pca_dimensions)
    vectors = project(vectors, centre, components)
    states = np.concatenate([states[lesson.steps] for lesson, states in zip(lessons, states_of, strict=True)])
    noise = jitter_size(vectors, settings)
    jittered = jitter(vectors, states, noise, settings, random)
    means, variances = fit_gaussians(jittered, states, count, noise, settings)

    runs = np.concatenate([lesson.runs * len(lessons) + number for number, lesson in enumerate(lessons)])
    examples = Examples(vectors, jittered, noise, states, runs, np.concatenate([*map(_fit_to_validate, lessons)]))
    usual, thresholds = calibrate(examples, transitions, sequences, settings, random)
    return ChronoFix(
        settings=settings.to_dict(),
        step_ids=list(own.graph.ids),
        centre=centre,
        components=components,
        means=means.astype(np.float32),
        variances=variances.astype(np.float32),
        transitions=transitions,
        references=own.references,
        usual=usual,
        thresholds=thresholds,
    )


def _pooled_states(lessons: Sequence[Lesson]) -> list[Ints]:
    """Each task's states, by step. Steps of different tasks that have the same text share one."""
    numbers: dict[tuple[str, int], int] = {}
    states_of: list[Ints] = []
    for lesson in lessons:
        uses: Counter[str] = Counter()
        states = []
        for step in lesson.graph.steps:
            uses[step.text] += 1
            states.append(numbers.setdefault((step.text, uses[step.text]), len(numbers)))
        states_of.append(np.array(states))
    return states_of


def _fit_to_validate(lesson: Lesson) -> Flags:
    """The examples from correct demonstrations or, where none is correct, from all of them."""
    return np.isin(lesson.runs, lesson.correct) if lesson.correct else lesson.runs != FROM_TEXT
