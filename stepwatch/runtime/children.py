"""Processes of low priority, which share no interpreter lock with the cameras and may crash alone.

Each request and each answer is one line of JSON.
"""

from __future__ import annotations

import json
import os
import queue
import subprocess
import sys
import threading
from typing import Any

NICENESS = 10
# With our own path, and not the working folder, whose files could stand in for any module.
# A group of its own keeps Ctrl-C away. In a session of its own, Linux would schedule its VLM as tracking's equal.
PROGRAM = """import importlib, os, sys
os.setpgrp()
module, count, *words = sys.argv[1:]
sys.path[:] = words[int(count):]
importlib.import_module(module).main(*words[:int(count)])"""


def start(module: str, *arguments: str) -> subprocess.Popen[bytes]:
    """Runs the module's `main`, which makes a `Parent`."""
    command = [sys.executable, "-c", PROGRAM, module, str(len(arguments)), *arguments, *sys.path]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)


class Parent:
    """The child's side. The child ends with its parent."""

    def __init__(self) -> None:
        os.nice(NICENESS)
        self._answers = os.dup(1)
        os.dup2(2, 1)  # whatever a library prints is no answer
        self._requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._telling = threading.Lock()
        threading.Thread(target=self._listen, daemon=True).start()

    def request(self) -> Any:
        return self._requests.get()

    def tell(self, answer: object) -> None:
        with self._telling, open(self._answers, "w", closefd=False) as answers:
            print(json.dumps(answer), file=answers)

    def _listen(self) -> None:
        try:
            for line in open(0, "rb", buffering=0, closefd=False):  # noqa: SIM115  sys.stdin's lock would hold up exit
                self._requests.put(json.loads(line))
        finally:
            os._exit(0)
