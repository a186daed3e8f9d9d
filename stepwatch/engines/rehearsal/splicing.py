"""Joins pieces of a recording's embeddings into a run."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from stepwatch.engines.arrays import Floats, Ints
from stepwatch.engines.rehearsal.cuts import Cuts, Piece, starts_of

DETAIL_FRAMES = 3  # what changes faster than this is the chance detail of one doing


class Spliced(NamedTuple):
    times: Floats  # [T] in the joined run
    vectors: Floats  # [T, D]
    frames: Ints  # [T] where each came from


def splice(cuts: Cuts, times: Floats, vectors: Floats) -> Spliced:
    parts = [piece_of(piece, times, vectors, at) for piece, at in zip(cuts, starts_of(cuts), strict=False)]
    return Spliced(*map(np.concatenate, zip(*parts, strict=True)))


def piece_of(piece: Piece, times: Floats, vectors: Floats, at: float) -> Spliced:
    """A second doing keeps the course of the first, at its own pace, and with detail from other moments."""
    frames = np.arange(*np.searchsorted(times, [piece.start, piece.end]))
    if piece.change != "again" or len(frames) < 2:
        return Spliced(at + (times[frames] - piece.start) / piece.pace, vectors[frames], frames)
    count = max(round(len(frames) / piece.pace), 1)
    places = np.arange(count) * len(frames) // count
    course = uniform_filter1d(vectors[frames], DETAIL_FRAMES, axis=0, mode="nearest")
    detail = (vectors[frames] - course)[(np.arange(count) + len(frames) // 2) % len(frames)]
    return Spliced(at + (np.arange(count) + 0.5) * piece.seconds / count, course[places] + detail, frames[places])


def span_of(times: Floats) -> tuple[float, float]:
    """Holds every frame, each with the time that it stands for."""
    half = float(np.median(np.diff(times))) / 2 if len(times) > 1 else 0.5
    return float(times[0]) - half, float(times[-1]) + half
