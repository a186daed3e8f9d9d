"""The times in a step-time file. How one is meant can depend on how the others are written."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

from stepwatch.protocols.procedure.problems import quoted

UNITS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds"), 0.001),
    **dict.fromkeys(("min", "mins", "minute", "minutes"), 60.0),
}
CLOCK = re.compile(r"(?:(\d{1,4}):(?=[0-5]?\d:))?(\d{1,4}):([0-5]\d(?:[.,]\d+)?)( ?[ap]m)?")
NUMBER = re.compile(rf"((?:\d{{1,12}}(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d\d?)?) ?({'|'.join(UNITS)})?")
GROUPED = re.compile(r"[1-9]\d{0,2}([., '])\d{3}((?!\1)[.,]\d+)?")  # 1,234.5 and 1 234, but also 1.500
LONGEST = 40


def is_time(text: str) -> bool:
    return any(form.fullmatch(_plain(text)) for form in (CLOCK, NUMBER, GROUPED))


class TimeReader:
    def __init__(self, cells: Iterable[str]) -> None:
        """`cells` are all of a file's times."""
        self._decimal_marks: set[str] = set()
        self._group_marks: set[str] = set()
        self._clocks_as_typed = False
        for text in map(_plain, cells):
            if clock := CLOCK.fullmatch(text):
                # A spreadsheet turns every typed m:ss into h:mm:00, and leaves only those with a fraction alone.
                self._clocks_as_typed |= clock[3] != "00" if clock[1] else clock[3].isdecimal()
            elif grouped := GROUPED.fullmatch(text):
                self._group_marks.update(grouped[1] if grouped[2] else "")
                self._decimal_marks.update((grouped[2] or "")[:1])
            else:
                self._decimal_marks.update(set(text) & set(".,"))

    def seconds(self, written: str, unit: float = 1.0, clock_parts: int = 0) -> float:
        """`unit` is the seconds in a bare number. `clock_parts` is 2 under mm.ss. Raises ValueError."""
        text = _plain(written)
        if clock_parts and re.fullmatch(r"[\d.,]+", text):
            return _dotted_seconds(text, clock_parts)
        if clock := CLOCK.fullmatch(text):
            return self._clock_seconds(clock)
        if grouped := GROUPED.fullmatch(text):
            text = self._ungrouped(grouped)
        if not (number := NUMBER.fullmatch(text)):
            raise ValueError(f"{quoted(written)} is not a time; write seconds (75.5) or minutes and seconds (1:15.5)")
        return round(float(number[1].replace(",", ".")) * UNITS.get(number[2], unit), 9)

    def _clock_seconds(self, clock: re.Match[str]) -> float:
        hours, minutes, seconds = int(clock[1] or 0), int(clock[2]), float(clock[3].replace(",", "."))
        if clock[4]:
            raise ValueError(f"'{clock[0]}' is a time of day; format the column as text, and count from the start")
        if clock[1] and (hours or minutes) and not self._clocks_as_typed:
            raise ValueError(
                f"'{clock[0]}' is ambiguous: it may be {hours} h {minutes} min, or {hours}:{minutes:02} (minutes and "
                f"seconds) as a spreadsheet rewrites it; write {3600 * hours + 60 * minutes} or {60 * hours + minutes}"
            )
        return 3600 * hours + 60 * minutes + seconds

    def _ungrouped(self, grouped: re.Match[str]) -> str:
        text, mark = grouped[0], grouped[1]
        if grouped[2] or mark not in ".," or mark in self._group_marks:
            return text.replace(mark, "")
        if self._decimal_marks == {mark} or (mark == "." and "," not in self._decimal_marks):
            return text
        small, large = float(text.replace(mark, ".")), text.replace(mark, "")
        raise ValueError(f"'{text}' is ambiguous: '{mark}' may mark decimals or thousands; write {small:g} or {large}")


def _dotted_seconds(text: str, parts: int) -> float:
    """The header says that the point is a colon."""
    if not text.strip("0.,"):
        return 0.0
    hours = r"(\d{1,4})[.,]" if parts == 3 else "()"
    if dotted := re.fullmatch(hours + r"(\d{1,4})[.,]([0-5]\d(?:[.,]\d+)?)", text):
        return 3600 * int(dotted[1] or 0) + 60 * int(dotted[2]) + float(dotted[3].replace(",", "."))
    raise ValueError(
        f"'{text}' is ambiguous: the header asks for minutes and two digits of seconds, and a spreadsheet drops "
        f"the last zero of 1.30; write {'0:01:30' if parts == 3 else '1:30'}, or seconds under a plain header"
    )


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower() if len(text) <= LONGEST else ""
