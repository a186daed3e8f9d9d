"""Hours, days and weeks as the reader has them. Moments are seconds since 1970."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from datetime import date, datetime, timedelta, tzinfo
from typing import Literal, NamedTuple, get_args
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from stepwatch.protocols.errors import StorageError

MOST_PERIODS = 60

Unit = Literal["hour", "day", "week", "month", "year"]


class Span(NamedTuple):
    start: datetime
    first: int  # places among the moments
    stop: int


def zone_named(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise StorageError(f"there is no time zone {name[:60]!r}; write one such as Europe/Berlin, or UTC") from None


def midnight(day: date, zone: tzinfo, *, days_later: int = 0) -> float:
    return _start_of(min(day, date.max - timedelta(days_later)) + timedelta(days_later), zone).timestamp()


def spans(moments: Sequence[int], zone: tzinfo) -> tuple[Unit, list[Span]]:
    """The periods that hold any of the rising `moments`, in the finest unit that needs no more than MOST_PERIODS."""
    found: list[Span] = []
    for unit in get_args(Unit)[1:]:
        if len(found := _spans(moments, unit, zone)) <= MOST_PERIODS:
            break
    return ("hour", _spans(moments, "hour", zone)) if len(found) == 1 and unit == "day" else (unit, found)


def _spans(moments: Sequence[int], unit: Unit, zone: tzinfo) -> list[Span]:
    found: list[Span] = []
    first = 0
    while first < len(moments) and (len(found) <= MOST_PERIODS or unit == "year"):
        start, end = _period(moments[first], unit, zone)
        found.append(Span(start, first, first := bisect_left(moments, end, first + 1)))
    return found


def _period(moment: int, unit: Unit, zone: tzinfo) -> tuple[datetime, float]:
    local = datetime.fromtimestamp(moment, zone)
    if unit == "hour":
        return local.replace(minute=0, second=0), moment - 60 * local.minute - local.second + 3600
    day = local.date()
    monday, month = day - timedelta(day.weekday()), day.replace(day=1)
    start, end = {
        "day": (day, day + timedelta(1)),
        "week": (monday, monday + timedelta(7)),
        "month": (month, (month + timedelta(31)).replace(day=1)),
        "year": (date(day.year, 1, 1), date(day.year + 1, 1, 1)),
    }[unit]
    return _start_of(start, zone), midnight(end, zone)


def _start_of(day: date, zone: tzinfo) -> datetime:
    return datetime(day.year, day.month, day.day, tzinfo=zone)
