"""A quantity, and when two of them say the same."""

from __future__ import annotations

import math
from typing import NamedTuple

from stepwatch.protocols.quantities.units import ABSOLUTE_ZERO_CELSIUS, in_base_units, readings

# Shares of the value by which two quantities may differ and still agree.
EXACT = 0.005
CONVERTED = 0.06  # People round when they convert: an ounce becomes 30 g, and 350 °F becomes 180 °C.
ABOUT = 0.15


class Quantity(NamedTuple):
    span: tuple[int, int]
    text: str
    dimension: str  # "time", "temperature", "volume", "mass", "length", "count", ...
    low: float  # In SI base units. 0 for "at most".
    high: float  # Infinite for "at least".
    approximate: bool
    unit: str = ""  # As pint names it; empty for a count.
    written: tuple[float, float] = (0.0, 0.0)  # `low` and `high` in that unit.
    strict: bool = False  # "More than", where the bound itself is left out.

    def comparable(self, other: Quantity) -> bool:
        return bool(self._pairings(other))

    def allows(self, seen: Quantity) -> bool:
        """Whether doing `seen` keeps to this quantity."""
        for (unit, low, high), (seen_unit, seen_low, seen_high) in self._pairings(seen):
            share = ABOUT if self.approximate else EXACT if unit == seen_unit else CONVERTED
            if seen.approximate and self.dimension != "count":
                share = max(share, CONVERTED)
            zero = -ABSOLUTE_ZERO_CELSIUS if self.dimension == "temperature" else 0.0
            floor, ceiling = low - share * abs(low - zero), high + share * abs(high - zero)
            if seen_high == math.inf:
                fits = high == math.inf and seen_low >= floor if seen.strict else floor <= seen_low <= ceiling
            elif seen.written[0] == 0 < seen.written[1]:
                fits = self.written[0] == 0 and seen_high <= ceiling if seen.strict else floor <= seen_high <= ceiling
            else:
                fits = floor <= seen_low and seen_high <= ceiling
            if fits:
                return True
        return False

    def plus(self, other: Quantity) -> Quantity:
        """The sum of two comparable quantities, in this one's unit. Not for temperatures."""
        size = in_base_units(1, 1, next(iter(readings(self.unit))))[0]
        low, high = self.low + other.low, self.high + other.high
        return self._replace(low=low, high=high, written=(low / size, high / size))

    def _pairings(self, other: Quantity) -> list[tuple[tuple[str, float, float], tuple[str, float, float]]]:
        """An ounce may be a weight or a volume, and a bare degree is on either scale: any reading may be meant."""
        return [
            (mine, theirs)
            for dimension, mine in self._readings()
            for other_dimension, theirs in other._readings()
            if dimension == other_dimension and (self.unit != other.unit or mine[0] == theirs[0])
        ]

    def _readings(self) -> list[tuple[str, tuple[str, float, float]]]:
        return [
            (dimension, (unit, *in_base_units(*self.written, unit))) for unit, dimension in readings(self.unit).items()
        ]
