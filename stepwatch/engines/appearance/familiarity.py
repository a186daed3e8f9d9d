"""How far a frame is from everything that was shown."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stepwatch.engines.arrays import Floats, unit_length

PROTOTYPES = 300  # and as many again for each 20 steps
ONE_DEMONSTRATION = 1.5  # how far another run is taken to lie, as a share of the distances within the one shown
OTHER_SCENE = 2.5


@dataclass(frozen=True)
class Familiarity:
    prototypes: Floats  # [M, D], scaled so that `strangeness` is one product
    usual_distance: float  # nine in ten frames of a new, ordinary run lie within this
    other_scene: float  # the strangeness from which a view is no longer the taught one

    def strangeness(self, vectors: Floats) -> Floats:
        """About one or less for an ordinary frame. `vectors` [..., D] are of unit length."""
        return _distance(vectors, self.prototypes) / self.usual_distance


def fit_familiarity(demonstrations: Sequence[Floats], steps: int) -> Familiarity:
    each = max(PROTOTYPES * (1 + steps // 20) // len(demonstrations), 1)
    prototypes = [
        unit_length(np.stack([part.mean(axis=0) for part in np.array_split(vectors, min(each, len(vectors)))]))
        for vectors in demonstrations
    ]
    samples = [vectors[:: 1 + len(vectors) // 500] for vectors in demonstrations]
    spread = max(float(np.vstack(samples).var(axis=0).sum()), 1e-4)
    if len(demonstrations) == 1:
        usual = ONE_DEMONSTRATION * spread
    else:
        held_out = [_distance(own, np.vstack(prototypes[:i] + prototypes[i + 1 :])) for i, own in enumerate(samples)]
        usual = max(float(np.quantile(np.concatenate(held_out), 0.9)), spread / 2)
    return Familiarity(np.vstack(prototypes), usual, OTHER_SCENE * max(1.0, spread / usual))


def _distance(vectors: Floats, prototypes: Floats) -> Floats:
    return 2 - 2 * (vectors @ prototypes.T).max(axis=-1)
