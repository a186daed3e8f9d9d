"""`stepwatch ctl`: commands to a running station."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

import click

from stepwatch.protocols.display import clock, printable
from stepwatch.tools.cli.options import client_keys_option, json_option_for

CAMERA_COLUMNS = ("state", "procedure", "run", "step", "runs", "frames", "dropped_frames", "reconnections")
CONNECTION = (
    json_option_for("the station's answer"),
    click.option("--timeout", type=float, default=10, metavar="SECONDS", show_default=True, help="For each answer."),
    client_keys_option,
    click.option(
        "--control",
        metavar="ENDPOINT",
        default="5591",
        envvar="STEPWATCH_CONTROL",
        show_default=True,
        show_envvar=True,
        help="The station's control endpoint.",
    ),
)
STEP = click.argument("step")
PROCEDURE = click.argument("procedure", required=False)
CAMERA = click.option("--camera", metavar="NAME", help="Needed if the station has several.")
CAMERAS = click.option("--camera", metavar="NAME", help="Only this one.")
BY = click.option("--by", metavar="NAME", help="Who or what says so.")
RUN = click.option("--run", metavar="RUN", help="A run that has ended: its id, the beginning of it, or `last`.")


def _labels(context: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    labels = {name: text for name, equals, text in (pair.partition("=") for pair in pairs) if equals}
    if len(labels) < len(pairs):
        raise click.BadParameter("write each name once, as in operator=Kim serial=0042")
    return labels


LABELS = click.argument("labels", metavar="NAME=TEXT...", nargs=-1, required=True, callback=_labels)
ON = click.argument("on", metavar="on|off", type=bool)
COMMANDS: dict[str, tuple[str, list[Callable[..., Any]]]] = {
    "status": ("Show the station's health and what each camera is doing.", []),
    "start": ("Begin a run now.", [PROCEDURE, CAMERA]),
    "stop": ("End the run under way, and have it debriefed.", [CAMERA]),
    "pause": ("Stop following until `resume`.", [CAMERAS]),
    "resume": ("Follow again after `pause`.", [CAMERAS]),
    "choose": ("Follow only PROCEDURE from the next run on, or without one, any.", [PROCEDURE, CAMERA]),
    "confirm": ("Say that STEP was done.", [STEP, CAMERA, RUN, BY]),
    "undo": ("Take back that STEP was done.", [STEP, CAMERA, RUN, BY]),
    "evidence": ("Say, for a tool or a scanner, that STEP is being done now.", [STEP, CAMERA, BY]),
    "label": ("Label the run under way, or else the next.", [LABELS, CAMERA, RUN]),
    "shadow": ("Record and debrief but warn nobody, or warn again.", [ON, CAMERAS]),
}


@click.group("ctl")
def command() -> None:
    """Control a running station."""


@click.pass_context
def _send(context: click.Context, /, control: str, keys: str, timeout: float, as_json: bool, **fields: Any) -> None:
    from stepwatch.protocols.wire import Control

    name = str(context.command.name)
    result = Control(control, keys=keys, timeout=timeout).send(name, **fields)
    if as_json:
        click.echo(json.dumps(result))
        return
    for line in _status_lines(result) if name == "status" else _result_lines(result):
        click.echo(printable(line))


def _result_lines(result: dict[str, Any]) -> list[str]:
    return ["Done.", *(f"{name}: {_text(value)}" for name, value in result.items())]


def _status_lines(status: dict[str, Any]) -> list[str]:
    health = "healthy" if status.get("healthy") else "not healthy"
    rows = [["camera", *(column.removesuffix("_frames") for column in CAMERA_COLUMNS)]]
    for name, camera in status.get("cameras", {}).items():
        shown = {**camera, "state": f"{camera.get('state')}, shadow"} if camera.get("shadow") else camera
        rows.append([name, *(_text(shown.get(column)) for column in CAMERA_COLUMNS)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    told = ("station", "healthy", "uptime", "problems", "cameras")
    return [
        f"{status.get('station')} is {health}, and has been up for {clock(status.get('uptime', 0))}",
        *(f"  {problem}" for problem in status.get("problems", [])),
        *("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows),
        *(f"{name.replace('_', ' ')}: {_text(value)}" for name, value in status.items() if name not in told),
    ]


def _text(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_text(item)}" for name, item in value.items()) or "-"
    if isinstance(value, list):
        return ", ".join(map(_text, value)) or "-"
    return "-" if value is None else str(value)


for _name, (_help, _parameters) in COMMANDS.items():
    _subcommand = click.Command(_name, callback=_send, help=_help)
    for _parameter in (*_parameters, *reversed(CONNECTION)):
        _parameter(_subcommand)
    command.add_command(_subcommand)
