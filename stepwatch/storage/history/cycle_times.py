"""How long the runs of one procedure take."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import quantiles

BINS = 24
FENCE = 3.0  # interquartile ranges; a run that was left open all night must not squeeze the rest into one bin


@dataclass(frozen=True, kw_only=True)
class CycleTimes:
    """In seconds."""

    procedure: str
    runs: int
    shortest: float
    lower_quartile: float
    median: float
    upper_quartile: float
    longest: float
    edges: list[float]  # of the histogram's bins
    counts: list[int]  # the first and the last bin also hold what lies beyond them


def cycle_times(procedure: str, durations: Sequence[float]) -> CycleTimes:
    times = sorted(durations)
    lower, median, upper = quantiles(times, method="inclusive") if len(times) > 1 else times * 3
    reach = max(FENCE * (upper - lower), median / 10, 1.0)
    start, end = max(times[0], lower - reach), min(times[-1], upper + reach)
    bins = min(BINS, 2 * math.ceil(math.sqrt(len(times))) + 1) if end > start else 1
    edges = [start + (end - start) * edge / bins for edge in range(bins + 1)]
    cuts = [0, *(bisect_left(times, edge) for edge in edges[1:-1]), len(times)]
    return CycleTimes(
        procedure=procedure,
        runs=len(times),
        shortest=times[0],
        lower_quartile=lower,
        median=median,
        upper_quartile=upper,
        longest=times[-1],
        edges=edges,
        counts=[stop - first for first, stop in pairwise(cuts)],
    )
