"""One SQLite file: opening it, transactions, and its errors in our words."""

from __future__ import annotations

import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from stepwatch.protocols.errors import StorageError

if TYPE_CHECKING:
    import sqlite_utils

BUSY_SECONDS = 5.0
SMALLEST_DATABASE_BYTES = 512
KEPT_LOG_BYTES = 2**24  # a long read elsewhere makes the write-ahead log grow, and SQLite would never shrink it
NOT_A_DATABASE = "not a SQLite database; it was left as it is"

Row = dict[str, Any]


class _Connection(sqlite3.Connection):
    """sqlite-utils 3 wraps each insert in `with connection`, which would commit half of our transaction."""

    def __exit__(self, *exception: object) -> Literal[False]:
        return False


class Database:
    """Any thread may call it."""

    def __init__(self, path: Path, *, create: bool) -> None:
        self.path = path
        self.mutex = threading.RLock()
        with self.guarded():
            self.file = path.resolve()
            if create:
                self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                with suppress(FileExistsError):
                    self.file.touch(mode=0o600, exist_ok=False)  # SQLite gives its -wal and -shm files the same mode
            if not self.file.exists():
                raise StorageError(f"{path}: no such database; `stepwatch run` makes one")
            if self.file.is_dir():
                raise folder_error(path)
            # SQLite would take a file of one byte for an empty database, and overwrite it.
            if not self.file.is_file() or 0 < self.file.stat().st_size < SMALLEST_DATABASE_BYTES:
                raise StorageError(f"{path}: {NOT_A_DATABASE}")
            self._connection = sqlite3.connect(
                f"{self.file.as_uri()}?mode=rw",
                uri=True,
                timeout=BUSY_SECONDS,
                isolation_level=None,
                check_same_thread=False,
                factory=_Connection,
            )
            self._connection.execute("PRAGMA foreign_keys = ON")
            self._connection.execute(f"PRAGMA journal_size_limit = {KEPT_LOG_BYTES}")

    @cached_property
    def _tables(self) -> sqlite_utils.Database:
        import sqlite_utils  # late: it imports numpy, which reading a report does not need

        return sqlite_utils.Database(self._connection, execute_plugins=False)

    @property
    def in_transaction(self) -> bool:
        """Whether the calling thread has one open."""
        with self.guarded():
            return self._connection.in_transaction

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """One thread at a time, and every failure as a StorageError."""
        with self.mutex:
            try:
                yield
            except OSError as error:
                raise StorageError(f"{self.path}: cannot use the database: {error.strerror}") from error
            except sqlite3.Error as error:
                raise StorageError(f"{self.path}: {_cause(error)}") from error

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. It takes the write lock first, so that what it reads cannot change under it.

        One inside another is part of the outer one.
        """
        with self.guarded():
            connection = self._tables.conn  # imports sqlite-utils before the lock is held
            if connection.in_transaction:
                yield
                return
            try:
                connection.execute("BEGIN IMMEDIATE")
                yield
                connection.commit()
            finally:
                connection.rollback()

    def rows(self, sql: str, *parameters: object) -> list[Row]:
        with self.guarded():
            cursor = self._connection.execute(sql, [_storable(value) for value in parameters])
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, row, strict=True)) for row in cursor]

    def execute(self, sql: str, *parameters: object) -> None:
        with self.guarded():
            self._tables.execute(sql, [_storable(value) for value in parameters])

    def insert(self, table: str, rows: Sequence[Mapping[str, object]]) -> None:
        """Lists and dictionaries are stored as JSON."""
        with self.guarded():
            storable = [{name: _storable(value) for name, value in row.items()} for row in rows]
            self._tables.table(table).insert_all(storable)

    def enable_wal(self) -> None:
        deadline = time.monotonic() + BUSY_SECONDS
        with self.guarded():
            while True:
                try:
                    self._connection.execute("PRAGMA journal_mode = WAL").fetchall()
                    return
                except sqlite3.OperationalError as error:
                    # SQLite's own wait does not cover two processes making this switch at once.
                    if "locked" not in str(error) or time.monotonic() > deadline:
                        raise
                    time.sleep(0.02)

    @contextmanager
    def copied(self) -> Iterator[None]:
        """From now on it is a temporary copy. That can be changed within the `with`, and only read after it."""
        with self.guarded():
            copy = sqlite3.connect("", isolation_level=None, check_same_thread=False, factory=_Connection)
            self._connection.backup(copy)
            self._connection.close()
            self._connection = copy
            vars(self).pop("_tables", None)
            yield
            copy.execute("PRAGMA query_only = ON")

    def close(self) -> None:
        with self.guarded():
            self._connection.close()


def folder_error(path: Path) -> StorageError:
    return StorageError(f"{path}: it is a folder; a database is a file, such as {path / 'runs.db'}")


def may_pass(error: BaseException) -> bool:
    """Whether the disk or a lock is to blame, and not what was to be stored, so that a later try may succeed."""
    return isinstance(error, StorageError) and isinstance(error.__cause__, (OSError, sqlite3.OperationalError))


def _storable(value: object) -> object:
    """A file's name need not be UTF-8, and SQLite's text must be."""
    if isinstance(value, list):
        return [_storable(item) for item in value]
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _cause(error: sqlite3.Error) -> str:
    # By text, because Python 3.10 does not give SQLite's error codes.
    if "is locked" in str(error):
        return f"the database is locked by another program, still after {BUSY_SECONDS:g} s; let it finish or close it"
    if "not a database" in str(error):
        return NOT_A_DATABASE
    return f"cannot use the database: {error}" + "; the disk may be full" * ("disk I/O error" in str(error))
