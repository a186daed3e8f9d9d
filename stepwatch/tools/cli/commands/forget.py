"""`stepwatch forget`: remove runs whole."""

from __future__ import annotations

from pathlib import Path

import click

from stepwatch.protocols.display import printable
from stepwatch.tools.cli.options import database_option


@click.command("forget")
@click.argument("runs", nargs=-1, required=True, metavar="RUN...")
@database_option
def command(runs: tuple[str, ...], db: Path) -> None:
    """Delete each RUN for good: its reports, labels, events, pictures and video.

    RUN is a run's id, the beginning of it, or `last`. A lesson loses the demonstration that was made from it.
    """
    from stepwatch.pipelines.lessons.forgetting import withdraw_run
    from stepwatch.storage import Store
    from stepwatch.storage.retention import forget

    with Store(db, create=False) as store:
        for run in dict.fromkeys([store.resolve_run(text) for text in runs]):
            told = withdraw_run(store, run)  # first, so that a failure leaves a run to forget again
            forget(store, run)
            for line in f"Forgot {run}", *told:
                click.echo(printable(line))
