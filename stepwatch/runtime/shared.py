"""What a station lends to each of its benches."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from stepwatch.pipelines.advice import Adviser
from stepwatch.pipelines.narration import OnEvent
from stepwatch.pipelines.run import Run
from stepwatch.runtime.spool import SpooledStore


@dataclass(frozen=True)
class Shared:
    station: str
    store: SpooledStore
    publish: OnEvent
    on_begin: Callable[[Run], None]
    on_end: Callable[[Run], None]
    adviser: Adviser | None
    keep_video: bool
