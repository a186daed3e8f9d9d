"""`stepwatch run`: follow sources and debrief them."""

from __future__ import annotations

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from stepwatch.protocols.errors import BrokenRunError, ModelError, SourceError
from stepwatch.tools.cli.options import (
    database_option,
    json_option,
    keys_option,
    method_options,
    precision_option,
    procedure_argument,
    speech_option,
    vlm_options,
)


@click.command("run")
@procedure_argument
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option("--model", metavar="MODEL", help="From `stepwatch teach`. Without it, only the steps' text is used.")
@database_option
@click.option("--publish", metavar="ENDPOINT", help="Publish events over ZeroMQ. A bare port is on this machine only.")
@keys_option("Needed to publish to other machines.")
@click.option("--events", metavar="FILE", help="Write every event to this file as a JSON line.")
@click.option("--realtime", is_flag=True, help="Pace a file like a camera.")
@click.option(
    "--cycles", is_flag=True, help="Split each source into runs, one for each time that the procedure is done."
)
@speech_option
@vlm_options
@click.option(
    "--budget",
    type=click.FloatRange(min=0),
    metavar="N",
    help="For text traces: the false findings that a correct run may bring.",
)
@method_options
@precision_option
@json_option
def command(
    procedure: str,
    sources: tuple[str, ...],
    model: str | None,
    db: Path,
    events: str | None,
    realtime: bool,
    cycles: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Follow each source as one run, then store and print its debrief.

    A SOURCE is a video, .npz or .jsonl file, rtsp://..., /dev/videoN, csi://N, gst:DESCRIPTION, or - for a text trace
    on standard input. With a camera, Enter finishes the run, and Ctrl-C interrupts it.
    """
    from stepwatch.pipelines.files import PathLike, check_output
    from stepwatch.pipelines.following import Follower
    from stepwatch.pipelines.sources.mistaken import refuse_if_mistaken
    from stepwatch.protocols.display import printable
    from stepwatch.tools.cli.watching import Watching, takes_events
    from stepwatch.tools.cli.words import show_report

    if model is None:  # now, since a model given as a source would be followed by a large download
        for source in sources:
            refuse_if_mistaken(source)
    inputs: list[PathLike] = [procedure, *sources, db, *filter(None, [model])]
    event_file = check_output(events, inputs, "a file of events", takes_events) if events else None
    failed = False
    with ExitStack() as stack:
        watching = Watching()
        follower = stack.enter_context(Follower(procedure, model=model, db=db, on_event=watching.on_event, **options))
        stack.enter_context(watching.attached(follower, event_file))
        for index, source in enumerate(sources):
            if watching.signalled:
                raise click.ClickException(f"interrupted, with {len(sources) - index} of the sources not followed")
            try:
                for report in watching.reports(source, realtime=realtime, cycles=cycles):
                    show_report(report, as_json=as_json)
            except (SourceError, ModelError) as error:
                if isinstance(error, BrokenRunError):
                    show_report(error.report, as_json=as_json)
                click.ClickException(printable(str(error))).show()
                failed = True
    if failed:
        raise SystemExit(1)
