"""`stepwatch ask`: a question about a stored run."""

from __future__ import annotations

import json
from pathlib import Path

import click

from stepwatch.tools.cli.options import database_option, json_option_for, vlm_model_option


@click.command("ask")
@click.argument("run")
@click.argument("question")
@database_option
@vlm_model_option
@json_option_for("the reply")
def command(run: str, question: str, db: Path, vlm_model: str | None, as_json: bool) -> None:
    """Answer a question from a run's debrief and pictures.

    RUN is a run's id, the beginning of it, or `last`. The question may name a step, or a time such as 1:30.
    """
    from stepwatch.pipelines.asking import ask
    from stepwatch.protocols.display import clock, printable

    reply = ask(run, question, db=db, vlm=vlm_model)
    if as_json:
        click.echo(json.dumps({**vars(reply), "facts": [fact._asdict() for fact in reply.facts]}))
        return
    for t, text in reply.facts:
        click.echo(f"The debrief, at {clock(t)}: {printable(text)}")
    if reply.answer is None:
        click.echo("No clear picture was kept of that, so the VLM cannot tell.")
    else:
        click.echo(f"The VLM's guess, from {' and '.join(map(clock, reply.times))}: {printable(reply.answer)}")
