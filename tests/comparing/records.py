"""Runs that are only written down: their reports say whatever a test needs."""

import secrets

import numpy as np

from stepwatch.pipelines.keyframes import to_jpeg
from stepwatch.protocols.procedure import Procedure, Step
from stepwatch.protocols.report import Finding, Report, Segment
from stepwatch.storage.marks import label_run
from stepwatch.storage.reviews import add_decision

HOSTILE = """<img src=x onerror="document.title='hacked'">'; DROP TABLE runs; -- {{ 7 * 7 }} [bold]&a=b/%#"""
KIT = Procedure(
    "Pack a kit",
    (
        Step(id="open", text="Open the case"),
        Step(id="left", text="Seat the left part", after=("open",)),
        Step(id="right", text="Seat the right part", after=("open",)),
        Step(id="close", text="Close the case", after=("left", "right")),
        Step(id="wipe", text="Wipe the case", after=("close",), optional=True),
    ),
)
ZONES = "UTC", "Asia/Kathmandu", "America/Havana", "Pacific/Kiritimati", "Australia/Lord_Howe"
USUAL = "open", "left", "right", "close"
SKIPPING = "open", "left", "close"


def found(name, **fields):
    """A finding from its id, such as "deletion:right"."""
    kind, _, step = name.partition(":")
    told = {"start": 1.0, "end": 2.0, "confidence": 0.9, "explanation": f"Found: {name}."}
    return Finding(id=name, kind=kind, step=None if step.startswith("@") else step, **told | fields)


def begin(store, procedure=KIT, started_at="2026-03-02T09:00:00.000Z", station="bench", camera="main"):
    run = secrets.token_hex(6)
    place = {"source": "take.mp4", "started_at": started_at, "station": station, "camera": camera}
    store.begin_run(run=run, procedure=procedure, model=b"none", notes=[], **place)
    return run


def record(store, plan=USUAL, findings=(), *, status="finished", labels=(), verdict=None, unsure=(), **where):
    """`plan` holds steps, or (step, seconds). Gives the run's id."""
    segments, t = [], 1.0
    for step, seconds in ((each, 10.0) if isinstance(each, str) else each for each in plan):
        segments.append(Segment(step, t, t := t + seconds))
    run = begin(store, **where)
    store.end_run(run, status=status, duration=t + 1, dropped_frames=0)
    label_run(store, run, dict(labels))
    findings = [found(each) if isinstance(each, str) else each for each in findings]
    report = Report(
        **{"run": run, "procedure": "", "source": "", "started_at": "", "duration": t + 1, "status": status},
        verdict=verdict or ("deviated" if findings else "conforms"),
        reason="The picture was too dark." if verdict == "inconclusive" else None,
        segments=segments,
        findings=findings,
        unsure=list(map(found, unsure)),
    )
    return store.save_report(report).run


def decide(store, run, finding, decision):
    report = store.report(run)
    for part in "findings", "unsure":
        for each in getattr(report, part):
            if each.id == finding:
                add_decision(store, report, part, each, decision)


def bench(*, part=False, light=1.0, shift=0, seed=0):
    """A mat on a table, perhaps with a red part beside it."""
    picture = np.full((180, 320, 3), (190.0, 160.0, 120.0))
    picture[40:140, 110:210] = 50, 60, 70
    picture[100:150, 30:70] = (220, 30, 30) if part else picture[0, 0]
    noisy = np.roll(picture, shift, axis=1) * light + np.random.default_rng(seed).normal(0, 6, picture.shape)
    return noisy.clip(0, 255).astype(np.uint8)


def pictured(store, run, **scene):
    """Gives the run a keyframe as each of its steps ends."""
    for segment in store.report(run).segments:
        store.add_keyframe(run, segment.end - 0.2, to_jpeg(bench(**scene)))
    store.flush()
    return run
