"""What is said of a line that has been compared with its step."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Kind = Literal["wrong_execution", "substitution", "deletion"]


class Difference(NamedTuple):
    """In the writers' own words. A side that says nothing on the matter is empty."""

    role: str
    expected: str
    seen: str

    def __str__(self) -> str:
        if not self.expected:
            return f"{self.seen}, which the step does not call for"
        if not self.seen:
            return f'nothing is said of "{self.expected}"'
        return f"{self.seen}, where the step says {self.expected}"


@dataclass(frozen=True)
class Comparison:
    chance: float  # That the line reports the step done otherwise than written.
    kind: Kind = "wrong_execution"
    differences: list[Difference] = field(default_factory=list)  # The most important first.
    chance_alone: float = 0.0  # The least that the chance is where no other line tells of the step.

    @property
    def summary(self) -> str:
        return "; ".join(map(str, self.differences[:2]))
