"""`stepwatch audit`: how far a VLM can be trusted."""

from __future__ import annotations

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from stepwatch.tools.audit import DEFAULT_COUNT, MOST_COUNT, PARTS
from stepwatch.tools.cli.options import (
    area_option,
    json_option_for,
    procedure_path,
    seed_option,
    vlm_model_option,
    was_given,
)

if TYPE_CHECKING:
    from stepwatch.pipelines.sources.recordings import OnProgress
    from stepwatch.tools.audit.items import Paper


@click.command("audit")
@click.argument("procedure", required=False, callback=lambda *given: given[-1] and procedure_path(*given))
@click.argument("demos", nargs=-1, metavar="[DEMO]...")
@click.option(
    "--items", type=Path, metavar="FILE", help="Read the items from this file, in place of PROCEDURE and DEMO."
)
@click.option("--write-items", type=Path, metavar="FILE", help="Write the items to this new file, and ask nothing.")
@click.option("--part", "parts", multiple=True, type=click.Choice(PARTS), help="Only this part. May be repeated.")
@click.option(
    "--count",
    type=click.IntRange(4, MOST_COUNT),
    default=DEFAULT_COUNT,
    metavar="N",
    show_default=True,
    help="The most items to make for a part. `time` gets half as many, and `cast` a quarter.",
)
@click.option("--model", type=Path, metavar="MODEL", help="Store the VLM's weight in this taught model.")
@vlm_model_option
@area_option
@seed_option
@json_option_for("the audit")
def command(
    procedure: str | None,
    demos: tuple[str, ...],
    items: Path | None,
    write_items: Path | None,
    parts: tuple[str, ...],
    count: int,
    model: Path | None,
    vlm_model: str | None,
    area: list[float],
    seed: int,
    as_json: bool,
) -> None:
    """Measure how far a vision-language model can be trusted on your work.

    Each DEMO is a video. Its step times stand beside it as for `teach`, or else are found.
    """
    parts = parts or PARTS
    if items and (procedure or write_items or was_given("count") or was_given("area")):
        raise click.UsageError("--items takes the place of PROCEDURE, DEMO, --count, --area and --write-items")
    if not (items or demos or (procedure and set(parts) == {"telicity"})):
        raise click.UsageError("give a PROCEDURE and at least one DEMO, or --items FILE")
    if model and was_given("area"):
        raise click.UsageError("a model keeps the area that it was taught with; give --model or --area, not both")
    if model and "grounding" not in parts and not write_items:
        raise click.UsageError("the weight that --model stores comes from the part `grounding`; add --part grounding")

    from rich.console import Console

    from stepwatch.engines.vlm import load_vlm
    from stepwatch.engines.vlm.groundings import DEFAULT_GROUNDING
    from stepwatch.pipelines.files import check_output
    from stepwatch.protocols.display import printable
    from stepwatch.tools.audit import item_file
    from stepwatch.tools.audit.auditing import audit
    from stepwatch.tools.audit.storing import read_seeing_model, store_weight
    from stepwatch.tools.cli.audit_view import print_audit
    from stepwatch.tools.cli.progress import FileProgress

    if write_items:
        check_output(write_items, [], "empty", lambda _: False)  # one that exists may have been edited
        with FileProgress() as progress:
            paper = _made(str(procedure), demos, parts, count, seed, area, model, progress.update)
        item_file.write_items(paper, write_items)
        told = printable(f"Wrote {len(paper.items)} items to {write_items}.")
        click.echo(json.dumps({"file": str(write_items), "items": len(paper.items)}) if as_json else told)
        return
    advice = read_seeing_model(model).advice if model else None  # a bad model is told now, and not after the audit
    grounding = advice.grounding["name"] if advice and advice.grounding else DEFAULT_GROUNDING
    with load_vlm(vlm_model) as vlm, FileProgress() as progress:
        if items:
            paper = item_file.read_items(items, parts)
        else:
            paper = _made(str(procedure), demos, parts, count, seed, area, model, progress.update)
        found = audit(vlm, paper, grounding=grounding, seed=seed, on_progress=progress.update)
    stored = f"Nothing was stored in {model}." if model else None
    try:
        if model and found.weight is not None:
            stored = store_weight(model, found.vlm, found.weight)
    finally:  # minutes of work are shown even where the model cannot be written
        if as_json:
            click.echo(json.dumps({**asdict(found), "stored": stored}))
        else:
            print_audit(found, stored, Console())


def _made(
    path: str,
    demos: tuple[str, ...],
    parts: tuple[str, ...],
    count: int,
    seed: int,
    area: list[float],
    model: Path | None,
    on_progress: OnProgress,
) -> Paper:
    from stepwatch.engines.model import Area
    from stepwatch.engines.teaching.matching import fit_to_procedure
    from stepwatch.pipelines.teaching.options import Options
    from stepwatch.protocols.procedure import read_procedure
    from stepwatch.tools.audit.preparing import prepare
    from stepwatch.tools.audit.storing import read_seeing_model

    procedure, seen = read_procedure(path), Area(*Options(area=area).area)
    if model:
        fit_to_procedure(taught := read_seeing_model(model), procedure)
        seen = taught.sight.area if taught.sight else seen
    return prepare(procedure, demos, parts=parts, count=count, seed=seed, area=seen, on_progress=on_progress)
