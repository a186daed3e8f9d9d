"""A database of many made-up runs, written by the storage code as a station would write it."""

import random
from dataclasses import replace
from datetime import datetime, timedelta, timezone

import numpy as np

from stepwatch.engines.model_file import model_to_bytes
from stepwatch.pipelines.debriefing import debrief_stored
from stepwatch.pipelines.keyframes import to_jpeg
from stepwatch.pipelines.run import Run
from stepwatch.protocols.procedure import Procedure, Step
from stepwatch.protocols.report import Finding, Report, Segment
from stepwatch.storage.lessons import add_lesson
from stepwatch.storage.marks import add_labels
from stepwatch.storage.reviews import add_decision
from stepwatch.tools.bench.workload import Workload

PROCEDURES = {"Assemble a pump": 8.0, "Pack a kit": 4.0, "Service a valve": 15.0}  # seconds a step
PARTS = "bracket", "hinge", "gasket", "pulley", "nozzle", "spring", "filter", "flange", "washer", "seal", "clamp", "lid"
STEPS = tuple(Step(id=part, text=f"Fit the {part}", after=PARTS[k - 1 : k]) for k, part in enumerate(PARTS))
DAYS, WIDTH, RUN_SECONDS = 300, 1920, 120.0
AT_A_TIME = 100


def fill(store, runs, followed):
    """`runs` have only their reports, labels and reviews. The `followed` come last, and have all their evidence."""
    draw, workload = random.Random(0), Workload(len(STEPS), RUN_SECONDS, WIDTH)
    setup, now = workload.setup(), datetime.now(timezone.utc)
    model = model_to_bytes(replace(setup.model, shown=None))
    for first in range(0, runs, AT_A_TIME):
        with store.database.transaction():
            for number in range(first, min(first + AT_A_TIME, runs)):
                _made_up(store, draw, model, number, now - timedelta(DAYS * (1 - number / runs)))
    picture = to_jpeg(np.random.default_rng(0).integers(96, 160, (336, 448, 3), np.uint8))
    for _ in range(followed):
        run = Run(setup, store, lambda event: None, source="made up")
        for tick, sample in enumerate(workload.samples()):
            run.add(sample)
            if tick % 10 == 0:
                store.add_keyframe(run.id, sample.t, picture)
        run.end("finished")
        debrief_stored(store, run.id)
    for name in PROCEDURES:
        add_lesson(store, Procedure(name, STEPS))


def _made_up(store, draw, model, number, began):
    run, name = f"{draw.getrandbits(48):012x}", draw.choice(list(PROCEDURES))
    common = {"run": run, "source": "rtsp://bench", "started_at": f"{began:%Y-%m-%dT%H:%M:%S}.000Z"}
    place = {"station": draw.choice(["line-1", "line-2"]), "camera": draw.choice(["left", "right"])}
    store.begin_run(procedure=Procedure(name, STEPS), model=model, notes=[], **common, **place)
    labels = {"serial": f"S-{number:06}", "operator": f"badge {draw.randrange(12)}", "shift": draw.choice("AB")}
    add_labels(store, run, 0.0, labels)
    skipped = set(draw.choices(PARTS, range(1, 13), k=draw.choices([0, 1, 2], [80, 15, 5])[0]))
    segments, findings, t, pace = [], [], 1.0, draw.lognormvariate(0, 0.12) * PROCEDURES[name]
    for step in STEPS:
        if step.id in skipped:
            told = {"kind": "deletion", "step": step.id, "explanation": f'"{step.text}" was skipped.'}
            findings.append(Finding(id=f"deletion:{step.id}", start=t, end=t, confidence=0.9, **told))
        else:
            segments.append(Segment(step.id, t, t := round(t + pace * draw.lognormvariate(0, 0.2), 2)))
    status = "interrupted" if draw.random() < 0.02 else "finished"
    store.end_run(run, status=status, duration=t, dropped_frames=0)
    reason = "The picture was too dark to see the work." if draw.random() < 0.04 else None
    verdict = "inconclusive" if reason else "deviated" if findings else "conforms"
    parts = {"segments": segments, "findings": findings, "verdict": verdict, "reason": reason}
    for _ in range(draw.choices([1, 2, 3], [70, 20, 10])[0]):
        report = store.save_report(Report(procedure=name, duration=t, status=status, **common, **parts))
    for finding in findings:
        for decision in draw.choices(["accepted", "dismissed", "withdrawn"], [80, 15, 5], k=draw.choice([0, 1, 1, 2])):
            add_decision(store, report, "findings", finding, decision)
