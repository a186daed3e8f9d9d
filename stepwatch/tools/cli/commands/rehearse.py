"""`stepwatch rehearse`: which mistakes a taught model would catch."""

from __future__ import annotations

import json
from pathlib import Path

import click

from stepwatch.tools.cli.options import json_option_for, procedure_argument, seed_option

PNG_START = b"\x89PNG"


@click.command("rehearse")
@procedure_argument
@click.option("--model", required=True, metavar="MODEL", help="The model, from `stepwatch teach`.")
@seed_option
@click.option("--trials", type=click.IntRange(min=1), metavar="N", help="Try up to N mistakes, however long it takes.")
@click.option("--picture", type=Path, metavar="FILE", help="Write the heat map, as a .png file.")
@json_option_for("the result")
def command(procedure: str, model: str, seed: int, trials: int | None, picture: Path | None, as_json: bool) -> None:
    """Forecast which mistakes a model would catch.

    Skipped, repeated, swapped, shortened and foreign steps are cut into the model's own demonstrations, and each is
    debriefed by a model taught on the others. It needs two demonstrations or more, of video or features.
    """
    from rich.console import Console

    from stepwatch.pipelines.files import check_output, write_whole, writing
    from stepwatch.pipelines.rehearsing import rehearse
    from stepwatch.tools.cli.progress import FileProgress
    from stepwatch.tools.cli.rehearsal_view import print_rehearsal

    if picture:
        if picture.suffix.lower() != ".png":
            raise click.BadParameter("the picture is a PNG, so its name must end in .png", param_hint="--picture")
        check_output(picture, [procedure, model], "a PNG picture", _is_png)
    with FileProgress() as bar:
        rehearsal = rehearse(
            procedure, model, seed=seed, trials=trials, on_progress=lambda doing, share: bar.update(doing, share, 1)
        )
    if as_json:
        click.echo(json.dumps(rehearsal.to_dict()))
    else:
        print_rehearsal(rehearsal, Console())
    if picture:
        from stepwatch.tools.cli.rehearsal_picture import draw_rehearsal
        from stepwatch.tools.evaluation.plots.drawing import png

        with writing(picture):
            write_whole(picture, png(draw_rehearsal, rehearsal))


def _is_png(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(PNG_START)) == PNG_START
