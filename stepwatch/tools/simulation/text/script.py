"""A run's lines, as commands, before they are retold and timed."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple


class Swap(NamedTuple):
    """A wrong thing, which later steps go on using."""

    right: str
    wrong: str

    def carried(self, text: str) -> str:
        """Into "the ...", but not into a fresh helping or another one."""
        return re.sub(rf"\b((?i:the) (?:\w+ )?){re.escape(self.right)}(?=(?:e?s)?\b)", rf"\g<1>{self.wrong}", text)


class Rewrite(NamedTuple):
    """One way to word an error, and its repairs."""

    text: str
    role: str  # what is wrong: amount, time, temperature, thing, tool, quality, manner, mishap, duration or action
    undo: str
    fix: str = ""  # without one, it is undone and done again
    swap: Swap | None = None
    lasting: bool = False  # doing the step again does not put it right
    seconds: float | None = None
    by: Literal["rules", "model"] = "rules"
