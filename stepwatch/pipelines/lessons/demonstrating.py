"""A video becomes a demonstration, and its step boundaries are proposed."""

from __future__ import annotations

import secrets
import zlib
from collections.abc import Mapping
from pathlib import Path

from stepwatch.engines.arrays import unit_length
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.habits import Visit
from stepwatch.engines.model import Area
from stepwatch.engines.teaching.alignment import align, plain_order
from stepwatch.engines.teaching.fitting import Demonstration
from stepwatch.engines.teaching.shown import segments_of
from stepwatch.pipelines.capture import source_name
from stepwatch.pipelines.lessons import Progress
from stepwatch.pipelines.lessons.copying import copy_video
from stepwatch.pipelines.lessons.footage import INCOMING
from stepwatch.pipelines.sources.recordings import OnProgress, Reading
from stepwatch.pipelines.sources.video import DEFAULT_ENCODER, DEFAULT_FPS, Eye
from stepwatch.protocols.errors import ModelError, SourceError
from stepwatch.storage import Store
from stepwatch.storage.demonstrations import add_demonstration, demonstrations_of, propose_segments
from stepwatch.storage.lessons import Lesson, load_lesson


def add_video(store: Store, lesson: int, scratch: Path, name: str, progress: Progress) -> int:
    """`scratch` holds the video as INCOMING. Only a copy is kept."""
    found = load_lesson(store, lesson)
    (folder := scratch / secrets.token_hex(8)).mkdir(mode=0o700)
    duration = copy_video(scratch / INCOMING, copy := folder / f"{folder.name}.mp4", name, progress, stills=True)
    for other in demonstrations_of(store, found):  # it would be tested against itself, and seem perfectly recognised
        if other.duration == duration and _stills(other.file.parent) == _stills(folder):
            raise SourceError(f"{name}: this video is a demonstration already, as {other.name}")
    _refuse_if_short(name, int(duration * DEFAULT_FPS), _graph(found))
    return add_demonstration(store, found, copy, name=name, origin="video", duration=duration)


def propose_times(store: Store, lesson: int, progress: Progress) -> None:
    """For each video that nobody has checked. Checked ones guide the others."""
    found = load_lesson(store, lesson)
    videos = [each for each in demonstrations_of(store, found) if each.origin == "video" and each.file.is_file()]
    graph, eye, shown = _graph(found), Eye(DEFAULT_ENCODER, Area(*found.area)), []
    progress("Loading the encoder", None)
    for each in videos:
        on_progress = by_name({each.file: each.name}, progress)
        recording = Reading(str(each.file), eye, 1 / DEFAULT_FPS, on_progress, cache_beside=True).recording()
        believed = [one for one in each.segments if each.checked and one.step in graph.index]
        if not believed:
            _refuse_if_short(each.name, len(recording.times), graph)
        visits = [Visit(graph.index[str(one.step)], one.start, one.end) for one in believed]
        shown.append(Demonstration(recording.times, unit_length(recording.vectors), visits))
    progress("Finding the steps", None)
    for each, aligned in zip(videos, align(graph, shown, 1 / DEFAULT_FPS), strict=True):
        if aligned.found:
            propose_segments(store, each, segments_of(aligned.visits, graph.ids))


def by_name(names: Mapping[Path, str], progress: Progress) -> OnProgress:
    known = {source_name(str(path)): f"Looking at {name}" for path, name in names.items()}
    return lambda source, done, total: progress(known.get(source, source), min(done / total, 1) if total else None)


def _stills(folder: Path) -> set[tuple[str, int]]:
    return {(path.name, zlib.crc32(path.read_bytes())) for path in folder.glob("*.jpg")}


def _graph(lesson: Lesson) -> StepGraph:
    if not (visible := [step.id for step in lesson.procedure.steps if step.visible]):
        raise ModelError("there is no step for a camera to learn: each is a wait, or is confirmed")
    return StepGraph(lesson.procedure, visible)


def _refuse_if_short(name: str, frames: int, graph: StepGraph) -> None:
    if frames < 2 * len(plain_order(graph)):
        raise SourceError(f"{name}: {frames / DEFAULT_FPS:g} s are too short to show {len(graph)} steps")
