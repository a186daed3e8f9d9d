"""The station as its pages see it, and where they are served."""

from __future__ import annotations

import errno
import logging
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from stepwatch.protocols.commands import Command
from stepwatch.protocols.errors import NotFoundError, StationError
from stepwatch.protocols.events import Event, Snapshot
from stepwatch.protocols.procedure import Procedure
from stepwatch.runtime.access import token_for
from stepwatch.runtime.camera import Camera
from stepwatch.runtime.config import ListenConfig, StationConfig
from stepwatch.runtime.control import Control
from stepwatch.runtime.last_runs import LastRuns
from stepwatch.runtime.switchboard import Switchboard
from stepwatch.runtime.switching import Switching
from stepwatch.runtime.web.link import LastRun

TAKING_SECONDS, POLL_SECONDS = 3.0, 0.02  # a camera takes up a switch at its next frame

log = logging.getLogger(__name__)


class Door:
    """Making it checks the configuration. One written before there were pages is never refused because of them."""

    def __init__(self, listen: ListenConfig) -> None:
        self.endpoint, self.why_shut = listen.web, "`listen.web` is false"
        self._named = "web" in listen.model_fields_set
        try:
            self._token = token_for(listen.web, listen.keys, here_too=True) if listen.web else None
        except StationError as error:
            if self._named:
                raise
            self.endpoint, self.why_shut = None, f"{error}; `stepwatch keys DIR` makes the files that are missing"

    def open(self, stack: ExitStack, config: StationConfig, link: Link) -> str | None:
        """Gives the pages' address."""
        if self.endpoint is None:
            log.log(logging.INFO if self._named else logging.WARNING, "the pages are off: %s", self.why_shut)
            return None
        from stepwatch.runtime.web.app import serving

        def serve(listen: str) -> str:
            server = serving(config.database, listen, self._token, station=link, vlm=config.vlm)
            return stack.enter_context(server).address

        try:
            address = serve(self.endpoint)
        except StationError as error:
            if self._named or getattr(error.__cause__, "errno", None) != errno.EADDRINUSE:
                raise
            log.warning("%s is taken, so the pages take a free port; `listen.web` names a fixed one", self.endpoint)
            address = serve("0")
        log.info("the pages are at %s", address)
        return address


@dataclass(frozen=True)
class Link:
    """A `StationLink`."""

    _board: Switchboard
    _control: Control
    _cameras: Mapping[str, Camera]
    _switching: Switching
    _last_runs: LastRuns

    def status(self) -> dict[str, Any]:
        return self._board.status()

    def command(self, command: Command) -> dict[str, Any]:
        return self._control.carry_out(command)

    def listening(self, on_event: Callable[[dict[str, Any]], None]) -> AbstractContextManager[None]:
        return self._board.listening(on_event)

    def snapshot(self) -> Snapshot:
        return self._board.snapshot()

    def present(self) -> list[Event]:
        return self._board.present()

    def procedures(self, camera: str) -> list[Procedure]:
        return [setup.graph.procedure for setup in self._camera(camera).bench.repertoire.setups.values()]

    def last_run(self, camera: str) -> LastRun | None:
        return self._last_runs.of(camera)

    def picture(self, camera: str) -> np.ndarray | None:
        return self._camera(camera).picture()

    def start_recording(self, camera: str, path: Path) -> None:
        if self.picture(camera) is None:
            raise StationError(f"camera {camera} gives no pictures, so nothing can be recorded")
        self._camera(camera).recorder.start(path)

    def stop_recording(self, camera: str) -> float:
        return self._camera(camera).recorder.stop()

    def reload_procedures(self) -> None:
        self._switching.catch_up()
        benches, until = [camera.bench for camera in self._cameras.values()], time.monotonic() + TAKING_SECONDS
        while any(bench.switching and not bench.run for bench in benches) and time.monotonic() < until:
            time.sleep(POLL_SECONDS)

    def _camera(self, name: str) -> Camera:
        if name not in self._cameras:
            raise NotFoundError(f"there is no camera {name[:64]!r}; there are {', '.join(self._cameras)}")
        return self._cameras[name]
