"""A share of some trials, with how far it can be trusted."""

from __future__ import annotations

import math
from dataclasses import dataclass
from statistics import NormalDist

Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Rate:
    count: int
    of: int
    share: float | None  # None with no trials
    low: float  # Wilson's 95% interval
    high: float


def rate(count: int, of: int) -> Rate:
    if not of:
        return Rate(0, 0, None, 0.0, 1.0)
    middle = (count + Z**2 / 2) / (of + Z**2)
    reach = Z * math.sqrt(count * (of - count) / of + Z**2 / 4) / (of + Z**2)
    return Rate(count, of, count / of, max(middle - reach, 0.0), min(middle + reach, 1.0))
