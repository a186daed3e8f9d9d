"""A debrief's VLM gets only spare processor time. There may be none, and the report must come all the same."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from stepwatch.engines.vlm import load_vlm
from stepwatch.engines.vlm.interface import Vlm
from stepwatch.pipelines.advice import Guarded, VlmChoice
from stepwatch.protocols.errors import VlmError

TOO_LATE = "the report could wait no longer than the station's `vlm_seconds`. `stepwatch debrief --vlm` asks the rest."


@contextmanager
def hurried_vlm(choice: VlmChoice, until: float) -> Iterator[Vlm | None]:
    """At `until`, on the monotonic clock, the question under way is given up, and no more are taken."""
    if not choice:
        yield None
        return
    with load_vlm(choice, background=True) as vlm:
        yield Guarded(vlm, lambda: _in_time(until, vlm.close))


@contextmanager
def _in_time(until: float, give_up: Callable[[], None]) -> Iterator[None]:
    if (left := until - time.monotonic()) <= 0:
        raise VlmError(TOO_LATE)
    alarm = threading.Timer(left, give_up)
    alarm.start()
    try:
        yield
    except VlmError:
        if time.monotonic() < until:
            raise
        raise VlmError(TOO_LATE) from None
    finally:
        alarm.cancel()
