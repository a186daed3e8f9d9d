"""BOLD: what a model answers when the task is broken is its bias, which can then be divided out."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from stepwatch.engines.arrays import Floats, Ints

ATTACKS = "scene", "question", "options"  # The part of the task that is taken away.
LEAST_CHANCE = 1e-9
SHARES = 0.0, 1 / 3, 2 / 3, 1.0  # The weights that weighted BOLD tries for each attack.
FOLDS = 5


class Weighted(NamedTuple):
    weights: Floats  # [attacks]
    prior: Floats  # [options]
    held_out: Floats  # [items, options]: each item debiased with weights that were fitted without it


def centred_logs(chances: Floats) -> Floats:
    logs = np.log(np.maximum(chances, LEAST_CHANCE))
    return logs - logs.mean(axis=-1, keepdims=True)


def chances_of(logs: Floats) -> Floats:
    raised = np.exp(logs - logs.max(axis=-1, keepdims=True))
    return raised / raised.sum(axis=-1, keepdims=True)


def is_flat(chances: Floats) -> bool:
    return bool(np.ptp(chances) < LEAST_CHANCE)


def bold_prior(attacked: Floats, weights: Sequence[float] | Floats | None = None) -> Floats:
    """[options], from the answers to broken tasks, [items, attacks, options].

    The weights default to a mean, so a bias that shows under every attack is removed exactly once.
    """
    shares = np.full(attacked.shape[1], 1 / attacked.shape[1]) if weights is None else np.asarray(weights)
    return chances_of(np.einsum("iao,a->io", centred_logs(attacked), shares)).mean(axis=0)


def remove_prior(chances: Floats, prior: Floats) -> Floats:
    """For one answer or a row of each. A flat answer is no answer, and has no bias to remove."""
    flat = np.ptp(chances, axis=-1, keepdims=True) < LEAST_CHANCE
    return np.where(flat, chances, chances_of(centred_logs(chances) - centred_logs(prior)))


def weighted_bold(attacked: Floats, chances: Floats, truth: Ints) -> Weighted:
    """Weighs the attacks so as to give the right options of `chances`, [items, options], the least log loss."""
    attacks = attacked.shape[1]
    plain = (1 / attacks,) * attacks
    weights = np.array([plain, *product(SHARES, repeat=attacks)])
    priors = [bold_prior(attacked, row) for row in weights]
    items = np.arange(len(truth))
    losses = np.array([-np.log(remove_prior(chances, prior)[items, truth] + LEAST_CHANCE) for prior in priors])
    held_out = np.empty_like(chances)
    # Each fold takes its share of every option: one that was held out whole would be learned to be never right.
    folds = np.array([np.sum(truth[:item] == truth[item]) for item in items]) % FOLDS
    for fold in range(FOLDS):
        held = folds == fold
        held_out[held] = remove_prior(chances[held], priors[losses[:, ~held].sum(axis=1).argmin()])
    best = losses.sum(axis=1).argmin()
    return Weighted(weights[best], priors[best], held_out)


def picks(chances: Floats) -> Floats:
    """1 for the likeliest option and 0 for the others. Those that tie for first place share it."""
    best = chances >= chances.max(axis=-1, keepdims=True) - LEAST_CHANCE
    return best / best.sum(axis=-1, keepdims=True)


def accuracy(chances: Floats, truth: Ints) -> float:
    return float(np.mean(picks(chances)[np.arange(len(truth)), truth]))
