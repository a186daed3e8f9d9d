"""`stepwatch run`: follow sources and debrief them."""

from __future__ import annotations

from contextlib import ExitStack
from pathlib import Path

import click

from stepwatch.protocols.errors import BrokenRunError, ModelError, SourceError
from stepwatch.tools.cli.options import database_option, json_option, precision_option, procedure_argument


@click.command("run")
@procedure_argument
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option("--model", metavar="MODEL", help="From `stepwatch teach`. Without it, only the steps' text is used.")
@database_option
@click.option("--publish", metavar="ENDPOINT", help="Publish events over ZeroMQ. A bare port is on this machine only.")
@click.option("--events", metavar="FILE", help="Write every event to this file as a JSON line.")
@click.option("--realtime", is_flag=True, help="Pace a file like a camera.")
@precision_option
@json_option
def command(
    procedure: str,
    sources: tuple[str, ...],
    model: str | None,
    db: Path,
    publish: str | None,
    events: str | None,
    realtime: bool,
    precision: str | None,
    as_json: bool,
) -> None:
    """Follow each source as one run, then store and print its debrief.

    A SOURCE is a video or .npz file, rtsp://..., /dev/videoN, csi://N or gst:DESCRIPTION. With a camera, Enter finishes
    the run, and Ctrl-C interrupts it.
    """
    from stepwatch.pipelines.files import PathLike, check_output
    from stepwatch.pipelines.following import Follower
    from stepwatch.pipelines.sources.features import is_features
    from stepwatch.pipelines.sources.mistaken import refuse_if_mistaken
    from stepwatch.tools.cli.report_view import printable, show_report
    from stepwatch.tools.cli.watching import Watching, takes_events

    if model is None:  # now, since following from text begins with a large download
        for source in sources:
            refuse_if_mistaken(source)
            if is_features(source):
                raise ModelError(f"{source}: features can be followed only with a model taught on them; give --model")
    inputs: list[PathLike] = [procedure, *sources, db, *filter(None, [model])]
    event_file = check_output(events, inputs, "a file of events", takes_events) if events else None
    failed = False
    with ExitStack() as stack:
        watching = Watching()
        follower = stack.enter_context(
            Follower(procedure, model=model, db=db, publish=publish, on_event=watching.on_event, precision=precision)
        )
        stack.enter_context(watching.attached(follower, event_file))
        for note in follower.setup.notes:
            click.echo(f"Note: {printable(note)}", err=True)
        for index, source in enumerate(sources):
            if watching.signalled:
                raise click.ClickException(f"interrupted, with {len(sources) - index} of the sources not followed")
            try:
                show_report(watching.run(source, realtime=realtime), as_json=as_json)
            except (SourceError, ModelError) as error:
                if isinstance(error, BrokenRunError):
                    show_report(error.report, as_json=as_json)
                click.ClickException(printable(str(error))).show()
                failed = True
    if failed:
        raise SystemExit(1)
