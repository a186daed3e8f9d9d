"""Amounts, times and temperatures as people write them in English."""

from stepwatch.protocols.quantities.finder import find_quantities
from stepwatch.protocols.quantities.model import Quantity

__all__ = ["Quantity", "find_quantities"]
