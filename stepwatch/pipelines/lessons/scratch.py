"""Folders for files that are not whole yet. One whose maker has died is removed by the next to come by."""

from __future__ import annotations

import fcntl
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from stepwatch.storage import Store
from stepwatch.storage.lessons import lessons_folder

PREFIX = ".incoming-"


class Scratch:
    def __init__(self, store: Store) -> None:
        with store.database.transaction():  # so that no other process sweeps it up before it is locked
            lessons_folder(store).mkdir(mode=0o700, exist_ok=True)
            sweep(store)
            self.folder = Path(tempfile.mkdtemp(prefix=PREFIX, dir=lessons_folder(store)))
            self._lock = os.open(self.folder, os.O_RDONLY)
            fcntl.flock(self._lock, fcntl.LOCK_EX)

    def close(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        os.close(self._lock)


def sweep(store: Store) -> None:
    for folder in lessons_folder(store).glob(f"{PREFIX}*"):
        with store.database.transaction(), suppress(OSError):
            lock = os.open(folder, os.O_RDONLY)
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(folder)
            finally:
                os.close(lock)
