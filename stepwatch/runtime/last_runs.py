"""Each camera's latest run that has ended, for its live page. Unlike the snapshot, it outlasts the next run's start."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from stepwatch.runtime.web.link import LastRun
from stepwatch.storage import Store

LATEST = """SELECT id, shadow, (SELECT max(revision) FROM reports WHERE run = runs.id) AS revision
    FROM runs JOIN station_runs ON station_runs.run = id WHERE camera = ? AND own ORDER BY number DESC LIMIT 1"""


class LastRuns:
    def __init__(self, store: Store, cameras: Iterable[str], in_shadow: Callable[[str], bool]) -> None:
        self.of: dict[str, LastRun] = {}
        self._in_shadow = in_shadow
        for camera in cameras:
            for row in store.database.rows(LATEST, camera):
                last = LastRun(row["id"], bool(row["shadow"]))
                told = row["revision"] and not last.shadow
                self.of[camera] = last.having(store.report(last.run, row["revision"]).to_dict()) if told else last

    def hear(self, event: dict[str, Any]) -> None:
        camera = event["camera"]
        if event["type"] == "run_ended":
            self.of[camera] = LastRun(event["run"], self._in_shadow(camera))
        elif event["type"] == "report_ready" and (last := self.of.get(camera)) and last.run == event["run"]:
            self.of[camera] = last.having(event["report"])
