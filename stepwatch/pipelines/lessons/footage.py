"""What is accepted as a video, and where a demonstration's pictures lie."""

from __future__ import annotations

import re
import shutil
from pathlib import Path

from stepwatch.protocols.errors import NotFoundError, SourceError
from stepwatch.storage.demonstrations import Demonstration

LONGEST_SECONDS = 30 * 60
STILLS_A_SECOND = 4
INCOMING = "incoming.mp4"  # whatever its format
# MP4 and QuickTime, Matroska and WebM, AVI, MPEG-TS. GStreamer would also read a playlist, and fetch its addresses.
CONTAINERS = re.compile(rb"\0...(ftyp|moov|mdat|wide|free|skip)|\x1aE\xdf\xa3|RIFF....AVI |G.{187}G", re.DOTALL)
HEAD_BYTES = 189
SPARE_BYTES = 200 * 10**6  # left free, since the runs are stored on the same disk


def refuse_unless_video(name: str, head: bytes) -> None:
    if not CONTAINERS.match(head):
        cause = "it is not a video; give an MP4, MOV, WebM, MKV, AVI or TS file" if head else "the file is empty"
        raise SourceError(f"{name}: {cause}")


def refuse_unless_room(name: str, folder: Path) -> None:
    if shutil.disk_usage(folder).free < SPARE_BYTES:
        raise SourceError(f"{name}: the disk has no room for it")


def still_file(folder: Path, index: int) -> Path:
    return folder / f"{index}.jpg"


def still_of(shown: Demonstration, t: float) -> Path:
    last = max(round(shown.duration * STILLS_A_SECOND) - 1, 0)
    if not (path := still_file(shown.file.parent, min(round(t * STILLS_A_SECOND), last))).is_file():
        raise NotFoundError(f"demonstration {shown.id} has no pictures")
    return path
