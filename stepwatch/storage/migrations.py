"""The schema, as numbered migrations. Never edit one that has been released: add the next."""

from __future__ import annotations

from stepwatch.protocols.errors import StorageError
from stepwatch.storage.database import Database
from stepwatch.storage.schema import advice, events, history, jobs, kept, lessons, looks, reviews, runs, states

APPLICATION_ID = int.from_bytes(b"STPW", "big")

MIGRATIONS: list[tuple[str, ...]] = [
    runs.STATEMENTS,
    (*advice.STATEMENTS, *states.STATEMENTS, *events.STATEMENTS, *jobs.STATEMENTS, *kept.STATEMENTS),
    (*reviews.STATEMENTS, *lessons.STATEMENTS, *looks.STATEMENTS, *history.STATEMENTS),
]


def migrate(database: Database, *, create: bool) -> None:
    """Brings the database up to date. One that is not ours, or is newer, is refused before anything is written."""
    version = schema_version(database)
    if version == 0 and not create:
        raise StorageError(f"{database.path}: the file is empty, and holds no runs")
    try:
        _upgrade(database, version)
    except StorageError as error:
        if create or "readonly" not in str(error):
            raise
        with database.copied():  # an archive of an earlier release can still be read
            _upgrade(database, version)


def _upgrade(database: Database, version: int) -> None:
    while version < len(MIGRATIONS):
        with database.transaction():
            version = schema_version(database)  # again: another process may have got here first
            if version < len(MIGRATIONS):
                for statement in MIGRATIONS[version]:
                    database.execute(statement)
                version += 1
                database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                database.execute(f"PRAGMA user_version = {version}")


def schema_version(database: Database) -> int:
    (found,) = database.rows(
        """SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) AS objects
        FROM pragma_application_id, pragma_user_version"""
    )
    if found["application_id"] != APPLICATION_ID and any(found.values()):
        raise StorageError(f"{database.path}: another program's SQLite database; it was left as it is")
    if found["user_version"] > len(MIGRATIONS):
        raise StorageError(
            f"{database.path}: written by a newer stepwatch (schema {found['user_version']}, "
            f"and this one knows up to {len(MIGRATIONS)}); upgrade to use it"
        )
    return found["user_version"]
