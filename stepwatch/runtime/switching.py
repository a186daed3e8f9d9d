"""Has each camera follow what is switched on in the database, beside or in place of what the station's file names."""

from __future__ import annotations

import logging
import threading
from collections.abc import Mapping
from datetime import datetime

from stepwatch.engines.model_file import model_from_bytes
from stepwatch.pipelines.cycling import compile_for
from stepwatch.pipelines.setup import Setup
from stepwatch.protocols.errors import ModelError
from stepwatch.runtime.bench import Bench
from stepwatch.runtime.loops import Loop, describe
from stepwatch.runtime.repertoire import Repertoire
from stepwatch.storage import Store
from stepwatch.storage.switches import Switch, switched_on, switches_stamp

POLL_SECONDS = 1.0

log = logging.getLogger(__name__)


class Switching(Loop):
    """Models are loaded in the thread that turns it, and never in a camera's."""

    patience = 3600.0  # an encoder may have to be fetched and built

    def __init__(self, store: Store, benches: Mapping[str, Bench]) -> None:
        super().__init__("switches", POLL_SECONDS)
        self._store, self._benches = store, benches
        self._configured = {name: bench.repertoire for name, bench in benches.items()}
        self._in_use: dict[str, dict[int, Setup]] = {name: {} for name in benches}  # by the switch's id
        self._stamp: tuple[int, ...] = ()
        self._unusable: list[str] = []
        self._lock = threading.Lock()

    def problems(self) -> list[str]:
        return super().problems() + self._unusable

    def catch_up(self) -> None:
        """From any thread. What fails is a problem, and no error."""
        try:
            self.turn()
        except Exception as error:
            self.complain(error)

    def turn(self) -> None:
        with self._lock:
            if (stamp := switches_stamp(self._store)) == self._stamp:
                return
            wanted, unusable = self._placed(switched_on(self._store))
            for camera, switches in wanted.items():
                unusable += self._equip(camera, switches)
            for problem in set(unusable) - set(self._unusable):
                log.error("%s", problem)
            self._stamp, self._unusable = stamp, unusable

    def _placed(self, switches: list[Switch]) -> tuple[dict[str, dict[str, Switch]], list[str]]:
        """Each camera's switches by their procedures' names, where the later wins, and why others have no place."""
        wanted: dict[str, dict[str, Switch]] = {camera: {} for camera in self._benches}
        placeless = []
        for switch in switches:
            name = switch.procedure.name
            if switch.camera is not None:
                cameras = [switch.camera] * (switch.camera in wanted)
            else:
                having = [camera for camera in wanted if name in wanted[camera] | self._configured[camera].setups]
                cameras = list(wanted) if len(wanted) == 1 else having
            for camera in cameras:
                wanted[camera][name] = switch
            if not cameras:
                why = "it names no camera" if switch.camera is None else f"there is no camera {switch.camera!r}"
                placeless.append(f"switches: {_named(switch)} is not in use: {why}; there are {', '.join(wanted)}")
        return wanted, placeless

    def _equip(self, camera: str, switches: dict[str, Switch]) -> list[str]:
        """Gives the problems of the switches that cannot be used."""
        configured, before = self._configured[camera], self._in_use[camera]
        usable: dict[str, Setup] = {}
        failures: dict[str, Exception] = {}
        for name, switch in switches.items():
            if configured.model_times.get(name, 0.0) > _time_of(switch):
                log.info("camera %s: %r keeps its model file, which is newer than %s", camera, name, _named(switch))
                continue
            try:
                usable[name] = before.get(switch.id) or self._loaded(camera, switch)
            except Exception as error:
                failures[name] = error
        while clash := _clash(configured, usable):
            failures[clash[0]] = clash[1]
            del usable[clash[0]]
        self._in_use[camera] = {switches[name].id: setup for name, setup in usable.items()}
        if self._in_use[camera].keys() != before.keys():
            self._offer(camera, usable, switches)
        return [
            f"camera {camera}: {_named(switches[name])} is not in use: {describe(error)}"
            for name, error in failures.items()
        ]

    def _loaded(self, camera: str, switch: Switch) -> Setup:
        setup = self._configured[camera].setup_of(switch.procedure, model_from_bytes(switch.model, "its model"))
        _ = setup.eye and setup.eye.encoder
        compile_for({switch.procedure.name: setup})
        return setup

    def _offer(self, camera: str, usable: dict[str, Setup], switches: dict[str, Switch]) -> None:
        configured = self._configured[camera]
        offered = configured.having(configured.setups | usable)
        offered.load_encoders()
        self._benches[camera].offered = offered
        each = [_named(switches[name]) if name in usable else f"{name!r} from its file" for name in offered.setups]
        log.info("camera %s: from its next run on, it follows %s", camera, ", ".join(each) or "no procedure")


def _clash(configured: Repertoire, switched: dict[str, Setup]) -> tuple[str, Exception] | None:
    """A switch whose frame rate is not that of the camera's files, or else of its earliest switch."""
    first = next((setup for name, setup in configured.setups.items() if name not in switched), None)
    for name, setup in switched.items():
        try:
            configured.check_rate(setup, first := first or setup)
        except ModelError as error:
            return name, error
    return None


def _time_of(switch: Switch) -> float:
    return datetime.fromisoformat(switch.made_at.replace("Z", "+00:00")).timestamp()


def _named(switch: Switch) -> str:
    return f"version {switch.version} of {switch.procedure.name!r}"
