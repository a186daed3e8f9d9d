"""What every source is like, and one that plays back a file that has been read whole."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from stepwatch.engines.arrays import Floats
from stepwatch.engines.sample import Light, Sample
from stepwatch.pipelines.capture import source_name
from stepwatch.protocols.errors import SourceError

LONGEST_RUN = 12 * 3600.0  # seconds


class Source(Protocol):
    """A context manager. Entering fails on a source that gives nothing; iterating fails where it breaks off."""

    name: str

    @property
    def live(self) -> bool: ...

    @property
    def duration(self) -> float | None: ...

    @property
    def dropped(self) -> int: ...

    def __enter__(self) -> Source: ...

    def __exit__(self, *exception: object) -> None: ...

    def __iter__(self) -> Iterator[Sample]: ...

    def stop(self) -> None:
        """Ends the iteration. Safe in a signal handler, and from another thread."""


@dataclass(frozen=True)
class Recording:
    """A whole file's embeddings. Only video has the last three."""

    times: Floats  # [T]
    vectors: Floats  # [T, D]
    light: Floats | None = None  # [T, 2]
    motion: Floats | None = None  # [rows, columns] how much each part of the picture changes
    variants: Floats | None = None  # [V, T, D] of the same frames, moved and relit

    def samples(self) -> Iterator[Sample]:
        for index, t in enumerate(self.times.tolist()):
            yield Sample(t, self.vectors[index], None if self.light is None else Light(*self.light[index]))


class Replay:
    dropped = 0

    def __init__(self, path: str, samples: Iterable[Sample], duration: float, *, realtime: bool) -> None:
        self.name, self.live, self.duration = source_name(str(Path(path))), realtime, duration
        self._samples, self._stopped = samples, False

    def __enter__(self) -> Replay:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def __iter__(self) -> Iterator[Sample]:
        origin = None
        for sample in self._samples:
            origin = time.monotonic() - sample.t if origin is None else origin
            while self.live and not self._stopped and (wait := origin + sample.t - time.monotonic()) > 0:
                time.sleep(min(wait, 0.1))
            if self._stopped:
                return
            yield sample

    def stop(self) -> None:
        self._stopped = True


def refuse_if_too_long(name: str, seconds: float | None) -> None:
    if seconds and seconds > LONGEST_RUN:
        raise SourceError(f"{name}: it lasts {seconds / 3600:.1f} hours, and a run may last {LONGEST_RUN / 3600:g}")
