"""Krippendorff's alpha."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np


def alpha(units: Iterable[Sequence[str]], answers: Sequence[str], *, ordinal: bool) -> float | None:
    """Each unit holds the answers that its raters gave. None where no unit has two, or all are the same."""
    counts = np.array([[unit.count(answer) for answer in answers] for unit in units if len(unit) > 1], float)
    if not len(counts):
        return None
    totals = counts.sum(axis=0)
    if ordinal:
        ranks = totals.cumsum() - totals / 2
        distances = (ranks[:, None] - ranks) ** 2
    else:
        distances = 1 - np.eye(len(answers))
    observed = (((counts @ distances) * counts).sum(axis=1) / (counts.sum(axis=1) - 1)).sum()
    expected = totals @ distances @ totals / (totals.sum() - 1)
    return float(1 - observed / expected) if expected else None
