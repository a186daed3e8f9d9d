"""Whether confidences can be read as probabilities, and what another threshold would bring."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from stepwatch.tools.evaluation.measures.averages import mean, ratio
from stepwatch.tools.evaluation.measures.detection import SEQUENCE_KINDS, by_step, steps_with
from stepwatch.tools.evaluation.outcome import Outcome
from stepwatch.tools.evaluation.suites.task import flag_of, flags_of

BINS = 10


class Bin(NamedTuple):
    low: float
    high: float
    entries: int
    confidence: float  # their mean
    right: float  # the share that are in the labels


class Tradeoff(NamedTuple):
    threshold: float
    recall: float | None
    false: float | None


def calibration(outcomes: Sequence[Outcome]) -> list[Bin]:
    """Only the bins that hold something."""
    confidences, rights = defaultdict(list), defaultdict(list)
    for outcome in outcomes:
        for entry in outcome.suspicions:
            index = min(int(entry.confidence * BINS), BINS - 1)
            confidences[index].append(entry.confidence)
            rights[index].append(flag_of(entry, outcome.truth.segments) in outcome.truth.mistakes)
    return [
        Bin(index / BINS, (index + 1) / BINS, len(held), fmean(held), fmean(rights[index]))
        for index, held in sorted(confidences.items())
    ]


def calibration_error(bins: Sequence[Bin]) -> float | None:
    return ratio(sum(b.entries * abs(b.confidence - b.right) for b in bins), sum(b.entries for b in bins))


def tradeoffs(outcomes: Sequence[Outcome]) -> list[Tradeoff]:
    """One for each confidence that occurs, from the highest down."""
    thresholds = {entry.confidence for outcome in outcomes for entry in outcome.suspicions}
    return [_tradeoff(outcomes, threshold) for threshold in sorted(thresholds, reverse=True)]


def _tradeoff(outcomes: Sequence[Outcome], threshold: float) -> Tradeoff:
    kept = [
        (flags_of([entry for entry in o.suspicions if entry.confidence >= threshold], o.truth.segments), o.truth)
        for o in outcomes
    ]
    sequence = by_step([(flags, truth.mistakes) for flags, truth in kept], SEQUENCE_KINDS)
    false = mean(len(steps_with(flags)) for flags, truth in kept if truth.correct)
    return Tradeoff(threshold, ratio(sequence.hits, sequence.true), false)
