"""`stepwatch bench`: how fast this machine is."""

from __future__ import annotations

import json
from collections.abc import Iterator

import click

from stepwatch.tools.cli.options import encoder_option, json_option_for, precision_option, vlm_options


@click.command("bench")
@click.argument("source", required=False)
@encoder_option
@precision_option
@vlm_options
@json_option_for("the times in seconds")
def command(source: str | None, encoder: str | None, precision: str | None, vlm: bool | str, as_json: bool) -> None:
    """Measure how fast this machine encodes, tracks and debriefs.

    With a SOURCE, a video file or a camera, its decoding is measured too.
    """
    from stepwatch.engines.model import Area
    from stepwatch.pipelines.advice import opened_vlm
    from stepwatch.pipelines.sources.video import DEFAULT_ENCODER, DEFAULT_FPS, Eye
    from stepwatch.tools.bench import measures

    def measured() -> Iterator[measures.Measure]:
        with opened_vlm(vlm) as model:
            if source:
                yield measures.decoding(source, Eye(encoder or DEFAULT_ENCODER, Area(), precision))
            yield measures.encoding(encoder or DEFAULT_ENCODER, precision)
            yield from measures.following()
            yield from measures.advising(model) if model else ()

    seconds = {}
    for name, taken, of in measured():
        seconds[name] = taken
        if not as_json:
            click.echo(f"{name:<12} {1000 * taken:>8.1f} ms  {of}")
    rate = 1 / sum(seconds.get(name, 0) for name in ("decoding", "encoding", "tracking"))
    if as_json:
        click.echo(json.dumps({**seconds, "frames_a_second": rate}))
    else:
        apart = "" if source else ", decoding apart"
        click.echo(f"\nThis machine follows about {rate:.0f} frames a second{apart}. A camera needs {DEFAULT_FPS:g}.")
