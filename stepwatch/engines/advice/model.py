"""How far one VLM can be believed about one procedure, as tried on its demonstrations."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Advice:
    vlm: str  # its identity
    checks: dict[str, dict[str, Any]]  # the fields of each step's `CheckTrial`
    drawn: list[str]  # the steps whose question was drawn from their text
    grounding: dict[str, Any] | None  # the fields of a `GroundingTrial`
    grounded: list[str]  # the texts of the steps that the grounding chose among
    audits: dict[str, float] = field(default_factory=dict)  # by a VLM's identity: the most weight that it may have

    @property
    def weight(self) -> float:
        """Of its opinion of the step: what its trial earned, or what its audit allows if that is less."""
        return min(self.grounding["weight"], self.audits.get(self.vlm, 1.0)) if self.grounding else 0.0
