"""What a run's model knows of the demonstrations: how long each step usually takes, and how it looks."""

from __future__ import annotations

import json
import threading
from array import array
from typing import Literal, NamedTuple

from safetensors import SafetensorError, deserialize

from stepwatch.storage import Store
from stepwatch.storage.runs import run_row

MODELS_REMEMBERED = 16

Medium = Literal["video", "features", "text", "unknown"]


class Usual(NamedTuple):
    medium: Medium
    demonstrations: int
    seconds: dict[str, float]  # for one visit, by step id; a step that no demonstration showed is left out
    pictures: dict[str, bytes]  # JPEG, by step id
    sight: tuple[object, ...] = ()  # embeddings can be compared where this is the same


_remembered: dict[str, Usual] = {}  # by the model's hash, since a model is megabytes and many runs share it
_lock = threading.Lock()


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
    """Not through `model_from_bytes`, whose imports alone take several times as long as a page may."""
    try:
        tensors = dict(deserialize(content))
        fields = json.loads(tensors["description"]["data"])
        lengths, shown = (
            array("f" if tensor["dtype"] == "F32" else "d", tensor["data"]).tolist()
            for tensor in (tensors["habits.seconds"], tensors["habits.shown"])
        )
        seconds = {step: usual for step, usual, times in zip(fields["step_ids"], lengths, shown, strict=True) if times}
        medium: Medium = "text" if "scorer" not in fields else "video" if fields["sight"] else "features"
        stored = {step: tensors.get(f"pictures.steps.{step}") for step in fields["taught_texts"]}
        pictures = {step: bytes(tensor["data"]) for step, tensor in stored.items() if tensor}
        sight = fields.get("sight")
        seen = (sight["encoder"], sight["checkpoint"], sight["preprocessing"], *sight["area"]) if sight else ()
        return Usual(medium, fields["habits"]["demonstrations"], seconds, pictures, seen)
    except (SafetensorError, KeyError, TypeError, ValueError):  # the report is worth showing without it
        return Usual("unknown", 0, {}, {}, (hash(content),))
