"""Teaches a lesson as it stands, which makes its next version, and rehearses a version."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, replace

from stepwatch.engines.model import FrameModel
from stepwatch.engines.model_file import model_from_bytes, model_to_bytes
from stepwatch.engines.teaching.wording import Wording
from stepwatch.pipelines.capture import source_name
from stepwatch.pipelines.lessons import Progress
from stepwatch.pipelines.lessons.demonstrating import by_name
from stepwatch.pipelines.lessons.standing import changes_since, refuse_unless_teachable, taught_from
from stepwatch.pipelines.lessons.timing import times_in
from stepwatch.pipelines.rehearsing import rehearse_model
from stepwatch.pipelines.teaching import teach_from
from stepwatch.pipelines.teaching.options import Options, Teaching
from stepwatch.protocols.errors import ModelError, SourceError
from stepwatch.protocols.procedure import Procedure
from stepwatch.storage import Store
from stepwatch.storage.demonstrations import Demonstration, demonstrations_of, propose_segments
from stepwatch.storage.lessons import Lesson, load_lesson
from stepwatch.storage.versions import add_version, load_version, model_of, set_rehearsal, versions_of


def teach_lesson(store: Store, lesson: int, progress: Progress) -> int:
    """Gives the version's number. Where nothing has changed since the newest, that is the one."""
    found = load_lesson(store, lesson)
    shown, versions = demonstrations_of(store, found), versions_of(store, lesson)
    if versions and not changes_since(versions[-1], found, shown):
        return versions[-1].number
    refuse_unless_teachable(store, found)
    progress("Loading the encoder", None)
    options = Options(area=found.area, wording=wording_for(found.procedure, shown), cache_beside=True)
    if versions:
        earlier = frame_model(store, lesson, versions[-1].number)
        options = replace(options, budget=earlier.trust.budget, earlier=earlier)
    teaching = _taught(found, shown, options, progress)
    content = model_to_bytes(teaching.model)
    with store.database.transaction():
        if {each.id for each in shown} - {each.id for each in demonstrations_of(store, found)}:
            raise ModelError("a demonstration was removed during the teaching; teach again")
        for each in shown:
            if segments := teaching.found.get(str(each.file)):
                propose_segments(store, each, segments)
        return add_version(store, found, content, asdict(teaching.coaching), taught_from(shown))


def wording_for(procedure: Procedure, shown: Sequence[Demonstration]) -> Wording:
    """For a reader with no command line."""
    return Wording(
        steps={step.id: f"“{step.text}”" for step in procedure.steps},
        sources={str(each.file): each.name for each in shown},
        found_times="step times that were only proposed",
        if_unrecognised="Show it more plainly, or merge it with a neighbour.",
        if_unshown="Give it a time in one that does.",
        if_brief="Do it more slowly, or merge it with a neighbour.",
        if_roomy="A tighter work area may help.",
        if_slow="If the camera cannot keep up, remove those, and teach from two or more videos.",
    )


def rehearse_version(store: Store, lesson: int, number: int, progress: Progress) -> None:
    procedure, model = load_version(store, lesson, number).procedure, frame_model(store, lesson, number)
    set_rehearsal(store, lesson, number, rehearse_model(procedure, model, on_progress=progress).to_dict())


def frame_model(store: Store, lesson: int, number: int) -> FrameModel:
    model = model_from_bytes(model_of(store, lesson, number), f"version {number}")
    assert isinstance(model, FrameModel)
    return model


def _taught(lesson: Lesson, shown: Sequence[Demonstration], options: Options, progress: Progress) -> Teaching:
    def told(doing: str, share: float | None) -> None:
        """The fitting and the trials follow the last frame, and tell nothing themselves."""
        progress(*(("Learning the steps, and testing them", None) if (share or 0) > 0.97 else (doing, share)))

    labels = [(times_in(lesson.procedure, each) or None) if each.checked else None for each in shown]
    on_progress = by_name({each.file: each.name for each in shown}, told)
    try:
        return teach_from(lesson.procedure, [str(each.file) for each in shown], labels, options, on_progress)
    except (SourceError, ModelError) as error:
        raise type(error)(_named(str(error), shown)) from error


def _named(text: str, shown: Sequence[Demonstration]) -> str:
    """With each demonstration by the name that its owner gave it, and not by its file's."""
    for each in shown:
        text = text.replace(source_name(str(each.file)), each.name).replace(each.file.name, each.name)
    return text
