"""Where a run's video is: kept beside the database, or still in the file that was followed."""

from __future__ import annotations

import hashlib
import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from stepwatch.protocols.errors import NotFoundError
from stepwatch.storage.retention import pruned_at, video_file
from stepwatch.storage.runs import run_row

if TYPE_CHECKING:
    from stepwatch.storage.store import Store

SAMPLES, SAMPLE_BYTES = 16, 4096  # a whole video would take too long to hash for each request


class SourceFile(NamedTuple):
    path: Path
    fingerprint: str


class Footage(NamedTuple):
    opened: Path  # names the open file itself, whatever has become of its name
    name: str
    start: float  # the second of the video at which the run begins


def identify(source: str) -> SourceFile | None:
    """None for what cannot be read again, such as a pipe."""
    path = Path(source).resolve()
    with suppress(OSError):
        if path.is_file():
            with _opened(path) as descriptor:
                return SourceFile(path, _fingerprint(descriptor))
    return None


def add_source_file(store: Store, run: str, file: SourceFile, start: float) -> None:
    store.database.execute(
        "INSERT INTO source_files (run, path, fingerprint, start) VALUES (?, ?, ?, ?)",
        *(run, os.fsencode(file.path), file.fingerprint, float(start)),
    )


@contextmanager
def opened_footage(store: Store, run: str) -> Iterator[Footage]:
    """Where there is none, a NotFoundError says why."""
    run_row(store.database, run)
    rows = store.database.rows("SELECT path, fingerprint, start FROM source_files WHERE run = ?", run)
    kept = video_file(store, run)
    followed = rows[0] if rows and not kept.is_file() else None
    path = Path(os.fsdecode(followed["path"])) if followed else kept
    with ExitStack() as stack:
        try:
            descriptor = stack.enter_context(_opened(path))
            changed = followed and _fingerprint(descriptor) != followed["fingerprint"]
        except OSError as error:
            if followed:
                raise NotFoundError(f"the file that was followed cannot be read now: {error.strerror}") from error
            why = "its video has been deleted" if pruned_at(store, run) else "no video of this run was kept"
            raise NotFoundError(why) from error
        if changed:
            raise NotFoundError("the file that was followed has since been changed or replaced")
        yield Footage(Path(f"/dev/fd/{descriptor}"), path.name, followed["start"] if followed else 0.0)


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)  # a pipe that has taken the name would never open
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _fingerprint(descriptor: int) -> str:
    facts = os.fstat(descriptor)
    digest = hashlib.sha256(f"{facts.st_size} {facts.st_mtime_ns}".encode())
    for sample in range(SAMPLES if stat.S_ISREG(facts.st_mode) else 0):
        place = max(facts.st_size - SAMPLE_BYTES, 0) * sample // (SAMPLES - 1)
        digest.update(os.pread(descriptor, SAMPLE_BYTES, place))
    return digest.hexdigest()
