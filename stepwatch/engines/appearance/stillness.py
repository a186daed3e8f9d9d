"""An idle bench looks like the end of one step and the start of the next. It is told apart by nothing moving."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import median_filter

from stepwatch.engines.arrays import Flags, Floats, Ints, stretches

STILL_SHARE = 0.2  # of the usual stir during the work
NOISE_STIR = 0.004  # what sensor, codec and encoder make of a scene at rest
NOISE_SHARE = 0.5  # but never more of the usual stir than this
STILL_SECONDS, STILL_FRAMES = 1.5, 3  # a shorter stop is part of the work
RESTFUL = 0.5  # a step that is still for more of its time is told by its look alone
MOVING_COST = 20.0  # nats for each typical step, against a moving step being under way while nothing moves
SAME_FRAME = 1e-6  # stir
FIRST_STIR = 1.0


@dataclass(frozen=True)
class Stillness:
    below: float  # the stir under which a frame is at rest
    moving: Floats  # [N] from 1 for a step that was never still, to 0 for a restful one
    repeats_frames: bool  # whether the demonstrations held the very same frame twice, as a real sensor never does

    def apply(self, log_likelihoods: Floats, still: Floats | float, first_phase: Ints, tick: float) -> Floats:
        """[..., P + 1] where the share `still` [...] of each tick is at rest. `tick` is in typical steps."""
        moving = np.append(np.repeat(self.moving, np.diff(first_phase)), 0)
        at_rest = log_likelihoods - MOVING_COST * tick * moving**2
        # Whichever moving step it looks like, that is a pause, so their likeness goes to "none of the steps".
        at_rest[..., -1] = log_likelihoods[..., np.append(moving[:-1] > 0, True)].max(axis=-1)
        return log_likelihoods + np.asarray(still)[..., None] * (at_rest - log_likelihoods)


def stir_of(vectors: Floats) -> Floats:
    """[T] how much each unit vector differs from the one before: one less their cosine."""
    return np.append(FIRST_STIR, np.square(np.diff(vectors, axis=0)).sum(axis=1) / 2)


def level_of_rest(usual_stir: float) -> float:
    return max(STILL_SHARE * usual_stir, min(NOISE_STIR, NOISE_SHARE * usual_stir))


def still_frames(stir: Floats, below: float, interval: float) -> Flags:
    """[T] the frames of each lasting stop."""
    still = np.zeros(len(stir), bool)
    for at_rest, start, stop in stretches(np.minimum(stir, median_filter(stir, 3)) < below):  # a key frame flickers
        still[start:stop] = at_rest and stop - start >= frames_of_a_stop(interval)
    return still


def frames_of_a_stop(interval: float) -> int:
    return max(STILL_FRAMES, round(STILL_SECONDS / interval))


def fit_stillness(stirs: Sequence[Floats], steps: Sequence[Ints], count: int, interval: float) -> Stillness:
    """`steps` holds each frame's step, with N for none."""
    stir, step = np.concatenate(stirs), np.concatenate(steps)
    below = level_of_rest(float(np.median(stir[step < count]))) if (step < count).any() else 0.0
    still = np.bincount(step, still_frames(stir, below, interval), count + 1)
    moving = np.maximum(1 - still / np.maximum(np.bincount(step, minlength=count + 1), 1) / RESTFUL, 0)
    return Stillness(below, moving[:count], bool((stir < SAME_FRAME).any()))
