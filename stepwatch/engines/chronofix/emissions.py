"""How well an observation fits each state: diagonal Gaussians with Ledoit-Wolf shrinkage, or scaled cosines."""

from __future__ import annotations

import numpy as np

from stepwatch.engines.arrays import Floats, Ints, unit_length
from stepwatch.engines.chronofix.settings import Settings

LEAST_VARIANCE = 1e-6


def jitter_size(vectors: Floats, settings: Settings) -> float:
    """The jitter's standard deviation, in the units of the training `vectors`."""
    spread = float(np.sqrt(vectors.var(axis=0).mean()))
    return settings.jitter_std * (spread if settings.jitter_unit == "spread" else 1.0)


def jitter(vectors: Floats, states: Ints, size: float, settings: Settings, random: np.random.Generator) -> Floats:
    """Adds noise to a random share of the rows. A state's only example is spared: noise would just misplace it."""
    chosen = (random.random(len(vectors)) < settings.jitter_chance) & (np.bincount(states)[states] > 1)
    return vectors + chosen[:, None] * random.normal(0, size, vectors.shape)


def shrunk_variances(residuals: Floats) -> Floats:
    """[d] the diagonal of Ledoit and Wolf's (2004) covariance estimate, for centred rows [n, d]."""
    count, width = residuals.shape
    variances = np.square(residuals).mean(axis=0)
    sphere = variances.mean()
    gram = residuals @ residuals.T if count < width else residuals.T @ residuals  # they have the same norm
    squared_norm = np.square(gram).sum() / count**2
    distance = squared_norm - width * sphere**2
    error = (np.square(np.square(residuals).sum(axis=1)).mean() - squared_norm) / count
    shrinkage = np.clip(error / distance, 0, 1) if distance > 0 else 0.0
    return (1 - shrinkage) * variances + shrinkage * sphere


def fit_gaussians(vectors: Floats, states: Ints, count: int, noise: float, settings: Settings) -> tuple[Floats, Floats]:
    """Means and variances, [K, d] each. `noise` is the jitter's size. A state with no example has its mean at zero."""
    examples = np.bincount(states, minlength=count)
    means = np.zeros((count, vectors.shape[1]))
    np.add.at(means, states, vectors / examples[states, None])
    residuals = vectors - means[states]

    # Too few examples say little about a spread, so such states share the one pooled over all states.
    informative = examples[states] > 1
    pooled = shrunk_variances(residuals[informative]) if informative.any() else np.full(means.shape[1], noise**2)
    variances = np.tile(pooled, (count, 1))
    for state in np.flatnonzero(examples >= max(settings.fewest_examples, 2)):
        variances[state] = shrunk_variances(residuals[states == state])
    # Examples can be identical, as with a repeated sentence. The floor is what the jitter adds on average.
    return means, np.maximum(variances, max(settings.jitter_chance * noise**2, LEAST_VARIANCE))


def emission_scores(vectors: Floats, means: Floats, variances: Floats, settings: Settings) -> Floats:
    """[L, K] equations 6.7 to 6.9."""
    means, variances = means.astype(np.float64), variances.astype(np.float64)
    if settings.emissions == "cosine":
        return settings.emission_scale * settings.temperature * unit_length(vectors) @ unit_length(means).T
    distances = np.square(vectors) @ (1 / variances).T - 2 * vectors @ (means / variances).T
    distances += (np.square(means) / variances).sum(axis=1)
    return -0.5 * settings.emission_scale * (distances + np.log(2 * np.pi * variances).sum(axis=1))


def typicality(vectors: Floats, means: Floats) -> Floats:
    """[L] the cosine of each observation with the mean of its own state."""
    return (unit_length(vectors) * unit_length(means)).sum(axis=1)
