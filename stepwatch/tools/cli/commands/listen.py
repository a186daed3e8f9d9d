"""`stepwatch listen`: events as they are published."""

from __future__ import annotations

import json
from contextlib import closing, suppress

import click

from stepwatch.protocols import events


@click.command("listen")
@click.argument("endpoint", required=False)
@click.option(
    "--type", "types", multiple=True, type=click.Choice(list(events.EVENT_TYPES)), help="Only this type. Repeatable."
)
@click.option("--json", "as_json", is_flag=True, help="Print each event whole, as a line of JSON.")
@click.option("--timeout", type=float, metavar="SECONDS", help="Stop after this long without an event.")
def command(endpoint: str | None, types: tuple[str, ...], as_json: bool, timeout: float | None) -> None:
    """Print the events published on ENDPOINT, until Ctrl-C.

    ENDPOINT is PORT, HOST:PORT, tcp://HOST:PORT or ipc://PATH. The default is port 5590 on this machine.
    """
    from stepwatch.protocols.wire import DEFAULT_ENDPOINT, subscribe
    from stepwatch.tools.cli.report_view import clock, printable

    endpoint = endpoint or DEFAULT_ENDPOINT
    with suppress(KeyboardInterrupt), closing(subscribe(endpoint, types, timeout)) as received:
        click.echo(f"Listening to {endpoint}", err=True)
        for event in received:
            if as_json:
                click.echo(json.dumps(event.to_dict()))
            else:
                where = f"{event.station}.{event.camera}  {event.run}"
                click.echo(printable(f"{where}  {clock(event.t):>7}  {event.type:<14}  {_summary(event)}".rstrip()))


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
        case events.View():
            return f"{event.state}: {event.message}"
        case events.RunEnded():
            return f"{event.status}, dropped frames: {event.dropped_frames}"
        case events.ReportReady():
            return f"{event.report['verdict']}, findings: {len(event.report['findings'])}"
    return ""
