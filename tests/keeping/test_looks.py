"""A run's embeddings: what is kept of them, and that they never cost anything else its room."""

import hashlib

import numpy as np
import pytest

import stepwatch
from stepwatch.engines.sample import Sample
from stepwatch.pipelines.debriefing import debrief_once
from stepwatch.pipelines.reviewing import why_not_a_demonstration
from stepwatch.pipelines.run import Run
from stepwatch.pipelines.teaching.looks import run_looks
from stepwatch.protocols.errors import ModelError
from stepwatch.runtime.spool import SpooledStore
from stepwatch.storage import looks, retention
from tests.worlds import ELSEWHERE, World, chain

STEPS = ["open", "fill", "close"]


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    return World(tmp_path_factory.mktemp("looks"), chain(*STEPS), width=512).teach(STEPS, STEPS)


def spooled(folder, room=2**26):
    return SpooledStore(folder / "runs.db", in_shadow=lambda camera: False, hurry=lambda: None, room=room)


def followed(world, store, plan=STEPS, **ending):
    times, features, _ = world.perform(plan, seed=1)
    run = Run(world.setup, store, lambda event: None, source="made up")
    for t, vector in zip(times.tolist(), features, strict=True):
        run.add(Sample(t, vector))
    if ending.pop("ends", True):
        run.end("finished", **ending)
    return run.id


def count(store, table):
    return store.database.rows(f"SELECT count(*) AS rows FROM {table}")[0]["rows"]


def kept(store, runs):
    return [why_not_a_demonstration(store, run) is None for run in runs]


def test_only_its_own_clear_frames_teach(world, store):
    plan = ["open", (ELSEWHERE, 10), "fill", "close"]
    run, (times, features, _) = followed(world, store, plan, until=26.0), world.perform(plan, seed=1)
    (held,), stored = run_looks(store, run).shown, store.load_run(run)
    clear = np.flatnonzero(np.array(stored.views) == "clear")
    assert 20 < len(clear) < len(stored.times) < len(times)
    assert held.times.tolist() == times[clear].tolist()
    assert held.views[0] == pytest.approx(features[clear] / np.linalg.norm(features[clear], axis=1)[:, None], abs=1e-4)


def test_the_model_is_stored_whole_once_and_goes_with_its_last_run(world, store):
    runs, content = [followed(world, store) for _ in range(2)], world.model.read_bytes()
    assert looks.whole_model(store, runs[1]) == content
    assert store.database.rows("SELECT hash FROM whole_models") == [{"hash": hashlib.sha256(content).hexdigest()}]
    assert len(store.load_run(runs[0]).model) < len(content) - sum(h.views.nbytes for h in world.setup.model.shown)
    retention.forget(store, runs[0])
    assert kept(store, runs[1:]) == [True]
    retention.forget(store, runs[1])
    assert count(store, "looks") == count(store, "whole_models") == 0


def test_outside_a_station_only_recent_runs_keep_them(world, store, monkeypatch):
    monkeypatch.setattr(looks, "RECENT_BYTES", 2.5 * 1024 * len(world.perform(STEPS, seed=1)[0]))
    runs = [followed(world, store) for _ in range(5)]
    assert kept(store, runs) == [False, False, True, True, True]
    with pytest.raises(ModelError, match="Only recent runs keep them"):
        run_looks(store, runs[0])

    monkeypatch.setattr(looks, "RECENT_RUNS", 0)
    store.make_room()
    assert count(store, "whole_models") == 1
    monkeypatch.setattr(looks, "RECENT_BYTES", 0)
    store.make_room()
    assert (count(store, "whole_models"), count(store, "models")) == (0, 1)
    assert stepwatch.debrief(runs[0], db=store.path).verdict == "conforms"


def test_a_run_that_is_under_way_or_too_long_is_no_demonstration(world, store, monkeypatch):
    assert "under way" in why_not_a_demonstration(store, followed(world, store, ends=False))
    monkeypatch.setattr(looks, "LONGEST_BYTES", 10_000)
    assert "Only a part" in why_not_a_demonstration(store, followed(world, store))


def test_a_station_gives_them_up_before_any_evidence(world, store, tmp_path, monkeypatch):
    with spooled(tmp_path) as spool:
        runs = [followed(world, spool) for _ in range(4)]
        spool.write()
    for run in runs:
        debrief_once(store, run, None)

    def prune(size):
        retention.prune(store, max_megabytes=size / 1e6, max_days=30)
        return kept(store, runs), [bool(retention.pruned_at(store, run)) for run in runs]

    assert prune(1e9) == ([True] * 4, [False] * 4)
    each, others = (
        looks.station_look_bytes(store.database) / 4,
        store.database.rows("SELECT bytes FROM kept")[0]["bytes"],
    )
    assert retention.usage(store)["megabytes"] == round(4 * (each + others) / 1e6, 1)
    assert prune(4 * others + 2.5 * each) == ([False, False, True, True], [False] * 4)
    monkeypatch.setattr(retention, "SPARE_SHARE", 1.5 * each / (4 * others))
    assert prune(4 * others + 1) == ([False, False, False, True], [False] * 4)
    assert prune(0) == ([False] * 4, [True] * 4)
    assert count(store, "looks") == 0


def test_the_spool_gives_them_up_first_and_then_recovers(world, store, tmp_path):
    with spooled(tmp_path, room=100_000) as spool:  # enough for two runs' evidence, and not for their looks
        runs = [followed(world, spool) for _ in range(2)]
        spool.write()
        assert (spool.incomplete_runs, kept(store, runs)) == (0, [False, False])
        assert [len(store.load_run(run).times) for run in runs] == [len(world.perform(STEPS, seed=1)[0])] * 2
        for _ in range(4):
            runs.append(followed(world, spool, ["open"]))
            spool.write()
    assert kept(store, runs[2:]) == [True] * 4
