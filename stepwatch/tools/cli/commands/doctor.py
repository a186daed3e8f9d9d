"""`stepwatch doctor`: what this machine has, and what it lacks."""

from __future__ import annotations

import json
from dataclasses import asdict
from pathlib import Path

import click

from stepwatch.tools.cli.options import database_option, json_option_for

COLOURS = {"ok": "green", "note": "yellow", "problem": "red"}


@click.command("doctor")
@click.argument("camera", required=False)
@database_option
@click.option("--build", is_flag=True, help="Build and check the TensorRT engines of the prepared encoders now.")
@json_option_for("the checks")
def command(camera: str | None, db: Path, build: bool, as_json: bool) -> None:
    """Say what this machine has, which path will be used, and what fixes each gap.

    Tries CAMERA, or else a local /dev/video device. Exits with 1 if it finds a problem.
    """
    from stepwatch.protocols.display import printable
    from stepwatch.tools.doctor import examine
    from stepwatch.tools.doctor.check import PROBLEM

    checks = []
    for check in examine(camera, db, build=build):
        checks.append(check)
        if not as_json:
            status = click.style(f"{check.status:<7}", fg=COLOURS[check.status])
            click.echo(f"{status}  {check.name:<12}  {printable(check.detail)}")
            if check.fix:
                click.echo(f"{'':23}Fix: {printable(check.fix)}")
    healthy = all(check.status != PROBLEM for check in checks)
    if as_json:
        click.echo(json.dumps({"ok": healthy, "checks": [asdict(check) for check in checks]}))
    if not healthy:
        raise click.exceptions.Exit(1)
