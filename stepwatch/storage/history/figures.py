"""What a selection of runs adds up to."""

from __future__ import annotations

import json
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import get_args

from stepwatch.protocols.rates import Rate, rate
from stepwatch.storage.database import Database, Row
from stepwatch.storage.history.calendar import Unit, spans, zone_named
from stepwatch.storage.history.cycle_times import CycleTimes, cycle_times
from stepwatch.storage.history.selection import Outcome, Selection, select

MOST_MISSED, MOST_PROCEDURES = 10, 12
JUDGED = "right", "mistake"

# One pass, so that every figure is of the same moment. Arrays, since a row for each run would cost several times more.
GROUPS = """
    SELECT procedure, outcome, count(*) AS runs, sum(accepted) AS accepted, sum(dismissed) AS dismissed,
        sum(unreviewed) AS unreviewed, json_group_array(began) AS began, json_group_array(duration) AS durations,
        '[' || coalesce(group_concat(nullif(missed, '[]')), '') || ']' AS missed
    FROM chosen GROUP BY procedure, outcome
"""
LATEST_TEXT = """
    SELECT text FROM procedures CROSS JOIN steps ON procedure_hash = hash WHERE name = ? AND id = ?
    ORDER BY procedures.rowid DESC LIMIT 1
"""


@dataclass(frozen=True)
class Period:
    start: str  # ISO 8601, in the selection's zone
    right_first_time: Rate


@dataclass(frozen=True)
class MissedStep:
    procedure: str
    step: str
    text: str
    missed: Rate  # of that procedure's judged runs


@dataclass(frozen=True, kw_only=True)
class Figures:
    """A run is judged if it finished and its debrief could tell. Its outcome is then `right` or `mistake`."""

    runs: int
    outcomes: dict[Outcome, int]
    right_first_time: Rate  # of the judged runs
    unit: Unit
    trend: list[Period]  # only those with a judged run
    cycle_times: list[CycleTimes]  # of the procedures with the most finished runs
    most_missed: list[MissedStep]
    false_alarms: Rate  # dismissed, of the findings that were accepted or dismissed
    unreviewed: int


def figures(database: Database, selection: Selection) -> Figures:
    groups = select(database, selection, GROUPS)
    judged = [group for group in groups if group["outcome"] in JUDGED]
    outcomes = {name: sum(group["runs"] for group in groups if group["outcome"] == name) for name in get_args(Outcome)}
    accepted, dismissed, unreviewed = (
        sum(group[name] for group in groups) for name in ("accepted", "dismissed", "unreviewed")
    )
    unit, trend = _trend(judged, selection.zone)
    return Figures(
        runs=sum(outcomes.values()),
        outcomes=outcomes,
        right_first_time=rate(outcomes["right"], outcomes["right"] + outcomes["mistake"]),
        unit=unit,
        trend=trend,
        cycle_times=_cycle_times(groups),
        most_missed=_most_missed(database, judged),
        false_alarms=rate(dismissed, accepted + dismissed),
        unreviewed=unreviewed,
    )


def _trend(judged: list[Row], zone: str) -> tuple[Unit, list[Period]]:
    right, wrong = (
        [began for group in judged if group["outcome"] == name for began in json.loads(group["began"])]
        for name in JUDGED
    )
    moments, wrong = sorted(right + wrong), sorted(wrong)
    unit, periods = spans(moments, zone_named(zone))
    trend = []
    for start, first, stop in periods:
        mistaken = bisect_right(wrong, moments[stop - 1]) - bisect_left(wrong, moments[first])
        trend.append(Period(start.isoformat(), rate(stop - first - mistaken, stop - first)))
    return unit, trend


def _cycle_times(groups: list[Row]) -> list[CycleTimes]:
    durations: dict[str, list[float]] = defaultdict(list)
    for group in groups:
        if group["outcome"] in (*JUDGED, "inconclusive"):
            durations[group["procedure"]] += json.loads(group["durations"])
    busiest = sorted(durations, key=lambda name: (-len(durations[name]), name))[:MOST_PROCEDURES]
    return [cycle_times(name, durations[name]) for name in busiest]


def _most_missed(database: Database, judged: list[Row]) -> list[MissedStep]:
    runs: Counter[str] = Counter()
    missed: Counter[tuple[str, str]] = Counter()
    for group in judged:
        runs[group["procedure"]] += group["runs"]
        missed.update((group["procedure"], step) for steps in json.loads(group["missed"]) for step in steps)
    found = []
    for name, step in sorted(missed, key=lambda key: (-missed[key], key))[:MOST_MISSED]:
        text = next((row["text"] for row in database.rows(LATEST_TEXT, name, step)), step)
        found.append(MissedStep(name, step, text, rate(missed[name, step], runs[name])))
    return found
