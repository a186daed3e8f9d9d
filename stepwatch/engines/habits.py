"""What the demonstrations show apart from looks: how long steps take, and in which order people do them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from stepwatch.engines.arrays import Floats

USUAL_SPREAD = 0.4  # of log durations, until demonstrations say otherwise
FEWEST_FOR_PACE = 3  # steps, so that one that was repeated does not set it


class Visit(NamedTuple):
    """One stretch of work on a step, by the step's index."""

    step: int
    start: float
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start


@dataclass(frozen=True)
class Habits:
    seconds: Floats  # [N] the usual length of a visit: the geometric mean
    spread: float  # the standard deviation of a step's log duration
    pause_chance: float  # that a step is followed by a pause
    pause_seconds: float
    follows: Floats  # [N + 1, N] times that the column's step came straight after the row's; the last row is the start
    precedes: Floats  # [N, N] demonstrations in which the row's step began before the column's
    shown: Floats  # [N] demonstrations that hold the step
    demonstrations: int

    @property
    def typical_seconds(self) -> float:
        return float(np.median(self.seconds))

    def at_pace(self, seconds: Floats) -> Habits:
        """For a run in which the steps have taken these `seconds` [N], with zero where that is not known."""
        ratios = np.log(seconds[seconds > 0] / self.seconds[seconds > 0])
        return (
            replace(self, seconds=self.seconds * np.exp(np.median(ratios))) if len(ratios) >= FEWEST_FOR_PACE else self
        )


def learn_habits(demonstrations: Sequence[Sequence[Visit]], unshown_seconds: Floats, interval: float) -> Habits:
    """`unshown_seconds` [N] stands in for the steps that no demonstration holds."""
    count = len(unshown_seconds)
    follows, precedes, shown = np.zeros((count + 1, count)), np.zeros((count, count)), np.zeros(count)
    lengths: list[list[float]] = [[] for _ in range(count)]
    gaps = []
    for visits in demonstrations:
        began = np.full(count, np.nan)
        previous = None
        for visit in visits:
            follows[previous.step if previous else count, visit.step] += 1
            lengths[visit.step].append(max(visit.seconds, interval))
            began[visit.step] = np.fmin(began[visit.step], visit.start)
            if previous:
                gaps.append(visit.start - previous.end)
            previous = visit
        precedes += began[:, None] < began
        shown += ~np.isnan(began)

    seconds = np.array(
        [np.exp(np.mean(np.log(seen))) if seen else usual for seen, usual in zip(lengths, unshown_seconds, strict=True)]
    )
    squares = sum(np.var(np.log(seen)) * len(seen) for seen in lengths if seen)
    freedom = sum(len(seen) - 1 for seen in lengths if seen)
    pauses = [min(gap, np.median(seconds)) for gap in gaps if gap > interval]  # longer ones are breaks
    return Habits(
        seconds=seconds,
        spread=float(np.sqrt((squares + 5 * USUAL_SPREAD**2) / (freedom + 5))),
        pause_chance=(len(pauses) + 1) / (len(gaps) + 2),
        pause_seconds=float(np.mean([*pauses, np.median(seconds) / 4])),
        follows=follows,
        precedes=precedes,
        shown=shown,
        demonstrations=len(demonstrations),
    )
