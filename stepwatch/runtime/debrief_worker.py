"""Debriefs in a process of their own."""

from __future__ import annotations

import json
import select
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from stepwatch.runtime import children
from stepwatch.runtime.loops import describe
from stepwatch.storage.database import may_pass
from stepwatch.storage.jobs import Job

LONGEST_JOB = 3600.0  # seconds


class Outcome(NamedTuple):
    error: str | None
    may_pass: bool = False  # the disk is to blame, and not the job


class Worker:
    """The station's side. The process is started when it is needed, and again after it has died."""

    def __init__(self, database: Path, vlm: bool | str) -> None:
        self._arguments = str(database.absolute()), json.dumps(vlm)
        self._process: subprocess.Popen[bytes] | None = None
        self._deadline = 0.0

    def begin(self, job: Job, ask_until: float) -> None:
        """The VLM is given until then, on the monotonic clock, which both processes share."""
        if not self._process or self._process.poll() is not None:
            self.close()
            self._process = children.start(__name__, *self._arguments)
        assert self._process.stdin
        self._deadline = time.monotonic() + LONGEST_JOB
        with suppress(BrokenPipeError):  # `outcome` tells of its death
            self._process.stdin.write(json.dumps([ask_until, *job]).encode() + b"\n")

    def outcome(self, seconds: float) -> Outcome | None:
        """None while it is still at work."""
        assert self._process
        assert self._process.stdout
        if not select.select([self._process.stdout], [], [], seconds)[0]:
            if time.monotonic() < self._deadline:
                return None
            self.close()
            return Outcome(f"it took more than {LONGEST_JOB:g} s")
        if (line := self._process.stdout.readline()).endswith(b"\n"):
            return Outcome(*json.loads(line))
        return Outcome(f"its process died with status {self._process.wait()}")

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with process:
                process.kill()


def main(database: str, vlm: str) -> None:
    signal.signal(signal.SIGTERM, lambda *_: None)  # systemd signals the whole group, and the last debriefs are to come
    parent = children.Parent()

    from threadpoolctl import threadpool_limits

    from stepwatch.pipelines.debriefing import debrief_once, debrief_stored
    from stepwatch.runtime.hurried_vlm import hurried_vlm
    from stepwatch.storage import Store

    with threadpool_limits(1, "blas"):
        while True:
            ask_until, *fields = parent.request()
            job = Job(*fields)
            try:
                with Store(database, create=False) as store, hurried_vlm(json.loads(vlm), ask_until) as asked:
                    (debrief_once if job.revision == 1 else debrief_stored)(store, job.run, asked)
                outcome = Outcome(None)
            except Exception as error:
                outcome = Outcome(describe(error), may_pass(error))
            parent.tell(outcome)
