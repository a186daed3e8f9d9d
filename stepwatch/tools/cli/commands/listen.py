"""`stepwatch listen`: events as they are published."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import Any

import click

from stepwatch.protocols import events
from stepwatch.protocols.display import clock, printable
from stepwatch.tools.cli.options import client_keys_option, json_option_for


@click.command("listen")
@click.argument("endpoint", required=False)
@click.option(
    "--type",
    "types",
    multiple=True,
    type=click.Choice(list(events.EVENT_TYPES)),
    help="Only this type. May be repeated.",
)
@click.option("--timeout", type=float, metavar="SECONDS", help="Stop after this long without an event.")
@click.option("--after", metavar="EPOCH:NUMBER", help="Begin after this event of a station. 0:0 is all that it keeps.")
@client_keys_option
@click.option("--control", metavar="ENDPOINT", help="Where to ask for replays, if not where the station says.")
@json_option_for("one event a line")
def command(endpoint: str | None, types: tuple[str, ...], as_json: bool, after: str | None, **options: Any) -> None:
    """Print the events published on ENDPOINT, until Ctrl-C. A station replays those that were missed.

    ENDPOINT is PORT, HOST:PORT, tcp://HOST:PORT or ipc://PATH. The default is port 5590 on this machine.
    """
    from stepwatch.protocols.wire import DEFAULT_ENDPOINT, Subscriber

    endpoint = endpoint or DEFAULT_ENDPOINT
    with suppress(KeyboardInterrupt), Subscriber(endpoint, types, position=after, **options) as received:
        click.echo(f"Listening to {endpoint}", err=True)
        for event in received:
            is_asked_for = event.type in types if types else not isinstance(event, events.Contact)
            line = json.dumps(event.to_dict()) if as_json and is_asked_for else printable(_line(event))
            click.echo(line, err=not is_asked_for)


def _line(event: events.Event) -> str:
    where = f"{event.station}.{event.camera}  {event.run}  {clock(event.t):>7}" if event.run else event.station
    return f"{where}  {event.type:<14}  {_summary(event)}".strip()


def _summary(event: events.Event) -> str:
    match event:
        case events.RunStarted():
            return f"{event.procedure}, from {event.source}"
        case events.Belief(step=str(step)):
            return f"{step} {event.probabilities.get(step, 0):.0%}"
        case events.Belief():
            return f"none of the steps {max(1 - sum(event.probabilities.values()), 0):.0%}"
        case events.StepStarted():
            return event.step
        case events.StepCompleted():
            return f"{event.step}, in {event.end - event.start:.1f} s"
        case events.Deviation():
            return f"{event.state}: {event.finding['explanation']}"
        case events.Reminder():
            return f"{event.reason}: {event.message}"
        case events.StepMarked():
            return f"{event.mark}: {event.step}, by {event.by}"
        case events.Checked():
            return f"{event.check['answer']}: {event.check['question']}"
        case events.ObjectChanged():
            return f"{event.object}: {event.state}"
        case events.Heartbeat() | events.Snapshot():
            return _cameras(event.status)
        case events.Lost():
            return event.message if event.count is None else f"{event.count}: {event.message}"
        case events.View() | events.Contact():
            return f"{event.state}: {event.message}"
        case events.RunEnded():
            return f"{event.status}, dropped frames: {event.dropped_frames}"
        case events.ReportReady():
            return f"{event.report['verdict']}, findings: {len(event.report['findings'])}"
    return ""


def _cameras(status: dict[str, Any]) -> str:
    return "; ".join(
        f"{name} is {camera.get('state')}" + (f", at {camera['step']}" if camera.get("step") else "")
        for name, camera in status.get("cameras", {}).items()
    )
