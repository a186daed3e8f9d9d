"""Writing files without losing any."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from stepwatch.protocols.errors import StepwatchError
from stepwatch.protocols.replacing import replacing

PathLike = str | os.PathLike[str]


@contextmanager
def writing(where: PathLike) -> Iterator[None]:
    """Tells a failure by the name that the user gave, and not by a draft's."""
    try:
        yield
    except OSError as error:
        cause = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror  # as from `mkdir`
        raise StepwatchError(f"cannot write {where}: {cause}") from error


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


def check_output(path: PathLike, inputs: Iterable[PathLike], kind: str, is_of_kind: Callable[[Path], bool]) -> Path:
    """Refuses, before any work, an output that cannot be written, or would replace an input or another kind of file."""
    path = Path(path)
    with writing(path):
        if not path.parent.is_dir():
            raise StepwatchError(f"cannot write {path}: there is no folder {path.parent}")
        if path.is_dir():
            raise StepwatchError(f"cannot write {path}: it is a folder")
        if not (path.exists() or os.access(path.parent, os.W_OK)):
            raise StepwatchError(f"cannot write {path}: its folder is read-only, or is not yours")
        if os.path.realpath(path) in map(os.path.realpath, inputs):
            raise StepwatchError(f"cannot write {path}: it is also an input, which would be lost")
        empty = path.is_file() and not path.stat().st_size
        if path.exists() and not empty and not is_of_kind(path):
            raise StepwatchError(f"cannot write {path}: it exists and is not {kind}; remove it, or choose another name")
    return path
