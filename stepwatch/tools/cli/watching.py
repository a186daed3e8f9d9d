"""A terminal's part in a run: what it shows, the event file, and the keys and signals that end the run."""

from __future__ import annotations

import json
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TextIO

import click

from stepwatch.pipelines.following import Follower
from stepwatch.pipelines.narration import OnEvent
from stepwatch.pipelines.sources.source import Source
from stepwatch.pipelines.sources.traces import TypedTrace
from stepwatch.protocols.display import printable
from stepwatch.protocols.errors import StepwatchError
from stepwatch.protocols.events import Event, RunEnded
from stepwatch.protocols.report import Report
from stepwatch.tools.cli import keyboard
from stepwatch.tools.cli.checklist import Checklist
from stepwatch.tools.cli.progress import FileProgress

SIGNALS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
EVENT_OPENING = b'{"type": '


class Watching:
    def __init__(self) -> None:
        self.signalled = False
        self._follower: Follower
        self._file: TextIO | None = None
        self._display = ExitStack()
        self._show: OnEvent | None = None
        self._reads_keys = self._cycles = False
        self._name = ""
        self._noted: set[str] = set()

    @contextmanager
    def attached(self, follower: Follower, event_file: Path | None) -> Iterator[None]:
        self._follower = follower
        with ExitStack() as stack:
            if event_file:
                with _writing(event_file):
                    self._file = event_file.open("w", encoding="utf-8", buffering=1)
                stack.callback(self._close_file)
            for number in SIGNALS:
                if signal.getsignal(number) != signal.SIG_IGN or number != signal.SIGHUP:  # as under nohup
                    stack.callback(signal.signal, number, signal.signal(number, self._interrupt))
            yield

    def reports(self, source: str, *, realtime: bool, cycles: bool) -> Iterator[Report]:
        self._cycles, found = cycles, 0
        with self._display:
            if not cycles:
                yield self._follower.run(source, realtime=realtime, on_open=self._open)
                return
            for report in self._follower.cycles(source, realtime=realtime, on_open=self._open):
                found += 1
                yield report
        if not found:
            click.echo(f"Note: no cycle of the procedure was found in {printable(self._name)}.", err=True)

    def on_event(self, event: Event) -> None:
        if self._file:
            with _writing(self._file.name):
                self._file.write(json.dumps(event.to_dict()) + "\n")
        if self._show:
            self._show(event)
        if isinstance(event, RunEnded) and not self._cycles:
            self._show, self._reads_keys = None, False
            self._display.close()
        if self._reads_keys and keyboard.enter_pressed():
            self._follower.stop(finished=True)

    def _open(self, source: Source, notes: list[str]) -> None:
        for note in notes:
            if note not in self._noted:
                click.echo(f"Note: {printable(note)}", err=True)
        self._noted.update(notes)
        if self.signalled:
            self._follower.stop()
        self._name = source.name
        # A display that is redrawn would wipe out what is being typed, or the reports of earlier cycles.
        if isinstance(source, TypedTrace) or (self._cycles and source.live):
            self._reads_keys = not isinstance(source, TypedTrace)
            if self._reads_keys:
                keyboard.forget_typing()
            self._show = self._display.enter_context(Checklist("", redraw=False)).update
        elif source.live:
            self._reads_keys = True
            keyboard.forget_typing()  # or an Enter pressed while loading would finish the run with every step skipped
            hint = "Enter finishes the run; Ctrl-C interrupts it." if keyboard.is_ours() else ""
            self._show = self._display.enter_context(Checklist(hint)).update
        elif not self._cycles:
            progress = self._display.enter_context(FileProgress())
            self._show = lambda event: progress.update(source.name, event.t, source.duration)

    def _interrupt(self, *frame: object) -> None:
        """The first signal ends the run, which is still debriefed. A second one ends the program."""
        if self.signalled:
            raise KeyboardInterrupt
        self.signalled = True
        self._follower.stop()

    def _close_file(self) -> None:
        assert self._file
        with suppress(OSError):  # every line was flushed, or its failure has been told already
            self._file.close()


def takes_events(path: Path) -> bool:
    """Whether it is a pipe, a device or an earlier run's events, so that writing to it loses nothing else."""
    if not path.is_file():
        return True
    with path.open("rb") as file:
        return file.read(len(EVENT_OPENING)) == EVENT_OPENING


@contextmanager
def _writing(path: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StepwatchError(f"cannot write events to {path}: {error.strerror}") from error
