"""Writing files without losing any."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from stepwatch.protocols.errors import StepwatchError
from stepwatch.protocols.replacing import replacing

PathLike = str | os.PathLike[str]


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


def check_output(path: PathLike, inputs: Iterable[PathLike], kind: str, is_of_kind: Callable[[Path], bool]) -> Path:
    """Refuses, before any work, an output that cannot be written, or would replace an input or another kind of file."""
    path = Path(path)
    try:
        if not path.parent.is_dir():
            raise StepwatchError(f"cannot write {path}: there is no folder {path.parent}")
        if path.is_dir():
            raise StepwatchError(f"cannot write {path}: it is a folder")
        if os.path.realpath(path) in map(os.path.realpath, inputs):
            raise StepwatchError(f"cannot write {path}: it is also an input, which would be lost")
        empty = path.is_file() and not path.stat().st_size
        if path.exists() and not empty and not is_of_kind(path):
            raise StepwatchError(f"cannot write {path}: it exists and is not {kind}; remove it, or choose another name")
    except OSError as error:
        raise StepwatchError(f"cannot write {path}: {error.strerror}") from error
    return path
