"""What a comparison says. Its sentences call the runs by letters."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from stepwatch.protocols.report import Segment, Status, Verdict

Aspect = Literal["steps", "order", "time", "look"]
State = Literal["done", "skipped", "left out", "not seen", "not in its procedure"]
LookSource = Literal["embeddings", "scores"]
Category = Literal["action", "hand", "human", "object", "tool", "place", "viewpoint"]


@dataclass(frozen=True)
class Departure:
    """One way in which a run differs."""

    aspect: Aspect
    step: str | None  # None for the whole run, or an action outside the procedure
    sentence: str
    mistake: bool = False  # only a debrief's finding or a reviewer makes it one
    weight: float = 0.0  # towards being the odd one out


@dataclass(frozen=True, kw_only=True)
class ComparedRun:
    run: str
    letter: str
    source: str
    started_at: str
    duration: float
    status: Status
    verdict: Verdict
    labels: dict[str, str]
    doubt: str | None  # why it is shown, but not weighed against the others
    segments: list[Segment]
    differences: list[Departure]

    @property
    def overruled(self) -> Literal["cleared in review", "mistake found in review"] | None:
        """What to say in place of the verdict, where a review has left that untrue."""
        if any(each.mistake for each in self.differences):
            return "mistake found in review" if self.verdict == "conforms" else None
        return "cleared in review" if self.verdict == "deviated" else None


@dataclass(frozen=True, kw_only=True)
class Cell:
    """One step of one run."""

    state: State
    place: int | None = None  # among the steps as the run began them, from 1
    start: float | None = None
    seconds: float | None = None  # of all its visits
    keyframe: int | None = None  # as it ended


@dataclass(frozen=True)
class ComparedStep:
    id: str
    text: str
    cells: list[Cell]  # one for each run


@dataclass(frozen=True)
class OddOneOut:
    run: str | None
    sentence: str
    reasons: list[str] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Remark:
    """The VLM's words for one thing in the keyframes of two runs. They are never a finding."""

    category: Category
    step: str
    run: str
    words: str
    other_run: str
    other_words: str


@dataclass(frozen=True)
class Words:
    sentence: str  # what was asked, and what came of it
    remarks: list[Remark] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Comparison:
    procedure: str
    runs: list[ComparedRun]
    steps: list[ComparedStep]
    shared: list[str]
    odd_one_out: OddOneOut
    look_from: LookSource | None
    notes: list[str]
    vlm: Words | None = None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
