"""Writes a suite that `evaluate` reads: OUT/TASK/ with procedure.yaml, the runs, their plans and truth.json."""

from __future__ import annotations

import json
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from stepwatch.engines.encoders.cache import sha256_of
from stepwatch.protocols.errors import StepwatchError
from stepwatch.protocols.procedure import Procedure, made_id
from stepwatch.protocols.procedure.writer import to_yaml
from stepwatch.tools.simulation.acts import Plan

RECORD = "simulation.json"  # how the suite was made, and the hash of each file that it wrote
PLAN_SUFFIX = ".plan.json"

Span = tuple[float, float]


class SimulationError(StepwatchError):
    """Runs cannot be simulated, or their suite cannot be written."""


def run_name(number: int, suffix: str) -> str:
    return f"run-{number:04}{suffix}"


def task_folder(out: Path, procedure: Procedure) -> Path:
    return out / made_id(procedure.name)


class Suite:
    """Put each run's file in `folder`, then add it. `about` is kept in the suite's record."""

    def __init__(self, folder: Path, about: Mapping[str, Any]) -> None:
        self.folder, self.about = folder, dict(about)
        self.runs: dict[str, dict[str, Any]] = {}
        self.teach: list[str] = []

    def add_run(self, name: str, plan: Plan, spans: Sequence[Span], details: Mapping[str, Any] | None = None) -> None:
        """`spans` has each act's start and end. `details` are exported with the plan, and may replace its parts."""
        segments = [[start, end, act.step] for act, (start, end) in zip(plan.acts, spans, strict=True)]
        self.runs[name] = {"segments": segments, "mistakes": plan.mistakes, "correct": not plan.errors}
        _write_json((self.folder / name).with_suffix(PLAN_SUFFIX), {**plan.to_dict(), **(details or {})})

    def add_demonstration(self, name: str, segments: Sequence[tuple[float, float, str | None]]) -> None:
        self.runs[name] = {"segments": [list(segment) for segment in segments], "mistakes": {}, "correct": True}
        self.teach.append(name)

    def finish(self, procedure: Procedure) -> None:
        folds = [{"teach": self.teach, "test": [name for name in self.runs if name not in self.teach]}]
        (self.folder / "procedure.yaml").write_bytes(to_yaml(procedure).encode())
        _write_json(self.folder / "truth.json", {"folds": folds, "runs": self.runs})
        _write_json(self.folder / RECORD, {**self.about, "files": _hashes(self.folder)})


@contextmanager
def writing_suite(out: Path, procedure: Procedure, about: Mapping[str, Any]) -> Iterator[Suite]:
    """The suite appears whole or not at all. It replaces only an earlier simulation that nobody has changed."""
    target = task_folder(out, procedure)
    try:
        _check_replaceable(target)
        out.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=out, prefix=".stepwatch-") as scratch:
            suite = Suite(Path(scratch, "draft"), about)
            suite.folder.mkdir()
            yield suite
            suite.finish(procedure)
            _check_replaceable(target)
            if target.exists():
                target.rename(Path(scratch, "earlier"))
            shutil.move(suite.folder, target)
            suite.folder = target
    except OSError as error:
        raise SimulationError(f"cannot write {target}: {error.strerror}") from error


def _check_replaceable(target: Path) -> None:
    if target.is_symlink() or (target.exists() and not target.is_dir()):
        raise SimulationError(f"cannot write {target}: it exists and is not a folder; choose another --out")
    try:
        written = {RECORD: "", **json.loads((target / RECORD).read_bytes())["files"]}
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        written = {}
    for path in sorted(target.rglob("*")):
        name = path.relative_to(target).as_posix()
        if not path.is_dir() and (name not in written or (name != RECORD and written[name] != sha256_of(path))):
            raise SimulationError(
                f"cannot write {target}: {name} in it is not as `simulate` left it, and would be lost; "
                "move it, or choose another --out"
            )


def _hashes(folder: Path) -> dict[str, str]:
    return {
        path.relative_to(folder).as_posix(): sha256_of(path) for path in sorted(folder.rglob("*")) if path.is_file()
    }


def _write_json(path: Path, content: object) -> None:
    path.write_bytes(json.dumps(content, ensure_ascii=False).encode() + b"\n")
