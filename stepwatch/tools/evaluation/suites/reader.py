"""Finds the tasks of a suite, and reads each in its own layout."""

from __future__ import annotations

from pathlib import Path

from stepwatch.protocols.procedure import read_procedure
from stepwatch.protocols.procedure.reader import KINDS
from stepwatch.tools.evaluation.suites.plain import read_plain
from stepwatch.tools.evaluation.suites.task import SuiteError, Task
from stepwatch.tools.evaluation.suites.truth_file import TRUTH_FILE, read_truth_file

PROCEDURE_FILE = "procedure.yaml"
PROCEDURE_SUFFIXES = ".yaml", ".yml", *KINDS


def read_suite(suite: Path, *, unlabelled: bool = False) -> list[Task]:
    """`suite` is one task's folder, or a folder of them."""
    try:
        # From an absolute path, no file name can be taken for a camera or a GStreamer description.
        root = suite.resolve()
        folders = [root] if _is_task(root) else sorted(filter(_is_task, root.iterdir()))
        if not folders:
            raise SuiteError(f"{suite}: there is no {PROCEDURE_FILE} in it, nor in any folder in it")
        return [_read_task(folder, unlabelled) for folder in folders]
    except OSError as error:
        raise SuiteError(f"{error.filename}: {error.strerror}") from error


def _procedure_in(folder: Path) -> Path:
    paths = (folder / f"procedure{suffix}" for suffix in PROCEDURE_SUFFIXES)
    return next(filter(Path.exists, paths), folder / PROCEDURE_FILE)


def _is_task(folder: Path) -> bool:
    return _procedure_in(folder).exists() or (folder / TRUTH_FILE).exists()


def _read_task(folder: Path, unlabelled: bool) -> Task:
    procedure = read_procedure(_procedure_in(folder))
    if (folder / TRUTH_FILE).exists():
        return read_truth_file(folder, procedure)
    return read_plain(folder, procedure, unlabelled=unlabelled)
