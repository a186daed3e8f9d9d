"""Demonstrations as an audit needs them: when each step was done, and a few pictures."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from stepwatch.engines import shots
from stepwatch.engines.appearance.stillness import stir_of
from stepwatch.engines.model import Area
from stepwatch.pipelines.capture import is_video_file, source_name
from stepwatch.pipelines.sources.features import is_features
from stepwatch.pipelines.sources.mistaken import refuse_if_mistaken
from stepwatch.pipelines.sources.recordings import OnProgress, load_recording
from stepwatch.pipelines.sources.source import LONGEST_RUN
from stepwatch.pipelines.sources.step_times import read_step_times, step_times_beside
from stepwatch.pipelines.sources.traces import is_trace
from stepwatch.pipelines.sources.video import DEFAULT_ENCODER, DEFAULT_FPS, Eye
from stepwatch.pipelines.stills import clearest_frames
from stepwatch.pipelines.teaching import teach_from
from stepwatch.pipelines.teaching.options import Options
from stepwatch.protocols.errors import SourceError
from stepwatch.protocols.procedure import Procedure

INTERVAL = 1 / DEFAULT_FPS  # seconds between the frames that a picture is chosen from
MIDDLE = 0.15  # of a visit, to each side of its middle


class Seen(NamedTuple):
    """One visit to a step."""

    demonstration: int
    start: float
    end: float
    text: str

    def middle(self) -> Still:
        middle, reach = (self.start + self.end) / 2, max(MIDDLE * (self.end - self.start), INTERVAL)
        return Still(self.demonstration, (middle - reach, middle + reach))

    def as_tracked(self) -> Still:
        return Still(self.demonstration, shots.during(self.start, self.end), calm=True)

    def finished(self) -> Still:
        return Still(self.demonstration, shots.after(self.start, self.end)[0])


class Still(NamedTuple):
    demonstration: int
    window: shots.Window
    calm: bool = False  # chosen for stillness too, as in a run; that takes the encoder

    @property
    def name(self) -> str:
        return f"demo{self.demonstration + 1}-{self.window[0]:.2f}-{self.window[1]:.2f}s.jpg"


def visits_in(procedure: Procedure, sources: Sequence[str], area: Area, on_progress: OnProgress | None) -> list[Seen]:
    """Of the steps that a camera can see, in order. Times that no file gives are found as teaching finds them."""
    for source in sources:
        refuse_if_mistaken(source)
        if is_features(source) or is_trace(source) or not is_video_file(source):
            raise SourceError(f"{source_name(source)}: a VLM is audited on pictures, so give video files")
    labels = [read_step_times(path, procedure) if (path := step_times_beside(source)) else None for source in sources]
    if None in labels:
        bare = replace(procedure, steps=tuple(replace(step, check=None, states=()) for step in procedure.steps))
        found = teach_from(bare, sources, labels, Options(area=area), on_progress).found
        labels = [own or found[source] for source, own in zip(sources, labels, strict=True)]
    return [
        Seen(number, segment.start, segment.end, procedure.by_id[segment.step].text)
        for number, segments in enumerate(labels)
        for segment in segments or ()
        if segment.step and procedure.by_id[segment.step].visible
    ]


def pictures_of(
    stills: Iterable[Still], sources: Sequence[str], area: Area, on_progress: OnProgress | None
) -> dict[str, bytes]:
    """The JPEG of each, by its name."""
    wanted: dict[tuple[int, bool], set[Still]] = defaultdict(set)
    pictures: dict[str, bytes] = {}
    for still in stills:
        wanted[still.demonstration, still.calm].add(still)
    eye = Eye(DEFAULT_ENCODER, area)
    for done, ((number, calm), own) in enumerate(sorted(wanted.items())):
        if on_progress:
            on_progress("Taking pictures", done, len(wanted))
        windows = [still.window for still in own]
        if calm:
            stir = stir_of(load_recording(sources[number], eye, INTERVAL, on_progress).vectors)
        else:
            stir = np.zeros(int(LONGEST_RUN / INTERVAL))
        found = clearest_frames(sources[number], eye, INTERVAL, stir, windows)
        if missing := sorted(set(windows) - found.keys()):
            raise SourceError(
                f"{source_name(sources[number])}: its step times put a step at {sum(missing[0]) / 2:.1f} s, "
                "where it has no picture"
            )
        pictures |= {still.name: found[still.window] for still in own}
    return pictures
