"""`stepwatch simulate`: runs with planned mistakes, as a suite."""

from __future__ import annotations

import json
from contextlib import nullcontext
from pathlib import Path

import click

from stepwatch.tools.cli.options import json_option_for, procedure_argument, seed_option, vlm_options, was_given
from stepwatch.tools.simulation.priors import CORRECT_SHARE

MOST_RUNS = 100_000


@click.command("simulate")
@procedure_argument
@click.option(
    "--count", type=click.IntRange(1, MOST_RUNS), default=50, show_default=True, metavar="N", help="How many runs."
)
@seed_option
@click.option("--out", required=True, type=Path, metavar="DIR", help="Where the suite goes.")
@click.option(
    "--correct",
    type=click.FloatRange(0, 1),
    default=CORRECT_SHARE,
    show_default=True,
    metavar="SHARE",
    help="The share of text runs that have no mistake.",
)
@vlm_options
@click.option("--freeform", is_flag=True, help="Make no plan, and let the model invent the mistakes.")
@click.option(
    "--frame",
    "frames",
    type=(str, Path),
    multiple=True,
    metavar="STEP PICTURE",
    help="Show the model's judge this picture from the middle of a step. May be repeated.",
)
@click.option(
    "--demo",
    "demos",
    multiple=True,
    metavar="FILE",
    help="Cut video runs from this labelled demonstration. May be repeated.",
)
@click.option("--clips", type=Path, metavar="DIR", help="Replacement clips, for video runs.")
@json_option_for("the summary")
def command(
    procedure: str,
    count: int,
    seed: int,
    out: Path,
    correct: float,
    vlm: bool | str,
    freeform: bool,
    frames: tuple[tuple[str, Path], ...],
    demos: tuple[str, ...],
    clips: Path | None,
    as_json: bool,
) -> None:
    """Make up runs with mistakes, as a suite for `evaluate`.

    The runs are text traces, worded by rules unless a model is asked for. With --demo they are video.
    """
    from stepwatch.engines.vlm import load_vlm
    from stepwatch.protocols.procedure import read_procedure
    from stepwatch.tools.cli.progress import FileProgress
    from stepwatch.tools.simulation.suite import task_folder
    from stepwatch.tools.simulation.summary import summarise, summary_lines

    if demos and (vlm or freeform or frames or was_given("correct")):
        raise click.UsageError("--correct, --vlm, --freeform and --frame are for text, and --demo makes video")
    if clips and not demos:
        raise click.UsageError("--clips is for video; give the demonstrations with --demo")
    if (freeform or frames) and not vlm:
        raise click.UsageError(f"{'--freeform' if freeform else '--frame'} needs a model; add --vlm or --vlm-model")
    if not 0 <= correct <= 1:  # click lets "nan" through
        raise click.UsageError("--correct must be from 0 to 1")
    steps = read_procedure(procedure)

    with FileProgress() as progress:

        def show(doing: str, share: float) -> None:
            progress.update(doing, share, 1)

        if demos:
            from stepwatch.tools.simulation.video import write_video_suite

            write_video_suite(procedure, demos, count=count, seed=seed, out=out, clips=clips, on_progress=show)
        else:
            from stepwatch.tools.simulation.text.frames import read_frames
            from stepwatch.tools.simulation.text.runs import write_text_suite

            pictures = read_frames(steps, frames)
            with load_vlm(vlm) if vlm else nullcontext() as model:
                write_text_suite(
                    steps,
                    count=count,
                    seed=seed,
                    out=out,
                    correct_share=correct,
                    vlm=model,
                    frames=pictures,
                    freeform=freeform,
                    on_progress=show,
                )
    summary = summarise(task_folder(out, steps))
    click.echo(json.dumps(summary) if as_json else "\n".join(summary_lines(summary)))
