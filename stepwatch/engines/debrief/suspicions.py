"""Counts how many of the drawn explanations hold each mistake. That share is its probability."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from scipy.ndimage import median_filter
from scipy.special import expit, logit

from stepwatch.engines.appearance.sharpness import FOREIGN_FROM
from stepwatch.engines.arrays import Floats, stretches
from stepwatch.engines.debrief.mistake import Form, Mistake
from stepwatch.engines.debrief.posterior import explain
from stepwatch.engines.debrief.prior import FRAGMENT, make_prior, skip_chance
from stepwatch.engines.debrief.rules import Reading, Span
from stepwatch.engines.debrief.sampler import Explanation
from stepwatch.engines.debrief.timeline import Timeline
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.habits import Visit
from stepwatch.engines.model import Model

REPEAT_CHANCE = 0.02  # that a step is done once too often in a run
SHORTEST_FOREIGN = 0.4  # typical steps
STILL = 0.3  # a stretch that stirs less is a pause, whatever it looks like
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
        """The mistake, naming only those prerequisites that meet the threshold themselves."""
        sure = tuple(other for other, share in self.related_shares.items() if calibrated(share) >= threshold)
        return replace(self.mistake, related=sure) if sure else self.mistake


@dataclass(frozen=True)
class Weighing:
    explanations: list[Explanation]
    readings: list[Reading]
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


def weigh(timeline: Timeline, model: Model, graph: StepGraph, *, finished: bool) -> Weighing:
    prior = make_prior(model, graph, open_ended=not finished)
    explanations = explain(timeline, model, graph, prior)
    foreign = _foreign_actions(timeline, model.habits.typical_seconds)
    edges, count = timeline.edges.tolist(), len(graph)
    readings, instances = [], defaultdict(list)
    for index, (tokens, starts, stops) in enumerate(explanations):
        doubt = (0.5 + index * GOLDEN_RATIO) % 1  # spread evenly over (0, 1), however many there are
        visits = [Visit(k % count, edges[a], edges[b]) for k, a, b in zip(tokens.tolist(), starts, stops, strict=True)]
        fragments = np.flatnonzero(tokens // count == FRAGMENT).tolist()
        run = edges[0], edges[-1]
        readings.append(Reading(visits, graph, model.habits, run, finished=finished, fragments=fragments, doubt=doubt))
        found = readings[-1].mistakes([span for span, chance in foreign if chance > doubt])
        for key, mistake in {(m.step, "absent") if m.absence else m.id: m for m in found}.items():
            instances[key].append(mistake)
    suspicions = [_summarise(alike, len(explanations)) for alike in instances.values()]
    suspicions.sort(key=lambda suspicion: suspicion.mistake.start)
    return Weighing(explanations, readings, suspicions, [span for span, chance in foreign if chance > 0.5])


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


def _foreign_actions(timeline: Timeline, typical_seconds: float) -> list[tuple[Span, float]]:
    """Stretches that look like nothing taught, each with the chance that it is an action outside the procedure."""
    shortest = max(round(SHORTEST_FOREIGN * typical_seconds / timeline.tick), 2)
    found = []
    for foreign, start, stop in stretches(median_filter(timeline.foreign, shortest | 1, mode="nearest")):
        if foreign and stop - start >= shortest and np.median(timeline.stir[start:stop]) > STILL:
            excess = float(np.median(timeline.strangeness[start:stop])) / FOREIGN_FROM - 1
            chance = 1 - np.exp(-3 * max(excess, 0) * (stop - start) / shortest)
            found.append(((float(timeline.edges[start]), float(timeline.edges[stop])), float(chance)))
    return found
