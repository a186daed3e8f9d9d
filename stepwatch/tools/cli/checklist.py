"""The live checklist in a terminal, drawn from a run's events."""

from __future__ import annotations

from rich.console import Console, Group, RenderableType
from rich.live import Live

from stepwatch.protocols import events
from stepwatch.protocols.display import clock
from stepwatch.tools.cli.report_view import plain

MOST_MESSAGES = 4
OTHER_LINES = MOST_MESSAGES + 4


class Checklist:
    """A context manager. Without a terminal to redraw, it prints a line for each thing that happens."""

    def __init__(self, hint: str, *, redraw: bool = True) -> None:
        self._console, self._hint = Console(stderr=True), hint
        self._redraw = redraw and self._console.is_terminal
        self._title = ""
        self._texts: dict[str, str] = {}
        self._belief: events.Belief | None = None
        self._messages: dict[str, tuple[str, str]] = {}  # by what they are about, so that they can be taken back
        self._live = Live(console=self._console, get_renderable=self.render, transient=True, redirect_stdout=False)

    def __enter__(self) -> Checklist:
        if self._redraw:
            self._live.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._live.stop()

    def update(self, event: events.Event) -> None:
        match event:
            case events.RunStarted():
                self._title, self._texts = event.procedure, {step["id"]: step["text"] for step in event.steps}
                self._belief = None
                self._messages.clear()
            case events.Belief():
                self._belief = event
            case events.StepStarted():
                self._messages.pop(f"reminder {event.step}", None)
                self._log(event, self._texts[event.step])
            case events.Deviation(state="raised"):
                self._say(event, event.finding["id"], event.finding["explanation"], "bold red")
            case events.Deviation():
                self._messages.pop(event.finding["id"], None)
                self._log(event, f"{event.state.capitalize()}: {event.finding['explanation']}")
            case events.Checked(check=check):
                self._log(event, f"{check['question']} {check['answer'].capitalize()}.")
            case events.ObjectChanged():
                self._log(event, f"{event.object}: {event.state}")
            case events.Reminder():
                self._say(event, f"reminder {event.step}", event.message, "bold yellow")
            case events.View(state="clear"):
                self._messages.pop("view", None)
                self._log(event, event.message)
            case events.View():
                self._say(event, "view", event.message, "bold yellow")

    def render(self) -> RenderableType:
        belief = self._belief
        if belief is None:
            return plain("Waiting for the first picture")
        left = f", about {clock(belief.seconds_left)} left" if belief.seconds_left else ""
        ids = list(self._texts)
        room = max(self._console.height - OTHER_LINES, 3)
        focus = ids.index(belief.step or next(iter(belief.next), ids[-1]))
        first = max(min(focus - room // 3, len(ids) - room), 0)
        lines = [plain(f"{self._title}  ", "bold") + plain(clock(belief.t) + left, "dim")]
        for step in ids[first : first + room]:
            if step == belief.step:
                lines.append(plain(f" ▶ {self._texts[step]}  {belief.probabilities[step]:.0%}", "bold cyan"))
            else:
                mark, style = (
                    ("✓", "green") if step in belief.done else ("○", "") if step in belief.next else ("·", "dim")
                )
                lines.append(plain(f" {mark} {self._texts[step]}", style))
        lines += [plain(f" ! {message}", style) for message, style in list(self._messages.values())[-MOST_MESSAGES:]]
        return Group(*lines, plain(self._hint, "dim"))

    def _say(self, event: events.Event, about: str, message: str, style: str) -> None:
        self._messages[about] = message, style
        self._log(event, message)

    def _log(self, event: events.Event, message: str) -> None:
        if not self._redraw:
            self._console.print(plain(f"{clock(event.t)}  {message}"), soft_wrap=True)
