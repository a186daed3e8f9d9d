"""`stepwatch evaluate`: score the product on labelled runs."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import click

from stepwatch.tools.cli.options import json_option_for, teaching_options, was_given

TEACHING_OPTIONS = "budget", "unlabelled", "area", "fps", "encoder", "states", "grounding"


@click.command("evaluate")
@click.argument("suite", type=Path)
@click.option("--model", metavar="MODEL", help="Score this model on every run, and teach nothing.")
@click.option("--unlabelled", is_flag=True, help="Teach without the demonstrations' step times.")
@teaching_options
@click.option("--out", type=Path, metavar="DIR", help="Write the figures, each run's results and plots.")
@json_option_for("the figures")
def command(
    suite: Path,
    model: str | None,
    unlabelled: bool,
    method: str | None,
    settings: tuple[str, ...],
    pool: tuple[str, ...],
    out: Path | None,
    as_json: bool,
    **teaching: Any,
) -> None:
    """Score stepwatch on labelled runs.

    SUITE is a folder with procedure.yaml and recordings, or a folder of such folders. The labels stand in a .csv file
    of step times beside each recording, or in one truth.json. Each run is followed by a model taught on others.
    """
    from rich.console import Console

    from stepwatch.pipelines.methods import Method
    from stepwatch.pipelines.model_files import read_model
    from stepwatch.pipelines.teaching.options import Options
    from stepwatch.tools.cli.progress import FileProgress
    from stepwatch.tools.evaluation.suites.reader import read_suite
    from stepwatch.tools.evaluation.summary import summarise
    from stepwatch.tools.evaluation.summary_view import print_summary
    from stepwatch.tools.evaluation.trials import Settings, try_suite

    for name in TEACHING_OPTIONS:
        if model is not None and was_given(name):
            raise click.UsageError(f"--{name} is for teaching, and with --model nothing is taught")
    tasks = read_suite(suite, unlabelled=unlabelled)
    taught = read_model(model) if model is not None else None
    options = Options(method=Method.named(method, settings, pool), **teaching)
    if out:
        from stepwatch.tools.evaluation import results

        results.make_folders(out)

    with FileProgress() as progress:
        outcomes = try_suite(tasks, Settings(model=taught, unlabelled=unlabelled, options=options), progress.update)
    summary = summarise(outcomes)
    if as_json:
        click.echo(json.dumps(summary.to_dict()))
    else:
        print_summary(summary, Console())
    if out:
        results.write_results(out, summary, outcomes)
