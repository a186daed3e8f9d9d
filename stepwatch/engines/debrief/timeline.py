"""A run's evidence on even ticks, as log-likelihoods that have been fitted to the whole run."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from stepwatch.engines.appearance import adaptation
from stepwatch.engines.appearance.adaptation import less_local_mean, stretch_weights
from stepwatch.engines.appearance.sharpness import FINDING_GAIN, FOREIGN_FROM, Sharpness, SharpnessGauge
from stepwatch.engines.appearance.stillness import still_frames
from stepwatch.engines.arrays import Flags, Floats, stretches
from stepwatch.engines.cues import spread
from stepwatch.engines.evidence import CLEAR, MISSING, Evidence, longest_wait
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.model import FrameModel
from stepwatch.engines.tracking.kernels import decode
from stepwatch.engines.tracking.states import Moves, moves_in, step_of_state, usual_handover

TICKS_PER_PHASE = 8  # finer ticks than this, in the shortest phase, add work and no accuracy
ROUGH_GAIN = 15.0  # for the first look, which has only the scores' own size to go by


@dataclass(frozen=True)
class Timeline:
    edges: Floats  # [T + 1] seconds into the run
    tick: float
    moves: Moves
    log_likelihoods: Floats  # [T, P + 1]
    scores: Floats  # [T, P + 1] as they were observed
    strangeness: Floats  # [T]
    foreign: Flags  # [T]
    still: Floats  # [T] the share of each tick in which nothing moves
    blind: list[tuple[str, float, float]]  # the view, and from when to when
    separation: float

    def blind_seconds(self, start: float, end: float) -> float:
        return sum(max(0.0, min(end, until) - max(start, since)) for _, since, until in self.blind)


def tick_of(model: FrameModel) -> float:
    shortest_phase = (model.habits.seconds / np.diff(model.first_phase)).min()
    return model.interval * max(1, shortest_phase / TICKS_PER_PHASE // model.interval)


def lay_out(evidence: Evidence, model: FrameModel, graph: StepGraph) -> Timeline:
    habits, tick = model.habits, tick_of(model)
    starts, stops = _spans(evidence.times, model.interval)
    edges = starts[0] + tick * np.arange(max(1, round((stops[-1] - starts[0]) / tick)) + 1)
    views = np.array(evidence.views)

    clear = (views == CLEAR).astype(float)
    at_rest = still_frames(evidence.stir, model.stillness.below, model.interval)
    rows = np.column_stack([evidence.scores, evidence.strangeness, at_rest, np.ones(len(clear))]) * clear[:, None]
    totals = _integrate(rows, starts, stops, edges)
    seen = totals[:, -1] / tick
    means = totals[:, :-1] / np.maximum(totals[:, -1:], 1e-9)
    scores, strangeness, still = means[:, :-2], means[:, -2], means[:, -1]

    moves = moves_in(tick, model.first_phase, habits)
    length = tick / habits.typical_seconds
    step_of = step_of_state(model.first_phase)
    taught_weight = adaptation.TAUGHT_WEIGHT * model.taught
    handover = usual_handover(graph, habits)
    weights = ordinary = seen * (strangeness < FOREIGN_FROM) * (1 - (1 - adaptation.LINGERING_WEIGHT) * still) + 1e-9
    said = spread(evidence.cues, edges, model.first_phase) if evidence.cues else 0.0

    def weighed(sharpness: Sharpness, adapted: Floats, gain: float) -> Floats:
        looks = sharpness.log_likelihoods(adapted, strangeness, gain * length)
        return model.stillness.apply(looks, still, model.first_phase, length) * seen[:, None] + said

    for _ in range(2):
        adapted = less_local_mean(scores, weights, length, taught_weight)
        rough = Sharpness(np.average(np.square(adapted).mean(axis=1), weights=weights) ** 0.5 + 1e-9, 2.0)
        path, _ = decode(moves, handover, np.exp(weighed(rough, adapted, ROUGH_GAIN)))
        weights = ordinary * stretch_weights(step_of[path], length)
    gauge = SharpnessGauge(model.scorer.expected)
    columns = np.minimum(path, model.first_phase[-1])
    sharpness = gauge.measure(np.average(gauge.moments(adapted, columns), axis=0, weights=weights))
    final = weighed(sharpness, adapted, FINDING_GAIN)

    kept = _worth_keeping((step_of[path] == len(graph)) | (seen < 0.5), round(2 * habits.seconds.sum() / tick))
    blind = [(view, starts[first], stops[stop - 1]) for view, first, stop in stretches(views) if view != CLEAR]
    blind += [(MISSING, stops[index], starts[index + 1]) for index in np.flatnonzero(starts[1:] > stops[:-1] + 1e-6)]
    blind.sort(key=lambda spell: spell[1])
    foreign = sharpness.foreign(adapted, strangeness)[kept]
    edges = np.maximum(np.append(edges[:-1][kept], edges[-1]), 0)
    return Timeline(
        edges,
        tick,
        moves,
        final[kept],
        scores[kept],
        strangeness[kept],
        foreign,
        still[kept],
        blind,
        sharpness.separation,
    )


def _worth_keeping(quiet: Flags, margin: int) -> Flags:
    """All but the middle of very long breaks, which cost time and change nothing. One tick then spans that middle."""
    kept = np.ones(len(quiet), bool)
    for is_quiet, start, stop in stretches(quiet):
        if is_quiet and stop - start > 2 * margin + 2:
            kept[start + margin + 1 : stop - margin] = False
    return kept


def _spans(times: Floats, interval: float) -> tuple[Floats, Floats]:
    """The time that each observation stands for: half way to its neighbours, but not across a gap."""
    waits = np.diff(times)
    usual = max(interval, float(np.median(waits))) if len(waits) else interval
    reach = np.where(waits > longest_wait(usual), usual, waits) / 2
    return times - np.append(usual / 2, reach), times + np.append(reach, usual / 2)


def _integrate(rows: Floats, starts: Floats, stops: Floats, edges: Floats) -> Floats:
    """[T, columns] the integral over each tick of `rows`, each of which holds from its start to its stop."""
    lengths = stops - starts
    before = np.cumsum(rows * lengths[:, None], axis=0) - rows * lengths[:, None]
    index = np.clip(np.searchsorted(starts, edges, side="right") - 1, 0, len(starts) - 1)
    return np.diff(before[index] + rows[index] * np.clip(edges - starts[index], 0, lengths[index])[:, None], axis=0)
