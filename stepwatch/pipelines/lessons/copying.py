"""Any video as a small, upright, silent copy at a steady rate, which every browser plays."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from stepwatch.pipelines.capture import Capture, Frame, source_name, write_video
from stepwatch.pipelines.lessons import Progress
from stepwatch.pipelines.lessons.footage import LONGEST_SECONDS, STILLS_A_SECOND, refuse_unless_room, still_file
from stepwatch.protocols.errors import SourceError

FPS, SIDE, QUALITY = 12, 1280, 80


def copy_video(source: Path, copy: Path, name: str, progress: Progress, *, stills: bool = False) -> float:
    """Gives its seconds. `name` is what its owner calls it. The `stills` are put beside the copy."""
    count = 0

    def pictures(frames: Iterator[Frame], size: tuple[int, int]) -> Iterator[np.ndarray]:
        nonlocal count
        for pixels in _steady(frames):
            picture = Image.fromarray(pixels).resize(size)
            if stills and not count % (FPS // STILLS_A_SECOND):
                picture.save(still := still_file(copy.parent, count * STILLS_A_SECOND // FPS), quality=QUALITY)
                still.chmod(0o600)
            if not count % FPS:
                _refuse_if_long(name, count / FPS)
                refuse_unless_room(name, copy.parent)
                progress(f"Reading {name}", capture.duration and min(count / FPS / capture.duration, 1))
            count += 1
            yield np.asarray(picture)

    try:
        copy.touch(mode=0o600)
        with Capture(str(source), fps=FPS, max_side=SIDE) as capture:
            _refuse_if_long(name, capture.duration or 0)
            first = next(frames := iter(capture))
            height, width = (max(side // 2 * 2, 2) for side in first.pixels.shape[:2])
            write_video(
                copy, pictures(itertools.chain([first], frames), (width, height)), size=(width, height), fps=FPS
            )
    except SourceError as error:
        raise SourceError(str(error).replace(source_name(str(source)), name)) from error
    except OSError as error:
        raise SourceError(f"{name}: its copy cannot be written: {error.strerror}") from error
    return count / FPS


def _steady(frames: Iterator[Frame]) -> Iterator[np.ndarray]:
    """One picture for each 1/FPS s. A picture stands in for those that are missing after it."""
    written, shown = 0, None
    for frame in frames:
        place = max(int(frame.t * FPS + 0.05), written)
        yield from itertools.repeat(frame.pixels if shown is None else shown, place - written)
        yield (shown := frame.pixels)
        written = place + 1


def _refuse_if_long(name: str, seconds: float) -> None:
    if seconds > LONGEST_SECONDS + 5:  # a recording is stopped at the limit, and not before it
        raise SourceError(f"{name}: it lasts longer than {LONGEST_SECONDS // 60} minutes, which is the most")
