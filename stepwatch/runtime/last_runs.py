"""Each camera's latest run that has ended, for its live page. Unlike the snapshot, it outlasts the next run's start."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from stepwatch.protocols.errors import NotFoundError
from stepwatch.runtime.loops import Loop
from stepwatch.runtime.web.link import LastRun
from stepwatch.storage import Store
from stepwatch.storage.reviews import review_of

POLL_SECONDS = 1.0  # any process may review a run, or forget it
LATEST = """SELECT id, shadow, (SELECT max(revision) FROM reports WHERE run = runs.id) AS revision
    FROM runs JOIN station_runs ON station_runs.run = id WHERE camera = ? AND own ORDER BY number DESC LIMIT 1"""


class Ended(NamedTuple):
    run: str
    shadow: bool
    revision: int | None = None  # the latest that may be shown


class LastRuns(Loop):
    """Only its own thread reads the database, so that a page never waits for that."""

    def __init__(self, store: Store, cameras: Iterable[str], in_shadow: Callable[[str], bool]) -> None:
        super().__init__("last runs", POLL_SECONDS)
        self._store, self._in_shadow = store, in_shadow
        self._ended = {
            camera: Ended(row["id"], bool(row["shadow"]), None if row["shadow"] else row["revision"])
            for camera in cameras
            for row in store.database.rows(LATEST, camera)
        }
        self._judged: dict[str, LastRun | None] = {}  # by the run's id; None once it is forgotten
        self.turn()

    def of(self, camera: str) -> LastRun | None:
        ended = self._ended.get(camera)
        return self._judged.get(ended.run, LastRun(ended.run, ended.shadow)) if ended else None

    def hear(self, event: dict[str, Any]) -> None:
        camera = event["camera"]
        if event["type"] == "run_ended":
            self._ended[camera] = Ended(event["run"], self._in_shadow(camera))
        elif event["type"] == "report_ready" and (ended := self._ended.get(camera)) and ended.run == event["run"]:
            self._ended[camera] = ended._replace(revision=event["report"]["revision"])
            self.wake()

    def turn(self) -> None:
        self._judged = {ended.run: self._read(ended) for ended in list(self._ended.values()) if ended.revision}

    def _read(self, ended: Ended) -> LastRun | None:
        try:
            report = self._store.report(ended.run, ended.revision)
        except NotFoundError:
            return None
        review = review_of(self._store, ended.run)
        found = [finding.explanation for finding in review.standing(report) if not finding.corrected]
        sentences = found or list(filter(None, [report.reason]))
        return LastRun(ended.run, ended.shadow, report.verdict, review.outcome(report), sentences)
