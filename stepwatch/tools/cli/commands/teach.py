"""`stepwatch teach`: demonstrations to a model."""

from __future__ import annotations

import json
from dataclasses import asdict
from typing import Any

import click

from stepwatch.tools.cli.options import (
    database_option,
    json_option_for,
    procedure_argument,
    teaching_options,
    was_given,
)


@click.command("teach")
@procedure_argument
@click.argument("demos", nargs=-1, metavar="DEMO...")
@click.option("--out", required=True, metavar="MODEL", help="The model file to write.")
@click.option(
    "--run",
    "runs",
    multiple=True,
    metavar="RUN",
    help="Add this stored run, with its reviewed step times. May be repeated.",
)
@database_option
@teaching_options
@click.option("--no-pictures", is_flag=True, help="Keep no picture of the demonstrations in the model.")
@json_option_for("the coaching")
def command(procedure: str, demos: tuple[str, ...], out: str, no_pictures: bool, as_json: bool, **options: Any) -> None:
    """Teach a procedure from demonstrations.

    Each DEMO is a video, .npz or .jsonl file. Its step times, where known, stand beside it in a .csv file of the same
    name, with the columns start,end,step. Without them it is taken to be a correct run, and the times are found.

    A DEMO may also be an earlier model, which gives the demonstrations that it holds, and its settings.
    """
    if not demos and not options["runs"]:
        raise click.UsageError("Missing argument 'DEMO...'.")
    if not was_given("budget"):
        options["budget"] = None

    from rich.console import Console

    from stepwatch.pipelines.teaching import teach
    from stepwatch.tools.cli.coaching_view import print_teaching
    from stepwatch.tools.cli.progress import FileProgress

    with FileProgress() as progress:
        teaching = teach(procedure, demos, out, pictures=not no_pictures, on_progress=progress.update, **options)
    if as_json:
        click.echo(
            json.dumps({"model": out, **asdict(teaching.coaching), "step_times": list(map(str, teaching.written))})
        )
    else:
        print_teaching(teaching, out, Console())
