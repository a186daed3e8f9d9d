"""From a frame to the encoder's square input, and from its tokens to one vector."""

from __future__ import annotations

from functools import cache

import numpy as np

from stepwatch.engines.arrays import Floats, unit_length

POOLING = "class token and 2x2 soft grid"  # recorded in taught models; change it with anything below
CELL_CENTRES = (0.35, 0.65)  # work is mostly in the middle of the picture
CELL_WIDTH = 0.15
CLASS_WEIGHT = 0.5


def pool(tokens: Floats) -> Floats:
    """[N, tokens, D] to unit vectors. A coarse grid keeps left and right apart, unlike the class token alone."""
    summary = unit_length(tokens[:, 0])
    if tokens.shape[1] == 1:
        return summary
    cells = (_cell_weights(tokens.shape[1] - 1) @ tokens[:, 1:]).reshape(len(tokens), -1)
    return unit_length(np.hstack([CLASS_WEIGHT * summary, unit_length(cells)]))


@cache
def _cell_weights(patches: int) -> Floats:
    side = round(patches**0.5)
    along = np.exp(-0.5 * (((np.arange(side) + 0.5) / side - np.array(CELL_CENTRES)[:, None]) / CELL_WIDTH) ** 2)
    along /= along.sum(axis=1, keepdims=True)
    return np.kron(along, along).astype(np.float32)
