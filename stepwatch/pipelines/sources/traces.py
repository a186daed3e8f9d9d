"""Text traces: JSON lines of `start`, `end` and `text`, from a file or, as they are written, from standard input."""

from __future__ import annotations

import json
import math
import os
import select
import time
from collections.abc import Iterator
from pathlib import Path

from stepwatch.engines.sample import Sample
from stepwatch.pipelines.capture import is_video_file
from stepwatch.pipelines.sources.source import Replay
from stepwatch.protocols.errors import SourceError
from stepwatch.protocols.line import Line

STANDARD_INPUT = "-"
MOST_LINES = 2000
LONGEST_LINE = 10_000  # bytes
UNIX_TIME_FROM = 1e9  # a first start beyond this is a date, and the run is counted from it
MILLISECONDS_FROM = 1e11
POLL_SECONDS = 0.1
EXAMPLE = '{"start": 1.5, "end": 4, "text": "Opened the case"}'


def is_trace(source: str) -> bool:
    return source == STANDARD_INPUT or (is_video_file(source) and source.lower().endswith((".jsonl", ".ndjson")))


def read_trace(path: str) -> list[Line]:
    """In order of their starts."""
    parser = _Parser(path)
    try:
        with Path(path).open("rb") as file:
            lines = [line for row in iter(lambda: file.readline(LONGEST_LINE + 1), b"") if (line := parser.read(row))]
    except OSError as error:
        raise SourceError(f"{path}: {(error.strerror or str(error)).lower()}") from error
    if not lines:
        raise SourceError(f"{path}: it has no lines; each should be like {EXAMPLE}")
    lines.sort(key=lambda line: line.start)
    return [_from(line, lines[0].start) for line in lines]


def replay_trace(path: str, *, realtime: bool) -> Replay:
    lines = read_trace(path)
    return Replay(path, [Sample(line.start, lines=[line]) for line in lines], lines[-1].start, realtime=realtime)


class TypedTrace:
    """Standard input. A line may also be plain text, or lack its times: it is then timed by its arrival."""

    name, live, duration, dropped = "standard input", True, None, 0

    def __init__(self) -> None:
        self._stopped = False

    def __enter__(self) -> TypedTrace:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def __iter__(self) -> Iterator[Sample]:
        parser, began, first, t = _Parser(self.name), time.monotonic(), None, 0.0
        for row in self._rows():
            if line := parser.read(row, arrival=max(t, round(time.monotonic() - began, 2))):
                first = line.start if first is None else first
                line = _from(line, first)
                t = max(t, line.start)
                yield Sample(t, lines=[line])

    def stop(self) -> None:
        self._stopped = True

    def _rows(self) -> Iterator[bytes]:
        """Polled, so that `stop` ends it while nothing is being written."""
        unfinished = b""
        while not self._stopped:
            if select.select([0], [], [], POLL_SECONDS)[0]:
                block = os.read(0, LONGEST_LINE)
                *rows, unfinished = (unfinished + block).split(b"\n")
                yield from rows
                if not block or len(unfinished) > LONGEST_LINE:
                    yield unfinished
                    return


class _Parser:
    def __init__(self, name: str) -> None:
        self._name, self._number, self._count = name, 0, 0

    def read(self, row: bytes, arrival: float | None = None) -> Line | None:
        """None for an empty row."""
        self._number += 1
        try:
            if len(row) > LONGEST_LINE:
                raise ValueError(f"the line is longer than {LONGEST_LINE:,} bytes")
            if not (text := row.decode("utf-8-sig").strip()):
                return None
            self._count += 1
            if self._count > MOST_LINES:
                raise ValueError(f"a trace may have {MOST_LINES:,} lines; split it into runs")
            return _line({"text": text} if arrival is not None and text[0] != "{" else json.loads(text), arrival)
        except UnicodeDecodeError:
            cause = "it is not UTF-8 text; save it as UTF-8"
        except (json.JSONDecodeError, RecursionError):
            cause = f"it is not JSON; each line should be like {EXAMPLE}"
        except ValueError as error:
            cause = str(error)
        raise SourceError(f"{self._name}:{self._number}: {cause}")


def _line(fields: object, arrival: float | None) -> Line:
    if not isinstance(fields, dict):
        raise ValueError(f"each line should be one object, like {EXAMPLE}")
    fields = {key.strip().lower(): value for key, value in fields.items() if value is not None}
    if not isinstance(text := fields.get("text"), str) or not text.strip():
        raise ValueError(f'it has no "text"; each line should be like {EXAMPLE}')
    start = _seconds("start", fields.get("start", arrival))
    end = _seconds("end", fields.get("end", start))
    if end < start:
        raise ValueError(f"the end, {end:g}, is before the start, {start:g}")
    return Line(start, end, " ".join(text.encode(errors="replace").decode().split()))


def _seconds(key: str, value: object) -> float:
    if value is None:
        raise ValueError(f'it has no "{key}"; each line should be like {EXAMPLE}')
    try:
        if 0 <= (seconds := float(str(value))) < math.inf:
            return seconds
    except ValueError:
        pass
    raise ValueError(f'"{key}" must be a number of seconds, 0 or more, not {json.dumps(value)[:40]}')


def _from(line: Line, first: float) -> Line:
    origin, unit = first if first > UNIX_TIME_FROM else 0.0, 1000 if first > MILLISECONDS_FROM else 1
    return Line(max(line.start - origin, 0.0) / unit, max(line.end - origin, 0.0) / unit, line.text)
