"""`stepwatch import`: a procedure file out of instructions that already exist."""

from __future__ import annotations

from pathlib import Path

import click


@click.command("import")
@click.argument("file", type=Path)
@click.option("--out", type=Path, metavar="FILE", help="Write it to this new file, not to standard output.")
def command(file: Path, out: Path | None) -> None:
    """Make a procedure from Markdown, a list, CSV, .xlsx or JSON.

    It is written as YAML to edit. Standard error says what was left out and what was proposed.
    """
    from stepwatch.pipelines.files import check_output, write_whole, writing
    from stepwatch.protocols.display import printable
    from stepwatch.protocols.errors import StepwatchError
    from stepwatch.protocols.procedure.reader import KINDS, SAVE_AS, import_procedure
    from stepwatch.protocols.procedure.writer import to_yaml

    procedure, remarks = import_procedure(file)
    content = to_yaml(procedure).encode()
    if out is None:
        click.echo(content, nl=False)
    else:
        if out.suffix.lower() in KINDS | SAVE_AS:
            raise StepwatchError(f"cannot write {out}: it would hold YAML, so end its name in .yaml")
        # Any other procedure there may hold the user's edits.
        check_output(
            out, [file], "what this import writes", lambda path: path.is_file() and path.read_bytes() == content
        )
        with writing(out):
            write_whole(out, content)
    for line, kind, text in remarks:
        click.echo(printable(f"{file}:{line}: {kind}{':' * (kind == 'note')} {text}"), err=True)
    count = len(procedure.steps)
    click.echo(printable(f"{count} step{'s' * (count != 1)}{f', written to {out}' if out else ''}"), err=True)
