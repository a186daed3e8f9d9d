"""One procedure, its labelled runs, and which of them teach and which are tested."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from stepwatch.protocols.errors import StepwatchError
from stepwatch.protocols.procedure import Procedure
from stepwatch.protocols.report import Finding, Segment

ROUNDING = 0.01  # seconds: a finding's times are rounded to this


class SuiteError(StepwatchError):
    """A suite cannot be read or scored."""


class Flag(NamedTuple):
    """One kind of mistake, held against a step, or against `@N`: the labelled segment of that index."""

    step: str
    kind: str


@dataclass(frozen=True)
class Truth:
    segments: Sequence[Segment]  # in order of their starts
    mistakes: frozenset[Flag]
    correct: bool


class Fold(NamedTuple):
    teach: list[str]
    test: list[str]


@dataclass(frozen=True)
class Task:
    folder: Path
    procedure: Procedure
    runs: dict[str, Truth]  # by file name
    folds: list[Fold]

    @property
    def name(self) -> str:
        return self.folder.name

    def source(self, run: str) -> str:
        return str(self.folder / run)


def flag_of(finding: Finding, segments: Sequence[Segment]) -> Flag:
    """A finding with no step is held against the last labelled segment that began before it."""
    index = bisect_right(segments, finding.start + ROUNDING, key=lambda segment: segment.start) - 1
    return Flag(finding.step or f"@{index}", finding.kind)


def flags_of(findings: Iterable[Finding], segments: Sequence[Segment]) -> frozenset[Flag]:
    """Every step on either side of a transposition carries it."""
    flags = set()
    for finding in findings:
        flags.add(flag_of(finding, segments))
        if finding.kind == "transposition":
            flags.update(Flag(step, finding.kind) for step in finding.related)
    return frozenset(flags)
