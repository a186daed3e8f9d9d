"""Which steps, and which whole runs, took much more or less time than in the others."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from statistics import fmean

from stepwatch.engines.comparing.results import Departure
from stepwatch.engines.comparing.take import Take, letters

NOTABLE_STEP, NOTABLE_RUN = 1.5, 1.25  # times the nearest of the others
LEAST_SECONDS = 2.0  # a step's ends are not known much better
GLIMPSE = 3.0  # seconds; so brief a visit is often a step that the camera mostly missed
USUAL_SPREAD, USUAL_WORTH = 0.3, 2  # of log durations, and in observations: a few runs can agree by chance
LEAST_SPREAD = 0.1
STEADIER = 1.5  # how much less a whole run varies than one step


def time_departures(take: Take, others: Sequence[Take]) -> Iterator[Departure]:
    """A weight is the distance from the nearest of the others, in units of how much their times vary."""
    times = [_whole_steps(other) for other in others]
    spread = _spread(times)
    for step, seconds in _whole_steps(take).items():
        theirs = {other: its[step] for other, its in zip(others, times, strict=True) if step in its}
        if not theirs:
            continue
        low, high, times_nearest = min(theirs.values()), max(theirs.values()), NOTABLE_STEP if step else NOTABLE_RUN
        longer = seconds >= max(high * times_nearest, high + LEAST_SECONDS)
        if longer or seconds <= min(low / times_nearest, low - LEAST_SECONDS):
            what, how = take.quoted(step) if step else "The whole run", "more" if longer else "less"
            against = span(low, high)
            sentence = f"{what} took {how} time: {span(seconds, seconds)}, against {against} in {letters(theirs)}."
            distance = abs(_log(seconds) - _log(high if longer else low)) * (1 if step else STEADIER)
            yield Departure("time", step, sentence, weight=distance / spread if seconds > GLIMPSE else 0.0)


def span(low: float, high: float) -> str:
    first, last = (f"{seconds:.1f}" if high < 100 else f"{seconds:.0f}" for seconds in (low, high))
    return f"{last} s" if first == last else f"{first} to {last} s"


def _whole_steps(take: Take) -> dict[str | None, float]:
    """None is the whole run. An interruption cuts that short, and the step that was under way."""
    found: dict[str | None, float] = {}
    found.update(take.seconds.items())
    if take.finished:
        found[None] = take.report.duration
    elif take.segments:
        found.pop(max(take.segments, key=lambda segment: segment.end).step, None)
    return {step: seconds for step, seconds in found.items() if seconds > 0}


def _spread(times: Sequence[dict[str | None, float]]) -> float:
    """Pooled over the steps."""
    squares, freedom = USUAL_WORTH * USUAL_SPREAD**2, USUAL_WORTH
    for step in dict.fromkeys(step for its in times for step in its):
        mean = fmean(logs := [_log(its[step]) for its in times if step in its])
        squares, freedom = squares + sum((each - mean) ** 2 for each in logs), freedom + len(logs) - 1
    return max(math.sqrt(squares / freedom), LEAST_SPREAD)


def _log(seconds: float) -> float:
    """Half a second is not so far from two as their ratio would say."""
    return math.log(seconds + LEAST_SECONDS / 2)
