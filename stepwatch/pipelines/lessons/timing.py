"""A demonstration's step times, as a person gives them. Teaching believes those."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from stepwatch.protocols.display import clock
from stepwatch.protocols.errors import SourceError
from stepwatch.protocols.procedure import Procedure
from stepwatch.protocols.report import Segment
from stepwatch.storage import Store
from stepwatch.storage.demonstrations import Demonstration, load_demonstration, set_segments
from stepwatch.storage.lessons import load_lesson

ROUNDING = 0.1  # seconds


def check_times(store: Store, demonstration: int, segments: Sequence[Segment]) -> None:
    shown = video_demonstration(store, demonstration)
    steps, segments = load_lesson(store, shown.lesson).procedure.by_id, sorted(segments, key=lambda each: each.start)
    for segment in segments:
        if segment.step not in steps:
            raise SourceError(f"the procedure has no step {str(segment.step)[:200]!r}")
        if not 0 <= segment.start < segment.end <= shown.duration + ROUNDING:
            raise SourceError(
                f"“{steps[segment.step].text}” must end after it starts, within the {shown.duration:.1f} s of the video"
            )
    for one, other in itertools.pairwise(segments):
        if other.start < one.end:
            raise SourceError(f"two steps overlap at {clock(other.start)}")
    if not any(steps[str(segment.step)].visible for segment in segments):
        raise SourceError("give a time to at least one step that the camera follows")
    set_segments(store, demonstration, segments, checked=True)


def video_demonstration(store: Store, id: int) -> Demonstration:
    if (shown := load_demonstration(store, id)).origin != "video":
        raise SourceError(f"{shown.name} has no video, so its step times cannot be changed here")
    return shown


def times_in(procedure: Procedure, shown: Demonstration) -> list[Segment]:
    """Those of a removed step stay stored, in case it comes back."""
    return [segment for segment in shown.segments if segment.step in procedure.by_id]
