"""The demonstrations that a model holds, so that it is enough to rehearse with and to teach again from."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from stepwatch.engines.arrays import Floats, unit_length
from stepwatch.engines.habits import Visit
from stepwatch.engines.model import FrameModel, Held, TraceModel
from stepwatch.engines.teaching.fitting import Demonstration
from stepwatch.protocols.errors import ModelError
from stepwatch.protocols.line import Line
from stepwatch.protocols.report import Segment

MOST_BYTES = 2**28  # more than four hours of video, with the default encoder and rate
TOO_LARGE = (
    "The demonstrations' embeddings take {:.0f} MB, and a model holds at most {:.0f}. This one holds none: it follows "
    "runs as well as any, but cannot be rehearsed, and can be taught again only from the files."
)


def hold(name: str, shown: Demonstration, lines: Sequence[Line] = ()) -> Held:
    visits = [Visit(int(step), float(start), float(end)) for step, start, end in shown.visits]
    return Held(name, shown.times, np.array([shown.vectors, *shown.variants], np.float16), visits, shown.found, lines)


def within_limit(held: Sequence[Held]) -> tuple[Sequence[Held] | None, list[str]]:
    """All or none, since a part of them would not teach the same model. With what the teacher should hear."""
    size = sum(one.views.nbytes for one in held)
    return (held, []) if size <= MOST_BYTES else (None, [TOO_LARGE.format(size / 1e6, MOST_BYTES / 1e6)])


def held_by(model: FrameModel | TraceModel, name: str = "the model") -> Sequence[Held]:
    if not isinstance(model, FrameModel):
        raise ModelError(f"{name} was taught on text traces, and holds no demonstrations; teach again from their files")
    if not model.shown:
        raise ModelError(
            f"{name} holds no demonstrations: it is from before stepwatch 0.3.0, or they were too long; "
            "teach again from their files"
        )
    return model.shown


def demonstrations_of(model: FrameModel | TraceModel) -> list[Demonstration]:
    """In the order of `model.shown`. A visit's step is an index into `model.step_ids`."""
    return [demonstration_of(held) for held in held_by(model)]


def demonstration_of(held: Held) -> Demonstration:
    views: Floats = unit_length(held.views.astype(np.float32))
    return Demonstration(held.times, views[0], held.visits, list(views[1:]), found=held.found)


def segments_of(visits: Sequence[Visit], step_ids: Sequence[str]) -> list[Segment]:
    return [Segment(step_ids[step], start, end) for step, start, end in visits]
