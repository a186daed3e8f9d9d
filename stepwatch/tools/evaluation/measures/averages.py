"""Averages that are None where there is nothing to average."""

from __future__ import annotations

from collections.abc import Iterable

Figures = dict[str, float | None]


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return ratio(float(sum(listed)), len(listed))
