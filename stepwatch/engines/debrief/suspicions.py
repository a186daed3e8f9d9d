"""Counts how many of the drawn explanations hold each mistake. That share is its probability."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from scipy.special import expit, logit

from stepwatch.engines.arrays import Floats
from stepwatch.engines.debrief.mistake import Form, Mistake
from stepwatch.engines.debrief.prior import skip_chance
from stepwatch.engines.debrief.rules import Reading, Span
from stepwatch.engines.debrief.sampler import Explanation
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.model import Model

REPEAT_CHANCE = 0.02  # that a step is done once too often in a run
GOLDEN_RATIO = 0.618034

Share = TypeVar("Share", float, Floats)


@dataclass(frozen=True)
class Suspicion:
    mistake: Mistake  # a typical instance
    share: float  # of the explanations
    related_shares: dict[str, float]  # for a step done too early: of those in which each prerequisite came after it

    def confidence(self, model: Model, graph: StepGraph) -> float:
        """The share, less the chance that the camera missed the step or imagined it."""
        k = graph.index.get(self.mistake.step or "")
        if k is not None and self.mistake.absence:
            return calibrated(self.share) * float(skipped_if_absent(model)[k])
        if k is not None and self.mistake.extra:
            return calibrated(self.share) * float(repeated_if_seen_again(model)[k])
        return calibrated(self.share)

    def at(self, threshold: float) -> Mistake:
        """The mistake, naming only those prerequisites whose own shares meet the threshold."""
        sure = tuple(other for other, share in self.related_shares.items() if share >= threshold)
        return replace(self.mistake, related=sure) if sure else self.mistake


@dataclass(frozen=True)
class Weighing:
    explanations: list[Explanation]
    readings: Sequence[Reading]
    suspicions: list[Suspicion]
    foreign: list[Span]

    @property
    def seen(self) -> Floats:
        """[N] the chance that each step was done."""
        return np.mean([reading.done for reading in self.readings], axis=0)


def calibrated(share: Share) -> Share:
    """A few dozen draws from an imperfect model prove less than they seem to. All of them together give 0.97."""
    return expit(0.75 * logit(np.clip(share, 0.005, 0.993)) - 0.2)


def skipped_if_absent(model: Model) -> Floats:
    skip = skip_chance(model.habits)
    return skip / (skip + model.trust.miss_chance)


def repeated_if_seen_again(model: Model) -> Floats:
    return REPEAT_CHANCE / (REPEAT_CHANCE + model.trust.phantom_chance)


def doubts_for(explanations: Sequence[Explanation]) -> list[float]:
    """For each, the chance from which a doubtful thing counts as so: spread evenly over (0, 1), however many."""
    return [(0.5 + index * GOLDEN_RATIO) % 1 for index in range(len(explanations))]


def tally(found: Sequence[Sequence[Mistake]]) -> list[Suspicion]:
    """From each explanation's mistakes, in order of time."""
    instances = defaultdict(list)
    for mistakes in found:
        for key, mistake in {(m.step, "absent") if m.absence else m.id: m for m in mistakes}.items():
            instances[key].append(mistake)
    return sorted((_summarise(alike, len(found)) for alike in instances.values()), key=lambda one: one.mistake.start)


def _summarise(instances: Sequence[Mistake], total: int) -> Suspicion:
    usual_shape = Counter((m.form, m.related, m.corrected) for m in instances).most_common(1)[0][0]
    alike = sorted(
        (m for m in instances if (m.form, m.related, m.corrected) == usual_shape), key=lambda m: m.seen or m.start
    )
    typical = alike[len(alike) // 2]
    if typical.form is not Form.EARLY:
        return Suspicion(typical, len(instances) / total, {})
    shares = {other: times / total for other, times in Counter(o for m in instances for o in m.related).items()}
    return Suspicion(typical, max(shares.values()), shares)
