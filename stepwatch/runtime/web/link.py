"""What the pages may ask of the station that they run in. Any thread may call."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from stepwatch.protocols.commands import Command

if TYPE_CHECKING:
    import numpy as np


class StationLink(Protocol):
    def status(self) -> dict[str, Any]:
        """As `stepwatch ctl status --json`."""

    def command(self, command: Command) -> dict[str, Any]: ...

    def listening(self, on_event: Callable[[dict[str, Any]], None]) -> AbstractContextManager[None]:
        """`on_event` is called in the station's own threads, and must not wait."""

    def picture(self, camera: str) -> np.ndarray | None:
        """The newest whole frame, in RGB, or None while no pictures come."""

    def start_recording(self, camera: str, path: Path) -> None:
        """Writes the camera's frames to an MP4 file. No run begins at that camera meanwhile."""

    def stop_recording(self, camera: str) -> float:
        """Gives the seconds recorded, once the file is whole."""

    def reload_procedures(self) -> None:
        """Takes up what the database says is switched on. A run under way keeps the model that it began with."""
