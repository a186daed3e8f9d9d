"""A task whose labels and folds stand in `truth.json`."""

from __future__ import annotations

import json
from itertools import pairwise
from pathlib import Path
from typing import Any, get_args

from stepwatch.pipelines.sources.source import LONGEST_RUN
from stepwatch.protocols.procedure import Procedure
from stepwatch.protocols.report import Kind, Segment
from stepwatch.tools.evaluation.suites.task import Flag, Fold, SuiteError, Task, Truth

TRUTH_FILE = "truth.json"
SHAPES = {dict: "an object", list: "a list", bool: "true or false"}


def read_truth_file(folder: Path, procedure: Procedure) -> Task:
    path = folder / TRUTH_FILE
    try:
        content = json.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise SuiteError(f"{path}: it is not JSON: {error}") from error
    labelled, listed = _field(content, "runs", dict, str(path)), _field(content, "folds", list, str(path))
    if not listed:
        raise SuiteError(f"{path}: it has no folds")
    runs = {name: _truth(fields, procedure, f"{path}: run {name!r}") for name, fields in labelled.items()}
    folds = [_fold(fields, runs, f"{path}: fold {number}") for number, fields in enumerate(listed, 1)]
    for name in runs:
        if not (folder / name).is_file():
            raise SuiteError(f"{path}: run {name!r}: there is no such file")
    return Task(folder, procedure, runs, folds)


def _field(fields: object, key: str, shape: type, where: str) -> Any:
    if not isinstance(fields, dict) or not isinstance(fields.get(key), shape):
        raise SuiteError(f"{where}: it needs {key!r}, as {SHAPES[shape]}")
    return fields[key]


def _truth(fields: object, procedure: Procedure, where: str) -> Truth:
    rows = _field(fields, "segments", list, where)
    segments = [_segment(row, procedure, f"{where}: segment {index}") for index, row in enumerate(rows)]
    if any(later.start < earlier.start for earlier, later in pairwise(segments)):
        raise SuiteError(f"{where}: its segments must be in order of their starts")

    listed, mistakes = _field(fields, "mistakes", dict, where), set()
    places = {*procedure.by_id, *(f"@{index}" for index in range(len(segments)))}
    for step in listed:
        if step not in places:
            raise SuiteError(f"{where}: a mistake is keyed {step!r}, which is neither a step's id nor @N of a segment")
        for kind in _field(listed, step, list, f"{where}: mistakes"):
            if kind not in get_args(Kind):
                raise SuiteError(f"{where}: {kind!r} is no kind of mistake; the kinds are {', '.join(get_args(Kind))}")
            mistakes.add(Flag(step, kind))

    correct = _field(fields, "correct", bool, where)
    if correct and mistakes:
        raise SuiteError(f"{where}: it is marked correct, but has mistakes")
    return Truth(segments, frozenset(mistakes), correct)


def _segment(row: object, procedure: Procedure, where: str) -> Segment:
    match row:
        case [int() | float() as start, int() | float() as end, str() | None as step]:
            if not 0 <= start < end <= LONGEST_RUN:
                raise SuiteError(f"{where}: it must run forwards, within 0 to {LONGEST_RUN:g} s, not {start} to {end}")
            if step is not None and step not in procedure.by_id:
                raise SuiteError(f"{where}: the procedure has no step {step!r}")
            return Segment(step, float(start), float(end))
    raise SuiteError(f"{where}: it must be [start, end, step], with seconds and a step's id or null")


def _fold(fields: object, runs: dict[str, Truth], where: str) -> Fold:
    fold = Fold(_field(fields, "teach", list, where), _field(fields, "test", list, where))
    if not fold.test:
        raise SuiteError(f"{where}: it tests no run")
    for name in fold.teach + fold.test:
        if not isinstance(name, str) or name not in runs:
            raise SuiteError(f"{where}: {name!r} is not among the runs")
        if name in fold.teach and name in fold.test:
            raise SuiteError(f"{where}: {name!r} is both taught and tested, which would flatter the figures")
    return fold
