"""Words with their time: a line of a text trace, a caption, or something that was said."""

from __future__ import annotations

from typing import NamedTuple


class Line(NamedTuple):
    start: float  # seconds into the run
    end: float
    text: str
