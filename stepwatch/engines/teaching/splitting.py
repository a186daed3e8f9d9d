"""Cuts demonstrations into one stretch a step, each as uniform in look as can be. No step's look is known yet."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from stepwatch.engines.arrays import Floats, Ints
from stepwatch.engines.cues import spoken_times
from stepwatch.engines.habits import Visit
from stepwatch.engines.teaching.fitting import Demonstration

BINS_PER_STEP = 16
LONGEST = 6  # times the mean step
EVEN_LENGTHS = 0.1  # how strongly steps of one length are preferred, against steps that each look uniform
ON_CUE = 2.0  # the same, for each mean step between a step's start and its announcement
FARTHEST_CUE = 1.5  # mean steps; beyond this, the words were misheard or misplaced
STILL_SHARE = 0.5  # of the change from one frame to the next during the work


def split_alone(shown: Demonstration, order: Sequence[int]) -> list[Visit]:
    first, last = _work_span(shown.vectors, len(order))
    edges = np.linspace(first, last, min(last - first, BINS_PER_STEP * len(order)) + 1).round().astype(int)
    return _split([shown], [edges], order)[0]


def split_together(demonstrations: Sequence[Demonstration]) -> list[list[Visit]]:
    """For demonstrations whose visits already correspond one to one: moves the cuts to where they suit them all."""
    order, edges = [visit.step for visit in demonstrations[0].visits], []
    for shown in demonstrations:
        places = np.linspace(0, len(order), BINS_PER_STEP * len(order) + 1)
        edges.append(np.interp(places, np.arange(len(order) + 1), _cuts(shown)).round().astype(int))
    return _split(demonstrations, edges, order)


def merit_of(shown: Demonstration) -> float:
    """What the cutting maximises, for the visits that a demonstration has."""
    return float(_merits(shown, _cuts(shown), np.array([1]), len(shown.visits))[1:].sum())


def _cuts(shown: Demonstration) -> Ints:
    """The frames between the visits. Each visit includes the pause after it."""
    return np.searchsorted(shown.times, [*(visit.start for visit in shown.visits), shown.visits[-1].end])


def _split(demonstrations: Sequence[Demonstration], edges: Sequence[Ints], order: Sequence[int]) -> list[list[Visit]]:
    """Each demonstration is cut at the same indices of its `edges`, which are frames."""
    bins = len(edges[0]) - 1
    lengths = np.arange(1, min(bins - len(order) + 1, LONGEST * bins // len(order)) + 1)
    merit = sum(_merits(shown, own, lengths, len(order)) for shown, own in zip(demonstrations, edges, strict=True))
    starts = np.maximum(np.arange(bins + 1)[:, None] - lengths, 0)
    best, chosen = np.where(np.arange(bins + 1) == 0, 0.0, -np.inf), []
    for step in order:
        opening = sum(_off_cue(shown, own, step, len(order)) for shown, own in zip(demonstrations, edges, strict=True))
        totals = (best - opening)[starts] + merit
        chosen.append(lengths[totals.argmax(axis=1)])
        best = totals.max(axis=1)
    bounds = [bins]
    for length in reversed(chosen):
        bounds.append(bounds[-1] - length[bounds[-1]])
    cuts = [_edge_times(shown)[own[bounds[::-1]]].tolist() for shown, own in zip(demonstrations, edges, strict=True)]
    return [list(map(Visit, order, times, times[1:])) for times in cuts]


def _merits(shown: Demonstration, edges: Ints, lengths: Ints, steps: int) -> Floats:
    """[edges, lengths] the merit of the stretch that ends at each edge, with so many bins."""
    work = shown.vectors[edges[0] : edges[-1]]
    work = work - work.mean(axis=0)
    usual = len(work) / steps
    sums = np.vstack([np.zeros(work.shape[1]), np.cumsum(work, axis=0)])[edges - edges[0]]
    gram = sums @ sums.T / (np.square(work).sum() / steps + 1e-12)
    stops = np.arange(len(edges))[:, None]
    starts = np.maximum(stops - lengths, 0)
    frames = np.maximum(edges[stops] - edges[starts], 1e-3)
    merit = (gram[stops, stops] + gram[starts, starts] - 2 * gram[starts, stops]) / frames
    merit -= EVEN_LENGTHS * np.log(frames / usual) ** 2
    return np.where(stops >= lengths, merit, -np.inf)


def _off_cue(shown: Demonstration, edges: Ints, step: int, steps: int) -> Floats | float:
    """[edges] the cost of a step beginning there, and not when the narration announces it."""
    if not shown.cues or np.isinf(spoken := spoken_times(shown.cues, len(shown.cues[0].nats))[step]):
        return 0.0
    times = _edge_times(shown)[edges]
    return ON_CUE * np.minimum(np.abs(times - spoken) * steps / np.ptp(times), FARTHEST_CUE)


def _edge_times(shown: Demonstration) -> Floats:
    return np.append(shown.times, 2 * shown.times[-1] - shown.times[-2])


def _work_span(vectors: Floats, steps: int) -> tuple[int, int]:
    """The frames between the stillness before the work and that after it."""
    change = np.square(np.diff(vectors, axis=0)).sum(axis=1)
    moving = np.flatnonzero(change >= STILL_SHARE * np.sqrt(np.median(change) * np.quantile(change, 0.75)))
    first, last = int(moving[0]), int(moving[-1]) + 2
    return (first, last) if last - first >= 2 * steps else (0, len(vectors))
