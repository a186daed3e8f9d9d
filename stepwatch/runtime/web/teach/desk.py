"""What the teach pages hold in memory: each lesson's newest task, and the recordings under way."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Path, Request

from stepwatch.pipelines.lessons.footage import INCOMING, LONGEST_SECONDS, refuse_unless_room
from stepwatch.pipelines.lessons.scratch import Scratch, sweep
from stepwatch.protocols.errors import StationError, StepwatchError
from stepwatch.runtime.web.site import Site
from stepwatch.runtime.web.tasks import Task
from stepwatch.runtime.web.teach import work
from stepwatch.storage.demonstrations import refuse_if_full
from stepwatch.storage.lessons import load_lesson

POLL_SECONDS = 0.1
LARGEST_ID = 2**63 - 1

Id = Annotated[int, Path(ge=1, le=LARGEST_ID)]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Recording:
    camera: str
    scratch: Scratch
    began: float
    limit: threading.Timer


class Desk:
    def __init__(self, site: Site) -> None:
        self.site, self.store, self.lock = site, site.store, threading.RLock()
        self.newest: dict[int, Task] = {}  # so that a page which opens after a failure still tells of it
        self.recordings: dict[int, Recording] = {}

    def submit(self, lesson: int, job: Callable[..., Any], scratch: Scratch | None = None, **arguments: Any) -> Task:
        """The scratch folder goes when the task is over, however it ends. A teaching is not queued twice."""
        arguments |= {"database": str(self.store.database.file), "lesson": lesson}
        with self.lock:
            newest = self.newest.get(lesson)
            if job is work.teach and newest and (newest.kind, newest.state) == ("teach", "waiting"):
                return newest
            try:
                arguments |= {"scratch": str(scratch.folder)} if scratch else {}
                task = self.newest[lesson] = self.site.tasks.submit(job.__name__, str(lesson), job, **arguments)
            except BaseException:
                if scratch:
                    scratch.close()
                raise
        if scratch:
            threading.Thread(target=_close_after, args=(task, scratch), name="scratch").start()
        return task

    def start_recording(self, lesson: int, camera: str) -> None:
        """It stops by itself at the limit, since a forgotten one would keep the camera from following runs."""
        station = self.site.running_station()
        with self.lock:
            refuse_if_full(self.store, load_lesson(self.store, lesson).id)
            if lesson in self.recordings:
                raise StationError("a demonstration of this lesson is being recorded already")
            scratch = Scratch(self.store)
            try:
                refuse_unless_room("the recording", scratch.folder)
                station.start_recording(camera, scratch.folder / INCOMING)
            except BaseException:
                scratch.close()
                raise
            limit = threading.Timer(LONGEST_SECONDS, self._stop_at_limit, [lesson])
            limit.daemon, self.recordings[lesson] = True, Recording(camera, scratch, time.monotonic(), limit)
            limit.start()

    def keep_recording(self, lesson: int) -> Task:
        recording = self._stop(lesson)
        name = f"{recording.camera}, {time.strftime('%Y-%m-%d %H:%M')}"
        return self.submit(lesson, work.add_video, recording.scratch, name=name)

    def discard_recording(self, lesson: int) -> None:
        with suppress(StepwatchError):  # there is none, or nothing was recorded
            self._stop(lesson).scratch.close()

    def sweep(self) -> None:
        with suppress(StepwatchError):  # a page is shown even from a database that cannot be written
            sweep(self.store)

    def _stop(self, lesson: int) -> Recording:
        with self.lock:
            if not (recording := self.recordings.pop(lesson, None)):
                raise StationError("no demonstration of this lesson is being recorded")
        recording.limit.cancel()
        try:
            self.site.running_station().stop_recording(recording.camera)
        except BaseException:
            recording.scratch.close()
            raise
        return recording

    def _stop_at_limit(self, lesson: int) -> None:
        try:
            self.keep_recording(lesson)
        except StepwatchError as error:
            log.warning("a recording could not be kept: %s", error)


def _close_after(task: Task, scratch: Scratch) -> None:
    while True:
        over = task.over
        time.sleep(POLL_SECONDS)  # once more afterwards, for a process that is being killed
        if over:
            return scratch.close()


async def _desk(request: Request) -> Desk:
    if not hasattr(state := request.app.state, "desk"):
        state.desk = Desk(state.site)
    return state.desk


TheDesk = Annotated[Desk, Depends(_desk)]
