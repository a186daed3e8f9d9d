"""The thesis's measures of bias: how unevenly a model does across the places of the right answer."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy.special import rel_entr

from stepwatch.engines.arrays import Floats
from stepwatch.tools.audit.figures import Figure

DRAWS = 1000
NAMES = "F1_mean", "Recall_std", "F1_std", "JS_std"


def dispersion(table: str, column: str, picked: Floats) -> Iterator[Figure]:
    """`picked` is [items, place of the right answer, place picked]. The intervals come from resampling the items.

    Every item is asked with its answer at every place, so a model with no liking for a place has spreads of 0.
    """
    items, count = picked.shape[:2]
    draws = np.random.default_rng(0).multinomial(items, np.full(items, 1 / items), DRAWS)
    lows, highs = np.quantile(_measures(np.einsum("di,irp->drp", draws, picked) / items), [0.025, 0.975], axis=1)
    values = _measures(picked.mean(axis=0))
    for name, value, low, high in zip(NAMES, values.tolist(), lows.tolist(), highs.tolist(), strict=True):
        yield Figure(table, name, column, value, min(low, value), max(high, value), (name == NAMES[0]) / count, items)


def _measures(confusion: Floats) -> Floats:
    """[measures, ...] from [..., right, picked], whose rows sum to 1."""
    count = confusion.shape[-1]
    recall, picked = np.einsum("...pp->...p", confusion), confusion.mean(axis=-2)
    f1 = 2 * recall / (1 + count * picked)
    # For each place: the Jensen-Shannon distance between how often it is picked and how often it is right.
    seen = np.clip([picked, 1 - picked], 0, 1)
    due = np.array([np.full_like(picked, 1 / count), np.full_like(picked, 1 - 1 / count)])
    middle = (seen + due) / 2
    distance = np.sqrt(np.maximum((rel_entr(seen, middle) + rel_entr(due, middle)).sum(axis=0) / 2, 0))
    return np.array([f1.mean(axis=-1), recall.std(axis=-1), f1.std(axis=-1), distance.std(axis=-1)])
