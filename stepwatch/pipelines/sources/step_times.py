"""A demonstration's step times, as spreadsheets and people write them."""

from __future__ import annotations

import csv
import difflib
import io
import os
import re
from collections.abc import Sequence
from pathlib import Path

from stepwatch.protocols.errors import SourceError
from stepwatch.protocols.procedure import Procedure
from stepwatch.protocols.report import Segment

COLUMNS = "start", "end", "step"
NO_STEP = "", "none", "null"  # an action outside the procedure
LARGEST_BYTES = 10**7
TIME = re.compile(r"(?:(?:(\d+):)?(\d+):)?((?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d\d?)?)\s*(?:s|sec|seconds)?")
SPREADSHEET_ERROR = re.compile(r"#+|#N/A|#[A-Z0/]+[!?]")  # not a comment, though it begins like one


def step_times_beside(demonstration: str) -> Path | None:
    # Unlike pathlib, os.path does not raise on a name that is empty or too long.
    stem = os.path.splitext(demonstration)[0]  # noqa: PTH122
    return next((Path(stem + suffix) for suffix in (".csv", ".CSV") if os.path.isfile(stem + suffix)), None)  # noqa: PTH113


def read_step_times(path: Path, procedure: Procedure) -> list[Segment]:
    """In order of their starts."""
    try:
        if path.stat().st_size > LARGEST_BYTES:
            raise SourceError(f"{path}: it is larger than {LARGEST_BYTES // 10**6} MB, too large for step times")
        lines = path.read_text(encoding="utf-8-sig").splitlines(keepends=True)
        header, separator, places = _find_header(lines, path)
        reader = csv.reader(lines[header + 1 :], delimiter=separator, skipinitialspace=True)
        rows = [(header + 1 + reader.line_num, cells) for cells in reader]
    except OSError as error:
        raise SourceError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise SourceError(f"{path}: it is not UTF-8 text; save it as 'CSV UTF-8'") from error
    except csv.Error as error:
        raise SourceError(f"{path}: {error}") from error

    segments, width = [], len(next(csv.reader([lines[header]], delimiter=separator)))
    for line, cells in rows:
        cells = [" ".join(cell.split()) for cell in cells]
        if not any(cells) or _is_comment(cells):
            continue
        try:
            if len(cells) <= max(places) or any(cells[width:]):
                raise ValueError(
                    f"it has {len(cells)} cells, and the header has {width}; quote any cell with a '{separator}'"
                )
            start, end, step = (cells[place] for place in places)
            segments.append(Segment(_step(step, procedure), _seconds(start), _seconds(end)))
            if segments[-1].end <= segments[-1].start:
                raise ValueError(f"the end, {end}, is not after the start, {start}")
        except ValueError as error:
            raise SourceError(f"{path}:{line}: {error}") from error
    if not any(segment.step for segment in segments):
        raise SourceError(f"{path}: it names no step; fill it in, or remove it to have the times found")
    return sorted(set(segments), key=lambda segment: (segment.start, segment.end))


def step_times_text(segments: Sequence[Segment]) -> str:
    """Ids that a spreadsheet would take for formulas get its own mark for text, which reading takes off again."""
    text = io.StringIO()
    rows = [(f"{s.start:.2f}", f"{s.end:.2f}", re.sub(r"^(?=[=+@-])", "'", s.step or "")) for s in segments]
    csv.writer(text, lineterminator="\n").writerows([COLUMNS, *rows])
    return text.getvalue()


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#") and not (SPREADSHEET_ERROR.fullmatch(cells[0]) and any(cells[1:]))


def _find_header(lines: list[str], path: Path) -> tuple[int, str, list[int]]:
    # A comment is the last choice, but numpy.savetxt writes its header as one.
    for number, line in sorted(enumerate(lines), key=lambda numbered: numbered[1].startswith("# ")):
        for separator in ",;\t|":
            cells = next(csv.reader([line.removeprefix("# ")], delimiter=separator, skipinitialspace=True), [])
            names = [re.sub(r"[\s_]*(time|id)?\s*(\((s|sec|seconds)\))?$", "", cell.strip().lower()) for cell in cells]
            if all(column in names for column in COLUMNS):
                return number, separator, [names.index(column) for column in COLUMNS]
    raise SourceError(f"{path}: no line is the header 'start,end,step'")


def _seconds(text: str) -> float:
    if not (match := TIME.fullmatch(text)):
        raise ValueError(f"'{text}' is not a time; write seconds (75.5) or minutes and seconds (1:15.5)")
    hours, minutes, seconds = match.groups("0")
    return 3600 * int(hours) + 60 * int(minutes) + float(seconds.replace(",", "."))


def _step(name: str, procedure: Procedure) -> str | None:
    """By id, or else by id or text in any case, or else by its number in the procedure."""
    if name in procedure.by_id:
        return name
    folded = name.removeprefix("'").casefold()
    matches = [step.id for step in procedure.steps if folded in (step.id.casefold(), step.text.casefold())]
    if len(matches) > 1:
        raise ValueError(f"'{name}' could be any of the steps {', '.join(matches)}; write the id")
    if matches or folded in NO_STEP:
        return next(iter(matches), None)
    numbered = any(step_id.isdecimal() for step_id in procedure.by_id)
    if name.isdecimal() and not numbered and 1 <= int(name) <= len(procedure.steps):
        return procedure.steps[int(name) - 1].id
    nearest = difflib.get_close_matches(name, procedure.by_id, 1, 0)[0]
    raise ValueError(f"the procedure has no step '{name}'; the nearest is '{nearest}'")
