"""What the product made of one labelled run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from stepwatch.engines.arrays import Floats, Ints
from stepwatch.engines.debrief.mistake import is_suspicion
from stepwatch.engines.debrief.verdict import Conclusion
from stepwatch.protocols.report import Finding, Segment
from stepwatch.tools.evaluation.suites.task import Flag, Task, Truth, flags_of

Labels = list[str | None]  # a step's id, or None, for each of some moments


class LiveChange(NamedTuple):
    t: float
    state: str  # raised, withdrawn or corrected
    finding: Finding


class Grounded(NamedTuple):
    """Whether the VLM named a labelled segment's step."""

    raw: bool
    debiased: bool
    chance: float


@dataclass(frozen=True)
class Outcome:
    task: Task
    run: str
    times: Floats  # [T] of the frames that were looked at
    live: Labels  # [T] as believed at the time
    changes: list[LiveChange]
    conclusion: Conclusion
    grounded: Sequence[Grounded] = ()

    @property
    def truth(self) -> Truth:
        return self.task.runs[self.run]

    @property
    def timed(self) -> bool:
        """Whether the labels say when the steps were done."""
        return any(segment.step for segment in self.truth.segments)

    @cached_property
    def flags(self) -> frozenset[Flag]:
        return flags_of(self.conclusion.findings, self.truth.segments)

    @cached_property
    def suspicions(self) -> list[Finding]:
        """The findings, and the unsure entries that allege a mistake rather than admit to a blind spot."""
        alleged = [entry for entry in self.conclusion.unsure if is_suspicion(entry, self.task.procedure)]
        return self.conclusion.findings + alleged

    @cached_property
    def labelled(self) -> Labels:
        return steps_at(self.truth.segments, self.times)

    @cached_property
    def final(self) -> Labels:
        return steps_at(self.conclusion.segments, self.times)

    def frames_by_segment(self) -> list[Ints]:
        """For each labelled segment, the frames at which it is the one under way."""
        owners = segments_at(self.truth.segments, self.times)
        return [np.flatnonzero(owners == index) for index in range(len(self.truth.segments))]


def segments_at(segments: Sequence[Segment], times: Floats) -> Ints:
    """The index of the segment under way at each rising time, or -1. Of two that overlap, the later one counts."""
    owners = np.full(len(times), -1)
    for index, segment in enumerate(segments):
        first, stop = np.searchsorted(times, [segment.start, segment.end])
        owners[first:stop] = index
    return owners


def steps_at(segments: Sequence[Segment], times: Floats) -> Labels:
    steps = [*(segment.step for segment in segments), None]
    return [steps[index] for index in segments_at(segments, times)]
