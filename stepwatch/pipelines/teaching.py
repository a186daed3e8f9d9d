"""From demonstrations to a model file."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from stepwatch.engines.appearance.augmentation import VARIANTS
from stepwatch.engines.arrays import Floats, unit_length
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.habits import Visit
from stepwatch.engines.model import Area, Model
from stepwatch.engines.model_file import model_to_bytes
from stepwatch.engines.teaching.alignment import align, plain_order
from stepwatch.engines.teaching.coaching import Coaching, coach
from stepwatch.engines.teaching.fitting import Demonstration, Lesson
from stepwatch.engines.teaching.holdout import assess
from stepwatch.pipelines.capture import is_video_file, source_name
from stepwatch.pipelines.files import PathLike, check_output, write_whole
from stepwatch.pipelines.setup import is_model
from stepwatch.pipelines.sources.features import is_features
from stepwatch.pipelines.sources.mistaken import refuse_if_mistaken
from stepwatch.pipelines.sources.recordings import OnProgress, load_recording
from stepwatch.pipelines.sources.sample import Recording
from stepwatch.pipelines.sources.step_times import read_step_times, step_times_beside, step_times_text
from stepwatch.pipelines.sources.video import DEFAULT_FPS, Eye
from stepwatch.protocols.errors import ModelError, SourceError
from stepwatch.protocols.procedure import Procedure, read_procedure
from stepwatch.protocols.report import DEFAULT_BUDGET, Segment

ENCODER = "dinov2-small"
SMALLEST_AREA = 0.05  # of the picture's width or height
ROOMY = 0.4  # a tighter area is proposed where the motion fills less than this share of the present one
FPS_RANGE = 0.1, 30.0


@dataclass(frozen=True)
class Teaching:
    model: Model
    coaching: Coaching
    found: dict[str, list[Segment]]  # the step times of each demonstration that had none
    written: Sequence[Path] = ()  # the files that hold them


def teach(
    procedure: PathLike,
    demonstrations: PathLike | Iterable[PathLike],
    out: PathLike,
    *,
    budget: float = DEFAULT_BUDGET,
    area: Sequence[float] = Area(),
    fps: float = DEFAULT_FPS,
    precision: str | None = None,
    on_progress: OnProgress | None = None,
) -> Teaching:
    """Teaches a procedure from demonstration files, and writes the model to `out`."""
    steps, sources = read_procedure(procedure), _each_once(demonstrations)
    beside = [step_times_beside(source) if is_video_file(source) else None for source in sources]
    out = check_output(out, [procedure, *sources, *filter(None, beside)], "a model", is_model)
    labels = [read_step_times(path, steps) if path else None for path in beside]
    teaching = teach_from(
        steps, sources, labels, budget=budget, area=area, fps=fps, precision=precision, on_progress=on_progress
    )
    try:
        write_whole(out, model_to_bytes(teaching.model))
        written = [_write_found(out, source, segments) for source, segments in teaching.found.items()]
    except OSError as error:
        raise ModelError(f"cannot write in {out.parent}: {error.strerror}") from error
    return replace(teaching, written=written)


def teach_from(
    procedure: Procedure,
    sources: Sequence[str],
    labels: Sequence[Sequence[Segment] | None],
    *,
    budget: float = DEFAULT_BUDGET,
    area: Sequence[float] = Area(),
    fps: float = DEFAULT_FPS,
    precision: str | None = None,
    on_progress: OnProgress | None = None,
) -> Teaching:
    """As `teach`, with each source's step times (or None) at hand, and with nothing written."""
    _check_settings(sources, budget, area, fps)
    graph = _followed_steps(procedure, labels)
    eye = Eye(ENCODER, Area(*area), precision)
    variants = VARIANTS.get(len(sources), 0)
    recordings = [load_recording(source, eye, 1 / fps, on_progress, variants=variants) for source in sources]
    shown = [_demonstration(*each, graph, recordings[0]) for each in zip(sources, recordings, labels, strict=True)]
    features = is_features(sources[0])
    interval = float(np.median(np.concatenate([np.diff(one.times) for one in shown]))) if features else 1 / fps

    shown = align(graph, shown, interval)
    found = {
        source: [Segment(graph.ids[step], start, end) for step, start, end in one.visits]
        for source, one, segments in zip(sources, shown, labels, strict=True)
        if segments is None
    }
    assessment = assess(Lesson(graph, shown, interval), budget)
    model, coaching = assessment.model, coach(assessment, graph)
    if not features:
        light = np.quantile(np.vstack([np.asarray(recording.light) for recording in recordings]), 0.05, axis=0)
        model = replace(model, sight=eye.sight(*light.tolist()))
        coaching.advice.extend(
            _tighter_area(np.sum([np.asarray(recording.motion) for recording in recordings], 0), eye.area)
        )
    return Teaching(model, coaching, found)


def _each_once(demonstrations: PathLike | Iterable[PathLike]) -> list[str]:
    """A file that is named twice would be tested against itself, and seem perfectly recognised."""
    given = [demonstrations] if isinstance(demonstrations, str | os.PathLike) else demonstrations
    return list({os.path.realpath(source): str(source) for source in given}.values())


def _check_settings(sources: Sequence[str], budget: float, area: Sequence[float], fps: float) -> None:
    if not sources:
        raise ModelError("teaching needs at least one demonstration")
    for source in sources:
        refuse_if_mistaken(source)
    if len({is_features(source) for source in sources}) > 1:
        raise ModelError("the demonstrations must all be video or all be .npz features, since their embeddings differ")
    if not 0 <= budget < np.inf:
        raise ModelError(f"the budget is the false findings that a correct run may bring, 0 or more, not {budget}")
    if not FPS_RANGE[0] <= fps <= FPS_RANGE[1]:
        raise ModelError(f"fps must be from {FPS_RANGE[0]:g} to {FPS_RANGE[1]:g}, not {fps}")
    if len(area) != 4 or not all(
        0 <= low <= high - SMALLEST_AREA <= 1 - SMALLEST_AREA for low, high in (area[::2], area[1::2])
    ):
        raise ModelError("the area is left,top,right,bottom as shares of the picture, such as 0.25,0.1,0.75,0.9")


def _followed_steps(procedure: Procedure, labels: Sequence[Sequence[Segment] | None]) -> StepGraph:
    """The visible steps that some demonstration holds."""
    visible = [step.id for step in procedure.steps if step.visible]
    held = {segment.step for segments in labels for segment in segments or ()}
    if visible and None in labels:
        held |= {visible[step] for step in plain_order(StepGraph(procedure, visible))}
    if not held.intersection(visible):
        raise ModelError("there is no step for a camera to learn: each is a wait, is confirmed, or is not shown")
    return StepGraph(procedure, [step_id for step_id in visible if step_id in held])


def _demonstration(
    source: str, recording: Recording, segments: Sequence[Segment] | None, graph: StepGraph, first: Recording
) -> Demonstration:
    name, times, width = source_name(source), recording.times, recording.vectors.shape[1]
    if width != first.vectors.shape[1]:
        raise SourceError(f"{name}: its features have width {width}, and the first's {first.vectors.shape[1]}")
    if len(times) < 2 * (len(graph) if segments is None else 1):
        raise SourceError(f"{name}: {len(times)} frames are too few to show {len(graph)} steps")
    for segment in segments or ():
        if segment.start > 2 * times[-1] - times[-2] or segment.end < times[0]:
            raise SourceError(
                f"{name}: its step times put '{segment.step}' at {segment.start:g} to {segment.end:g} s, "
                f"but it runs from {times[0]:g} to {times[-1]:g} s"
            )
    visits = [Visit(graph.index[s.step], s.start, s.end) for s in segments or () if s.step in graph.index]
    if segments is not None and not visits:
        raise SourceError(f"{name}: its step times hold no step that a camera follows")
    return Demonstration(
        times, unit_length(recording.vectors), visits, [] if recording.variants is None else list(recording.variants)
    )


def _tighter_area(motion: Floats, area: Area) -> list[str]:
    motion = np.maximum(motion - np.median(motion), 0) + 1e-12
    (left, right), (top, bottom) = (
        np.clip(np.searchsorted(np.cumsum(profile) / profile.sum(), [0.03, 0.97]) / len(profile) + [-0.05, 0.08], 0, 1)
        for profile in (motion.sum(axis=0), motion.sum(axis=1))
    )
    if (right - left) * (bottom - top) > ROOMY * (area.right - area.left) * (area.bottom - area.top):
        return []
    return [f"The work fills only part of the picture. Try --area {left:.2f},{top:.2f},{right:.2f},{bottom:.2f}"]


def _write_found(model: Path, source: str, segments: Sequence[Segment]) -> Path:
    """Beside the model, and never over a file that the user may have corrected."""
    content, stem = step_times_text(segments).encode(), Path(source).stem if is_video_file(source) else "demonstration"
    names = (f"{stem}.found{f'-{number}' * (number > 1)}.csv" for number in itertools.count(1))
    path = next(path for path in map(model.with_name, names) if not path.exists() or path.read_bytes() == content)
    write_whole(path, content)
    return path
