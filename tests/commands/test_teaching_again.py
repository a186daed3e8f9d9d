"""`teach` with an earlier model and reviewed runs among its demonstrations, on made-up features."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml

import stepwatch
from stepwatch.engines.model_file import model_to_bytes
from stepwatch.engines.teaching import shown
from stepwatch.pipelines.model_files import read_model
from stepwatch.pipelines.reviewing import decide, mend
from stepwatch.pipelines.sources.step_times import read_step_times
from stepwatch.pipelines.teaching import teach_from
from stepwatch.pipelines.teaching.looks import write_held_looks
from stepwatch.pipelines.teaching.options import Options
from tests.commands.harness import STEPS, finding_ids, printed, query, refusal
from tests.videos import make_video
from tests.worlds import ELSEWHERE, World, chain


@pytest.fixture
def teach(cli, world):
    return lambda *arguments, procedure=world.procedure: cli("teach", procedure, *arguments, "--json")


def assert_alike(one, other):
    assert one.step_ids == other.step_ids
    assert one.interval == pytest.approx(other.interval)
    assert np.abs(one.scorer.filters - other.scorer.filters).max() < 0.02 * np.abs(one.scorer.filters).max()
    assert (one.trust.budget, one.trust.threshold) == (other.trust.budget, other.trust.threshold)


def edited(steps):
    Path("edited.yaml").write_text(yaml.safe_dump({"name": "Made up", "steps": steps}))
    return "edited.yaml"


@pytest.mark.parametrize("labelled", [True, False])
def test_its_held_demonstrations_teach_the_same_model(tmp_path, labelled):
    world = World(tmp_path, chain(*STEPS), seconds=3, noise=1.2).teach(*[STEPS] * 3, labelled=labelled, budget=0.2)
    again = stepwatch.teach(world.procedure, world.model, "again.model")
    assert again.coaching == world.teaching.coaching
    assert not again.written
    assert_alike(again.model, world.teaching.model)
    assert [held.name for held in read_model("again.model").shown] == ["demo0.npz", "demo1.npz", "demo2.npz"]
    assert str(tmp_path).encode() not in world.model.read_bytes()


def test_a_reviewed_run_teaches_what_its_file_would(teach, follow, world):
    shutil.copy(world.model, "m.model")
    source = world.record("reviewed", STEPS, labelled=True, pause=0.25)
    (report,) = printed(follow(source))
    with stepwatch.Store("runs.db") as store:
        mend(store, report["run"], read_step_times(source.with_suffix(".csv"), world.setup.graph.procedure))
    (added,) = printed(teach("m.model", "--run", "last", "--out", "m.model"))
    (given,) = printed(teach(*sorted(world.folder.glob("demo?.npz")), source, "--out", "files.model"))
    assert added["steps"] == given["steps"]
    assert [step["shown"] for step in added["steps"]] == [4] * 4
    assert_alike(read_model("m.model"), read_model("files.model"))

    (twice,) = printed(teach("m.model", "--run", "last", "--out", "m.model"))
    assert twice["steps"] == added["steps"]
    assert "has the same frames as run" in twice["advice"][-1]


def test_a_run_waits_for_its_review(teach, follow, world):
    (report,) = printed(follow(world.skipped))
    assert "accept or dismiss the finding" in refusal(teach(world.model, "--run", "last", "--out", "m.model"))
    with stepwatch.Store("runs.db") as store:
        decide(store, report["run"], "deletion:fill", "accepted")
    (coaching,) = printed(teach(world.model, "--run", "last", "--out", "m.model"))
    assert [step["shown"] for step in coaching["steps"]] == [4, 3, 4, 4]
    assert finding_ids(printed(follow(world.skipped, "--model", "m.model"))[0]) == ["deletion:fill"]


def test_runs_alone_teach_but_replace_no_model(teach, follow, world):
    printed(follow(world.correct))
    printed(teach("--run", "last", "--out", "m.model"))
    before = Path("m.model").read_bytes()
    assert "would lose its demonstrations" in refusal(teach("--run", "last", "--out", "m.model"))
    assert Path("m.model").read_bytes() == before
    assert teach("--out", "m.model").exit_code == 2


def test_a_step_with_no_clear_frame_does_no_harm(teach, follow, world):
    (report,) = printed(follow(world.record("away", ["open", "fill", "close", (ELSEWHERE, 8)], pause=0.25)))
    with stepwatch.Store("runs.db") as store:
        seen = store.report(report["run"]).segments[:3]
        mend(store, report["run"], [*seen, replace(seen[0], step="wipe", start=10.0, end=12.0)])
    printed(teach(world.model, "--run", "last", "--out", "m.model"))
    assert read_model("m.model").shown[-1].times[-1] < 9
    assert printed(follow(world.correct, "--model", "m.model"))[0]["verdict"] == "conforms"


def test_steps_may_be_removed_renamed_and_added(teach, world):
    steps = [{"id": "start", "text": "Do open"}, *chain("close", "wipe", "seal")]
    Path("new.csv").write_text("start,end,step\n0.3,1.5,start\n2.2,3.2,seal\n")
    shutil.copy(world.correct, "new.npz")
    (coaching,) = printed(teach(world.model, "new.npz", "--out", "m.model", procedure=edited(steps)))
    assert {step["step"]: step["shown"] for step in coaching["steps"]} == {"start": 4, "close": 3, "wipe": 3, "seal": 1}


def test_what_cannot_join_is_named(teach, world, tmp_path):
    assert "must be .npz features" in refusal(teach(world.model, make_video("v.mp4"), "--out", "m.model"))
    narrow = World(tmp_path, chain(*STEPS), seconds=2, width=8).teach(STEPS)
    assert "of width 8; they cannot be taught" in refusal(teach(world.model, narrow.model, "--out", "m.model"))
    Path("tea.yaml").write_text("name: Tea\nsteps: [Boil the water, Pour it]\n")
    assert "another procedure" in refusal(teach(world.model, "--out", "m.model", procedure="tea.yaml"))
    Path("old.model").write_bytes(model_to_bytes(replace(world.teaching.model, shown=None)))
    assert "old.model holds no demonstrations" in refusal(teach("old.model", "--out", "m.model"))
    assert "gone.model: No such file" in refusal(teach("gone.model", "--out", "m.model"))


def test_chronofix_stays_with_its_settings(teach, follow, world):
    demos = sorted(world.folder.glob("demo?.npz"))
    printed(teach(*demos, "--method", "chronofix", "--set", "band=off", "--set", "fallback=off", "--out", "m.model"))
    before = read_model("m.model").chronofix
    printed(follow(world.correct))
    printed(teach("m.model", "--run", "last", "--set", "seed=3", "--method", "chronofix", "--out", "m.model"))
    printed(teach("m.model", "--out", "m.model"))
    assert read_model("m.model").chronofix.settings == before.settings | {"seed": 3}
    assert finding_ids(printed(follow(world.skipped, "--model", "m.model"))[0]) == ["deletion:fill"]
    printed(teach("m.model", "--method", "stepwatch", "--out", "m.model"))
    assert read_model("m.model").chronofix is None


def test_looks_with_no_step_times_have_them_found(world):
    sources = [str(path) for path, _, _ in write_held_looks(world.model.read_bytes(), ".")]
    teaching = teach_from(world.setup.graph.procedure, sources, [None] * 3, Options(), None)
    assert [[segment.step for segment in teaching.found[source]] for source in sources] == [STEPS] * 3


def test_past_the_limit_it_holds_none_and_says_so(teach, follow, world, monkeypatch):
    monkeypatch.setattr(shown, "MOST_BYTES", 10_000)
    (coaching,) = printed(teach(*world.folder.glob("demo?.npz"), "--out", "m.model"))
    assert "cannot be rehearsed" in coaching["advice"][-1]
    assert finding_ids(printed(follow(world.skipped, "--model", "m.model"))[0]) == ["deletion:fill"]
    assert query("runs.db", "SELECT count(*) FROM whole_models") == [(0,)]


def test_a_visit_to_no_step_is_damage(follow, world):
    held = world.teaching.model.shown[0]
    broken = replace(held, visits=[held.visits[0]._replace(step=9)])
    Path("m.model").write_bytes(model_to_bytes(replace(world.teaching.model, shown=[broken])))
    assert "damaged" in refusal(follow(world.correct, "--model", "m.model"))
