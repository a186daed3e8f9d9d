"""`stepwatch init`: a station's file to begin with."""

from __future__ import annotations

import os
import shlex
from importlib import resources
from pathlib import Path

import click

from stepwatch.protocols.errors import StationError


@click.command("init")
@click.argument("file", default="station.toml", type=Path)
def command(file: Path) -> None:
    """Write a commented station's file, for `stepwatch serve`. It never replaces one."""
    from stepwatch.pipelines.files import writing

    template = resources.files("stepwatch.runtime").joinpath("station.toml").read_bytes()
    with writing(file):
        try:
            descriptor = os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)  # it will hold passwords
        except FileExistsError:
            raise StationError(f"{file} exists, and was left as it is; name another file") from None
        with os.fdopen(descriptor, "wb") as output:
            output.write(template)
    name = click.format_filename(file)
    click.echo(f"Wrote {name}. Name its camera as `source`, then: stepwatch serve {shlex.quote(name)}")
    click.echo("The rest is done in a browser, at the address that the station logs.")
