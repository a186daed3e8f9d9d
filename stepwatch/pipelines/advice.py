"""Ways to hold a VLM, so that nothing has to wait for it."""

from __future__ import annotations

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext

import numpy as np

from stepwatch.engines.arrays import Floats
from stepwatch.engines.vlm import load_vlm
from stepwatch.engines.vlm.interface import Choice, Vlm
from stepwatch.protocols.errors import VlmError

MOST_WAITING = 8
DEADLINE = 60.0  # seconds that a question may wait; the debrief asks those that were dropped

VlmChoice = bool | str  # none, the default one, or a name

log = logging.getLogger(__name__)


def opened_vlm(choice: VlmChoice, *, background: bool = False) -> AbstractContextManager[Vlm | None]:
    return load_vlm(choice, background=background) if choice else nullcontext()


class Adviser:
    """A context manager that puts questions to a VLM in turn, from a thread. When it is behind, the oldest go."""

    def __init__(self, vlm: Vlm) -> None:
        self.vlm = vlm
        self._waiting: deque[tuple[float, Callable[[], None]]] = deque(maxlen=MOST_WAITING)
        self._change, self._closed = threading.Condition(), False

    def __enter__(self) -> Adviser:
        threading.Thread(target=self._work, name="adviser", daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        with self._change:
            self._closed = True
            self._change.notify()

    def submit(self, asking: Callable[[], None]) -> None:
        with self._change:
            self._waiting.append((time.monotonic() + DEADLINE, asking))
            self._change.notify()

    def _work(self) -> None:
        while True:
            with self._change:
                self._change.wait_for(lambda: self._closed or self._waiting)
                if self._closed:
                    return
                deadline, asking = self._waiting.popleft()
            try:
                if time.monotonic() < deadline:
                    asking()
            except Exception as error:  # this thread serves every camera
                if not self._closed:
                    log.warning("A question to the VLM went unanswered: %s", error)


class Guarded:
    """A VLM whose every question is asked within `guard()`, which may refuse it."""

    def __init__(self, vlm: Vlm, guard: Callable[[], AbstractContextManager[object]]) -> None:
        self._vlm, self._guard, self.identity = vlm, guard, vlm.identity

    def choose(self, pictures: Sequence[np.ndarray], choices: Sequence[Choice]) -> list[Floats]:
        with self._guard():
            return self._vlm.choose(pictures, choices)

    def write(self, pictures: Sequence[np.ndarray], prompt: str, *, grammar: str | None = None, most: int = 48) -> str:
        with self._guard():
            return self._vlm.write(pictures, prompt, grammar=grammar, most=most)


class Heeding(Guarded):
    """A VLM that takes no more questions once `stopped()` is true."""

    def __init__(self, vlm: Vlm, stopped: Callable[[], bool]) -> None:
        def unless_stopped() -> AbstractContextManager[None]:
            if stopped():
                raise VlmError("it was interrupted. `stepwatch debrief --vlm` asks the rest.")
            return nullcontext()

        super().__init__(vlm, unless_stopped)
