"""Finds where a video file breaks the sizes that its own container declares.

GStreamer's demuxers end a truncated file as they end a whole one. Comparing durations cannot tell them apart either,
because audio may outlast the video and a picture may stand still. The byte counts can.
"""

from __future__ import annotations

import mmap
from enum import Enum
from pathlib import Path

_MP4_FIRST_BOXES = (b"ftyp", b"moov", b"mdat", b"free", b"wide", b"skip")
_MP4_MEDIA_BOXES = (b"moov", b"mdat", b"moof")
_EBML_HEADER = b"\x1a\x45\xdf\xa3"
_EBML_SEGMENT = b"\x18\x53\x80\x67"
_EBML_CLUSTER = b"\x1f\x43\xb6\x75"
_RIFF_UNKNOWN_SIZE = 0xFFFFFFFF
_TS_PACKET = 188
_TS_SYNC = 0x47


class Flaw(Enum):
    TRUNCATED = "the file is truncated"
    DAMAGED = "the file is damaged"


def find_flaw(path: Path) -> Flaw | None:
    """None for a whole file, and for a container that is not known here."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if data[4:8] in _MP4_FIRST_BOXES:
            return _mp4_flaw(data)
        if data[:4] == _EBML_HEADER:
            return _matroska_flaw(data)
        if data[:4] == b"RIFF" and data[8:12] == b"AVI ":
            return _avi_flaw(data)
        if data[: 3 * _TS_PACKET : _TS_PACKET] == bytes([_TS_SYNC] * 3):
            return _transport_stream_flaw(data)
    return None


def _mp4_flaw(data: mmap.mmap) -> Flaw | None:
    at, kinds = 0, []
    while at + 8 <= len(data):
        size, kind = int.from_bytes(data[at : at + 4], "big"), data[at + 4 : at + 8]
        if size == 1:
            size = int.from_bytes(data[at + 8 : at + 16], "big")
        elif size == 0 and kind == b"mdat":
            size = len(data) - at
        if size < 8 or at + size > len(data):
            if kind in _MP4_MEDIA_BOXES:
                return Flaw.TRUNCATED
            break
        kinds.append(kind)
        at += size
    if b"moof" in kinds:
        # Nothing says how many fragments there are, so only a tidy end will do.
        if b"mfra" in kinds or (at == len(data) and kinds[-1] != b"moof"):
            return None
        return Flaw.TRUNCATED if at + 8 > len(data) else Flaw.DAMAGED
    # Phones append trailers of their own, so bytes left over mean nothing.
    return None if b"moov" in kinds and b"mdat" in kinds else Flaw.TRUNCATED


def _matroska_flaw(data: mmap.mmap) -> Flaw | None:
    at, end, sized = 0, len(data), False
    while at < end:
        id_length = _ebml_length(data[at])
        if id_length > 4:
            return Flaw.DAMAGED
        size_at = at + id_length
        if size_at >= end:
            return Flaw.TRUNCATED
        size_length = _ebml_length(data[size_at])
        if size_length > 8:
            return Flaw.DAMAGED
        body = size_at + size_length
        unknown = (1 << 7 * size_length) - 1  # a streaming writer's size; also the mask of a size's bits
        size = int.from_bytes(data[size_at:body], "big") & unknown
        element = data[at:size_at]
        if body + (0 if size == unknown else size) > end:
            return Flaw.DAMAGED if sized else Flaw.TRUNCATED
        if element == _EBML_SEGMENT and size != unknown:
            end, sized = body + size, True
        at = body if element in (_EBML_SEGMENT, _EBML_CLUSTER) else body + size
    return None


def _ebml_length(first_byte: int) -> int:
    return 9 - first_byte.bit_length()


def _transport_stream_flaw(data: mmap.mmap) -> Flaw | None:
    if set(data[::_TS_PACKET]) != {_TS_SYNC}:
        return Flaw.DAMAGED
    return Flaw.TRUNCATED if len(data) % _TS_PACKET else None


def _avi_flaw(data: mmap.mmap) -> Flaw | None:
    at, end, sized = 0, len(data), False
    while at < end or data[at : at + 4] == b"RIFF":  # past 1 GB, one RIFF follows another
        kind, size = data[at : at + 4], int.from_bytes(data[at + 4 : at + 8], "little")
        if kind == b"RIFF":
            sized = size not in (0, _RIFF_UNKNOWN_SIZE)
            end = at + 8 + size if sized else len(data)
            if end > len(data):
                return Flaw.TRUNCATED
        if kind in (b"RIFF", b"LIST"):
            at += 12
        elif not all(32 <= letter < 127 for letter in kind):
            return Flaw.DAMAGED
        elif at + 8 + size > end:
            return Flaw.DAMAGED if sized else Flaw.TRUNCATED
        else:
            at += 8 + size + size % 2
    return None
