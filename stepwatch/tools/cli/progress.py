"""Progress through files, on standard error, and only where that is a terminal."""

from __future__ import annotations

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from stepwatch.protocols.display import printable


class FileProgress:
    """A context manager. Its bar appears with the first update, after anything that loading has to say."""

    def __init__(self) -> None:
        console = Console(stderr=True)
        self._bar = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TimeRemainingColumn(),
            console=console,
            transient=True,
            redirect_stdout=False,
            disable=not console.is_terminal,
        )
        self._task = self._bar.add_task("")
        self._name: str | None = None

    def __enter__(self) -> FileProgress:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar.live.is_started:
            self._bar.stop()

    def update(self, name: str, seconds: float, total: float | None) -> None:
        if name != self._name:
            self._name = name
            self._bar.reset(self._task, total=total, description=printable(name))
            self._bar.start()
        self._bar.update(self._task, completed=seconds)
