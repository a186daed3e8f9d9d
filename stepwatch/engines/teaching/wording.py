"""What the coaching calls things, and the remedies that it offers. The defaults are for the command line."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Wording:
    steps: Mapping[str, str] = field(default_factory=dict)  # in place of their ids
    sources: Mapping[str, str] = field(default_factory=dict)  # in place of their files' names
    found_times: str = "the step times that were found"
    if_unrecognised: str = "Show it more plainly, or give it `confirm: person`."
    if_unshown: str = "Add one that does, with its step times."
    if_brief: str = "Raise --fps, or merge it with a neighbour."
    if_roomy: str = "Try --area {:.2f},{:.2f},{:.2f},{:.2f}"
    if_slow: str = "To change that, teach from two or more videos alone."

    def step(self, id: str) -> str:
        return self.steps.get(id, f"'{id}'")

    def listed(self, ids: Iterable[str]) -> str:
        return ", ".join(self.steps.get(id, id) for id in ids)
