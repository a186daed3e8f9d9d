"""What kind of source a string names, and how to show it without its password."""

from __future__ import annotations

import os.path
import re
from enum import Enum, auto

DESCRIPTION_PREFIX = "gst:"

_URL = re.compile(r"([a-z][a-z0-9+.-]*)://", re.IGNORECASE)
_V4L2_DEVICE = re.compile(r"/dev/(video\d+|v4l/.+)")
# An element, perhaps with properties, and then a link. "wow! take 2.mp4" and "my ! take.mp4" are file names.
_BARE_DESCRIPTION = re.compile(r"\s*(\w*src\s*!|[a-z]\w*\s+[\w-]+=.*!)", re.DOTALL)
_SECRETS = (
    re.compile(r"://[^/:\s]*:((?:(?! ! ).)*)@"),  # up to the last @, since people leave @ and / unescaped
    re.compile(
        r"""(?:pass(?:word|wd|phrase)?|pwd?|token|secret|key|auth)\s*=\s*("[^"]*"|'[^']*'|[^\s&]+)""", re.IGNORECASE
    ),
)


class Kind(Enum):
    FILE = auto()
    RTSP = auto()
    V4L2 = auto()
    CSI = auto()
    DESCRIPTION = auto()
    OTHER_URL = auto()


def classify(source: str) -> Kind:
    if source.startswith(DESCRIPTION_PREFIX):
        return Kind.DESCRIPTION
    if url := _URL.match(source):
        return {"rtsp": Kind.RTSP, "rtsps": Kind.RTSP, "csi": Kind.CSI}.get(url[1].lower(), Kind.OTHER_URL)
    if _V4L2_DEVICE.fullmatch(source):
        return Kind.V4L2
    # Unlike Path.exists, this does not raise on a description too long to be a file name.
    if _BARE_DESCRIPTION.match(source) and not os.path.exists(source):  # noqa: PTH110
        return Kind.DESCRIPTION
    return Kind.FILE


def is_video_file(source: str) -> bool:
    """Whether `source` is read as a path, and not as a camera, URL or description. The file need not exist."""
    return classify(source) is Kind.FILE


def source_name(source: str) -> str:
    """`source` as it may be shown and stored."""
    name = source.encode(errors="replace").decode()
    if not is_video_file(source):
        for pattern in _SECRETS:
            name = pattern.sub(_starred, name)
    return name


def without_secrets(text: str, source: str) -> str:
    """Hides the passwords of `source` in a library's message, which may quote any piece of it."""
    if not is_video_file(source):
        for pattern in _SECRETS:
            for secret in filter(None, (found.strip("\"'") for found in pattern.findall(source))):
                text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", text)
    return text


def _starred(match: re.Match[str]) -> str:
    return match.string[match.start() : match.start(1)] + "***" + match.string[match.end(1) : match.end()]
