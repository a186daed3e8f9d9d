"""A model as bytes: a safetensors file, whose `description` tensor is JSON. Nothing in it is ever run."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from stepwatch.engines.advice.model import Advice
from stepwatch.engines.appearance.familiarity import Familiarity
from stepwatch.engines.appearance.scorer import Scorer
from stepwatch.engines.appearance.stillness import Stillness
from stepwatch.engines.chronofix.model import ChronoFix
from stepwatch.engines.habits import Habits, Visit
from stepwatch.engines.model import Area, FrameModel, Held, Pictures, Sight, TraceModel, Trust
from stepwatch.engines.states.model import StateModel
from stepwatch.protocols.errors import ModelError
from stepwatch.protocols.line import Line

FORMAT, VERSION = "stepwatch-model", 3
PARTS = {
    "scorer": Scorer,
    "familiarity": Familiarity,
    "stillness": Stillness,
    "habits": Habits,
    "trust": Trust,
    "chronofix": ChronoFix,
    "advice": Advice,
    "states": StateModel,
}
STEP_PICTURE, VIEW = "pictures.steps.", "pictures.view"  # the first is followed by a step's id
HEADER_AT = 8  # a safetensors file begins with the length of its header


def model_to_bytes(model: FrameModel | TraceModel) -> bytes:
    if isinstance(model, FrameModel):
        fields = asdict(replace(model, shown=None, pictures=Pictures()))
        del fields["pictures"]
        arrays = {"first_phase": fields.pop("first_phase"), **_picture_arrays(model.pictures)}
        if model.shown is not None:
            fields["shown"] = [dict(vars(held)) for held in model.shown]
            for number, held in enumerate(fields["shown"]):
                arrays |= {
                    f"shown.{number}.{name}": np.ascontiguousarray(held.pop(name)) for name in ("times", "views")
                }
    else:
        fields, arrays = asdict(model), {}
    for part in PARTS:
        for name, value in list((fields.get(part) or {}).items()):
            if isinstance(value, np.ndarray):
                arrays[f"{part}.{name}"] = np.ascontiguousarray(fields[part].pop(name))
    description = json.dumps({"format": FORMAT, "version": VERSION, **fields})
    return safetensors.numpy.save({**arrays, "description": np.frombuffer(description.encode(), np.uint8)})


def model_from_bytes(content: bytes, name: str) -> FrameModel | TraceModel:
    with _reading(name):
        arrays = safetensors.numpy.load(content)
        fields: dict[str, Any] = json.loads(arrays.pop("description").tobytes())
        if fields.pop("format") != FORMAT:
            raise ValueError
        if (version := fields.pop("version")) > VERSION:
            raise ModelError(f"{name} has format {version}, and this stepwatch reads up to {VERSION}; upgrade it")
        if fields.get("shown") is not None:
            fields["shown"] = [
                _held(held, arrays.pop(f"shown.{n}.times"), arrays.pop(f"shown.{n}.views"), len(fields["step_ids"]))
                for n, held in enumerate(fields["shown"])
            ]
        for key, array in arrays.items():
            if not key.startswith((STEP_PICTURE, VIEW)):
                part, _, field = key.rpartition(".")
                (fields[part] if part else fields)[field] = array
        fields |= {part: make(**fields[part]) for part, make in PARTS.items() if fields.get(part) is not None}
        if sight := fields.get("sight"):
            fields["sight"] = Sight(**{**sight, "area": Area(*sight["area"])})
        fields["step_ids"] = tuple(fields["step_ids"])
        return (
            FrameModel(**fields, pictures=pictures_from_bytes(content)) if "scorer" in fields else TraceModel(**fields)
        )


def pictures_from_bytes(content: bytes) -> Pictures:
    """It copies only the pictures, whereas the library would copy every tensor."""
    with _reading("the model"):
        body = HEADER_AT + int.from_bytes(content[:HEADER_AT], "little")
        found = {
            key: content[body + entry["data_offsets"][0] : body + entry["data_offsets"][1]]
            for key, entry in json.loads(content[HEADER_AT:body]).items()
            if key.startswith((STEP_PICTURE, VIEW))
        }
    view = found.pop(VIEW, None)
    return Pictures({key.removeprefix(STEP_PICTURE): jpeg for key, jpeg in found.items()}, view)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise ModelError(f"{name} is not a model made by `stepwatch teach`, or it is damaged") from error


def _picture_arrays(pictures: Pictures) -> dict[str, np.ndarray]:
    named = {VIEW: pictures.view, **{STEP_PICTURE + step: jpeg for step, jpeg in pictures.steps.items()}}
    return {key: np.frombuffer(jpeg, np.uint8) for key, jpeg in named.items() if jpeg}


def _held(fields: dict[str, Any], times: np.ndarray, views: np.ndarray, steps: int) -> Held:
    visits, lines = [Visit(*visit) for visit in fields["visits"]], [Line(*line) for line in fields["lines"]]
    if views.ndim != 3 or times.shape != views.shape[1:2] or not all(0 <= visit.step < steps for visit in visits):
        raise ValueError
    return Held(**{**fields, "visits": visits, "lines": lines}, times=times, views=views)
