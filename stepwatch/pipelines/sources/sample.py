"""What every source yields."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from stepwatch.engines.arrays import Floats
from stepwatch.engines.view import Light
from stepwatch.protocols.errors import SourceError

LONGEST_RUN = 12 * 3600.0  # seconds


class Sample(NamedTuple):
    t: float
    vector: Floats
    light: Light | None = None
    pixels: np.ndarray | None = None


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


def refuse_if_too_long(name: str, seconds: float | None) -> None:
    if seconds and seconds > LONGEST_RUN:
        raise SourceError(f"{name}: it lasts {seconds / 3600:.1f} hours, and a run may last {LONGEST_RUN / 3600:g}")
