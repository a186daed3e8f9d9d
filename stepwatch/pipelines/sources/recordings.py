"""Whole files as embeddings, cached by their content."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import numpy as np
import safetensors.numpy
from PIL import Image
from safetensors import SafetensorError
from threadpoolctl import threadpool_limits

from stepwatch.engines.appearance.augmentation import LONGEST_SECONDS, vary
from stepwatch.engines.arrays import Floats
from stepwatch.engines.encoders import cache_folder
from stepwatch.engines.encoders.cache import sha256_of
from stepwatch.engines.sample import Sample
from stepwatch.pipelines.capture import Capture, is_video_file, source_name
from stepwatch.pipelines.files import write_whole
from stepwatch.pipelines.sources.ahead import map_ahead
from stepwatch.pipelines.sources.features import is_features, read_features
from stepwatch.pipelines.sources.reel import Reel, Stills
from stepwatch.pipelines.sources.source import Recording
from stepwatch.pipelines.sources.video import Eye, VideoSource
from stepwatch.protocols.errors import SourceError

CACHE_BYTES, STILLS_BYTES = 2**31, 2**28
MOTION_GRID = 32, 32

OnProgress = Callable[[str, float, float | None], None]  # a source's name, the seconds done, and their total
Entry = TypeVar("Entry", Recording, Stills)


def load_recording(
    source: str, eye: Eye, interval: float, on_progress: OnProgress | None = None, *, variants: int = 0
) -> Recording:
    return Reading(source, eye, interval, on_progress).recording(variants)


class Reading:
    """One source's embeddings and stills, from the cache or from one decoding."""

    def __init__(
        self,
        source: str,
        eye: Eye,
        interval: float,
        on_progress: OnProgress | None = None,
        *,
        cache_beside: bool = False,
    ) -> None:
        self._beside = cache_beside
        self._source, self._eye, self._interval, self._on_progress = source, eye, interval, on_progress
        self._reel: Reel | None = None

    def recording(self, variants: int = 0, *, stills: bool = False) -> Recording:
        """`stills` says that they will be asked for."""
        if is_features(self._source):
            return read_features(self._source)
        return self._cached("embeddings", variants, Recording, lambda: self._encode(variants, stills))

    def stills(self, recording: Recording) -> Stills:
        return self._cached("stills", 0, Stills, lambda: (self._reel or self._decode(recording)).stills())

    def _cached(self, shelf: str, variants: int, kind: type[Entry], make: Callable[[], Entry]) -> Entry:
        cached = None
        if os.environ.get("STEPWATCH_EMBEDDING_CACHE", "").lower() != "off" and is_video_file(self._source):
            with suppress(
                OSError, SafetensorError, TypeError
            ):  # capture names a file's fault; a bad entry is made anew
                folder = Path(self._source).parent if self._beside else cache_folder()
                cached = folder / shelf / f"{_key(self._source, self._eye, self._interval, variants)}.safetensors"
                os.utime(cached)
                return kind(**safetensors.numpy.load_file(cached))
        entry = make()
        if cached:
            with suppress(OSError):  # a full or read-only cache costs only time
                cached.parent.mkdir(0o700 if kind is Stills else 0o777, parents=not self._beside, exist_ok=True)
                write_whole(cached, safetensors.numpy.save(vars(entry)))
                _evict(cached.parent, STILLS_BYTES if kind is Stills else CACHE_BYTES)
        return entry

    def _decode(self, recording: Recording) -> Reel:
        with Capture(self._source, fps=1 / self._interval, max_side=self._eye.frame_side) as capture:
            reel = Reel(self._eye.area, self._interval, capture.duration)
            for frame, vector in zip(capture, recording.vectors, strict=False):
                reel.add(Sample(frame.t, vector, pixels=frame.pixels))
        return reel

    def _encode(self, variants: int, stills: bool) -> Recording:
        times, vectors, lights, motion, previous = [], [], [], np.zeros(MOTION_GRID), None
        with threadpool_limits(1, "blas"), VideoSource(self._source, self._eye, self._interval) as video:
            if video.live and video.duration is None:
                raise SourceError(
                    f"{source_name(self._source)}: a live camera has no end; record it, and give the file"
                )
            count = variants if (video.duration or 0) < LONGEST_SECONDS else 0
            varied: list[list[Floats]] = [[] for _ in range(count)]
            self._reel = Reel(self._eye.area, self._interval, video.duration) if stills else None
            for sample, others in _with_variants(video, self._eye, count):
                assert sample.pixels is not None
                picture = Image.fromarray(sample.pixels).resize(MOTION_GRID, Image.Resampling.BOX)
                small = np.asarray(picture.convert("L"), float)
                motion += 0 if previous is None else np.square(small - previous)
                previous = small
                times.append(sample.t)
                vectors.append(sample.vector)
                lights.append(sample.light)
                for variant, other in zip(varied, others, strict=True):
                    variant.append(other)
                if self._reel:
                    self._reel.add(sample)
                if self._on_progress:
                    self._on_progress(video.name, sample.t, video.duration)
        return Recording(np.array(times), np.array(vectors), np.array(lights), motion / len(times), np.array(varied))


def _key(path: str, eye: Eye, interval: float, variants: int) -> str:
    looking = eye.sight(), eye.precision, eye.frame_side, interval, variants
    return sha256_of(Path(path), prefix=repr(looking).encode())


def _evict(folder: Path, most_bytes: int) -> None:
    """Removes the entries that were used longest ago, down to `most_bytes`."""
    total = 0
    for entry in sorted(folder.glob("*.safetensors"), key=lambda path: -path.stat().st_mtime):
        total += entry.stat().st_size
        if total > most_bytes:
            entry.unlink()


def _with_variants(samples: Iterable[Sample], eye: Eye, count: int) -> Iterator[tuple[Sample, list[Floats]]]:
    random = np.random.default_rng(0)

    def varied(sample: Sample) -> tuple[Sample, list[np.ndarray]]:  # in this thread, so that the draws keep their order
        assert sample.pixels is not None
        return sample, [vary(eye.square(sample.pixels), random) for _ in range(count)]

    if not count:
        return ((sample, []) for sample in samples)
    return map_ahead(lambda each: (each[0], [eye.embed(square) for square in each[1]]), map(varied, samples))
