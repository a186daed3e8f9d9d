"""What is wrong with a procedure file, and the wording that its readers share."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import get_close_matches


class Problem(Exception):
    """A cause and its line. `read_procedure` adds the file's name."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


def quoted(text: str) -> str:
    """A user's text, short and with nothing in it that a terminal would obey."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def nearest(word: str, known: Iterable[str], *, likeness: float = 0.0) -> str | None:
    by_folded = {name.casefold(): name for name in known}
    matches = get_close_matches(word.casefold()[:200], by_folded, n=1, cutoff=likeness)
    return by_folded[matches[0]] if matches else None
