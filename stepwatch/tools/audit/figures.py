"""An audit's results: each figure with its interval, and what chance would give."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from stepwatch.engines.arrays import Floats
from stepwatch.protocols.rates import rate

Advance = Callable[[], None]  # told of each item that is done


@dataclass(frozen=True)
class Figure:
    table: str
    row: str
    column: str
    value: float
    low: float
    high: float
    chance: float
    items: int

    @property
    def above_chance(self) -> bool:
        return self.low > self.chance

    def __str__(self) -> str:
        return f"{self.value:.0%} ({100 * self.low:.0f} to {self.high:.0%}, chance {self.chance:.0%})"


@dataclass(frozen=True)
class Part:
    part: str
    figures: list[Figure]
    verdict: str
    weight: float | None = None  # only `grounding` gives one


def share(table: str, row: str, column: str, scores: Sequence[float] | Floats, chance: float) -> Figure:
    """One score from 0 to 1 for each item. Asking about an item in many ways must not narrow the interval."""
    found = rate(cast("int", min(float(np.sum(scores)), len(scores))), len(scores))  # Wilson's takes a part count too
    return Figure(table, row, column, found.share or 0.0, found.low, found.high, chance, len(scores))


def against_chance(figure: Figure) -> str:
    return "better than chance" if figure.above_chance else "not shown to be better than chance"
