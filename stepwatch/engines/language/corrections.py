"""Recognises a line that puts an earlier mistake right."""

import re

_CUES = re.compile(r"\b(redid|redo\w*|undid|corrected|the right one|the extra)\b", re.IGNORECASE)


def correction_chance(text: str) -> float:
    return 0.9 if _CUES.search(text) else 0.02
