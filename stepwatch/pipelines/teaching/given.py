"""Each source of a teaching as embeddings, whether it is video, features or looks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from stepwatch.engines.arrays import unit_length
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.habits import Visit
from stepwatch.engines.model import Held
from stepwatch.engines.teaching.alignment import plain_order
from stepwatch.engines.teaching.fitting import Demonstration
from stepwatch.engines.teaching.shown import demonstration_of
from stepwatch.pipelines.capture import is_video_file, source_name
from stepwatch.pipelines.sources.recordings import OnProgress, Reading
from stepwatch.pipelines.sources.reel import Stills
from stepwatch.pipelines.sources.source import Recording
from stepwatch.pipelines.sources.video import Eye
from stepwatch.pipelines.sources.words import all_words
from stepwatch.pipelines.teaching.heritage import Heritage
from stepwatch.pipelines.teaching.options import Labels
from stepwatch.protocols.errors import SourceError
from stepwatch.protocols.line import Line
from stepwatch.protocols.report import Segment

SAME_FRAME = 0.9995  # the cosine of one frame's embeddings, rounded to half precision or made at another time


@dataclass(frozen=True)
class Given:
    source: str
    name: str  # as a model holds it, with nothing of where it lies
    segments: Sequence[Segment] | None
    recording: Recording
    words: Sequence[Line]
    held: Held | None = None  # where it is a looks file
    reading: Reading | None = None  # and where it is not

    @property
    def found_before(self) -> bool:
        """Whether its step times are still those that an earlier teaching found."""
        spans = [(segment.start, segment.end) for segment in self.segments or ()]
        return bool(self.held and self.held.found and spans == [visit[1:] for visit in self.held.visits])

    def stills(self) -> Stills:
        assert self.reading
        return self.reading.stills(self.recording)

    def demonstration(self, graph: StepGraph, first: Given) -> Demonstration:
        recording, segments, name = self.recording, self.segments, self.name if self.held else source_name(self.source)
        times, width, usual = recording.times, recording.vectors.shape[1], first.recording.vectors.shape[1]
        if width != usual:
            raise SourceError(f"{name}: its features have width {width}, and the first's {usual}")
        if len(times) < 2 * (len(plain_order(graph)) if segments is None else 1):
            raise SourceError(f"{name}: {len(times)} frames are too few to show {len(graph)} steps")
        for segment in () if self.held else segments or ():  # a run's first or last frames may not have been clear
            if segment.start > 2 * times[-1] - times[-2] or segment.end < times[0]:
                raise SourceError(
                    f"{name}: its step times put '{segment.step}' at {segment.start:g} to {segment.end:g} s, "
                    f"but it runs from {times[0]:g} to {times[-1]:g} s"
                )
        visits = [Visit(graph.index[s.step], s.start, s.end) for s in segments or () if s.step in graph.index]
        if segments is not None and not visits:
            raise SourceError(f"{name}: its step times hold no step that a camera follows")
        variants = [] if recording.variants is None else list(recording.variants)
        return Demonstration(times, unit_length(recording.vectors), visits, variants)


def load_given(
    sources: Sequence[str], labels: Labels, heritage: Heritage, eye: Eye, variants: int, on_progress: OnProgress | None
) -> tuple[list[Given], list[str]]:
    """With a sentence for each that is left out, because it is given again and would be tested against itself."""
    options, given = heritage.options, []
    described = options.method.settings("vision").signal != "vision"
    words = {
        source: all_words(source, descriptions=described)
        for source, segments in zip(sources, labels, strict=True)
        if source not in heritage.looks and (described or (options.speech and (segments is None or options.vlm)))
    }
    for source, segments in zip(sources, labels, strict=True):
        if looks := heritage.looks.get(source):
            (held,) = looks.shown or ()
            if described and not held.lines:
                raise SourceError(f"{held.name}: its words were not kept, and this ChronoFix signal needs them")
            shown = demonstration_of(held)
            recording = Recording(shown.times, shown.vectors, variants=np.array(shown.variants[:variants]))
            given.append(Given(source, held.name, segments, recording, held.lines, held=held))
        else:
            reading = Reading(source, eye, 1 / options.fps, on_progress, cache_beside=options.cache_beside)
            recording = reading.recording(variants, stills=options.pictures and [source] == heritage.videos[:1])
            name = options.wording.sources.get(source) or _name_of(source)
            given.append(Given(source, name, segments, recording, words.get(source, []), reading=reading))
    again = {k: later for k, one in enumerate(given) for later in given[k + 1 :] if _same(one, later)}
    told = [f"{later.name} has the same frames as {given[k].name}, and takes its place." for k, later in again.items()]
    return [one for k, one in enumerate(given) if k not in again], told


def _name_of(source: str) -> str:
    return Path(source_name(source)).name if is_video_file(source) else "a stream"


def _same(one: Given, other: Given) -> bool:
    """Only for looks, of which nobody can tell by a file's name."""
    a, b = one.recording, other.recording
    if not (one.held or other.held) or a.vectors.shape != b.vectors.shape or not np.allclose(a.times, b.times):
        return False
    return bool(np.einsum("td,td->t", unit_length(a.vectors), unit_length(b.vectors)).min() > SAME_FRAME)
