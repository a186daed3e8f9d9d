"""Which steps looked different in one run.

What sets a whole run apart, such as its light or its worker's sleeves, is taken off first. What is left at a step is
set against how much the other runs differ among themselves.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations
from statistics import median

import numpy as np

from stepwatch.engines.comparing.results import Departure
from stepwatch.engines.comparing.take import Take, letters

FEWEST_STEPS = 3  # with fewer, what sets a run apart cannot be told from what sets a step apart
LEAST_SHARE = 0.2  # of the distance between two steps' looks: runs that differ by less are alike
NOTABLE, STRIKING = 2.0, 3.0  # times the distance between the other runs


class Likeness:
    def __init__(self, takes: Sequence[Take]) -> None:
        self._takes = [take for take in takes if len(take.looks) >= FEWEST_STEPS]
        self._at_steps: dict[frozenset[Take], dict[str, float]] = {}
        self._throughout: dict[frozenset[Take], float] = {}
        for one, other in combinations(self._takes, 2):
            if len(steps := [step for step in one.looks if step in other.looks]) >= FEWEST_STEPS:
                apart = np.array([one.looks[step] - other.looks[step] for step in steps])
                # The steps that agree best give the offset, since a fault often shows in every step after it.
                offset = apart[np.argsort(np.linalg.norm(apart, axis=1))[: (len(steps) + 1) // 2 + 1]].mean(axis=0)
                pair = frozenset((one, other))
                self._at_steps[pair] = dict(zip(steps, np.linalg.norm(apart - offset, axis=1).tolist(), strict=True))
                self._throughout[pair] = float(np.median(np.linalg.norm(apart, axis=1)))
        self._floor = LEAST_SHARE * median([_between_steps(take) for take in self._takes] or [0])

    def __bool__(self) -> bool:
        return bool(self._at_steps) and self._floor > 0

    def covers(self, step: str) -> bool:
        return all(step in distances for distances in self._at_steps.values())

    def ratios(self, take: Take) -> dict[str | None, float]:
        """For each step, and None for the whole run: its distance from the nearest other, over theirs from theirs."""
        own = [pair for pair in self._at_steps if take in pair]
        if not (self and own):
            return {}
        theirs = [pair for pair in self._at_steps if take not in pair]
        usual = median(distance for pair in theirs or own for distance in self._at_steps[pair].values())
        found: dict[str | None, float] = {}
        for step in take.looks:
            if distances := self._distances(own, step):
                among = _lower_quartile(self._distances(theirs, step))  # a second odd run must not hide this one
                found[step] = min(distances) / max(among, usual, self._floor)
        among = median(self._throughout[pair] for pair in theirs) if theirs else self._floor / LEAST_SHARE / NOTABLE
        found[None] = min(self._throughout[pair] for pair in own) / max(among, self._floor)
        return found

    def departures(self, take: Take) -> Iterator[Departure]:
        others = [each for each in self._takes if each is not take]
        for step, ratio in self.ratios(take).items():
            if ratio >= NOTABLE:
                what = "The whole run" if step is None else take.quoted(step)
                how = "very different" if ratio >= STRIKING else "different"
                unlike = letters(each for each in others if step is None or step in each.looks)
                yield Departure("look", step, f"{what} looked {how} from {unlike}.", weight=ratio)

    def _distances(self, pairs: list[frozenset[Take]], step: str) -> list[float]:
        return [self._at_steps[pair][step] for pair in pairs if step in self._at_steps[pair]]


def _lower_quartile(values: list[float]) -> float:
    return sorted(values)[len(values) // 4] if values else 0.0


def _between_steps(take: Take) -> float:
    """The root mean square distance between the looks of two of its steps."""
    return float(np.sqrt(2 * np.var(list(take.looks.values()), axis=0, ddof=1).sum()))
