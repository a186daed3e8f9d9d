"""What is said during a run: from captions beside its file, or else heard in its sound."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from stepwatch.engines.encoders.catalog import speech
from stepwatch.engines.sample import Sample
from stepwatch.pipelines.capture import is_video_file
from stepwatch.pipelines.capture.sound import OnAudio
from stepwatch.pipelines.sources.captions import captions_beside, read_captions
from stepwatch.pipelines.sources.features import is_features
from stepwatch.pipelines.sources.source import Source
from stepwatch.pipelines.sources.traces import is_trace, read_trace
from stepwatch.pipelines.sources.video import VideoSource
from stepwatch.protocols.errors import EncoderError, SourceError
from stepwatch.protocols.line import Line


class Words:
    """Lines that are known beforehand, or none. Enter it before its source, and leave it after."""

    on_audio: OnAudio | None = None

    def __init__(self, lines: Sequence[Line] = (), note: str | None = None) -> None:
        self._waiting, self._note = deque(sorted(lines, key=lambda line: line.end)), note

    def __enter__(self) -> Words:
        return self

    def __exit__(self, *exception: object) -> None:
        pass

    def along(self, samples: Iterable[Sample]) -> Iterator[Sample]:
        """Each sample with the lines that have ended since the one before."""
        for sample in samples:
            yield sample._replace(lines=[*sample.lines, *self._until(sample.t)])

    def rest(self, until: float) -> list[Line]:
        """The lines that had begun, and not yet ended, when the run did."""
        return [line for line in self._waiting if line.start < until]

    def notes(self, source: Source) -> list[str]:
        return [self._note] if self._note else []

    def _until(self, t: float) -> list[Line]:
        due = []
        while self._waiting and self._waiting[0].end <= t:
            due.append(self._waiting.popleft())
        return due


class Heard(Words):
    def __init__(self) -> None:
        from stepwatch.pipelines.sources.hearing import Hearing  # it brings in the speech libraries

        self._hearing = Hearing(model=_whisper())
        self.on_audio = self._hearing.feed

    def __enter__(self) -> Heard:
        self._hearing.__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self._hearing.__exit__()

    def along(self, samples: Iterable[Sample]) -> Iterator[Sample]:
        self._hearing.live = isinstance(samples, VideoSource) and samples.live
        return super().along(samples)

    def rest(self, until: float) -> list[Line]:
        return self._hearing.finish(until)

    def notes(self, source: Source) -> list[str]:
        problems = [source.audio_problem if isinstance(source, VideoSource) else None, self._hearing.problem]
        if dropped := round(self._hearing.dropped_seconds):
            problems.append(f"{dropped} s of sound were dropped, since it came faster than it could be heard")
        return [f"Speech: {problem}." for problem in problems if problem]

    def _until(self, t: float) -> list[Line]:
        return self._hearing.lines_until(t)


def words_for(source: str, *, descriptions: bool = False) -> Words:
    """With `descriptions`, a text trace beside the source serves too."""
    if path := _written_beside(source, descriptions):
        return Words(_read(path), f"The words were read from {path.name}.")
    if is_features(source) or is_trace(source):
        return Words(note="Speech: this source has no sound, and no .srt or .vtt file stands beside it.")
    return Heard()


def all_words(source: str, *, descriptions: bool = False) -> list[Line]:
    """Of a whole file, such as a demonstration."""
    if path := _written_beside(source, descriptions):
        return _read(path)
    if is_features(source):
        raise SourceError(f"{source}: features have no sound, and no .srt or .vtt file stands beside them")
    from stepwatch.pipelines.sources.hearing import transcribe_file

    return transcribe_file(source, model=_whisper())


def _whisper() -> str:
    name, known = os.environ.get("STEPWATCH_WHISPER") or speech.DEFAULT_WHISPER, [spec.name for spec in speech.SPECS]
    if name not in known:
        raise EncoderError(f"STEPWATCH_WHISPER must be one of {', '.join(known)}, not {name!r}")
    return name


def _written_beside(source: str, descriptions: bool) -> Path | None:
    if is_trace(source) or not is_video_file(source):
        return None
    if descriptions and (trace := Path(source).with_suffix(".jsonl")).is_file():
        return trace
    return captions_beside(source)


def _read(path: Path) -> list[Line]:
    return read_trace(str(path)) if is_trace(str(path)) else read_captions(path)
