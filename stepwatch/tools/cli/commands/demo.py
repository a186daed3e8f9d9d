"""`stepwatch demo`: the whole job, on footage that is rendered here."""

from __future__ import annotations

import shlex
from pathlib import Path

import click

MARKER = ".stepwatch-demo"


@click.command("demo")
@click.argument("folder", default="demo", metavar="[DIR]", type=Path)
def command(folder: Path) -> None:
    """Render a synthetic workbench into DIR, teach it, and follow a run with a skipped step."""
    from stepwatch.pipelines.files import writing
    from stepwatch.tools.cli import main
    from stepwatch.tools.demo import write_demo

    with writing(f"in {folder}"):
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()) and not (folder / MARKER).exists():
            raise click.ClickException(f"{folder} holds other files, which the demo might replace; name another folder")
        (folder / MARKER).touch()
    click.echo(f"Rendering synthetic footage into {folder}")
    write_demo(folder)
    procedure, model = folder / "procedure.yaml", folder / "workbench.model"
    for words in (
        ["teach", procedure, *sorted(folder.glob("demo?.mp4")), "--out", model],
        ["run", procedure, folder / "skipped.mp4", "--model", model, "--db", folder / "runs.db"],
    ):
        click.secho(f"\n$ stepwatch {shlex.join(map(str, words))}", bold=True)
        main(list(map(str, words)), standalone_mode=False)
