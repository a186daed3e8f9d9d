"""`stepwatch debrief`: a stored run, worked out again."""

from __future__ import annotations

from pathlib import Path

import click

from stepwatch.tools.cli.options import database_option, json_option, vlm_options


@click.command("debrief")
@click.argument("run")
@click.option("--confirm", multiple=True, metavar="STEP", help="Record that this step was done. May be repeated.")
@vlm_options
@database_option
@json_option
def command(run: str, confirm: tuple[str, ...], vlm: bool | str, db: Path, as_json: bool) -> None:
    """Work a stored run out again, as a new revision of its report.

    It needs no video. RUN is a run's id, the beginning of it, or `last`.
    """
    from stepwatch.pipelines.debriefing import debrief
    from stepwatch.storage import Store
    from stepwatch.storage.reviews import review_of
    from stepwatch.tools.cli.words import show_report

    report = debrief(run, db=db, confirm=confirm, vlm=vlm)
    with Store(db, create=False) as store:
        show_report(report, as_json=as_json, review=review_of(store, report.run))
