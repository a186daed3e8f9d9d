"""Carries out the commands that a station is sent."""

from __future__ import annotations

import logging
from collections.abc import Callable, Mapping
from typing import Any, cast

from stepwatch.protocols.advice import MarkKind
from stepwatch.protocols.commands import Command
from stepwatch.protocols.errors import StationError
from stepwatch.runtime.bench import BUSY_SECONDS, Bench
from stepwatch.runtime.spool import SpooledStore
from stepwatch.storage import Store, jobs
from stepwatch.storage.marks import label_run, mark_step
from stepwatch.storage.retention import pruned_at
from stepwatch.storage.runs import run_row

FOR_ALL_CAMERAS = "pause", "resume", "shadow"
LAST_ENDED = """SELECT id FROM runs JOIN station_runs ON station_runs.run = id
    WHERE camera = ? AND own AND status != 'running' ORDER BY number DESC LIMIT 1"""

log = logging.getLogger(__name__)


class Control:
    def __init__(
        self, benches: Mapping[str, Bench], store: Store, spooled: SpooledStore, on_job: Callable[[], None]
    ) -> None:
        self._benches, self._store, self._spooled, self._on_job = benches, store, spooled, on_job

    def carry_out(self, command: Command) -> dict[str, Any]:
        result = self._carry_out(command)
        log.info("command %s: %s", command.name, result)
        return result

    def _carry_out(self, command: Command) -> dict[str, Any]:
        if command.name in FOR_ALL_CAMERAS:
            benches = [self._bench(command.camera)] if command.camera else list(self._benches.values())
            for bench in benches:
                if command.name == "shadow":
                    bench.set_shadow(on=command.on)
                else:
                    bench.pause(on=command.name == "pause")
            return {"cameras": [bench.name for bench in benches]}
        if command.run is None:
            return self._at_bench(self._bench(command.camera), command)
        return self._for_run(self._last_run(command.camera) if command.run == "last" else command.run, command)

    def _for_run(self, given: str, command: Command) -> dict[str, Any]:
        """By its whole id first, since a run under way needs no database."""
        for bench in self._benches.values():
            if (run := bench.run) and run.id == given:
                with bench.turn() as still:
                    if still is run:
                        return self._at_bench(bench, command)
        if not self._spooled.wait_for(given, BUSY_SECONDS):
            raise StationError(f"run {given} is not stored yet; try again")
        whole = self._store.resolve_run(given)
        return self._revise(whole, command) if whole == given else self._for_run(whole, command)

    def _last_run(self, camera: str | None) -> str:
        """Never the one under way, where a late confirmation would hide a skip."""
        bench = self._bench(camera)
        with bench.turn():
            if bench.last_run:
                return bench.last_run
        rows = self._store.database.rows(LAST_ENDED, bench.name)
        if not rows:
            raise StationError(f"no run has ended at camera {bench.name}")
        return rows[0]["id"]

    def _bench(self, camera: str | None) -> Bench:
        if camera is None and len(self._benches) == 1:
            return next(iter(self._benches.values()))
        if camera is None or camera not in self._benches:
            what = "say which camera" if camera is None else f"there is no camera {camera!r}"
            raise StationError(f"{what}; there are {', '.join(self._benches)}")
        return self._benches[camera]

    def _at_bench(self, bench: Bench, command: Command) -> dict[str, Any]:
        with bench.turn() as run:
            if command.name == "start":
                bench.start(command.procedure)
            elif command.name == "choose":
                bench.choose(command.procedure)
            elif command.name == "label":
                bench.label(command.labels)
            elif run is None:
                raise StationError(f"no run is under way at camera {bench.name}")
            elif command.name == "stop":
                bench.end("finished")
            else:
                run.mark(str(command.step), cast(MarkKind, command.name), command.by)
            run = run or bench.run
        return {"camera": bench.name, "run": run and run.id}

    def _revise(self, run: str, command: Command) -> dict[str, Any]:
        """A change to an ended run is stored before it is answered, in one transaction with its job."""
        database = self._store.database
        row = run_row(database, run)
        if row["status"] == "running":
            raise StationError(f"run {run} is under way in another program")
        if command.camera not in (None, row["camera"]):
            raise StationError(f"run {run} is of camera {row['camera']}, not {command.camera}")
        with database.transaction():
            if command.name == "label":
                label_run(self._store, run, command.labels)
            else:
                mark = cast(MarkKind, command.name)
                mark_step(self._store, run, row["duration"], str(command.step), mark, command.by)
            if not pruned_at(self._store, run):  # such a run takes no mark, and its report shows a label regardless
                jobs.request_revision(database, run)
        self._on_job()
        return {"camera": row["camera"], "run": run}
