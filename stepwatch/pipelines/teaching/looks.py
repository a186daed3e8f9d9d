"""Looks files: a run, or a demonstration that a model holds, as a source for teaching that needs no video.

Such a file is a model file that holds just that one demonstration. So it brings along how its frames were embedded,
and all that its model learnt from pictures.
"""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from stepwatch.engines.model import FrameModel, Held, Sight
from stepwatch.engines.model_file import model_from_bytes, model_to_bytes
from stepwatch.engines.teaching.shown import held_by, segments_of
from stepwatch.pipelines.files import PathLike, write_whole
from stepwatch.pipelines.model_files import read_model
from stepwatch.pipelines.reviewing import why_not_a_demonstration
from stepwatch.protocols.errors import ModelError
from stepwatch.protocols.report import Segment
from stepwatch.storage import Store
from stepwatch.storage.looks import load_looks, name_when_held

SUFFIX = ".looks"


def is_looks(source: str) -> bool:
    return source.lower().endswith(SUFFIX)


def run_looks(store: Store, run: str) -> FrameModel:
    """The run's model, holding the run as its one demonstration, with no step times."""
    stored, (times, vectors) = store.load_run(run), load_looks(store, run)
    if reason := why_not_a_demonstration(store, run):  # afterwards, since a station may be deleting them just now
        raise ModelError(f"run {run} cannot be a demonstration. {reason}")
    model = model_from_bytes(stored.model, f"the model stored with run {run!r}")
    assert isinstance(model, FrameModel)
    texts = {step.id: step.text for step in stored.procedure.steps}  # its ids may have changed since the teaching
    taught = model.taught_texts if texts.keys() == model.taught_texts.keys() else texts
    lines = stored.lines if model.chronofix else []
    return replace(model, taught_texts=taught, shown=[Held(name_when_held(run), times, vectors[None], [], lines=lines)])


def write_run_looks(store: Store, run: str, path: PathLike) -> None:
    write_looks(Path(path), run_looks(store, run))


def write_held_looks(model_bytes: bytes, folder: PathLike) -> list[tuple[Path, str, list[Segment]]]:
    """Each demonstration's file, name and step times. A stored run's model is `storage.looks.whole_model`."""
    model, written = model_from_bytes(model_bytes, "the model"), []
    for number, held in enumerate(held_by(model), 1):
        assert isinstance(model, FrameModel)
        write_looks(path := Path(folder, f"held-{number}{SUFFIX}"), replace(model, shown=[held]))
        written.append((path, held.name, segments_of(held.visits, model.step_ids)))
    return written


def read_looks(path: PathLike) -> FrameModel:
    model = read_model(path)
    if not isinstance(model, FrameModel) or len(model.shown or ()) != 1:
        raise ModelError(f"{path} does not hold the looks of one demonstration")
    return model


def sight_of(path: PathLike) -> Sight | None:
    """None where the embeddings were computed elsewhere."""
    return read_looks(path).sight


def write_looks(path: Path, model: FrameModel) -> None:
    try:
        write_whole(path, model_to_bytes(model))
    except OSError as error:
        raise ModelError(f"cannot write in {path.parent}: {error.strerror}") from error
