"""Numbers, publishes and logs a station's events, and keeps its heartbeat and its control socket going."""

from __future__ import annotations

import logging
import math
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from stepwatch.protocols.commands import Command
from stepwatch.protocols.events import UNNUMBERED, Event, Heartbeat, Position, Snapshot, about_station
from stepwatch.protocols.wire import DEFAULT_CONTROL, DEFAULT_ENDPOINT, Publisher
from stepwatch.protocols.wire.binding import require_keys
from stepwatch.protocols.wire.framing import to_frames, unpack
from stepwatch.runtime.switchboard.desk import Desk
from stepwatch.runtime.switchboard.journal import Journal
from stepwatch.runtime.switchboard.present import Present
from stepwatch.runtime.switchboard.replay import Page, replay
from stepwatch.storage import Store
from stepwatch.storage.events import Entry

HEARTBEAT_SECONDS = 1.0
TURN_SECONDS = 0.1
STUCK_SECONDS = 10.0

logger = logging.getLogger(__name__)


class Switchboard:
    """It binds and may publish once it is made. It beats and answers from `with` on, when `status` is ready."""

    def __init__(
        self,
        store: Store,
        *,
        station: str,
        publish: str | int = DEFAULT_ENDPOINT,
        control: str | int = DEFAULT_CONTROL,
        keys: Path | None = None,
        status: Callable[[], dict[str, Any]],
        on_command: Callable[[Command], dict[str, Any]],
    ) -> None:
        for endpoint in (publish, control):
            require_keys(endpoint, keys)
        self.store, self.station, self._status = store, station, status
        self._present = Present()
        self._listeners: list[Callable[[dict[str, Any]], None]] = []
        self._numbering = threading.Lock()  # events leave in the order of their numbers
        self._stopping, self._closed = threading.Event(), False
        self._turned = time.monotonic()
        with ExitStack() as stack:
            self._publisher = stack.enter_context(Publisher(publish, keys=keys))
            self._desk = Desk(
                control,
                keys,
                status=self.status,
                snapshot=lambda: self.snapshot().to_dict(),
                replay=self.replay,
                on_command=on_command,
            )
            stack.callback(self._desk.close)
            self._journal = Journal(store.database, station)
            stack.pop_all()
        self.endpoint, self.control_endpoint = self._publisher.endpoint, self._desk.endpoint
        self._thread = threading.Thread(target=self._serve, name="switchboard", daemon=True)

    def __enter__(self) -> Switchboard:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join()
        self._desk.close()  # first, as the command under way may still publish
        self._beat()
        with self._numbering:
            self._closed = True
        self._journal.close()
        self._publisher.close()

    def publish(self, event: Event) -> None:
        """From any thread. It never waits for a subscriber or the disk, and never raises."""
        try:
            with self._numbering:
                if self._closed:
                    return
                epoch, number = self._journal.head
                is_numbered = event.type not in UNNUMBERED
                event = replace(event, epoch=epoch, number=number + is_numbered)
                frames = to_frames(event)
                message = unpack(frames[1])
                if is_numbered:
                    self._journal.append(Entry.of(message))
                self._publisher.send_frames(frames)
                self._present.add(event)
                for listener in self._listeners:
                    listener(message)
        except Exception:  # tracking matters more than one event
            logger.exception("A %s event could not be published", event.type)

    @contextmanager
    def listening(self, on_event: Callable[[dict[str, Any]], None]) -> Iterator[None]:
        """`on_event` gets each event in order, in the thread that publishes it, and must not wait."""
        with self._numbering:
            self._listeners.append(on_event)
        try:
            yield
        finally:
            with self._numbering:
                self._listeners.remove(on_event)

    @property
    def problem(self) -> str | None:
        """Why events cannot be logged."""
        return self._journal.problem

    @property
    def position(self) -> Position:
        """Of the last numbered event."""
        return self._journal.head

    def alive(self) -> bool:
        return self._thread.is_alive() and self._journal.alive() and time.monotonic() - self._turned < STUCK_SECONDS

    def next_seq(self, run: str) -> int:
        """For a run that has ended, here or in an earlier process: beyond any seq that it may have published."""
        return self._journal.next_seq(run)

    def status(self) -> dict[str, Any]:
        try:
            return self._status()
        except Exception:  # subscribers still need their heartbeats
            logger.exception("The station's status failed")
            return {"station": self.station, "healthy": False, "problems": ["The status failed; the log says why."]}

    def present(self) -> list[Event]:
        with self._numbering:
            return self._present.events()

    def snapshot(self) -> Snapshot:
        with self._numbering:
            common, events = about_station(self.station, self.position), self._present.events()
        return Snapshot(**common, status=self.status(), events=[event.to_dict() for event in events])

    def replay(self, after: Position, types: Collection[str] = ()) -> Page:
        return replay(self._journal, after, types)

    def _beat(self) -> None:
        common = about_station(self.station, None)
        self.publish(Heartbeat(**common, control=self.control_endpoint, status=self.status()))

    def _serve(self) -> None:
        beaten = -math.inf
        while not self._stopping.is_set():
            self._turned = time.monotonic()
            if self._turned - beaten >= HEARTBEAT_SECONDS:
                beaten = self._turned
                self._beat()
            self._desk.turn(TURN_SECONDS)
