"""One run, as a comparison needs it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from stepwatch.engines.comparing.results import Cell
from stepwatch.protocols.procedure import Procedure, Step
from stepwatch.protocols.report import Finding, Report, Segment

if TYPE_CHECKING:
    from stepwatch.engines.arrays import Floats

LATEST_PICTURE = 1.0  # seconds after a step's end
MOST_NAMED = 3
ABSENT = Cell(state="not in its procedure")


@dataclass(frozen=True, kw_only=True, eq=False)
class Take:
    letter: str
    report: Report
    procedure: Procedure
    segments: list[Segment]  # the reviewer's, where they were mended
    mistakes: list[Finding]  # as the review left them; an accepted one has a confidence of 1
    doubt: str | None = None  # why its steps cannot be relied on
    keyframes: Sequence[tuple[int, float]] = ()  # ids and times
    looks: Mapping[str, Floats] = field(default_factory=dict)  # [D] for each step

    @cached_property
    def visits(self) -> dict[str, list[Segment]]:
        """In the order in which the steps began."""
        found: dict[str, list[Segment]] = {}
        for segment in sorted(self.segments, key=lambda segment: segment.start):
            if segment.step is not None:
                found.setdefault(segment.step, []).append(segment)
        return found

    @cached_property
    def places(self) -> dict[str, int]:
        return {step: place for place, step in enumerate(self.visits, 1)}

    @cached_property
    def seconds(self) -> dict[str, float]:
        return {step: sum(visit.end - visit.start for visit in visits) for step, visits in self.visits.items()}

    @property
    def finished(self) -> bool:
        return self.report.status == "finished"

    def quoted(self, *steps: str) -> str:
        named = [f'"{self.procedure.by_id[step].text}"' for step in steps[:MOST_NAMED]]
        return listed([*named, f"{len(steps) - MOST_NAMED} more"] if len(steps) > MOST_NAMED else named)

    def cell(self, step: str) -> Cell:
        return self._cells.get(step, ABSENT)

    @cached_property
    def _cells(self) -> dict[str, Cell]:
        return {step.id: self._cell(step) for step in self.procedure.steps}

    def _cell(self, step: Step) -> Cell:
        if visits := self.visits.get(step.id):
            return Cell(
                state="done",
                place=self.places[step.id],
                start=visits[0].start,
                seconds=round(self.seconds[step.id], 2),
                keyframe=self._keyframe(visits[-1]),
            )
        if any(found.step == step.id and found.kind in ("deletion", "substitution") for found in self.mistakes):
            return Cell(state="skipped")
        replaced = step.one_of and any(self.procedure.by_id[other].one_of == step.one_of for other in self.visits)
        needless = replaced or (step.optional and self.finished)
        return Cell(state="left out" if needless and step.visible and not self.doubt else "not seen")

    def _keyframe(self, visit: Segment) -> int | None:
        near = [
            (abs(t - visit.end), key) for key, t in self.keyframes if visit.start <= t <= visit.end + LATEST_PICTURE
        ]
        return min(near)[1] if near else None


def listed(words: Iterable[str]) -> str:
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last


def letters(takes: Iterable[Take]) -> str:
    return listed(take.letter for take in takes)
