"""Global alignment of a run's steps with a reference sequence."""

from __future__ import annotations

from difflib import SequenceMatcher
from itertools import zip_longest

import numpy as np

from stepwatch.engines.arrays import Flags, Floats, Ints, kernel
from stepwatch.engines.chronofix.settings import Settings

Column = tuple[int | None, int | None]  # a place in the reference and one in the run; None is a gap


def align(reference: Ints, run: Ints, settings: Settings) -> list[Column]:
    if settings.aligner == "needleman-wunsch":
        return _needleman_wunsch(reference, run, settings)
    # Left on, autojunk would ignore the commoner steps of a long run.
    blocks = SequenceMatcher(None, reference.tolist(), run.tolist(), autojunk=False).get_opcodes()
    return [column for _, a, b, c, d in blocks for column in zip_longest(range(a, b), range(c, d))]


def edit_distance(reference: Ints, run: Ints, settings: Settings) -> float:
    return float(_table(reference, run, settings)[-1, -1])


def _table(reference: Ints, run: Ints, settings: Settings) -> Floats:
    return _costs(reference[:, None] != run, float(settings.substitution_cost), float(settings.gap_cost))


@kernel
def _costs(differs: Flags, substitution: float, gap: float) -> Floats:
    """[K + 1, L + 1] the least cost of aligning each beginning of one sequence with each beginning of the other."""
    costs = np.empty((differs.shape[0] + 1, differs.shape[1] + 1))
    for i in range(costs.shape[0]):
        for j in range(costs.shape[1]):
            if i == 0 or j == 0:
                costs[i, j] = (i + j) * gap
            else:
                paired = costs[i - 1, j - 1] + substitution * differs[i - 1, j - 1]
                costs[i, j] = min(paired, costs[i - 1, j] + gap, costs[i, j - 1] + gap)
    return costs


def _needleman_wunsch(reference: Ints, run: Ints, settings: Settings) -> list[Column]:
    """Where costs tie, a substitution goes before two gaps."""
    costs = _table(reference, run, settings)
    columns: list[Column] = []
    i, j = len(reference), len(run)
    while i or j:
        if (
            i
            and j
            and costs[i, j] == costs[i - 1, j - 1] + settings.substitution_cost * (reference[i - 1] != run[j - 1])
        ):
            i, j = i - 1, j - 1
            columns.append((i, j))
        elif i and (not j or costs[i, j] == costs[i - 1, j] + settings.gap_cost):
            i -= 1
            columns.append((i, None))
        else:
            j -= 1
            columns.append((None, j))
    return columns[::-1]
