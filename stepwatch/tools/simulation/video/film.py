"""Joins a run as an MP4 file, and writes the pictures that new clips should begin and end on."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from stepwatch.engines.rehearsal.cuts import Cuts
from stepwatch.pipelines.capture import write_video
from stepwatch.tools.simulation.suite import Span
from stepwatch.tools.simulation.video.reels import FPS, Picture, Reel, whole_clip
from stepwatch.tools.simulation.video.shots import Script, Shot


def join_video(script: Script, clips: Mapping[str, Path], folder: Path) -> list[Span]:
    """Returns when each shot's work begins and ends."""
    with closing(Reel(script.take.path)) as reel:
        film = Film(script, reel, clips, folder)
        with closing(film.pictures()) as pictures:
            write_video(folder / script.name, pictures, size=film.size, fps=FPS)
    return film.spans


class Film:
    def __init__(self, script: Script, reel: Reel, clips: Mapping[str, Path], folder: Path) -> None:
        self._script, self._reel, self._clips, self._folder = script, reel, clips, folder
        height, width, _ = (first := reel.reader_for(0).picture_at(0)).shape
        self.size = max(width - width % 2, 2), max(height - height % 2, 2)  # as H.264 needs
        self.spans: list[Span] = []
        self._count, self._last = 0, self._fitted(first)
        self._wanted: list[str] = []  # names for the next picture

    def pictures(self) -> Generator[Picture, None, None]:
        """A new clip joins smoothly where it begins on the picture before its piece, and ends on the one after."""
        for shot in self._script.shots:
            yield from self._shown(self._footage(shot.pause))
            start, (first, last) = self._count, shot.frame_names
            if shot.changed:
                self._save(first, self._last)
            yield from self._shown(self._work(shot))
            self.spans.append((round(start / FPS, 3), round(self._count / FPS, 3)))
            self._wanted += [last] * shot.changed
        yield from self._shown(self._footage(self._script.tail))
        for name in self._wanted:
            self._save(name, self._last)

    def _work(self, shot: Shot) -> Iterator[Picture]:
        if shot.name in self._clips:
            return whole_clip(str(self._clips[shot.name]))
        pictures = self._footage(shot.work)
        return (picture[::-1, ::-1] for picture in pictures) if shot.stand_in else pictures

    def _footage(self, cuts: Cuts) -> Iterator[Picture]:
        return (picture for piece in cuts for picture in self._reel.pictures(piece))

    def _shown(self, pictures: Iterator[Picture]) -> Iterator[Picture]:
        for picture in pictures:
            self._count, self._last = self._count + 1, self._fitted(picture)
            while self._wanted:
                self._save(self._wanted.pop(), self._last)
            yield self._last

    def _fitted(self, picture: Picture) -> Picture:
        """One of another shape fills the frame, and loses its edges."""
        width, height = self.size
        if picture.shape[0] - height in (0, 1) and picture.shape[1] - width in (0, 1):
            return picture[:height, :width]
        return np.asarray(ImageOps.fit(Image.fromarray(picture), self.size))

    def _save(self, name: str, picture: Picture) -> None:
        (self._folder / name).parent.mkdir(exist_ok=True)
        Image.fromarray(picture).save(self._folder / name, quality=90)
