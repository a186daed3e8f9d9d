"""Earlier models and reviewed runs among the demonstrations, as looks with their step times."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from stepwatch.engines.model import FrameModel
from stepwatch.engines.teaching.matching import present_ids
from stepwatch.engines.teaching.shown import held_by, segments_of
from stepwatch.pipelines.capture import is_video_file
from stepwatch.pipelines.files import PathLike
from stepwatch.pipelines.model_files import is_model, read_model
from stepwatch.pipelines.reviewing import reviewed_segments
from stepwatch.pipelines.teaching.looks import run_looks
from stepwatch.protocols.errors import ModelError, StorageError
from stepwatch.protocols.procedure import Procedure
from stepwatch.protocols.report import Segment
from stepwatch.storage import Store, default_database


class Remembered(NamedTuple):
    looks: FrameModel
    segments: list[Segment]


def is_earlier_model(source: str) -> bool:
    """By its name, or else by its content."""
    return is_video_file(source) and (source.lower().endswith(".model") or is_model(Path(source)))


def held_in(path: str, procedure: Procedure) -> Iterator[Remembered]:
    model = read_model(path)
    for held in held_by(model, path):
        assert isinstance(model, FrameModel)
        yield _as_now(replace(model, shown=[held]), segments_of(held.visits, model.step_ids), procedure, path)


def reviewed_runs(runs: Sequence[str], db: PathLike | None, procedure: Procedure) -> Iterator[Remembered]:
    if not runs:
        return
    with Store(db or default_database(), create=False) as store:
        for run in dict.fromkeys(map(store.resolve_run, runs)):
            looks = run_looks(store, run)
            try:
                segments = reviewed_segments(store, run)
            except StorageError as error:
                raise ModelError(f"run {run} is not ready to teach from: {error}; `stepwatch ui` reviews it") from error
            yield _as_now(looks, segments, procedure, f"run {run}")


def _as_now(looks: FrameModel, segments: Sequence[Segment], procedure: Procedure, name: str) -> Remembered:
    """Under the procedure's present ids. The time of a step that has been removed belongs to no step."""
    try:
        ids, _ = present_ids(looks, procedure)
    except ModelError as error:
        raise ModelError(f"{name}: {error}") from error
    return Remembered(looks, [replace(each, step=ids[each.step]) for each in segments if each.step in ids])
