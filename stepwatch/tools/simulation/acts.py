"""What a plan is made of, and the truth that follows from it."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any, Literal

from stepwatch.protocols.report import Kind
from stepwatch.tools.simulation.priors import Repair

# What an error does to its step. `early` moves it before a prerequisite; `foreign` adds another action after it.
Edit = Literal["botched", "skipped", "replaced", "repeated", "foreign", "early"]
# What one act is. `fix` mends a mistake on the spot, `undo` takes it back, and `redo` does the step properly.
Change = Literal["none", "botched", "replaced", "repeated", "foreign", "early", "fix", "undo", "redo"]
KIND_OF: dict[Edit, Kind] = {
    "botched": "wrong_execution",
    "skipped": "deletion",
    "replaced": "substitution",
    "repeated": "insertion",
    "foreign": "insertion",
    "early": "transposition",
}
MADE_UP_FOR: dict[Edit, Kind] = {"skipped": "transposition", "replaced": "insertion"}


@dataclass(frozen=True)
class Act:
    step: str | None  # None for an action outside the procedure, and for its undoing
    change: Change = "none"
    error: int | None = None  # its place in the plan's errors


@dataclass(frozen=True)
class Error:
    edit: Edit
    step: str  # for `foreign`, the step that it follows
    phase: int  # 1 to 3
    confusability: int  # from 1, glaring, to 5, easily missed
    related: tuple[str, ...] = ()  # the prerequisite that an early step overtakes, or what overtakes a late one
    repair: Repair | None = None

    @property
    def kind(self) -> Kind:
        return KIND_OF[self.edit]

    @property
    def label(self) -> Kind:
        """Once a step is made up for, it is not missing. What is left is the wrong order, or an extra action."""
        return MADE_UP_FOR.get(self.edit, self.kind) if self.repair else self.kind


@dataclass(frozen=True)
class Plan:
    acts: tuple[Act, ...]  # waits and confirmed steps among them
    errors: tuple[Error, ...]

    @property
    def mistakes(self) -> dict[str, list[Kind]]:
        """As truth.json has them, where each act is one segment."""
        found: dict[str, list[Kind]] = {}
        for error in self.errors:
            if error.label != "insertion" or error.edit == "repeated":
                found |= {step: [error.label] for step in (error.step, *error.related)}
        return found | {f"@{n}": ["insertion"] for n, act in enumerate(self.acts) if act.change == "foreign"}

    def to_dict(self) -> dict[str, Any]:
        errors = [{"kind": error.kind, "label": error.label, **asdict(error)} for error in self.errors]
        return {"acts": [dict(vars(act)) for act in self.acts], "errors": errors}
