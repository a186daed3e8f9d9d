"""From a run's actions to the vectors that the HMM observes: normalisation, fusion and PCA."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from stepwatch.engines.arrays import Floats, unit_length
from stepwatch.engines.chronofix.settings import Settings
from stepwatch.protocols.errors import ModelError

NO_SPREAD = 1e-5  # of the longest vector: a direction that varies less holds only rounding error


class Actions(NamedTuple):
    """One run cut into actions, in the order in which they began."""

    spans: Floats  # [L, 2] seconds
    text: Floats | None = None  # [L, Dt]
    vision: Floats | None = None  # [L, Dv]


def average_frames(times: Floats, vectors: Floats, spans: Floats, settings: Settings) -> Floats:
    """[L, D] the mean of evenly spread frames of each span. A span with no frame in it takes the nearest one."""
    means = np.empty((len(spans), vectors.shape[1]), np.float32)
    for mean, (start, end) in zip(means, spans, strict=True):
        inside = np.arange(*np.searchsorted(times, [start, end]))
        if not len(inside):
            inside = np.abs(times - (start + end) / 2).argmin(keepdims=True)
        count = min(settings.frames_per_action or len(inside), len(inside))
        mean[:] = vectors[inside[((np.arange(count) + 0.5) * len(inside) / count).astype(int)]].mean(axis=0)
    return means


def embed(actions: Actions, settings: Settings) -> Floats:
    """[L, D] the chosen signal."""
    if settings.signal != "fusion":
        return _modality(actions, settings.signal, settings)
    vision = settings.vision_weight * _modality(actions, "vision", settings)
    text = (1 - settings.vision_weight) * _modality(actions, "text", settings)
    if settings.fusion == "concatenate":
        return np.hstack([vision, text])
    if vision.shape != text.shape:
        raise ModelError(
            f"ChronoFix's fusion=sum needs text and vision in one space, and they have {text.shape[1]} and "
            f"{vision.shape[1]} dimensions; use fusion=concatenate"
        )
    return vision + text


def _modality(actions: Actions, name: str, settings: Settings) -> Floats:
    vectors = getattr(actions, name)
    if vectors is None:
        raise ModelError(f"ChronoFix's signal={settings.signal} needs {name} for each action, and this run has none")
    vectors = np.asarray(vectors, np.float64)
    if vectors.ndim != 2 or len(vectors) != len(actions.spans) or not np.isfinite(vectors).all():
        raise ModelError(f"ChronoFix needs one finite {name} embedding for each of {len(actions.spans)} actions")
    return unit_length(vectors) if settings.normalize else vectors


def fit_pca(vectors: Floats, dimensions: int | None) -> tuple[Floats, Floats | None]:
    """The centre [D], and the components [D, d]: at most `dimensions`, and only those in which the vectors vary."""
    if dimensions is None:
        return np.zeros(vectors.shape[1], np.float32), None
    centre = vectors.mean(axis=0)
    _, lengths, directions = np.linalg.svd(vectors - centre, full_matrices=False)
    rank = int((lengths > NO_SPREAD * np.linalg.norm(vectors, axis=1).max()).sum())
    components = directions[: max(min(dimensions, rank), 1)].T
    # A direction's sign is the linear algebra library's whim, and would change what the seeded jitter does.
    components = components * np.sign(components[np.abs(components).argmax(axis=0), np.arange(components.shape[1])])
    return centre.astype(np.float32), components.astype(np.float32)


def project(vectors: Floats, centre: Floats, components: Floats | None) -> Floats:
    return vectors if components is None else (vectors - centre) @ components
