"""What the three signals are like in correct runs, and so where each is flagged."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from stepwatch.engines.arrays import Flags, Floats, Ints
from stepwatch.engines.chronofix.emissions import emission_scores, fit_gaussians, typicality
from stepwatch.engines.chronofix.settings import Settings

FOLDS = 5
DRAWS = 1000  # made-up examples, where no real one can be left out


class Examples(NamedTuple):
    vectors: Floats  # [M, d] after PCA
    jittered: Floats  # [M, d]
    noise: float  # the jitter's size
    states: Ints  # [M]
    runs: Ints  # [M]
    checked: Flags  # [M] whether it may serve for validation


def calibrate(
    examples: Examples, transitions: Floats, sequences: Sequence[Ints], settings: Settings, random: np.random.Generator
) -> tuple[dict[str, float], dict[str, float]]:
    """Each signal's mean and threshold."""
    count = transitions.shape[1]
    trials = list(_left_out(examples, count, settings)) or [_made_up(examples, count, settings, random)]
    moves = np.concatenate([transitions[sequence[:-1], sequence[1:]] for sequence in sequences])
    signals = {
        "emission": np.concatenate([emission for emission, _ in trials]),
        "transition": np.log(moves if len(moves) else transitions[:-1].max(axis=1)),
        "typicality": np.concatenate([cosine for _, cosine in trials]),
    }
    thresholds = {name: np.quantile(seen, settings.false_flag_rate, method="lower") for name, seen in signals.items()}
    for name, given in (("emission", settings.emission_threshold), ("transition", settings.transition_threshold)):
        if given is not None:
            thresholds[name] = -given
    return {name: float(seen.mean()) for name, seen in signals.items()}, {n: float(t) for n, t in thresholds.items()}


def _left_out(examples: Examples, count: int, settings: Settings) -> Iterator[tuple[Floats, Floats]]:
    """Scores of whole demonstrations under Gaussians fitted without them. Their own would flatter them."""
    runs = np.unique(examples.runs[examples.checked])
    for fold in range(min(FOLDS, len(runs))):
        out = np.isin(examples.runs, runs[fold::FOLDS])
        scored = out & np.isin(examples.states, examples.states[~out])
        if scored.any():
            gaussians = fit_gaussians(examples.jittered[~out], examples.states[~out], count, examples.noise, settings)
            yield _scores(examples.vectors[scored], examples.states[scored], *gaussians, settings)


def _made_up(examples: Examples, count: int, settings: Settings, random: np.random.Generator) -> tuple[Floats, Floats]:
    """Scores of draws from the states' own Gaussians."""
    means, variances = fit_gaussians(examples.jittered, examples.states, count, examples.noise, settings)
    states = np.arange(DRAWS) % count
    return _scores(random.normal(means[states], np.sqrt(variances[states])), states, means, variances, settings)


def _scores(
    vectors: Floats, states: Ints, means: Floats, variances: Floats, settings: Settings
) -> tuple[Floats, Floats]:
    emissions = emission_scores(vectors, means, variances, settings)
    return emissions[np.arange(len(states)), states], typicality(vectors, means[states])
