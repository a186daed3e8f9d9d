"""Stored runs with made-up reports, for the debrief's page, file and table."""

import io
import shutil
from dataclasses import replace

import pytest
from PIL import Image

from stepwatch.engines.model import Area, Pictures, Sight
from stepwatch.engines.model_file import model_to_bytes
from stepwatch.protocols.procedure import Procedure, Step
from stepwatch.protocols.report import Finding, Report, Segment
from stepwatch.storage import Store
from stepwatch.storage.marks import add_labels
from stepwatch.storage.retention import video_file
from tests.worlds import World, chain

STARTED_AT = "2025-03-01T08:00:00.000Z"
PACKING = Procedure("Pack", tuple(Step(id=name, text=f"{name.capitalize()} it") for name in ("open", "fill", "shut")))
SEGMENTS = [Segment("open", 2.0, 10.0), Segment("shut", 20.0, 28.0)]


def finding(id="deletion:fill", /, **changes):
    kind, step = id.split(":")[:2]
    given = {"kind": kind, "step": None if step.startswith("@") else step, "explanation": '"Fill it" was skipped.'}
    return Finding(**{**given, "id": id, "start": 10.0, "end": 20.0, "confidence": 0.9, **changes})


def jpeg(width=64):
    Image.new("RGB", (width, 48), "teal").save(content := io.BytesIO(), "JPEG")
    return content.getvalue()


def begin(store, run="r1", procedure=PACKING, model=b"unreadable", source="take.mp4", name="bench"):
    named = {"source": source, "station": name, "camera": name}
    store.begin_run(run=run, procedure=procedure, model=model, started_at=STARTED_AT, notes=[], **named)


def report(run="r1", **changes):
    given = {"procedure": "Pack", "source": "take.mp4", "started_at": STARTED_AT, "duration": 30.0}
    given |= {"status": "finished", "verdict": "deviated", "segments": SEGMENTS, "findings": [finding()]}
    return Report(run=run, **given | changes)


def add_run(store, run="r1", *, procedure=PACKING, model=b"unreadable", labels=None, video=None, **changes):
    """Its findings name the run's one keyframe, if they say `keyframe=0`."""
    begin(store, run, procedure, model, changes.get("source", "take.mp4"), changes.pop("name", "bench"))
    add_labels(store, run, 0, labels or {})
    store.add_keyframe(run, 15, jpeg())
    made = report(run, **changes)
    store.end_run(run, status=made.status, duration=made.duration, dropped_frames=0)
    ((keyframe, _),) = store.keyframe_times(run)
    for part in made.findings, made.unsure:
        part[:] = [replace(each, keyframe=keyframe) if each.keyframe == 0 else each for each in part]
    if video:
        video_file(store, run).parent.mkdir(exist_ok=True)
        shutil.copy(video, video_file(store, run))
    return store.save_report(made)


def filmed(world, step="fill"):
    """The world's model, as if it had been taught on video, with a picture of one step."""
    model = world.teaching.model
    texts, sight = {**model.taught_texts, step: "It"}, Sight("encoder", "", "", Area(), 0.0, 0.0)
    return model_to_bytes(replace(model, sight=sight, taught_texts=texts, pictures=Pictures({step: jpeg(80)})))


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    steps = list(PACKING.by_id)
    return World(tmp_path_factory.mktemp("world"), chain(*steps)).teach(steps, steps, steps)


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "runs.db") as store:
        yield store


@pytest.fixture
def site(serve, store):
    return serve(store.path)
