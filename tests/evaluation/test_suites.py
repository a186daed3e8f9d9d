import json
from functools import reduce
from operator import getitem

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepwatch.tools.evaluation.suites.plain import leave_out
from stepwatch.tools.evaluation.suites.reader import read_suite

SKIP = "runs", "skip.npz"


def refusal(result):
    assert result.exit_code != 0
    assert not result.stdout
    return result.stderr


def test_a_task_folder_is_a_suite_too(suite):
    assert read_suite(suite / "bench") == read_suite(suite)


def test_mistakes_follow_from_step_times(plain):
    (task,) = read_suite(plain(good="abcd", skip="acd", swap="acbd", again="abcda", extra="ab?cd", instead="a?cd"))
    assert {name: truth.mistakes for name, truth in task.runs.items()} == {
        "good.npz": set(),
        "skip.npz": {("b", "deletion")},
        "swap.npz": {("b", "transposition"), ("c", "transposition")},
        "again.npz": {("a", "insertion")},
        "extra.npz": {("@2", "insertion")},
        "instead.npz": {("b", "substitution")},
    }
    assert [name for name, truth in task.runs.items() if truth.correct] == ["good.npz"]


def test_only_correct_runs_teach_without_labels(plain):
    (task,) = read_suite(plain(one="abcd", two="abcd", skip="acd"), unlabelled=True)
    assert {name for fold in task.folds for name in fold.teach} == {"one.npz", "two.npz"}


@given(st.lists(st.booleans(), max_size=20).filter(lambda teaches: sum(teaches) > 1))
def test_each_run_is_tested_once_by_a_model_that_has_not_seen_it(teaches):
    runs = [f"run{number}" for number in range(len(teaches))]
    folds = leave_out(runs, [run for run, can in zip(runs, teaches, strict=True) if can])
    assert len(folds) == min(len(runs), 5)
    assert sorted(run for fold in folds for run in fold.test) == sorted(runs)
    assert all(fold.teach and not set(fold.teach) & set(fold.test) for fold in folds)


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        (("runs",), [], "it needs 'runs', as an object"),
        (("folds",), [], "it has no folds"),
        (("folds", 0, "test"), [], "fold 1: it tests no run"),
        (("folds", 0, "test"), [["x"]], "fold 1: ['x'] is not among the runs"),
        (("folds", 0, "test"), ["demo1.npz"], "'demo1.npz' is both taught and tested"),
        (("folds", 0, "teach"), [], "a fold teaches nothing"),
        (("runs", "gone.npz"), {"segments": [], "mistakes": {}, "correct": True}, "'gone.npz': there is no such file"),
        (SKIP, None, "run 'skip.npz': it needs 'segments', as a list"),
        ((*SKIP, "segments"), [["0", 1, "a"]], "segment 0: it must be [start, end, step]"),
        ((*SKIP, "segments"), [[2, 1, "a"]], "it must run forwards"),
        ((*SKIP, "segments"), [[0, float("inf"), "a"]], "it must run forwards"),
        ((*SKIP, "segments"), [[0, 1, "z"]], "the procedure has no step 'z'"),
        ((*SKIP, "segments"), [[5, 6, "a"], [0, 1, "c"]], "in order of their starts"),
        ((*SKIP, "mistakes"), {"@9": ["insertion"]}, "a mistake is keyed '@9'"),
        ((*SKIP, "mistakes"), {"b": "deletion"}, "it needs 'b', as a list"),
        ((*SKIP, "mistakes"), {"b": ["skip"]}, "'skip' is no kind of mistake"),
        ((*SKIP, "correct"), True, "it is marked correct, but has mistakes"),
    ],
)
def test_a_bad_truth_file_is_refused(cli, suite, place, value, message):
    path = suite / "bench" / "truth.json"
    truth = json.loads(path.read_text())
    reduce(getitem, place[:-1], truth)[place[-1]] = value
    path.write_text(json.dumps(truth))
    assert message in refusal(cli("evaluate", suite))


@pytest.mark.parametrize("content", [b"{", b"\xff\xfe"])
def test_truth_that_is_not_json_is_refused(cli, suite, content):
    (suite / "bench" / "truth.json").write_bytes(content)
    assert "truth.json: it is not JSON" in refusal(cli("evaluate", suite))


def test_a_folder_that_is_no_suite_is_refused(cli, tmp_path):
    assert "there is no procedure.yaml" in refusal(cli("evaluate", tmp_path))
    assert "No such file" in refusal(cli("evaluate", "absent"))


def test_a_plain_folder_says_what_it_lacks(cli, plain):
    folder = plain(one="abcd")
    assert "needs at least two runs" in refusal(cli("evaluate", folder))
    (folder / "one.csv").rename(folder / "log.csv")
    assert "write them in one.csv" in refusal(cli("evaluate", folder))
    (folder / "one.npz").unlink()
    assert "no truth.json, and no runs" in refusal(cli("evaluate", folder))
    (folder / "log.jsonl").touch()
    assert "log.jsonl: it has no lines" in refusal(cli("evaluate", folder))
