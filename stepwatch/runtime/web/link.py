"""What the pages may ask of the station that they run in. Any thread may call."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from stepwatch.protocols.commands import Command
from stepwatch.protocols.events import Event, Snapshot
from stepwatch.protocols.procedure import Procedure
from stepwatch.protocols.report import Verdict
from stepwatch.storage.reviews import Outcome

if TYPE_CHECKING:
    import numpy as np


@dataclass(frozen=True)
class LastRun:
    run: str
    shadow: bool  # it ended in shadow, so no verdict will come
    verdict: Verdict | None = None  # until it is debriefed
    after_review: Outcome | None = None
    sentences: list[str] = field(default_factory=list)  # the mistakes that stand, or why it is inconclusive


class StationLink(Protocol):
    def status(self) -> dict[str, Any]:
        """As `stepwatch ctl status --json`."""

    def command(self, command: Command) -> dict[str, Any]: ...

    def listening(self, on_event: Callable[[dict[str, Any]], None]) -> AbstractContextManager[None]:
        """`on_event` is called in the station's own threads, and must not wait."""

    def snapshot(self) -> Snapshot: ...

    def present(self) -> list[Event]:
        """The snapshot's events."""

    def procedures(self, camera: str) -> list[Procedure]: ...

    def last_run(self, camera: str) -> LastRun | None: ...

    def picture(self, camera: str) -> np.ndarray | None:
        """The newest whole frame, in RGB, or None while no pictures come."""

    def start_recording(self, camera: str, path: Path) -> None:
        """Writes the camera's frames to an MP4 file. No run begins at that camera meanwhile.

        It is refused during a run, and returns with the first frame. After 30 minutes the recording ends by itself.
        """

    def stop_recording(self, camera: str) -> float:
        """Gives the seconds recorded, once the file is whole, even if the recording has ended by itself."""

    def reload_procedures(self) -> None:
        """Takes up what the database says is switched on. A run under way keeps the model that it began with."""
