"""Stations to try things on, for the tests and for benchmarks/soak.py. Everything is on loopback."""

import json
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from unittest import mock

import httpx2
import numpy as np

from stepwatch.engines.model import Area
from stepwatch.engines.model_file import model_to_bytes
from stepwatch.pipelines.sources.video import Eye
from stepwatch.protocols.errors import WireError
from stepwatch.protocols.procedure.reader import read_procedure
from stepwatch.protocols.wire import Control
from stepwatch.runtime.config_file import read_config
from stepwatch.runtime.station import Station
from stepwatch.runtime.switchboard import Switchboard
from stepwatch.storage import Store
from stepwatch.storage.lessons import add_lesson
from stepwatch.storage.switches import switch_on
from stepwatch.storage.versions import add_version
from tests.commands.harness import COMMAND, PATIENCE, STEPS, query, wait_until
from tests.worlds import PAUSE, World, chain

RTSP_CAMERA = Path(__file__).parents[1] / "capture" / "rtsp_camera.py"
PASSWORD = "s3cr@t%2Fx"
SKIPPING = ["open", "close", "wipe"]
BREAK = PAUSE, 6
TEST_CARD = "gst:videotestsrc is-live=true pattern=ball ! video/x-raw,width=1280,height=720,framerate=8/1"


def taught_world(folder, **options):
    """Four brief steps, taught on made-up features."""
    folder.mkdir(exist_ok=True)
    world = World(folder, chain(*STEPS), **{"seconds": 1.5, "rate": 8} | options)
    return world.teach(STEPS, STEPS, STEPS, pause=0.25)


def sighted_world(folder, rate=2):
    """Its model looks through the real encoder, though it knows nothing of any real scene."""
    eye = Eye("dinov2-small", Area())
    width = len(eye.embed(np.zeros((eye.encoder.size, eye.encoder.size, 3), np.uint8)))
    world = taught_world(folder, width=width, seconds=4, rate=rate)
    world.model.write_bytes(model_to_bytes(replace(world.teaching.model, sight=eye.sight())))
    return world


def camera_on(world, source, **keys):
    return {"source": str(source), "procedure": str(world.procedure), "model": str(world.model), **keys}


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


class Site:
    """A folder with a station's file, its database and its ports."""

    def __init__(self, folder, cameras, **keys):
        self.file, self.database = folder / "station.toml", folder / "runs.db"
        self.publish, control, self.metrics, web = free_ports(4)
        self.control = Control(control, timeout=PATIENCE)
        self._probe = Control(control, timeout=1)
        self._listen = {"publish": self.publish, "control": control, "metrics": self.metrics, "web": web}
        self.address = f"http://127.0.0.1:{web}"
        self.log, self.events, self.notified = [], [], []
        self.configure(cameras, **keys)

    def configure(self, cameras, listen=(), **keys):
        """A key of `listen` that is None is left out."""
        listen = {key: value for key, value in (self._listen | dict(listen)).items() if value is not None}
        tables = {"name": "bench", "database": "runs.db", **keys, "listen": listen, "cameras": cameras}
        self.file.write_text("".join(f"{key} = {_toml(value)}\n" for key, value in tables.items()))

    @contextmanager
    def process(self, **options):
        """`stepwatch serve`, which is killed afterwards. What it prints gathers in `log`."""
        command = [*COMMAND, "serve", self.file]
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(command, text=True, **streams | options) as process:
            reader = threading.Thread(target=self.log.extend, args=[process.stdout])
            reader.start()
            try:
                yield process
            finally:
                process.kill()
                reader.join()

    def wait_for_start(self, process):
        def answers():
            assert process.poll() is None, "".join(self.log)
            with suppress(WireError):
                return self._probe.status()

        wait_until(answers)

    @contextmanager
    def station(self):
        """In this process, so that `events` can hold every event of its runs from the first."""
        events, stopping = self.events, threading.Event()

        class Overheard(Switchboard):
            def publish(self, event):
                events.extend([event] if event.run else [])
                super().publish(event)

        with mock.patch("stepwatch.runtime.station.Switchboard", Overheard), Station(read_config(self.file)) as station:
            watch = threading.Thread(target=station.watch, args=[stopping.is_set, self.notified.append])
            watch.start()
            try:
                yield station
            finally:
                stopping.set()
                watch.join()

    def client(self, **options):
        return httpx2.Client(base_url=self.address, timeout=PATIENCE, trust_env=False, **options)

    def switch_on(self, procedure, model, camera=None):
        """As the Teach page does, from another connection. Gives the lesson's id."""
        with Store(self.database) as store:
            lesson = add_lesson(store, read_procedure(procedure))
            switch_on(store, lesson.id, add_version(store, lesson, model, {}), camera)
        return lesson.id

    def camera(self, name="main"):
        return self.control.status()["cameras"][name]

    def told(self, kind, run=None):
        return [event for event in self.events if event.type == kind and run in (None, event.run)]

    def rows(self, sql):
        return query(self.database, sql)

    def logged(self, kind):
        rows = self.rows(f"SELECT body FROM events WHERE type = '{kind}' ORDER BY epoch, number")
        return [json.loads(body) for (body,) in rows]


@contextmanager
def rtsp_camera(*arguments):
    """A server's process, with its `port` and `address`. The arguments are a port, a width and a height."""
    command = [sys.executable, RTSP_CAMERA, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            process.port = int(process.stdout.readline())
            process.address = f"rtsp://admin:{PASSWORD}@127.0.0.1:{process.port}/silent"
            yield process
        finally:
            process.kill()


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {_toml(inner)}" for key, inner in value.items()) + "}"
    return f"[{', '.join(map(_toml, value))}]" if isinstance(value, list) else json.dumps(value)
