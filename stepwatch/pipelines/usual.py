"""What a run's model knows of the demonstrations: how long each step usually takes, and how it looks."""

from __future__ import annotations

import threading
from typing import Literal, NamedTuple

from stepwatch.protocols.errors import ModelError
from stepwatch.storage import Store
from stepwatch.storage.runs import run_row

MODELS_REMEMBERED = 16

Medium = Literal["video", "features", "text", "unknown"]


class Usual(NamedTuple):
    medium: Medium
    demonstrations: int
    seconds: dict[str, float]  # for one visit, by step id; a step that no demonstration showed is left out
    pictures: dict[str, bytes]  # JPEG, by step id


_remembered: dict[str, Usual] = {}  # by the model's hash, since a model is megabytes and many runs share it
_lock = threading.Lock()


def usual_seconds(store: Store, run: str) -> dict[str, float]:
    return dict(usual_of(store, run).seconds)


def usual_of(store: Store, run: str) -> Usual:
    model_hash = run_row(store.database, run)["model_hash"]
    with _lock:
        if not (usual := _remembered.pop(model_hash, None)):
            (row,) = store.database.rows("SELECT content FROM models WHERE hash = ?", model_hash)
            usual = _read(row["content"])
        _remembered[model_hash] = usual
        if len(_remembered) > MODELS_REMEMBERED:
            del _remembered[next(iter(_remembered))]
    return usual


def _read(content: bytes) -> Usual:
    from stepwatch.engines.model import FrameModel
    from stepwatch.engines.model_file import model_from_bytes

    try:
        model = model_from_bytes(content, "the model")
    except ModelError:  # such as a later release's; the report is worth showing without it
        return Usual("unknown", 0, {}, {})
    steps = zip(model.step_ids, model.habits.seconds.tolist(), model.habits.shown, strict=True)
    seconds, count = {step: usual for step, usual, shown in steps if shown}, model.habits.demonstrations
    if not isinstance(model, FrameModel):
        return Usual("text", count, seconds, {})
    return Usual("video" if model.sight else "features", count, seconds, model.pictures.steps)
