"""What a rehearsal found."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from stepwatch.engines.graph import StepGraph
from stepwatch.engines.rehearsal.mistakes import KINDS, Kind, Slip, why_no_mistake
from stepwatch.engines.rehearsal.trials import Trial, Untouched
from stepwatch.protocols.procedure import Step
from stepwatch.protocols.rates import Rate, rate

MOSTLY_CAUGHT = 0.8
BLIND_BELOW = 0.5

Grade = Literal["caught", "partly", "blind", "allowed", "untried"]


@dataclass(frozen=True)
class Cell:
    kind: Kind
    grade: Grade
    caught: Rate
    unsure: int  # trials in which it was only suspected
    passed: int  # trials in which the run was said to conform
    why: str | None = None  # it is no mistake


@dataclass(frozen=True)
class Row:
    step: str
    text: str
    cells: list[Cell]  # one for each kind, or none
    unwatched: str | None = None  # why there are none


@dataclass(frozen=True)
class BlindSpot:
    steps: list[str]
    problem: str
    remedy: str


@dataclass(frozen=True, kw_only=True)
class Rehearsal:
    procedure: str
    seed: int
    demonstrations: int  # that mistakes were cut into
    trials: int
    most_trials: int
    threshold: float
    steps: list[Row]
    kinds: list[Cell]  # over all steps
    false_alarms: Rate  # of the correct demonstrations, those that brought a finding
    false_findings: int
    summary: list[str]  # sentences
    blind_spots: list[BlindSpot]
    caveats: list[str]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def cell_of(kind: Kind, trials: Sequence[Trial], why: str | None = None) -> Cell:
    caught = rate(sum(trial.caught for trial in trials), len(trials))
    grade: Grade = "allowed" if why else "untried"
    if caught.share is not None:
        grade = "caught" if caught.share >= MOSTLY_CAUGHT else "partly" if caught.share >= BLIND_BELOW else "blind"
    return Cell(kind, grade, caught, sum(t.unsure for t in trials), sum(t.passed for t in trials), why)


def row_of(step: Step, graph: StepGraph, trials: Sequence[Trial]) -> Row:
    if step.id not in graph.index:
        return Row(step.id, step.text, [], _why_unwatched(step))
    slips = [Slip(kind, step.id) for kind in KINDS]
    cells = [cell_of(s.kind, [t for t in trials if t.slip == s], why_no_mistake(s, graph)) for s in slips]
    return Row(step.id, step.text, cells)


def total_of(kind: Kind, rows: Sequence[Row], trials: Sequence[Trial]) -> Cell:
    allowed = all(cell.why for row in rows for cell in row.cells if cell.kind == kind)
    return cell_of(kind, [t for t in trials if t.slip.kind == kind], "No step rules it out." if allowed else None)


def false_alarms(untouched: Sequence[Untouched]) -> Rate:
    return rate(sum(one.findings > 0 for one in untouched), len(untouched))


def _why_unwatched(step: Step) -> str:
    if step.wait:
        return "A wait: the steps around it time it, and the camera does not look for it."
    if step.confirm:
        return f"A {step.confirm} confirms it, and the camera does not look for it."
    return "Not taught: no demonstration shows it, so no mistake in it is caught."
