import os
import signal
import time
from contextlib import suppress

import pytest

from stepwatch.engines.vlm import client, files
from stepwatch.engines.vlm.process import ModelProcess
from stepwatch.protocols.errors import VlmError
from stepwatch.runtime.children import NICENESS
from stepwatch.runtime.debrief_worker import Outcome, Worker
from stepwatch.runtime.debriefs import Debriefs
from stepwatch.runtime.hurried_vlm import hurried_vlm
from stepwatch.storage import Store, jobs
from tests.commands.harness import PATIENCE


def test_a_vlm_that_gets_no_processor_time_is_given_up(monkeypatch, tmp_path):
    started = []

    def starved(*arguments, **options):
        started.append(process := ModelProcess(*arguments, **options))
        with suppress(ProcessLookupError):
            os.kill(process.pid, signal.SIGSTOP)
        return process

    model = files.ModelFiles(tmp_path / "model.gguf", None, "starved")
    monkeypatch.setattr(
        "stepwatch.runtime.hurried_vlm.load_vlm", lambda _, **options: client.LocalVlm(model, **options)
    )
    monkeypatch.setattr(client, "ModelProcess", starved)
    monkeypatch.setattr(client, "LOAD_DEADLINE", 3600)
    with hurried_vlm(True, time.monotonic() + 2) as vlm:
        for _ in range(2):
            with pytest.raises(VlmError, match="vlm_seconds"):
                vlm.write([], "Is it shut?")
    assert len(started) == 1


def test_time_in_the_queue_counts_against_the_wait(monkeypatch, tmp_path):
    queue, deadlines = [jobs.Job(1, "a", 1), jobs.Job(2, "b", 1)], []
    monkeypatch.setattr(jobs, "waiting", lambda _: len(queue))
    monkeypatch.setattr(jobs, "claim", lambda _: queue[0])
    monkeypatch.setattr(Worker, "begin", lambda _, job, until: deadlines.append(until))
    monkeypatch.setattr(Worker, "outcome", lambda *_: queue.pop(0) and Outcome(None))
    with Store(tmp_path / "runs.db") as store:
        debriefs = Debriefs(store, True, 30, lambda: None)
        debriefs.turn()
        queue.append(jobs.Job(3, "c", 1))
        debriefs.turn()
        debriefs.turn()
    assert deadlines[0] == deadlines[1] < deadlines[2]


def test_the_worker_yields_to_the_cameras_and_is_out_of_reach_of_ctrl_c(tmp_path):
    worker = Worker(tmp_path / "none.db", False)
    worker.begin(jobs.Job(1, "a", 1), 0.0)
    try:
        assert "none.db" in worker.outcome(PATIENCE).error
        pid = worker._process.pid
        assert (os.getsid(pid), os.getpgid(pid)) == (os.getsid(0), pid)
        assert os.getpriority(os.PRIO_PROCESS, pid) == min(os.getpriority(os.PRIO_PROCESS, 0) + NICENESS, 19)
    finally:
        worker.close()
