"""From demonstrations to a model file."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from stepwatch.engines.model import Area
from stepwatch.engines.model_file import model_to_bytes
from stepwatch.pipelines.advice import opened_vlm
from stepwatch.pipelines.capture import is_video_file
from stepwatch.pipelines.files import PathLike, check_output, write_whole
from stepwatch.pipelines.methods import Method
from stepwatch.pipelines.model_files import is_model
from stepwatch.pipelines.sources.features import is_features
from stepwatch.pipelines.sources.mistaken import refuse_if_mistaken
from stepwatch.pipelines.sources.recordings import OnProgress
from stepwatch.pipelines.sources.step_times import read_step_times, step_times_beside, step_times_text
from stepwatch.pipelines.sources.traces import STANDARD_INPUT, is_trace
from stepwatch.pipelines.sources.video import DEFAULT_FPS
from stepwatch.pipelines.teaching.again import Remembered, held_in, is_earlier_model, reviewed_runs
from stepwatch.pipelines.teaching.frames import teach_frames
from stepwatch.pipelines.teaching.looks import SUFFIX, is_looks, write_looks
from stepwatch.pipelines.teaching.options import Labels, Options, Teaching
from stepwatch.pipelines.teaching.traces import teach_text
from stepwatch.protocols.errors import ModelError
from stepwatch.protocols.procedure import Procedure, read_procedure
from stepwatch.protocols.report import DEFAULT_BUDGET, Segment


def teach(
    procedure: PathLike,
    demonstrations: PathLike | Iterable[PathLike],
    out: PathLike,
    *,
    budget: float | None = None,
    area: Sequence[float] = Area(),
    fps: float = DEFAULT_FPS,
    speech: bool = False,
    method: str | None = None,
    settings: Iterable[str] = (),
    pool: Iterable[PathLike] = (),
    precision: str | None = None,
    encoder: str | None = None,
    states: bool = False,
    vlm: bool | str = False,
    grounding: str | None = None,
    pictures: bool = True,
    runs: str | Iterable[str] = (),
    db: PathLike | None = None,
    on_progress: OnProgress | None = None,
) -> Teaching:
    """Teaches a procedure from demonstration files, earlier models and reviewed runs, and writes the model to `out`.

    The budget is by default that of the first model or run.
    """
    steps, named, chosen = read_procedure(procedure), _each_once(demonstrations), Method.named(method, settings, pool)
    models = [source for source in named if is_earlier_model(source)]
    sources = [source for source in named if source not in models]
    held = [each for model in models for each in held_in(model, steps)]
    reviewed = list(reviewed_runs([runs] if isinstance(runs, str) else list(runs), db, steps))
    options = Options(
        budget=next((each.looks.trust.budget for each in held + reviewed), DEFAULT_BUDGET)
        if budget is None
        else budget,
        area=area,
        fps=fps,
        speech=speech,
        method=chosen,
        precision=precision,
        encoder=encoder,
        states=states,
        vlm=vlm,
        grounding=grounding,
        pictures=pictures,
    )
    beside = [step_times_beside(source) if is_video_file(source) else None for source in sources]
    out = check_output(out, [procedure, *sources, *filter(None, beside)], "a model", is_model)
    if reviewed and not named:
        _refuse_to_lose(out)
    labels = [read_step_times(path, steps) if path else None for path in beside]
    with TemporaryDirectory() as folder:
        before, after = _as_files(held, Path(folder, "held")), _as_files(reviewed, Path(folder, "run"))
        given = before | dict(zip(sources, labels, strict=True)) | after
        teaching = teach_from(steps, list(given), list(given.values()), options, on_progress)
    try:
        write_whole(out, model_to_bytes(teaching.model))
        written = [_write_found(out, source, segments) for source, segments in teaching.found.items()]
    except OSError as error:
        raise ModelError(f"cannot write in {out.parent}: {error.strerror}") from error
    return replace(teaching, written=written)


def teach_from(
    procedure: Procedure, sources: Sequence[str], labels: Labels, options: Options, on_progress: OnProgress | None
) -> Teaching:
    """As `teach`, with each source's step times (or None) at hand, and with nothing written.

    A source may be a looks file. The encoder, the area and the rate are then its own.
    """
    if not sources:
        raise ModelError("teaching needs at least one demonstration")
    for source in sources:
        refuse_if_mistaken(source)
    if STANDARD_INPUT in sources:
        raise ModelError("a demonstration is a file, not standard input")
    kinds = {(is_features(source), is_trace(source)) for source in sources if not is_looks(source)}
    if len(kinds) > 1 or (any(map(is_looks, sources)) and any(map(is_trace, sources))):
        raise ModelError("the demonstrations must all be video, all be .npz features or all be text traces")
    if options.vlm and any(map(any, kinds)):
        raise ModelError("the VLM is tried on pictures, and only video demonstrations have them")
    if options.vlm and kinds:
        with opened_vlm(options.vlm):  # a missing one is told now, and not after the encoding
            pass
    if is_trace(sources[0]):
        return teach_text(procedure, sources, labels, options)
    return teach_frames(procedure, sources, labels, options, on_progress)


def _as_files(remembered: Sequence[Remembered], stem: Path) -> dict[str, list[Segment] | None]:
    files: dict[str, list[Segment] | None] = {}
    for number, (looks, segments) in enumerate(remembered):
        write_looks(Path(path := f"{stem}-{number}{SUFFIX}"), looks)
        files[path] = segments
    return files


def _refuse_to_lose(out: Path) -> None:
    """Runs alone in place of a model were surely meant to be added to it, and its files may be long gone."""
    if out.is_file() and out.stat().st_size:
        raise ModelError(f"{out} would lose its demonstrations; give it as a DEMO too, or choose another --out")


def _each_once(demonstrations: PathLike | Iterable[PathLike]) -> list[str]:
    """A file that is named twice would be tested against itself, and seem perfectly recognised."""
    given = [demonstrations] if isinstance(demonstrations, str | os.PathLike) else demonstrations
    return list({os.path.realpath(source): str(source) for source in given}.values())


def _write_found(model: Path, source: str, segments: Sequence[Segment]) -> Path:
    """Beside the model, and never over a file that the user may have corrected."""
    content, stem = step_times_text(segments).encode(), Path(source).stem if is_video_file(source) else "demonstration"
    names = (f"{stem}.found{f'-{number}' * (number > 1)}.csv" for number in itertools.count(1))
    path = next(path for path in map(model.with_name, names) if not path.exists() or path.read_bytes() == content)
    write_whole(path, content)
    return path
