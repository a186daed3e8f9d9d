"""The chances of going from state to state, and the best path under them."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from stepwatch.engines.arrays import Flags, Floats, Ints
from stepwatch.engines.chronofix.references import written_order
from stepwatch.engines.chronofix.settings import Settings
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.tracking.kernels import decode
from stepwatch.engines.tracking.states import Moves


def within_band(graph: StepGraph, band: int | None) -> Flags:
    """[N, N] whether two steps are near in the written order. Optional steps take no room, alternatives one place."""
    if band is None:
        return np.ones((len(graph), len(graph)), bool)
    order = written_order(graph)
    leads = np.zeros(len(graph), bool)
    leads[order[np.unique(graph.choice[order], return_index=True)[1]]] = True
    counted = leads & graph.owed
    through = np.empty(len(graph), np.int64)  # the places taken up to and including each step
    through[order] = np.cumsum(counted[order])
    ahead = through - graph.owed  # and those wholly ahead of it
    between = ahead[None, :] - through[:, None]
    return np.maximum(between, between.T) < band


def fit_transitions(sequences: Iterable[Ints], near: Flags, settings: Settings) -> Floats:
    """[K + 1, K] equation 6.5 with the band applied. The last row is the start distribution, which has no band."""
    count = len(near)
    weights = np.full((count + 1, count), float(settings.smoothing))
    for sequence in sequences:
        np.add.at(weights, (np.append(count, sequence)[:-1], sequence), 1)
    weights[:count] *= np.where(near, 1, settings.off_band)
    return weights / weights.sum(axis=1, keepdims=True)


def best_path(transitions: Floats, scores: Floats) -> Ints:
    """[L] the Viterbi path for log emission `scores` [L, K], by the tracker's kernels with one phase a step."""
    count = scores.shape[1]
    moves = Moves(np.arange(count + 1), np.ones(count), np.ones(count + 1), 0.0)
    # The kernels take likelihoods, and floor them at 1e-200. Measured from each action's best state, the floor touches
    # only states that lose more than any two moves could win back, so the path is the exact one.
    likelihoods = np.exp(scores - scores.max(axis=1, keepdims=True))
    no_rest = ((0, 0), (0, 1))
    return decode(moves, np.pad(transitions, no_rest), np.pad(likelihoods, no_rest))[0]
