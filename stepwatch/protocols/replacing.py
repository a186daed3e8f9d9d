"""Writes a file so that either the old one or the whole new one is there afterwards, even after a power cut."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Gives a draft to write, which takes the path's place unless the `with` fails. A link stays a link."""
    path = path.resolve()
    with TemporaryDirectory(dir=path.parent, prefix=".stepwatch-") as scratch:
        yield (draft := Path(scratch, "draft"))
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        if private:
            draft.chmod(0o600)
        else:
            with suppress(FileNotFoundError):
                shutil.copymode(path, draft)
        draft.replace(path)
