"""Tells a mistake from its consequences: whoever took the wrong bowl goes on using it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from stepwatch.engines.debrief.mistake import Form, Mistake
from stepwatch.protocols.report import Difference

THINGS = "object", "tool", "place"

Swap = tuple[frozenset[str], frozenset[str]]  # the words that went, and those that came in their place


def without_consequences(found: Sequence[Mistake], texts: Mapping[float, str]) -> list[Mistake]:
    """Leaves out those that only name "the" wrong thing of an earlier one. `texts` has each line by its start."""
    standing: set[Swap] = set()
    carried = []
    for mistake in sorted((m for m in found if m.form is Form.DIFFERENT and m.differences), key=lambda m: m.start):
        swaps = [_swap(difference) for difference in mistake.differences]
        if all(swap in standing and _refers_back(texts.get(mistake.start, ""), swap) for swap in swaps):
            carried.append(mistake)
        elif not mistake.corrected:
            standing |= {s for s, d in zip(swaps, mistake.differences, strict=True) if d.role in THINGS and all(s)}
    return [mistake for mistake in found if mistake not in carried]


def _swap(difference: Difference) -> Swap:
    expected, seen = (frozenset(re.findall(r"\w+", text.lower())) for text in (difference.expected, difference.seen))
    return expected - seen, seen - expected


def _refers_back(text: str, swap: Swap) -> bool:
    """A second helping of the wrong thing is a second mistake."""
    return any(re.search(rf"\b(?:the|that|those) (?:\w+ ){{0,2}}{word}\b", text.lower()) for word in swap[1])
