"""A quantity, and when two of them say the same."""

from __future__ import annotations

import math
from typing import NamedTuple

from stepwatch.protocols.quantities.units import in_base_units, readings

# Shares of the value by which two quantities may differ and still agree.
EXACT = 0.005
CONVERTED = 0.06  # People round when they convert: an ounce becomes 30 g, and 350 °F becomes 180 °C.
ABOUT = 0.15
DEGREES_ROUNDED = 1.0


class Quantity(NamedTuple):
    span: tuple[int, int]
    text: str
    dimension: str  # "time", "temperature", "volume", "mass", "length", "count", ...
    low: float  # In SI base units. 0 for "at most".
    high: float  # Infinite for "at least".
    approximate: bool
    unit: str = ""  # As pint names it; empty for a count.
    written: tuple[float, float] = (0.0, 0.0)  # The bounds in that unit, infinite where there is none.
    strict: bool = False  # "More than" or "less than", where the bound itself is left out.

    def comparable(self, other: Quantity) -> bool:
        return bool(self._shared_readings(other))

    def allows(self, seen: Quantity) -> bool:
        """Whether doing `seen` keeps to this quantity."""
        return any(self._allows_as(unit, seen, seen_unit) for unit, seen_unit in self._shared_readings(seen))

    def plus(self, other: Quantity) -> Quantity:
        """The sum of two quantities of one dimension, in this one's unit. Not for temperatures."""
        size = in_base_units(1, 1, next(iter(readings(self.unit))))[0]
        low, high = self.low + other.low, self.high + other.high
        return self._replace(low=low, high=high, written=(low / size, high / size))

    def _shared_readings(self, other: Quantity) -> list[tuple[str, str]]:
        """An ounce is a weight or a volume, and a bare degree is of any kind. Written alike, they are meant alike."""
        return [
            (unit, other_unit)
            for unit, dimension in readings(self.unit).items()
            for other_unit, other_dimension in readings(other.unit).items()
            if dimension == other_dimension and (self.unit != other.unit or unit == other_unit)
        ]

    def _allows_as(self, unit: str, seen: Quantity, seen_unit: str) -> bool:
        rounded = unit != seen_unit or (seen.approximate and bool(unit))
        share = ABOUT if self.approximate else CONVERTED if rounded else EXACT
        low, high = self.written
        # Near its zero, a share of a temperature is no room at all.
        least = DEGREES_ROUNDED if unit in ("degC", "degF") and share > EXACT else 0.0
        floor, ceiling = in_base_units(low - max(share * abs(low), least), high + max(share * abs(high), least), unit)
        seen_low, seen_high = in_base_units(*seen.written, seen_unit)
        if seen_high == math.inf:
            return floor <= seen_low <= ceiling and (not seen.strict or ceiling == math.inf)
        if _is_ceiling(seen):
            return floor <= seen_high <= ceiling and (not seen.strict or _is_ceiling(self))
        return floor <= seen_low and seen_high <= ceiling


def _is_ceiling(quantity: Quantity) -> bool:
    return quantity.written[0] == -math.inf
