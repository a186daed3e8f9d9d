"""Follows a procedure on camera, live, and debriefs it afterwards. docs/python.md describes these names."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stepwatch.pipelines.asking import ask
    from stepwatch.pipelines.comparing import compare
    from stepwatch.pipelines.debriefing import debrief
    from stepwatch.pipelines.following import Follower, run
    from stepwatch.pipelines.rehearsing import rehearse
    from stepwatch.pipelines.teaching import teach
    from stepwatch.protocols.errors import BrokenRunError, StepwatchError
    from stepwatch.protocols.procedure import read_procedure
    from stepwatch.protocols.wire import AsyncControl, Control, Subscriber, subscribe
    from stepwatch.storage import Store

__all__ = [
    "AsyncControl",
    "BrokenRunError",
    "Control",
    "Follower",
    "StepwatchError",
    "Store",
    "Subscriber",
    "ask",
    "compare",
    "debrief",
    "read_procedure",
    "rehearse",
    "run",
    "subscribe",
    "teach",
]

# Imported on first use, so that a subscriber loads only pyzmq and msgpack.
_HOMES = {
    "AsyncControl": "protocols.wire",
    "BrokenRunError": "protocols.errors",
    "Control": "protocols.wire",
    "Follower": "pipelines.following",
    "StepwatchError": "protocols.errors",
    "Store": "storage",
    "Subscriber": "protocols.wire",
    "ask": "pipelines.asking",
    "compare": "pipelines.comparing",
    "debrief": "pipelines.debriefing",
    "read_procedure": "protocols.procedure",
    "rehearse": "pipelines.rehearsing",
    "run": "pipelines.following",
    "subscribe": "protocols.wire",
    "teach": "pipelines.teaching",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'stepwatch' has no attribute {name!r}")
    return getattr(importlib.import_module(f"stepwatch.{_HOMES[name]}"), name)
