"""`stepwatch backup`: a copy of the database, even while a station uses it."""

from __future__ import annotations

from pathlib import Path

import click

from stepwatch.tools.cli.options import database_option


@click.command("backup")
@click.argument("file", type=Path)
@database_option
def command(file: Path, db: Path) -> None:
    """Copy the database to FILE, even while a station is running.

    It replaces an earlier backup, and no other file.
    """
    from stepwatch.pipelines.files import check_output
    from stepwatch.storage.backups import COMPANIONS, back_up, is_backup

    back_up(db, check_output(file, [f"{db}{ending}" for ending in COMPANIONS], "a backup", is_backup))
    click.echo(f"Backed up to {click.format_filename(file)}")
