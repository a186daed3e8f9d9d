"""What a teaching is given, and what it gives."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from stepwatch.engines.model import Area, FrameModel, TraceModel
from stepwatch.engines.teaching.budget import check_budget
from stepwatch.engines.teaching.coaching import Coaching
from stepwatch.engines.teaching.wording import Wording
from stepwatch.engines.vlm.groundings.names import GROUNDINGS
from stepwatch.pipelines.methods import Method
from stepwatch.pipelines.sources.video import DEFAULT_FPS
from stepwatch.protocols.errors import ModelError
from stepwatch.protocols.report import DEFAULT_BUDGET, Segment

SMALLEST_AREA = 0.05  # of the picture's width or height
FPS_RANGE = 0.1, 30.0

Labels = Sequence[Sequence[Segment] | None]  # each demonstration's step times, where it has any


@dataclass(frozen=True, kw_only=True)
class Options:
    budget: float = DEFAULT_BUDGET
    area: Sequence[float] = Area()
    fps: float = DEFAULT_FPS
    speech: bool = False
    method: Method = field(default_factory=Method)
    precision: str | None = None
    encoder: str | None = None
    states: bool = False
    vlm: bool | str = False
    grounding: str | None = None
    pictures: bool = True
    earlier: FrameModel | None = None  # the model that looks files are taught in place of; by default, their own
    wording: Wording = field(default_factory=Wording)
    cache_beside: bool = False  # each video has a folder of its own, and what is cached of it is to go with that

    def __post_init__(self) -> None:
        check_budget(self.budget)
        if not FPS_RANGE[0] <= self.fps <= FPS_RANGE[1]:
            raise ModelError(f"fps must be from {FPS_RANGE[0]:g} to {FPS_RANGE[1]:g}, not {self.fps}")
        if self.grounding not in (None, *GROUNDINGS):
            raise ModelError(f"the grounding is one of {', '.join(GROUNDINGS)}, not {self.grounding!r}")
        if self.grounding and not self.vlm:
            raise ModelError("a grounding is a way of asking the VLM; give --vlm too")
        if len(self.area) != 4 or not all(
            0 <= low <= high - SMALLEST_AREA <= 1 - SMALLEST_AREA for low, high in (self.area[::2], self.area[1::2])
        ):
            raise ModelError("the area is left,top,right,bottom as shares of the picture, such as 0.25,0.1,0.75,0.9")


@dataclass(frozen=True)
class Teaching:
    model: FrameModel | TraceModel
    coaching: Coaching
    found: dict[str, list[Segment]]  # the step times of each demonstration that had none
    written: Sequence[Path] = ()  # the files that hold them
