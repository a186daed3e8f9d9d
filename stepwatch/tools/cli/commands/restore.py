"""`stepwatch restore`: a backup, put in the database's place."""

from __future__ import annotations

from pathlib import Path

import click

from stepwatch.tools.cli.options import database_option


@click.command("restore")
@click.argument("file", type=Path)
@database_option
def command(file: Path, db: Path) -> None:
    """Put the backup FILE in the database's place.

    Stop the station first. The database that was there is kept under another name.
    """
    from stepwatch.storage.backups import restore

    earlier = restore(file, db)
    click.echo(f"Restored {click.format_filename(db)}")
    if earlier:
        click.echo(f"The database that was there is now {click.format_filename(earlier)}")
