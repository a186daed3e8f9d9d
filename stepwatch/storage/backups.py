"""Copies a database while it is in use, and puts such a copy back."""

from __future__ import annotations

import itertools
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from stepwatch.protocols.errors import StationError, StorageError
from stepwatch.protocols.replacing import replacing
from stepwatch.storage.database import Database, folder_error
from stepwatch.storage.liveness import station_lock, true_status
from stepwatch.storage.migrations import APPLICATION_ID, schema_version
from stepwatch.storage.store import Store

COMPANIONS = "", "-wal", "-shm", "-journal"
ROLLBACK_JOURNAL = b"\x01\x01"


def back_up(database: Path, copy: Path) -> None:
    """The copy is of one moment, and appears whole or not at all."""
    # Not through a Store, which would upgrade it: a backup is also the way back to an earlier release.
    with closing(Database(database, create=False)) as source, _draft(copy) as draft:
        schema_version(source)
        source.execute("VACUUM INTO ?", str(draft))


def is_backup(path: Path) -> bool:
    """A database that is in use keeps a write-ahead log, and a copy does not."""
    with path.open("rb") as file:
        header = file.read(72)
    return header[18:20] == ROLLBACK_JOURNAL and header[68:] == APPLICATION_ID.to_bytes(4, "big")


def restore(copy: Path, database: Path) -> Path | None:
    """Gives the new name of the database that was there, which is never deleted."""
    database = database.resolve()
    if database.is_dir():  # which would be set aside like a database
        raise folder_error(database)
    if database == copy.resolve():
        raise StorageError(f"{copy}: this is the database itself")
    try:
        with station_lock(database), _draft(database) as draft:
            _check_into(copy, draft)
            _refuse_if_written(database)
            earlier = _set_aside(database)
    except StationError as error:
        raise StorageError(f"{error}; stop it first") from error
    return earlier


def _check_into(copy: Path, draft: Path) -> None:
    if not copy.is_file():
        raise StorageError(f"{copy}: no such backup")
    for ending in "", "-wal":  # a database that was set aside may have a log
        with suppress(FileNotFoundError):
            shutil.copyfile(f"{copy}{ending}", f"{draft}{ending}")
    try:
        with Store(draft, create=False) as store:
            (found,) = store.database.rows("PRAGMA integrity_check(1)")[0].values()
            store.database.enable_wal()
    except StorageError as error:
        raise StorageError(str(error).replace(str(draft), str(copy))) from error
    if found != "ok":
        raise StorageError(f"{copy}: the backup is damaged: {' '.join(found.split())}")


def _refuse_if_written(database: Path) -> None:
    writing = []
    with suppress(StorageError), Store(database, create=False) as store:  # a damaged one is why people restore
        running = store.database.rows("SELECT id FROM runs WHERE status = 'running'")
        writing = [row["id"] for row in running if true_status(store.database, row["id"], "running") == "running"]
    if writing:
        raise StorageError(f"{database}: run {writing[0]!r} is under way; stop it first")


def _set_aside(database: Path) -> Path | None:
    present = [ending for ending in COMPANIONS if Path(f"{database}{ending}").exists()]
    names = (Path(f"{database}.before-restore-{number}") for number in itertools.count(1))
    aside = next(name for name in names if not any(Path(f"{name}{ending}").exists() for ending in COMPANIONS))
    for ending in present:
        Path(f"{database}{ending}").rename(f"{aside}{ending}")
    return aside if "" in present else None


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    try:
        with replacing(path, private=True) as draft:
            yield draft
    except OSError as error:
        raise StorageError(f"{error.filename or path}: {error.strerror}") from error
