"""Long work for the pages, such as teaching: one task at a time, each in a process of low priority."""

from __future__ import annotations

import json
import secrets
import subprocess
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from stepwatch.protocols.errors import NotFoundError, StationError
from stepwatch.runtime import children
from stepwatch.runtime.web import task_worker

MOST_WAITING, MOST_REMEMBERED = 8, 100


@dataclass
class Task:
    id: str
    kind: str
    about: str  # such as a lesson, so that its page finds the task again after a reload
    state: Literal["waiting", "running", "done", "failed", "cancelled"] = "waiting"
    doing: str = ""
    share: float | None = None  # of what it is doing
    result: Any = None
    error: str | None = None

    @property
    def over(self) -> bool:
        return self.state not in ("waiting", "running")


class Tasks:
    def __init__(self) -> None:
        self._tasks: dict[str, Task] = {}
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._lock, self._queue = threading.RLock(), ThreadPoolExecutor(1, "tasks")

    def submit(self, kind: str, about: str, work: Callable[..., Any], **arguments: Any) -> Task:
        """`work` is a module's function. It is given a `Progress` and the arguments, and it gives JSON."""
        request = json.dumps([f"{work.__module__}:{work.__name__}", arguments]).encode() + b"\n"
        with self._lock:
            if len(self.unfinished()) >= MOST_WAITING:
                raise StationError(f"{MOST_WAITING} tasks are waiting already; try again when one is done")
            for old in [key for key, task in self._tasks.items() if task.over][:-MOST_REMEMBERED]:
                del self._tasks[old]
            task = Task(secrets.token_hex(8), kind, about)
            self._tasks[task.id] = task
            self._queue.submit(self._run, task, request)
        return task

    def get(self, id: str) -> Task:
        if task := self._tasks.get(id):
            return task
        raise NotFoundError(f"there is no task {id[:40]!r}; tasks do not outlast a restart")

    def unfinished(self, about: str | None = None) -> list[Task]:
        with self._lock:
            return [task for task in self._tasks.values() if not task.over and about in (None, task.about)]

    def cancel(self, id: str) -> Task:
        with self._lock:
            if not (task := self.get(id)).over:
                task.state = "cancelled"
                if process := self._processes.get(id):
                    process.kill()
        return task

    def close(self) -> None:
        for task in self.unfinished():
            self.cancel(task.id)
        self._queue.shutdown()

    def _run(self, task: Task, request: bytes) -> None:
        try:
            with self._lock:
                if task.over:
                    return
                task.state, process = "running", children.start(task_worker.__name__)
                self._processes[task.id] = process
            with process:
                outcome = self._follow(task, process, request)
        except OSError as error:
            outcome = {"error": f"it could not be started: {error.strerror}"}
        with self._lock:
            self._processes.pop(task.id, None)
            if not task.over:
                task.result, task.error = outcome.get("result"), outcome.get("error")
                task.state = "failed" if task.error else "done"

    def _follow(self, task: Task, process: subprocess.Popen[bytes], request: bytes) -> dict[str, Any]:
        assert process.stdin
        assert process.stdout
        with suppress(BrokenPipeError):  # its status tells why
            process.stdin.write(request)
            process.stdin.flush()
        for message in (json.loads(line) for line in process.stdout if line.endswith(b"\n")):
            if "doing" not in message:
                return message
            task.doing, task.share = message["doing"], message["share"]
        return {"error": f"its process died with status {process.wait()}; the machine may be short of memory"}
