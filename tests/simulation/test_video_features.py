import json
import shutil

import numpy as np
import pytest

from stepwatch.protocols.errors import StepwatchError
from stepwatch.protocols.procedure import read_procedure
from stepwatch.tools.evaluation.suites.plain import truths_from_labels
from stepwatch.tools.evaluation.suites.reader import read_suite
from stepwatch.tools.simulation.video import write_video_suite
from tests.commands.harness import printed
from tests.worlds import PAUSE, World, chain

STEPS = list("abcdef")


@pytest.fixture
def world(tmp_path):
    world = World(tmp_path, chain(*STEPS, **{step: {"min_seconds": 4} for step in STEPS}))
    world.demos = [world.record(f"take{n}", STEPS, labelled=True) for n in range(3)]
    return world


def simulate(world, count=4, seed=0, demos=None, **options):
    out = world.folder / "suite"
    return write_video_suite(world.procedure, demos or world.demos, count=count, seed=seed, out=out, **options)


def pieces(suite, run):
    return json.loads((suite.folder / run).with_suffix(".plan.json").read_text())["pieces"]


def test_the_frames_show_what_the_truth_says_and_none_of_them_teaches(world):
    suite = simulate(world, 40)
    (task,) = read_suite(suite.folder, unlabelled=False)
    (fold,) = task.folds
    assert (len(fold.teach), len(fold.test)) == (2, 40)
    assert {flag.kind for run in fold.test for flag in task.runs[run].mistakes} == {
        "deletion", "insertion", "substitution", "transposition", "wrong_execution"
    }  # fmt: skip
    looks = np.array([world.look(step) for step in STEPS])
    scene = 3 * world.look("(scene)")
    taught = np.vstack([np.load(task.source(run))["features"] for run in fold.teach])
    taught /= np.linalg.norm(taught, axis=1, keepdims=True)
    for run in fold.test:
        with np.load(task.source(run)) as arrays:
            times, features = arrays["times"], arrays["features"]
        assert (features @ taught.T).max() < 0.999
        for piece in pieces(suite, run):
            mean = features[(piece["start"] <= times) & (times < piece["end"])].mean(axis=0)
            distances = np.linalg.norm((scene + looks) / np.linalg.norm(scene + looks, axis=1)[:, None] - mean, axis=1)
            assert (STEPS[distances.argmin()] if distances.min() < 0.22 else None) == (
                None if piece["stand_in"] else piece["step"]
            )


def test_evaluate_reads_the_suite_and_finds_its_mistakes(world, cli):
    (result,) = printed(cli("evaluate", simulate(world, 10).folder, "--json"))
    assert result["figures"]["typed_f1"] >= 0.7
    assert result["figures"]["false"] == 0


def test_the_debriefs_rules_read_the_same_mistakes_off_the_segments(world):
    (task,) = read_suite(simulate(world, 150).folder, unlabelled=False)
    # A replaced step's segment carries that step's id, so its times show nothing.
    runs = {n: run for n, run in task.runs.items() if all(flag.kind != "substitution" for flag in run.mistakes)}
    by_rules = truths_from_labels({name: run.segments for name, run in runs.items()}, task.procedure)
    assert len(runs) > 90
    for name, run in runs.items():
        # A repeat that follows at once may be read as one doing.
        repeats = {flag for flag in run.mistakes if flag.kind == "insertion" and not flag.step.startswith("@")}
        assert by_rules[name].mistakes - repeats == run.mistakes - repeats, name
    for run in task.runs.values():
        assert all(flag.step in {s.step for s in run.segments} for flag in run.mistakes if flag.kind == "substitution")


def test_a_correct_run_is_correct_with_options_repeats_alternatives_and_waits(tmp_path):
    settings = {
        "extra": {"optional": True},
        "b": {"repeat": [2, 3]},
        "dry": {"wait": True, "min_seconds": 10},
        "x": {"one_of": "way", "after": ["dry"]},
        "y": {"one_of": "way", "after": ["dry"]},
        "sign": {"confirm": "person", "after": ["x", "y"]},
    }
    world = World(tmp_path, chain("a", "extra", "b", "dry", "x", "y", "sign", "c", **settings))
    world.demos = [world.record(f"take{n}", ["a", "b", "b", (PAUSE, 12), "y", "c"], labelled=True) for n in range(2)]
    (task,) = read_suite(simulate(world, 20).folder, unlabelled=False)
    runs = {name: task.runs[name] for name in task.folds[0].test}
    by_rules = truths_from_labels({name: run.segments for name, run in runs.items()}, read_procedure(world.procedure))
    assert sum(run.correct for run in runs.values()) >= 4
    for name, run in runs.items():
        assert not {"extra", "x", "sign"} & {segment.step for segment in run.segments}
        assert not run.correct or by_rules[name].correct


def test_the_same_seed_gives_the_same_plans_and_a_clip_takes_its_pieces_place(world, tmp_path):
    before = pieces(simulate(world), "run-0001.npz")
    target = next(piece for piece in before if piece["change"] != "none")
    (clips := tmp_path / "clips").mkdir()
    np.savez(clips / f"{target['name']}.npz", times=100 + np.arange(30) / 10, features=np.ones((30, world.width)))
    suite = simulate(world, clips=clips)
    after = {piece["name"]: piece for piece in pieces(suite, "run-0001.npz")}
    assert list(after) == [piece["name"] for piece in before]
    piece = after[target["name"]]
    assert (piece["source"], piece["end"] - piece["start"]) == (f"{target['name']}.npz", pytest.approx(3))
    with np.load(suite.folder / "run-0001.npz") as run:
        assert np.ptp(run["features"][(piece["start"] <= run["times"]) & (run["times"] < piece["end"])]) == 0

    (clips / "run-0001-99-foreign.npz").touch()
    with pytest.raises(StepwatchError, match=r"run-0001-99-foreign\.npz: it matches no piece"):
        simulate(world, clips=clips)
    assert (suite.folder / "truth.json").exists()


def test_a_faulty_demonstration_teaches_and_is_not_cut(world):
    faulty = world.record("faulty", list("abdef"), labelled=True)
    suite = simulate(world, demos=[world.demos[0], faulty])
    assert {script.take.name for script in suite.scripts} == {str(world.demos[0])}
    truth = json.loads((suite.folder / "truth.json").read_text())
    assert truth["runs"]["demo-1.npz"]["mistakes"] == {"c": ["deletion"]}


def test_unusable_demonstrations_get_one_clear_error(world):
    first = world.demos[0]
    twin = shutil.copy(first, world.folder / "twin.npz")
    late = world.record("late", STEPS)
    late.with_suffix(".csv").write_text("start,end,step\n500,510,a\n")
    faulty = [world.record(f"faulty{n}", list("abdef"), labelled=True) for n in range(2)]
    for demos, cause in (
        ([first], "two demonstrations or more"),
        ([first, twin], "the same recording"),
        ([first, world.record("bare", STEPS)], "bare.npz: it has no step times"),
        ([first, late], "late.npz: its step times have a row from 500"),
        ([first, "film.mp4"], "all be video, or all be .npz"),
        ([first, "missing.npz"], "no such file"),
        (faulty, "faulty1.npz has a mistake at 'c'"),
    ):
        with pytest.raises(StepwatchError, match=cause):
            simulate(world, demos=demos)
    assert not (world.folder / "suite").exists()
