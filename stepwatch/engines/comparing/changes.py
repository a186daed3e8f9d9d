"""Where one picture differs from some others, by its pixels."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter

SIDE, REACH = 64, 3  # pictures are compared at this size, and a part may have moved within a square of this size
LEVELS = 32  # of 255, by which a colour must differ
LEAST_SHARE, WIDE_SHARE = 0.004, 0.3  # of the picture
MARGIN = 5


class Change(NamedTuple):
    wide: bool  # the scene differs, and not only something in it
    pictures: list[np.ndarray]  # cut to the part that differs


def change_in(pictures: Sequence[np.ndarray]) -> Change | None:
    """Of the first from each of the rest. None where only brightness, noise and slight shifts differ."""
    first, *rest = map(_small, pictures)
    changed = np.all([_outside(first, other) | _outside(other, first) for other in rest], axis=0)
    if changed.mean() < LEAST_SHARE:
        return None
    if changed.mean() >= WIDE_SHARE:
        return Change(True, list(pictures))
    low, high = np.percentile(np.argwhere(changed), [5, 95], axis=0)
    box = np.clip([low - MARGIN, high + 1 + MARGIN], 0, SIDE) / SIDE
    return Change(False, [_cut(picture, box) for picture in pictures])


def _small(picture: np.ndarray) -> Image.Image:
    small = np.asarray(Image.fromarray(picture).resize((SIDE, SIDE), Image.Resampling.BOX), float)
    return Image.fromarray(np.clip(small * 128 / (np.median(small) + 1), 0, 255).astype(np.uint8))


def _outside(picture: Image.Image, other: Image.Image) -> np.ndarray:
    """[SIDE, SIDE] where its colour is like none near that place in the other."""
    least, most = (
        np.asarray(other.filter(each(REACH)), int) for each in (ImageFilter.MinFilter, ImageFilter.MaxFilter)
    )
    colours = np.asarray(picture, int)
    return np.maximum(least - colours, colours - most).max(axis=2) > LEVELS


def _cut(picture: np.ndarray, box: np.ndarray) -> np.ndarray:
    (top, left), (bottom, right) = (box * picture.shape[:2]).astype(int)
    return np.ascontiguousarray(picture[top : bottom + 1, left : right + 1])
