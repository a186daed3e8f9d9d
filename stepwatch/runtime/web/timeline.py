"""Lays a run out as a lane for each step. The debrief's page and its file share it, so it needs no web framework."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from stepwatch.pipelines.account import Account, StepAccount, TimedText
from stepwatch.pipelines.reviewing import is_absence
from stepwatch.protocols.display import clock
from stepwatch.protocols.report import Finding, Segment

TICK_SECONDS = 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600
MOST_TICKS = 8


class Item(NamedTuple):
    """A finding, or something unsure, as the review leaves it."""

    finding: Finding
    name: str  # 1, 2, ... for findings, and ?1, ?2, ... for what was unsure
    anchor: str
    tone: str  # bad, doubt, or plain once it is dismissed
    unsure: bool


@dataclass(frozen=True)
class Lane:
    step: StepAccount | None  # None holds the actions outside the procedure
    segments: list[Segment]
    replaced: list[Segment]  # the report's own, where the review has changed them
    items: list[Item]

    @property
    def held_against(self) -> Finding | None:
        return next((item.finding for item in self.items if item.tone == "bad"), None)

    @property
    def seconds(self) -> list[float]:
        return [segment.end - segment.start for segment in self.segments]


class Timeline:
    def __init__(self, account: Account) -> None:
        self._account, report, mending = account, account.report, account.review.mending
        self.segments = mending.segments if mending else report.segments
        ends = (each.end for part in (self.segments, report.segments, report.gaps) for each in part)
        self.length = max([report.duration, *ends]) or 1.0
        self.findings = [self._item(each, number, False) for number, each in enumerate(report.findings, 1)]
        self.unsure = [self._item(each, number, True) for number, each in enumerate(report.unsure, 1)]
        self.steps = {step.id: step for step in account.steps}
        lanes: dict[str | None, Lane] = defaultdict(lambda: Lane(None, [], [], []))
        lanes |= {step.id: Lane(step, [], [], []) for step in account.steps}
        for segment in self.segments:
            lanes[segment.step].segments.append(segment)
        for segment in sorted(set(report.segments).difference(self.segments), key=lambda segment: segment.start):
            lanes[segment.step].replaced.append(segment)
        for item in (*self.unsure, *self.findings):  # a finding is drawn on top
            lanes[item.finding.step].items.append(item)
        self.lanes = list(lanes.values())
        self._chosen = {lane.step.one_of for lane in self.lanes if lane.step and lane.step.one_of and lane.segments}

    def place(self, start: float, end: float) -> str:
        """For a style attribute."""
        left, right = (100 * min(max(t / self.length, 0), 1) for t in (start, end))
        return f"--left: {left:.3f}%; --width: {max(right - left, 0):.3f}%"

    @property
    def tick_seconds(self) -> int:
        fitting = (seconds for seconds in TICK_SECONDS if self.length / seconds < MOST_TICKS)
        return next(fitting, 3600 * math.ceil(self.length / 3600 / MOST_TICKS))

    @property
    def ticks(self) -> list[tuple[int, str]]:
        return [(t, clock(t)[:-2]) for t in range(0, int(self.length * 0.96) + 1, self.tick_seconds)]

    def lines_during(self, finding: Finding) -> list[TimedText]:
        return [line for line in self._account.lines if line.start < finding.end and line.end > finding.start]

    def state(self, lane: Lane) -> tuple[str, str]:
        """A tone and a word for a lane against which nothing is held."""
        step, report = lane.step, self._account.report
        if any(item.tone == "doubt" for item in lane.items):
            return "doubt", "Unsure"
        if step is None:
            return "plain", "Not a step"
        if step.confirmed:
            return "good", "Confirmed"
        if lane.segments:
            return ("plain", "Seen") if report.verdict == "inconclusive" else ("good", "Done")
        if any(is_absence(item.finding) for item in lane.items):
            return "good", "Dismissed"
        if step.optional or step.one_of in self._chosen:
            return "plain", "Not needed"
        return "plain", "A wait" if step.wait else "Not seen"

    def _item(self, finding: Finding, number: int, unsure: bool) -> Item:
        decision = self._account.review.of(finding)
        tone = "plain" if decision == "dismissed" else "doubt" if unsure and not decision else "bad"
        anchor = f"{'unsure' if unsure else 'finding'}-{number}"
        return Item(finding, f"{'?' * unsure}{number}", anchor, tone, unsure)
