import secrets
from datetime import datetime, timedelta, timezone

import numpy as np
import pytest

from stepwatch.protocols.procedure import Procedure, Step
from stepwatch.protocols.report import Finding, Report
from stepwatch.storage import jobs
from stepwatch.storage.marks import label_run
from stepwatch.storage.retention import video_file


@pytest.fixture
def stored(store):
    """Stores a run with a finding, a label, 100 kB of pictures and a video. Gives the pictures' bytes."""

    def stored(run, *, days_ago=0, by_station=True, ended=True, debriefed=True):
        started = (datetime.now(timezone.utc) - timedelta(days=days_ago)).isoformat()
        procedure, picture = Procedure("Pack", (Step(id="shut", text="Shut it"),)), secrets.token_bytes(100_000)
        known = {"run": run, "source": "a.mp4", "started_at": started}
        store.begin_run(**known, procedure=procedure, model=run.encode(), station="bench", camera="top", notes=[])
        if by_station:
            jobs.enlist(store.database, run, shadow=False)
        store.add_evidence(run, 1, view="clear", step=None, probability=1, scores=np.zeros(2), strangeness=0)
        store.add_keyframe(run, 1, picture)
        label_run(store, run, {"operator": f"operator of {run}"})
        video_file(store, run).parent.mkdir(exist_ok=True)
        video_file(store, run).write_bytes(b"video")
        if ended:
            store.end_run(run, status="finished", duration=2, dropped_frames=0)
        if ended and debriefed:
            told = {"id": "deletion:shut", "kind": "deletion", "step": "shut", "explanation": "It was left open."}
            finding = Finding(**told, start=1, end=2, confidence=0.9, keyframe=store.keyframe_times(run)[0][0])
            given = {"procedure": "Pack", "duration": 2, "status": "finished", "verdict": "deviated"}
            store.save_report(Report(**known, **given, findings=[finding]))
        return picture

    return stored
