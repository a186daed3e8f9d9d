"""Options that several commands share.

A path is never checked here. A wrong one is bad input, with exit status 1, and click would call it bad usage, with 2.
"""

from __future__ import annotations

import functools
import mimetypes
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from stepwatch.engines.vlm.groundings.names import GROUNDINGS
from stepwatch.protocols.errors import ProcedureError
from stepwatch.protocols.report import DEFAULT_BUDGET

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def _default_database() -> Path:
    from stepwatch.storage import default_database

    return default_database()


def _area(context: click.Context, parameter: click.Parameter, text: str) -> list[float]:
    try:
        return [float(share) for share in text.split(",")]
    except ValueError:
        raise click.BadParameter("write four shares of the picture, such as 0.25,0.1,0.75,0.9") from None


def _seed(context: click.Context, parameter: click.Parameter, seed: int) -> int:
    return seed if seed >= 0 else seed % 2**64  # NumPy takes no negative one


def was_given(name: str) -> bool:
    """Whether the parameter of this name has a value from the user, and not its default."""
    return click.get_current_context().get_parameter_source(name) != ParameterSource.DEFAULT


def procedure_path(context: click.Context, parameter: click.Parameter, path: str) -> str:
    media_type = mimetypes.guess_type(Path(path).name)[0] or ""
    if media_type.startswith("video/") or path.lower().endswith((".npz", ".model", ".jsonl")):
        raise ProcedureError(f"{path}: this is not a procedure; the procedure's file comes first")
    return path


procedure_argument = click.argument("procedure", callback=procedure_path)

database_option = click.option(
    "--db",
    type=Path,
    metavar="FILE",
    default=_default_database,
    show_default="STEPWATCH_DB, or runs.db in your data folder",
    help="The database of runs.",
)

json_option = click.option("--json", "as_json", is_flag=True, help="Print one report a line as JSON, and nothing else.")

seed_option = click.option(
    "--seed", default=0, callback=_seed, show_default=True, metavar="N", help="The same seed makes the same choices."
)

encoder_option = click.option("--encoder", metavar="NAME", help="The image encoder, from `stepwatch models`.")

precision_option = click.option(
    "--precision",
    type=click.Choice(["int8", "fp32"]),
    help="Of the image encoder. A model taught at one works at both.",
)

budget_option = click.option(
    "--budget",
    type=click.FloatRange(min=0),
    default=DEFAULT_BUDGET,
    show_default=True,
    metavar="N",
    help="How many false findings a correct run may bring, on average.",
)

area_option = click.option(
    "--area", default="0,0,1,1", callback=_area, metavar="L,T,R,B", help="Look only at this part of the picture."
)

fps_option = click.option(
    "--fps", default=4.0, show_default=True, metavar="N", help="Frames looked at each second, now and in runs."
)

vlm_model_option = click.option(
    "--vlm-model", metavar="NAME", help="Use this vision-language model: one of `stepwatch models`, or a GGUF pair."
)

speech_option = click.option(
    "--speech",
    is_flag=True,
    help="Use what is said: in a .srt or .vtt file beside the video, or else in its sound.",
)


def json_option_for(what: str) -> Decorator:
    return click.option("--json", "as_json", is_flag=True, help=f"Print {what} as JSON, and nothing else.")


def keys_option(use: str, envvar: str | None = None) -> Decorator:
    return click.option("--keys", metavar="DIR", envvar=envvar, show_envvar=True, help=f"From `stepwatch keys`. {use}")


# Only clients read the variable: their folder lacks the secrets that serving needs.
client_keys_option = keys_option("Needed if the station has them.", "STEPWATCH_KEYS")


def vlm_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """The command is given `vlm`: false, true for the default model, or a model's name."""

    @click.option("--vlm", is_flag=True, help="Use the local vision-language model.")
    @vlm_model_option
    @functools.wraps(command)
    def with_vlm(*, vlm: bool, vlm_model: str | None, **options: Any) -> Any:
        return command(vlm=vlm_model or vlm, **options)

    return with_vlm


def teaching_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in (
        click.option(
            "--grounding", type=click.Choice(list(GROUNDINGS)), help="How the VLM is asked which step it sees."
        ),
        vlm_options,
        click.option("--states", is_flag=True, help="Also follow the object states that the steps' text suggests."),
        encoder_option,
        precision_option,
        method_options,
        speech_option,
        fps_option,
        area_option,
        budget_option,
    ):
        command = option(command)
    return command


def method_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in (
        click.option(
            "--pool",
            multiple=True,
            metavar="PROCEDURE",
            help="Another procedure, for ChronoFix's fallback. May be repeated.",
        ),
        click.option(
            "--set", "settings", multiple=True, metavar="KEY=VALUE", help="A setting of the method. May be repeated."
        ),
        click.option("--method", type=click.Choice(["stepwatch", "chronofix"]), help="What makes the findings."),
    ):
        command = option(command)
    return command
