"""Measures how far a model can be trusted, by debriefing demonstrations that were left out of its teaching."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from stepwatch.engines.arrays import Floats, Ints, stretches
from stepwatch.engines.debrief.rules import Reading
from stepwatch.engines.debrief.suspicions import Suspicion
from stepwatch.engines.debrief.timeline import lay_out
from stepwatch.engines.debrief.weighing import weigh
from stepwatch.engines.evidence import CLEAR, Evidence, appraise
from stepwatch.engines.model import FrameModel
from stepwatch.engines.teaching.budget import THRESHOLDS, flagged, threshold_for
from stepwatch.engines.teaching.fitting import Lesson
from stepwatch.engines.tracking.tracker import Tracker
from stepwatch.engines.tracking.warnings import Warnings

MOST_FOLDS = 6  # beyond this many demonstrations, they are left out a few at a time
MOST_TRIALS = 12
CLEAR_ERROR = 0.4  # share of explanations
COMMON_WEIGHT = 8.0  # the steps' common error rate counts as much as this many trials of one step
LEAST_ERROR = 0.001


class LeftOut(NamedTuple):
    place: int  # among the lesson's demonstrations
    at_fault: frozenset[str]  # as in `Trial`
    correct: bool


@dataclass(frozen=True)
class Trial:
    """One demonstration, debriefed by a model that had not seen it."""

    demonstration: int
    at_fault: frozenset[str]  # steps that its labels put in a mistake
    correct: bool  # where the labels were found, such a mistake is theirs and not the run's
    suspicions: list[Suspicion]
    warned: dict[str, float]  # the highest confidence that a live warning reached, for each step
    unseen: Floats  # [N] the share of explanations without the step; NaN where either side lacked the step
    imagined: Floats  # [N] the share with a doing of the step that the labels lack
    confusion: Floats  # [N + 1, N + 1] the share of each true step's time that looked most like each step
    separation: float


@dataclass(frozen=True)
class Assessment:
    model: FrameModel
    trials: list[Trial]
    correct_runs: int
    false_findings: int  # on those, at the chosen threshold
    confusion: Floats  # [N + 1, N + 1], with NaN for a step that could not be tried


def assess(lesson: Lesson, budget: float) -> Assessment:
    model, graph = lesson.model(budget), lesson.graph
    trials = list(_trials(lesson, budget))
    if not trials:
        return Assessment(model, [], 0, 0, np.full((len(graph) + 1,) * 2, np.nan))

    confusions = np.array([trial.confusion for trial in trials])
    counts = np.isfinite(confusions).sum(axis=0)
    confusion = np.where(counts, np.nansum(confusions, axis=0), np.nan) / np.maximum(counts, 1)
    trust = replace(
        model.trust,
        miss_chance=_error_rate(np.array([trial.unseen for trial in trials])),
        phantom_chance=_error_rate(np.array([trial.imagined for trial in trials])),
        recognised=np.nan_to_num(confusion.diagonal()[:-1], nan=1.0),
        separation=float(np.median([trial.separation for trial in trials])),
    )
    model = replace(model, trust=trust)

    correct = [trial for trial in trials if trial.correct]
    false = [value for trial in correct for value in flagged(trial.suspicions, model, graph).values()]
    false_live = [value for trial in correct for value in trial.warned.values()]
    threshold = threshold_for(budget, false, len(correct))
    trust = replace(trust, threshold=threshold, live_threshold=threshold_for(budget, false_live, len(correct)))
    return Assessment(replace(model, trust=trust), trials, len(correct), sum(v >= threshold for v in false), confusion)


def _error_rate(shares: Floats) -> Floats:
    """[N] from [trials, N]. Each step's own few trials are drawn towards the rate of the ordinary steps."""
    tried = np.isfinite(shares).sum(axis=0)
    errors = np.where(shares > CLEAR_ERROR, shares, 0).sum(axis=0)
    rates = errors / (tried + 1)
    common = (np.median(rates) + rates.mean()) / 2
    return (errors + COMMON_WEIGHT * common) / (tried + COMMON_WEIGHT) + LEAST_ERROR


def leave_out(lesson: Lesson) -> list[list[LeftOut]]:
    """The groups of demonstrations that are left out of the teaching together. A lone one cannot be."""
    everyone = []
    for index, shown in enumerate(lesson.demonstrations):
        at_fault = _at_fault(lesson, index)
        everyone.append(LeftOut(index, at_fault, shown.found or not at_fault))
    # Correct runs come first, since the budget is about them.
    chosen = sorted(everyone, key=lambda one: bool(one.at_fault))[:MOST_TRIALS] if len(everyone) > 1 else []
    return [chosen[fold::MOST_FOLDS] for fold in range(min(len(chosen), MOST_FOLDS))]


def _trials(lesson: Lesson, budget: float) -> Iterator[Trial]:
    for group in leave_out(lesson):
        model = lesson.model(budget, [one.place for one in group])
        for one in group:
            yield _trial(lesson, model, *one)


def _at_fault(lesson: Lesson, index: int) -> frozenset[str]:
    shown = lesson.demonstrations[index]
    mistakes = Reading(shown.visits, lesson.graph, lesson.habits, (shown.times[0], shown.times[-1])).mistakes()
    return frozenset(step for mistake in mistakes for step in (mistake.step, *mistake.related) if step)


def _trial(lesson: Lesson, model: FrameModel, index: int, at_fault: frozenset[str], correct: bool) -> Trial:
    shown, graph = lesson.demonstrations[index], lesson.graph
    # A step that only the left-out demonstrations hold cannot be tried.
    known = model.habits.shown > 0
    evidence = Evidence(shown.times, *appraise(model, shown.vectors), lesson.stirs[index], [CLEAR] * len(shown.times))
    timeline = lay_out(evidence, model, graph)
    weighing = weigh(timeline, model, graph, finished=True)
    done = np.isin(np.arange(len(graph)), lesson.steps[index])
    untried = {graph.ids[k] for k in np.flatnonzero(~known)}

    ticks = np.clip(np.searchsorted(timeline.edges, shown.times) - 1, 0, len(timeline.log_likelihoods) - 1)
    confusion = _confusion(timeline.log_likelihoods[ticks], lesson.steps[index], model.first_phase)
    confusion[np.flatnonzero(~known)] = np.nan
    imagined = np.where(known, 0.0, np.nan)
    for suspicion in weighing.suspicions:
        step = suspicion.mistake.step
        if step and suspicion.mistake.extra and len([v for v in shown.visits if graph.ids[v.step] == step]) < 2:
            imagined[graph.index[step]] += suspicion.share
    return Trial(
        demonstration=index,
        at_fault=at_fault,
        correct=correct,
        suspicions=[suspicion for suspicion in weighing.suspicions if suspicion.mistake.step not in untried],
        warned={s: v for s, v in _warned(evidence, model, lesson).items() if s not in untried} if correct else {},
        unseen=np.where(done & known, 1 - weighing.seen, np.nan),
        imagined=imagined,
        confusion=confusion,
        separation=timeline.separation,
    )


def _confusion(log_likelihoods: Floats, steps: Ints, first_phase: Ints) -> Floats:
    """By looks alone, with no help from the order, over a third of the true step at a time."""
    count = len(first_phase)
    by_step = np.maximum.reduceat(log_likelihoods, first_phase, axis=1)
    confusion = np.zeros((count, count))
    for step, start, stop in stretches(steps):
        smooth = uniform_filter1d(by_step[start:stop], max((stop - start) // 3, 1), axis=0)
        confusion[step] += np.bincount(smooth.argmax(axis=1), minlength=count)
    totals = confusion.sum(axis=1, keepdims=True)
    return np.where(totals, confusion, np.nan) / np.maximum(totals, 1)


def _warned(evidence: Evidence, model: FrameModel, lesson: Lesson) -> dict[str, float]:
    model = replace(model, trust=replace(model.trust, live_threshold=THRESHOLDS[0]))
    tracker, warnings = Tracker(model, lesson.graph), Warnings(model, lesson.graph)
    for observation in evidence:
        warnings.update(tracker.update(observation), tracker.path.settled, blind=False)
    return warnings.peaks()
