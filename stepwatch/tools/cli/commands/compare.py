"""`stepwatch compare`: several runs of one task, side by side."""

from __future__ import annotations

import json
from pathlib import Path

import click

from stepwatch.tools.cli.options import database_option, json_option_for, vlm_options


@click.command("compare")
@click.argument("runs", metavar="RUN...", nargs=-1, required=True)
@database_option
@vlm_options
@json_option_for("the comparison")
def command(runs: tuple[str, ...], db: Path, vlm: bool | str, as_json: bool) -> None:
    """Compare runs of one procedure, and name the odd one out.

    Each RUN is a run's id, the beginning of it, or `last`.
    """
    from stepwatch.pipelines.comparing import compare

    comparison = compare(runs, db=db, vlm=vlm)
    if as_json:
        click.echo(json.dumps(comparison.to_dict()))
        return
    from rich.console import Console

    from stepwatch.tools.cli.comparison_view import print_comparison

    print_comparison(comparison, Console())
