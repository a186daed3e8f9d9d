import sqlite3
from contextlib import closing

import numpy as np
import pytest

from stepwatch.protocols.procedure import Procedure, Step
from stepwatch.protocols.report import Finding, Report, Segment
from stepwatch.storage import Store


class Sample:
    """A small procedure, and ways to store runs of it."""

    procedure = Procedure("Pack", (Step(id="open", text="Open it"), Step(id="shut", text="Shut it", after=("open",))))
    started_at = "2025-03-01T08:00:00+00:00"

    def begin(self, store, run="r1", **changes):
        given = {"procedure": self.procedure, "model": b"model", "source": "a.mp4", "started_at": self.started_at}
        store.begin_run(run=run, station="bench", camera="top", **{**given, "notes": ["first"], **changes})

    def observe(self, store, t, run="r1", scores=(1, 2, 3)):
        arrays = {"scores": np.asarray(scores), "strangeness": 0.25}
        store.add_evidence(run, t, view="clear", step="open", probability=np.float32(0.5), **arrays)

    def finding(self, **changes):
        given = {"id": "deletion:shut", "kind": "deletion", "step": "shut", "explanation": "It was left open."}
        return Finding(**{**given, "start": 4.0, "end": 5.0, "confidence": 0.97, **changes})

    def report(self, run="r1", **changes):
        given = {"procedure": "Pack", "source": "a.mp4", "started_at": self.started_at, "duration": 5.0}
        given |= {"status": "finished", "verdict": "deviated", "findings": [self.finding()]}
        return Report(run=run, **{**given, "segments": [Segment("open", 1.0, 3.5), Segment(None, 3.5, 4.0)], **changes})


@pytest.fixture(scope="session")
def sample():
    return Sample()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "runs ?#%.db"


@pytest.fixture
def store(path):
    with Store(path) as store:
        yield store


@pytest.fixture
def sql(path):
    """Runs SQL as another program would."""

    def run(statement):
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            return connection.execute(statement).fetchall()

    return run
