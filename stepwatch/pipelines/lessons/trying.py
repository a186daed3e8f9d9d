"""Follows a video with one version of a lesson, as a stored run."""

from __future__ import annotations

from pathlib import Path

from threadpoolctl import threadpool_limits

from stepwatch.engines.model_file import model_from_bytes
from stepwatch.pipelines.debriefing import debrief_once
from stepwatch.pipelines.lessons import Progress
from stepwatch.pipelines.lessons.copying import copy_video
from stepwatch.pipelines.lessons.footage import INCOMING
from stepwatch.pipelines.run import Run
from stepwatch.pipelines.setup import Setup
from stepwatch.protocols.errors import ModelError
from stepwatch.storage import Store
from stepwatch.storage.retention import video_file, video_folder
from stepwatch.storage.versions import load_version, model_of


def follow_video(store: Store, lesson: int, number: int, scratch: Path, name: str, progress: Progress) -> str:
    """Gives the run. The whole video is read first, so that a broken one leaves no run."""
    model = model_from_bytes(model_of(store, lesson, number), f"version {number}")
    progress("Loading the model", None)
    setup = Setup.taught(load_version(store, lesson, number).procedure, model)
    if setup.eye is None:
        raise ModelError(f"version {number} was taught on features, and cannot follow a video")
    duration = copy_video(scratch / INCOMING, copy := scratch / "copy.mp4", name, progress)
    notes = [*setup.notes, f"This video was uploaded to try version {number} of the teaching."]
    with threadpool_limits(1, "blas"), setup.open(str(copy)) as source:
        run = Run(setup, store, lambda event: None, source=name, notes=notes)
        with store.database.guarded():
            video_folder(store).mkdir(mode=0o700, exist_ok=True)
            copy.replace(video_file(store, run.id))  # the source has it open
        for sample in source:
            run.add(sample)
            progress(f"Following {name}", sample.t / duration)
    run.end("finished")
    progress("Writing the debrief", None)
    debrief_once(store, run.id)
    return run.id
