"""`stepwatch models`: list, prepare and remove the encoders."""

from __future__ import annotations

from pathlib import Path

import click

from stepwatch.engines import encoders
from stepwatch.engines.encoders.catalog.vlm import VLM_NAMES
from stepwatch.engines.vlm import NOT_INSTALLED, vlm_installed
from stepwatch.protocols.errors import VlmError

ENCODER_NAME = click.Choice(list(encoders.ENCODERS))


@click.group("models", invoke_without_command=True)
@click.pass_context
def command(context: click.Context) -> None:
    """List, prepare and remove the encoders.

    An encoder is prepared on first use, which needs the network once. STEPWATCH_CACHE says where it is kept.
    """
    if context.invoked_subcommand is None:
        context.invoke(list_encoders)


@command.command("list")
def list_encoders() -> None:
    """Show each encoder, and whether it is prepared."""
    rows = [("NAME", "STATE", "ON DISK", "DOWNLOAD", "LICENCE", "FOR")]
    for name, spec in encoders.ENCODERS.items():
        state = "prepared" if encoders.is_prepared(name) else "not prepared"
        on_disk = _megabytes(encoders.disk_bytes(name))
        rows.append((name, state, on_disk, f"{spec.download_megabytes} MB", spec.licence, spec.purpose))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())
    click.echo(f"\nCache: {encoders.cache_folder()}")


@command.command()
@click.argument("names", metavar="[NAME]...", nargs=-1, type=ENCODER_NAME)
def prepare(names: tuple[str, ...]) -> None:
    """Download and build encoders, for offline use.

    Without a NAME, prepares all the default ones: the vision-language model too, if the `vlm` extra is installed.
    One that is already prepared is checked for damage.
    """
    unusable = set() if vlm_installed() else set(VLM_NAMES)
    if unusable.intersection(names):
        raise VlmError(NOT_INSTALLED)
    defaults = [name for name, spec in encoders.ENCODERS.items() if not spec.alternative and name not in unusable]
    for name in names or defaults:
        encoders.prepare(name)
        click.echo(f"{name} is prepared.")


@command.command()
@click.argument("name", metavar="NAME", type=ENCODER_NAME)
def remove(name: str) -> None:
    """Delete an encoder and its download.

    Taught models are kept, and work again once the encoder is prepared.
    """
    freed = encoders.remove(name)
    click.echo(f"Removed {name}, freeing {_megabytes(freed)}." if freed else f"{name} was not on disk.")


@command.command("export")
@click.argument("file", type=Path)
@click.argument("names", metavar="[NAME]...", nargs=-1, type=ENCODER_NAME)
def export(file: Path, names: tuple[str, ...]) -> None:
    """Pack encoders into FILE, for a machine with no network.

    Without a NAME, packs those that are prepared.
    """
    from stepwatch.engines.encoders.carrying import export_models, is_export
    from stepwatch.pipelines.files import check_output, writing

    if not (chosen := list(dict.fromkeys(names or filter(encoders.is_prepared, encoders.ENCODERS)))):
        raise click.ClickException("no encoder is prepared; name those to pack")
    with writing(file):
        export_models(chosen, check_output(file, [], "an archive of models", is_export))
    click.echo(f"Packed {', '.join(chosen)} into {click.format_filename(file)}.")


@command.command("import")
@click.argument("file", type=Path)
def import_(file: Path) -> None:
    """Prepare the encoders that `models export` packed into FILE."""
    from stepwatch.engines.encoders.carrying import import_models

    for name in import_models(file):
        if name in VLM_NAMES and not vlm_installed():
            click.echo(f"{name} is unpacked, for when the `vlm` extra is installed.")
        else:
            encoders.prepare(name)
            click.echo(f"{name} is prepared.")


def _megabytes(size: int) -> str:
    return f"{size / 1e6:.0f} MB"
