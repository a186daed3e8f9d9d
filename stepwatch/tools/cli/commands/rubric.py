"""`stepwatch rubric`: how good a suite's mistakes are, as raters judge them."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from stepwatch.tools.cli.options import json_option_for, seed_option, vlm_model_option

suite_argument = click.argument("suite", type=Path)


def sheet_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in (
        seed_option,
        click.option(
            "--count",
            type=click.IntRange(min=1),
            default=25,
            show_default=True,
            metavar="N",
            help="How many faulty runs.",
        ),
        click.option("--out", required=True, type=Path, metavar="FILE", help="An .xlsx or .csv."),
        suite_argument,
    ):
        command = option(command)
    return command


@click.group("rubric")
def command() -> None:
    """Have the mistakes in a suite rated, and score the ratings."""


@command.command()
@sheet_options
def sheet(suite: Path, out: Path, count: int, seed: int) -> None:
    """Write a blank sheet, of which each rater gets a copy."""
    from stepwatch.protocols.display import printable
    from stepwatch.tools.rubric.cases import read_cases
    from stepwatch.tools.rubric.sheet import write_sheet

    cases = read_cases(suite, count, seed)
    write_sheet(out, cases)
    click.echo(f"Mistakes to rate in {printable(str(out))}: {sum(len(case.kinds) for case in cases)}")


@command.command()
@sheet_options
@vlm_model_option
def rate(suite: Path, out: Path, count: int, seed: int, vlm_model: str | None) -> None:
    """Have the local model fill in a sheet, which is marked as model-labelled."""
    from stepwatch.engines.vlm import load_vlm
    from stepwatch.protocols.display import printable
    from stepwatch.tools.cli.progress import FileProgress
    from stepwatch.tools.rubric import model_rater
    from stepwatch.tools.rubric.cases import read_cases
    from stepwatch.tools.rubric.sheet import check_sheet_path, write_sheet

    cases = read_cases(suite, count, seed)
    check_sheet_path(out)
    with load_vlm(vlm_model) as vlm, FileProgress() as progress:
        answers = model_rater.rate(cases, vlm, lambda share: progress.update("Rating", share, 1))
    write_sheet(out, cases, answers, model_rater.rater_name(vlm))
    click.echo(f"Model-labelled ratings in {printable(str(out))}: {len(answers)}")


@command.command()
@suite_argument
@click.argument("sheets", nargs=-1, required=True, type=Path)
@json_option_for("the figures")
def score(suite: Path, sheets: tuple[Path, ...], as_json: bool) -> None:
    """Sum up filled sheets, with the raters' agreement."""
    from stepwatch.tools.rubric import scoring
    from stepwatch.tools.rubric.cases import read_cases
    from stepwatch.tools.rubric.ratings import read_ratings
    from stepwatch.tools.rubric.view import score_lines

    if len({path.resolve() for path in sheets}) < len(sheets):
        raise click.UsageError("a sheet is named twice, and would agree with itself")
    scores = scoring.score(read_cases(suite), [rating for path in sheets for rating in read_ratings(path)])
    click.echo(json.dumps(scores) if as_json else "\n".join(score_lines(scores)))
