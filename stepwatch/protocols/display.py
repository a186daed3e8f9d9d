"""Values as people read them, in a terminal or on a page."""

from __future__ import annotations

import re

UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spells out the characters that a terminal would obey instead of showing."""
    return UNPRINTABLE.sub(lambda found: ascii(found.group())[1:-1], text)


def clock(seconds: float) -> str:
    minutes, tenths = divmod(round(max(seconds, 0) * 10), 600)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{tenths / 10:04.1f}" if hours else f"{minutes}:{tenths / 10:04.1f}"
