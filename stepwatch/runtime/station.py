"""Puts a station together, watches over its threads, and takes it apart in order."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from threadpoolctl import threadpool_limits

from stepwatch.pipelines.advice import Adviser, opened_vlm
from stepwatch.protocols.commands import Command
from stepwatch.protocols.wire.binding import require_keys
from stepwatch.protocols.wire.keys import STATION, admitted, own_keys
from stepwatch.runtime.access import token_for
from stepwatch.runtime.bench import Bench
from stepwatch.runtime.camera import Camera
from stepwatch.runtime.config import MqttConfig, StationConfig
from stepwatch.runtime.control import Control
from stepwatch.runtime.debriefs import Debriefs
from stepwatch.runtime.frontage import Door, Link
from stepwatch.runtime.herald import Herald
from stepwatch.runtime.http_server import HttpServer
from stepwatch.runtime.last_runs import LastRuns
from stepwatch.runtime.loops import Loop
from stepwatch.runtime.monitoring import monitor
from stepwatch.runtime.mqtt import MqttBridge
from stepwatch.runtime.repertoire import Repertoire, blaming
from stepwatch.runtime.shared import Shared
from stepwatch.runtime.spool import Spool
from stepwatch.runtime.switchboard import Switchboard
from stepwatch.runtime.switching import Switching
from stepwatch.runtime.upkeep import Upkeep
from stepwatch.storage import Store
from stepwatch.storage.liveness import station_lock

WATCH_SECONDS = 0.25

log = logging.getLogger(__name__)


class Station:
    """Making it checks the configuration against its files. It runs within `with`, where `watch` looks after it."""

    def __init__(self, config: StationConfig) -> None:
        self.config = config
        self.repertoires = {name: Repertoire(name, own, config.precision) for name, own in config.cameras.items()}
        for key in "publish", "control":
            with blaming(f"listen.{key}"):
                require_keys(getattr(config.listen, key), config.listen.keys)
        if config.listen.keys:
            with blaming("listen.keys"):
                own_keys(config.listen.keys, STATION)
                admitted(config.listen.keys)
        with blaming("listen.metrics"):
            self._token = token_for(config.listen.metrics, config.listen.keys)
        with blaming("listen.web"):
            self.door = Door(config.listen)
        self.web: str | None = None  # the pages' address
        self._cameras: dict[str, Camera] = {}
        self._loops: list[Loop] = []
        self._others: list[Switchboard | MqttBridge] = []
        self._began = time.monotonic()

    def __enter__(self) -> Station:
        with ExitStack() as stack:
            self._assemble(stack)
            self._running = stack.pop_all()
        endpoints = self.switchboard.endpoint, self.switchboard.control_endpoint
        log.info("station %s: events on %s, commands on %s", self.config.name, *endpoints)
        return self

    def __exit__(self, *exception: object) -> None:
        for camera in self._cameras.values():
            camera.stop()
        self._running.close()

    def watch(self, stopping: Callable[[], bool], notify: Callable[[str], None]) -> None:
        """Until `stopping`. `notify` gets systemd's messages."""
        notify("READY=1")
        said, stuck = "", set[str]()
        while not stopping():
            for camera in self._cameras.values():
                camera.look_in()
            known, stuck = stuck, set(self._stuck())
            for name in stuck - known:  # or the watchdog's restart would leave no word of its cause
                log.error("%s: its thread is stuck", name)
            if not stuck:
                notify("WATCHDOG=1")
            if (summary := next(iter(self._problems()), "healthy")) != said:
                notify(f"STATUS={' '.join((said := summary).split())}")
            time.sleep(WATCH_SECONDS)
        log.info("station %s: stopping", self.config.name)
        notify("STOPPING=1")

    def status(self) -> dict[str, Any]:
        problems = self._problems()
        return {
            "station": self.config.name,
            "healthy": not problems,
            "problems": problems,
            "uptime": round(time.monotonic() - self._began, 3),
            "web": self.web,
            "jobs_waiting": self._debriefs.waiting,
            "incomplete_runs": self._spool.store.incomplete_runs,
            "kept": self._upkeep.status(),
            "verdicts": dict(self._herald.verdicts),
            "findings": dict(self._herald.findings),
            "cameras": {name: camera.status() for name, camera in self._cameras.items()},
        }

    def _assemble(self, stack: ExitStack) -> None:
        """They stop in the reverse order: runs end, are stored and debriefed, and their reports go out."""
        config, listen = self.config, self.config.listen
        stack.enter_context(station_lock(config.database))
        store = stack.enter_context(Store(config.database))
        # The matrices here are small, and spare BLAS threads would only spin on the encoder's cores.
        stack.enter_context(threadpool_limits(1, "blas"))
        for repertoire in self.repertoires.values():
            repertoire.load_encoders()
        with blaming("vlm"):
            vlm = stack.enter_context(opened_vlm(config.vlm, background=True))
        adviser = stack.enter_context(Adviser(vlm)) if vlm else None

        self._spool = Spool(config.database, in_shadow=self._in_shadow, on_ended=lambda: self._debriefs.wake())
        stack.callback(self._spool.store.database.close)  # if the spool is never started
        with blaming("listen"):
            board = self.switchboard = Switchboard(
                store,
                station=config.name,
                publish=listen.publish,
                control=listen.control,
                keys=listen.keys,
                status=self.status,
                on_command=self._command,
            )
        self._herald = herald = Herald(store, board, self._in_shadow)
        self._debriefs = Debriefs(store, config.vlm, config.vlm_seconds, herald.wake)
        self._upkeep = Upkeep(store, config.keep)
        shared = Shared(
            config.name,
            self._spool.store,
            board.publish,
            herald.run_began,
            herald.run_ended,
            adviser,
            config.keep.video,
        )
        for name, camera in config.cameras.items():
            shadow = config.shadow if camera.shadow is None else camera.shadow
            bench = Bench(name, camera, self.repertoires[name], shared, shadow=shadow)
            self._cameras[name] = Camera(camera, bench)
        benches = {name: camera.bench for name, camera in self._cameras.items()}
        self._control = Control(benches, store, self._spool.store, self._debriefs.wake)
        switching, last_runs = Switching(store, benches), LastRuns(store, benches, self._in_shadow)
        self._loops = [self._upkeep, herald, self._debriefs, self._spool, switching, last_runs]
        self._loops += self._cameras.values()
        self.link = Link(board, self._control, self._cameras, switching, last_runs)

        self._others = [stack.enter_context(board)]
        stack.enter_context(board.listening(last_runs.hear))
        switching.catch_up()
        if config.mqtt:
            self._others.append(stack.enter_context(self._bridge(config.mqtt)))
        with blaming("listen.metrics"):
            stack.enter_context(HttpServer(monitor(self.status, self._token), listen.metrics))
        pages = stack.enter_context(ExitStack())  # opened before the cameras, so that a refusal leaves no run behind
        with blaming("listen.web"):
            self.web = self.door.open(pages, config, self.link)
        for loop in self._loops:
            stack.enter_context(loop)
        stack.callback(pages.close)

    def _bridge(self, mqtt: MqttConfig) -> MqttBridge:
        password = mqtt.password.get_secret_value() if mqtt.password else None
        port = mqtt.port or (8883 if mqtt.tls or mqtt.ca_file else 1883)
        options = mqtt.model_dump(exclude={"password", "port"})
        with blaming("mqtt"):
            return MqttBridge(self.switchboard, password=password, port=port, **options)

    def _command(self, command: Command) -> dict[str, Any]:
        return self._control.carry_out(command)

    def _in_shadow(self, camera: str) -> bool:
        return self._cameras[camera].bench.shadow if camera in self._cameras else self.config.shadow

    def _stuck(self) -> list[str]:
        stuck = [loop.name for loop in self._loops if not loop.alive()]
        return stuck + ["switchboard"] * (not self.switchboard.alive())

    def _problems(self) -> list[str]:
        problems = [problem for loop in self._loops for problem in loop.problems()]
        problems += filter(None, [other.problem for other in self._others])
        return problems + [f"{name}: its thread is stuck" for name in self._stuck()]
