"""`stepwatch check`: a procedure as understood."""

from __future__ import annotations

import json
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from stepwatch.protocols.procedure import Procedure


@click.command("check")
@click.argument("procedure", type=Path)
@click.option("--json", "as_json", is_flag=True, help="Print it as JSON, which is itself a valid procedure file.")
@click.option("--dot", "as_dot", is_flag=True, help="Print its graph for Graphviz.")
def command(procedure: Path, as_json: bool, as_dot: bool) -> None:
    """Show a procedure as understood, with its graph. It may be YAML, or any file that `import` takes."""
    from stepwatch.protocols.procedure import read_procedure
    from stepwatch.protocols.procedure.contradictions import contradictions
    from stepwatch.protocols.procedure.drawing import to_dot, to_outline

    if as_json and as_dot:
        raise click.UsageError("give --json or --dot, not both")
    understood = read_procedure(procedure)
    if as_json:
        # Unescaped, because YAML cannot read back the surrogate pairs that JSON writes for emoji.
        click.echo(json.dumps(understood.to_dict(), ensure_ascii=False))
    elif as_dot:
        click.echo(to_dot(understood))
    else:
        click.echo(to_outline(understood, width=shutil.get_terminal_size((120, 24)).columns))
        _propose(understood)
    for sentence in contradictions(understood):
        click.echo(f"Warning: {sentence}", err=True)


def _propose(procedure: Procedure) -> None:
    from stepwatch.protocols.procedure.implied_states import proposed_states
    from stepwatch.protocols.procedure.telicity import proposed_lines
    from stepwatch.protocols.procedure.writer import states_line

    states = {step_id: states_line(effects) for step_id, effects in proposed_states(procedure).items()}
    _list("States that the texts imply. Paste them into their steps, or teach with --states:", states)
    _list("A question for each end state, and a time for what only goes on. Paste any:", proposed_lines(procedure))


def _list(heading: str, lines: dict[str, str]) -> None:
    if lines:
        width = max(map(len, lines))
        click.echo("\n".join(["", heading, *(f"  {step_id:<{width}}  {line}" for step_id, line in lines.items())]))
