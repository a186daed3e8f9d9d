"""A reviewed run becomes a demonstration of the lesson whose model followed it."""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

from stepwatch.engines.model import FrameModel, Sight
from stepwatch.engines.model_file import model_from_bytes
from stepwatch.engines.teaching.coaching import RELIABLE, Coaching, StepGrade
from stepwatch.engines.teaching.shown import held_by
from stepwatch.pipelines.lessons.aiming import encoder_for
from stepwatch.pipelines.lessons.scratch import Scratch
from stepwatch.pipelines.lessons.standing import refuse_if_gone, refuse_unless_teachable, taught_from
from stepwatch.pipelines.reviewing import reviewed_segments
from stepwatch.pipelines.teaching.looks import (
    SUFFIX,
    sight_of,
    why_not_a_demonstration,
    write_held_looks,
    write_run_looks,
)
from stepwatch.protocols.errors import ModelError
from stepwatch.protocols.report import Segment
from stepwatch.storage import Store, demonstrations, versions
from stepwatch.storage.demonstrations import add_demonstration, demonstration_from, demonstrations_of, set_segments
from stepwatch.storage.lessons import WHOLE_PICTURE, Lesson, add_lesson, load_lesson
from stepwatch.storage.looks import name_when_held, whole_model
from stepwatch.storage.reports import procedure_of
from stepwatch.storage.runs import run_row

TAUGHT_ELSEWHERE = "This version was taught on the command line, which printed what it showed about false alarms."


def add_run(store: Store, run: str) -> int:
    """Gives the lesson, which is then to be taught. A run that is there already gets its review's present times."""
    segments = reviewed_segments(store, run)
    if known := demonstration_from(store, run):
        refuse_unless_teachable(store, load_lesson(store, known.lesson))
        set_segments(store, known.id, segments, checked=True)
        return known.lesson
    if reason := why_not_a_demonstration(store, run):
        raise ModelError(reason)
    with closing(Scratch(store)) as scratch:
        write_run_looks(store, run, file := _in_own_folder(scratch.folder))
        file.chmod(0o600)
        version = versions.version_with_model(store, run_row(store.database, run)["model_hash"])
        lesson = load_lesson(store, version.lesson) if version else _adopt(store, run, scratch.folder)
        _refuse_unless_it_fits(store, lesson, sight_of(file), segments)
        duration = run_row(store.database, run)["duration"]
        add_demonstration(
            store,
            lesson,
            file,
            name=name_when_held(run),
            origin="run",
            duration=duration,
            run=run,
            segments=segments,
            checked=True,
        )
    return lesson.id


def _refuse_unless_it_fits(store: Store, lesson: Lesson, sight: Sight | None, segments: Sequence[Segment]) -> None:
    versions.refuse_if_full(store, lesson.id)
    refuse_if_gone(shown := demonstrations_of(store, lesson))
    if sight and tuple(sight.area) != lesson.area:
        raise ModelError("the lesson's work area has changed since this run, so use a run of the newest version")
    if not any(segment.step in lesson.procedure.by_id for segment in segments):
        raise ModelError("the lesson no longer has any of this run's steps")
    if sight and shown and sight.encoder != (encoder := encoder_for(shown)):  # the run's would become the lesson's
        raise ModelError(
            f"this run was seen by the encoder {sight.encoder}, and the lesson's demonstrations now call for "
            f"{encoder}; teach it as it stands, and use a run of that version"
        )


def _adopt(store: Store, run: str, scratch: Path) -> Lesson:
    """A model from the command line, as version 1 of a new lesson."""
    model = model_from_bytes(content := whole_model(store, run), "the run's model")
    held = held_by(model, "the run's model")
    assert isinstance(model, FrameModel)
    if len(held) >= demonstrations.MOST_DEMONSTRATIONS:
        raise ModelError(
            f"the run's model has {len(held)} demonstrations, and a lesson holds {demonstrations.MOST_DEMONSTRATIONS}"
        )
    written = write_held_looks(content, scratch)
    with store.database.transaction():
        lesson = add_lesson(
            store, procedure_of(store.database, run), model.sight.area if model.sight else WHOLE_PICTURE
        )
        for one, (path, name, segments) in zip(held, written, strict=True):
            (file := path.rename(_in_own_folder(scratch))).chmod(0o600)
            duration, checked = float(one.times[-1]) + model.interval, not one.found
            add_demonstration(
                store, lesson, file, name=name, origin="model", duration=duration, segments=segments, checked=checked
            )
        shown = taught_from(demonstrations_of(store, lesson))
        versions.add_version(store, lesson, content, asdict(_coaching_of(model)), shown)
    return lesson


def _coaching_of(model: FrameModel) -> Coaching:
    """As much of its teaching's as a model keeps."""
    grades = []
    for k, step in enumerate(model.step_ids):
        shown, share = int(model.habits.shown[k]), float(model.trust.recognised[k])
        grade = "untested" if shown < 2 else "reliable" if share >= RELIABLE else "weak"
        grade = grade if model.trust.verifiable[k] else "unrecognised"
        seconds = round(float(model.habits.seconds[k]), 1)
        grades.append(StepGrade(step, shown, seconds, round(share, 2) if shown > 1 else None, grade, None))
    return Coaching(grades, TAUGHT_ELSEWHERE, [])


def _in_own_folder(scratch: Path) -> Path:
    (folder := scratch / secrets.token_hex(8)).mkdir(mode=0o700)
    return folder / f"embeddings{SUFFIX}"
