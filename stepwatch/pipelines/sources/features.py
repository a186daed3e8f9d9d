"""Embeddings that were computed elsewhere, in `.npz` files."""

from __future__ import annotations

import zipfile
import zlib

import numpy as np

from stepwatch.pipelines.sources.source import Recording, Replay, refuse_if_too_long
from stepwatch.protocols.errors import SourceError

LARGEST_BYTES = 2**31  # unpacked
WIDEST = 8192


def is_features(source: str) -> bool:
    return source.lower().endswith(".npz")


def read_features(path: str, width: int | None = None) -> Recording:
    """`width` is the one that the model needs."""
    try:
        with zipfile.ZipFile(path) as archive:
            if (size := sum(member.file_size for member in archive.infolist())) > LARGEST_BYTES:
                raise SourceError(f"{path}: it unpacks to {size / 2**30:.1f} GiB, and the limit is 2")
        with np.load(path, allow_pickle=False) as arrays:
            if missing := [key for key in ("features", "times") if key not in arrays]:
                raise SourceError(f"{path}: it has no array '{missing[0]}'; it needs features [T, D] and times [T]")
            features, times = arrays["features"], arrays["times"]
    except OSError as error:
        raise SourceError(f"{path}: {(error.strerror or str(error)).lower()}") from error
    except (zipfile.BadZipFile, zlib.error, ValueError, EOFError, MemoryError) as error:
        raise SourceError(f"{path}: not a whole .npz file of numbers ({error})") from error
    if problem := _problem(features, times, width):
        raise SourceError(f"{path}: {problem}")
    refuse_if_too_long(path, float(times[-1] - times[0]))
    # Only directions count, and scaling first keeps very large and very small values within single precision.
    features = features.astype(np.result_type(features, np.float32))
    features /= np.maximum(np.abs(features).max(axis=1, keepdims=True), np.finfo(features.dtype).tiny)
    return Recording(times.astype(float), features.astype(np.float32, copy=False))


def _problem(features: np.ndarray, times: np.ndarray, width: int | None) -> str | None:
    if features.dtype.kind not in "fiu" or times.dtype.kind not in "fiu":
        return f"features and times must be real numbers, not {features.dtype} and {times.dtype}"
    if features.ndim != 2 or times.shape != features.shape[:1]:
        return f"features must be [T, D] and times [T], not {list(features.shape)} and {list(times.shape)}"
    if not len(times):
        return "it is empty: there are no rows of features"
    if width is not None and features.shape[1] != width:
        return f"its features have width {features.shape[1]}, but the model was taught on width {width}"
    if not 2 <= features.shape[1] <= WIDEST:
        return f"its features have width {features.shape[1]}, and must have 2 to {WIDEST}"
    for name, finite in ("features", np.isfinite(features).all(axis=1)), ("times", np.isfinite(times)):
        if not finite.all():
            return f"{name} has NaN or infinite values, first in row {finite.argmin()}"
    if times[0] < 0:
        return f"times are seconds into the run, and the first is {times[0]:g}"
    if not (rising := times[1:] > times[:-1]).all():
        row = rising.argmin() + 1
        return f"times must rise, but row {row} has {times[row]:g} after {times[row - 1]:g}"
    return None


def replay_features(path: str, width: int, *, realtime: bool) -> Replay:
    recording = read_features(path, width)
    return Replay(path, recording.samples(), float(np.ptp(recording.times)), realtime=realtime)
