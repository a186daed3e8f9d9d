"""Writing files without losing any."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from stepwatch.protocols.errors import StepwatchError

PathLike = str | os.PathLike[str]


def write_whole(path: Path, content: bytes) -> None:
    """Either the old file or the whole new one is there afterwards."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".stepwatch-") as scratch:
        draft = Path(scratch, "draft")
        draft.write_bytes(content)
        draft.replace(path)


def check_output(path: PathLike, inputs: Iterable[PathLike]) -> Path:
    """Refuses, before any work is done, an output that cannot be written or that would replace an input."""
    path = Path(path)
    if not path.parent.is_dir():
        raise StepwatchError(f"cannot write {path}: there is no folder {path.parent}")
    if path.is_dir():
        raise StepwatchError(f"cannot write {path}: it is a folder")
    if os.path.realpath(path) in map(os.path.realpath, inputs):
        raise StepwatchError(f"cannot write {path}: it is also an input, which would be lost")
    return path
