"""Caption files as lines: only the words that were said, each once."""

from __future__ import annotations

import glob
import html
import os
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import webvtt

from stepwatch.pipelines.capture import is_video_file
from stepwatch.pipelines.files import PathLike
from stepwatch.protocols.errors import SourceError
from stepwatch.protocols.line import Line
from stepwatch.protocols.procedure.problems import Problem, quoted
from stepwatch.protocols.tables import decoded

SUFFIXES = ".srt", ".vtt"
LARGEST_BYTES = 20 << 20
TOUCHING_SECONDS = 0.25  # cues this close are one flow of talk
LONGEST_SECONDS = 14.0  # of cues joined into one sentence
MOST_JOINED_CHARACTERS = 1000

_CONTROL = re.compile(r"\x1b\[[0-9;]*m|[\0-\x08\x0e-\x1f\x7f\ufffd]")  # colour codes, and what a terminal would obey
_SOUND = re.compile(r"\[[^\[\]]*\]|\([^()]*\)|\*[^*\n]*\*|[♪♫][^♪♫\n]*[♪♫]?")
# A dash or chevrons, and a name: in capitals, or one capitalised word that tells no time, perhaps with a number.
_SPEAKER = re.compile(
    r"(?:[-\u2013\u2014](?!\d)|>>+)? ?"
    r"(?:(?!(?i:next|later|never|done)\b)(?:[A-Z][A-Z0-9 .'_-]{0,30}|[A-Z][a-z]{1,20}(?: \d+)?):(?: |$))?"
)
_ENGLISH = re.compile(r"(?:\.(?:en|eng|english)(?:[-_]\w+)?)?", re.IGNORECASE)


def read_captions(path: PathLike) -> list[Line]:
    """The lines of a SubRip or WebVTT file, in order. A sentence that runs over several cues is one line."""
    path = Path(path)
    try:
        if path.suffix.lower() not in SUFFIXES:
            raise SourceError(f"{path}: captions must be a {' or '.join(SUFFIXES)} file")
        if not path.is_file():
            raise SourceError(f"{path}: {'it is not a regular file' if path.exists() else 'no such file'}")
        if path.stat().st_size > LARGEST_BYTES:
            raise SourceError(f"{path}: it is larger than {LARGEST_BYTES >> 20} MB, the limit for captions")
        cues = _cues(decoded(path.read_bytes()))
    except OSError as error:
        raise SourceError(f"{path}: the file cannot be read: {error.strerror}") from error
    except Problem as problem:
        raise SourceError(f"{path}, line {problem.line}: {problem}") from problem
    if backwards := next((cue for cue in cues if cue.end < cue.start), None):
        raise SourceError(f"{path}: the cue at {webvtt.Timestamp.from_seconds(backwards.start)} ends before it starts")
    return list(_joined(_without_repeats(sorted(cues, key=lambda cue: cue.start))))


def captions_beside(source: PathLike) -> Path | None:
    """For run.mp4: run.srt or run.vtt, or else an English one such as run.en.vtt or run.mp4.srt."""
    if not is_video_file(os.fspath(source)):
        return None
    video = Path(source)
    found = [
        path
        for path in video.parent.glob(f"{glob.escape(video.stem)}.*")
        if path.suffix.lower() in SUFFIXES
        and _ENGLISH.fullmatch(path.stem[len(video.stem) :].removeprefix(video.suffix))
        and path.is_file()
    ]
    return min(found, key=lambda path: (len(path.name), path.name), default=None)


def _cues(text: str) -> list[Line]:
    """Each with its rows of words on separate lines."""
    body = text.lstrip()
    if not body:
        return []
    skipped = text.count("\n", 0, len(text) - len(body))
    # A row of spaces parts two blocks, unless it follows the times, as in rolling captions.
    rows = (row if "-->" in above else row.rstrip() for above, row in pairwise(["", *body.split("\n")]))
    try:  # by content, since people rename one format to the other
        parsed = webvtt.from_string("\n".join(rows), format="vtt" if body.startswith("WEBVTT") else "srt")
    except ValueError as error:
        example = "00:00:01,000 --> 00:00:02,500"
        raise Problem(skipped + 1, f"it starts with neither WEBVTT nor a cue with times such as {example}") from error
    for issue in parsed.parse_issues:
        if not issue.message.startswith("Cue without text"):
            row = next((index for index, row in enumerate(issue.lines) if "->" in row), 0)
            cause = "its times cannot be read" if "->" in issue.lines[row] else "it belongs to no cue"
            raise Problem(skipped + issue.line + row, f"{cause}: {quoted(issue.lines[row])}")
    return [
        Line(cue.start_in_milliseconds / 1000, cue.end_in_milliseconds / 1000, _spoken(cue.text))
        for cue in parsed.captions
    ]


def _spoken(text: str) -> str:
    plain = _CONTROL.sub("", html.unescape(text))
    rows = (" ".join(row.split()) for row in _SOUND.sub(" ", plain).split("\n"))
    unmarked = (_SPEAKER.sub("", row, count=1).lstrip(": ") for row in rows)
    return "\n".join(row for row in unmarked if any(map(str.isalnum, row)))


def _without_repeats(cues: Iterable[Line]) -> Iterator[Line]:
    """Rolling captions start each cue with the last rows of the one before, or with its words so far."""
    before = Line(0, 0, "")
    for cue in cues:
        fresh = cue.text
        if cue.start - before.end <= TOUCHING_SECONDS:
            rows = before.text.split("\n")[-4:]
            tails = ("\n".join(rows[first:]) for first in range(len(rows)))
            fresh = fresh.removeprefix(next((tail for tail in tails if _starts_with_words(fresh, tail)), ""))
        if fresh := " ".join(fresh.split()):
            yield cue._replace(text=fresh)
        before = cue


def _starts_with_words(text: str, start: str) -> bool:
    return text.startswith(start) and not text[len(start) : len(start) + 1].strip()


def _joined(cues: Iterable[Line]) -> Iterator[Line]:
    """Whole sentences, so that "I haven't" is not parted from "tightened it"."""
    line: Line | None = None
    for cue in cues:
        if line and _runs_on(line, cue):
            line = Line(line.start, max(line.end, cue.end), f"{line.text} {cue.text}")
            continue
        if line:
            yield line
        line = cue
    if line:
        yield line


def _runs_on(line: Line, cue: Line) -> bool:
    open_ended = not line.text.rstrip("\"'\u201d").endswith((".", "?", "!")) and not cue.text[0].isupper()
    close = cue.start - line.end <= TOUCHING_SECONDS and cue.end - line.start <= LONGEST_SECONDS
    return open_ended and close and len(line.text) < MOST_JOINED_CHARACTERS
