"""The budget, the coaching, and demonstrations without step times."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stepwatch
from stepwatch.engines.teaching.budget import threshold_for
from stepwatch.pipelines.setup import Setup
from tests.worlds import PAUSE, World, chain


@given(st.lists(st.floats(0, 0.97), max_size=20), st.integers(1, 12), st.floats(0, 2), st.floats(0, 2))
def test_a_smaller_budget_or_more_false_findings_never_lower_the_threshold(false, runs, one, other):
    small, large = sorted([one, other])
    assert 0.5 <= threshold_for(large, false, runs) <= threshold_for(small, false, runs) <= 1
    assert threshold_for(small, [], runs) <= threshold_for(small, false, runs)


def test_the_threshold_rises_past_the_false_findings_that_break_the_budget():
    assert threshold_for(0.4, [0.6, 0.7, 0.805] * 4, 4) == 0.81
    assert threshold_for(0.4, [], 4) == 0.5


def test_a_budget_of_nothing_moves_every_finding_to_unsure(tmp_path):
    conclusion = World(tmp_path, chain(*"abcd")).teach(*["abcd"] * 3, budget=0).debrief("abd")
    assert (conclusion.verdict, conclusion.findings) == ("inconclusive", [])
    assert [entry.id for entry in conclusion.unsure] == ["deletion:c"]


def test_the_budget_holds_on_noisy_correct_runs(tmp_path):
    world = World(tmp_path, chain(*"abcdefgh"), noise=5).teach(*["abcdefgh"] * 5, budget=0.2)
    assert np.mean([len(world.debrief("abcdefgh").findings) for _ in range(20)]) <= 0.2


def test_coaching_names_steps_that_look_alike(tmp_path):
    coaching = World(tmp_path, chain(*"abcde"), same_look={"c": "b"}).teach(*["abcde"] * 3).teaching.coaching
    grades = {grade.step: grade for grade in coaching.steps}
    assert {grades["b"].looks_like, grades["c"].looks_like} <= {"b", "c", None}
    assert (grades["e"].grade, grades["e"].looks_like) == ("reliable", None)
    assert any("'b' and 'c' look alike" in advice for advice in coaching.advice)
    assert "3 correct demonstrations" in coaching.false_alarms


def test_one_demonstration_is_said_to_prove_nothing(tmp_path):
    coaching = World(tmp_path, chain(*"abc")).teach("abc").teaching.coaching
    assert {grade.grade for grade in coaching.steps} == {"untested"}
    assert "nothing about false alarms has been measured" in coaching.false_alarms


def test_labels_with_mistakes_are_believed(tmp_path):
    world = World(tmp_path, chain(*"abcde")).teach("abcde", "acbde", "abde")
    assert world.debrief("abcde").verdict == "conforms"
    assert [finding.id for finding in world.debrief("acbde").findings] == ["transposition:c"]


@pytest.mark.parametrize(("before", "after"), [(3, 1), (6, 2)])
def test_a_step_that_was_written_down_late_accuses_nobody(tmp_path, before, after):
    world = World(tmp_path, chain(*"abxcd"), noise=1.5)
    demos = [world.record(f"demo{n}", "abxcd", labelled=True) for n in range(before + after)]
    for times in (demo.with_suffix(".csv") for demo in demos[:before]):  # x was then a part of b
        times.write_text(re.sub(r"[\d.]+,b\n[\d.]+,([\d.]+),x", r"\1,b", times.read_text()))
    teaching = stepwatch.teach(world.procedure, demos, world.model)
    world.setup = Setup.taught(stepwatch.read_procedure(world.procedure), teaching.model)
    assert [finding.id for _ in range(5) for finding in world.debrief("abxcd").findings] == []
    assert f"'x' has a time in only {after} of the {before + after}" in " ".join(teaching.coaching.advice)
    assert [finding.id for finding in world.debrief("abxd").findings] == ["deletion:c"]


def agreement(found, labels, times):
    at = lambda segments, t: next((step for start, end, step in segments if start <= t < end), None)  # noqa: E731
    found = [(segment.start, segment.end, segment.step) for segment in found]
    return np.mean([at(found, t) == at(labels, t) for t in times if at(labels, t)])


@pytest.mark.parametrize(
    ("plans", "pause"),
    [
        (["abcde"], 0),
        (["abcde"] * 3, 0),
        (["abcde"] * 3, 1),
        (["abcde", "abcde", "acbde"], 0),
        ([[("a", 3), ("b", 12), "c", ("d", 15), "e"]] * 3, 1),
        ([[(PAUSE, 10), *"abcde", (PAUSE, 10)]] * 3, 1),
    ],
    ids=["one", "three", "pauses", "another-order", "uneven", "idle-ends"],
)
def test_step_times_are_found(tmp_path, plans, pause):
    world = World(tmp_path, chain(*"abcde", c={"after": ["a"]}, d={"after": ["b", "c"]}))
    demos = [world.record(f"demo{seed}", plan, pause=pause, seed=seed) for seed, plan in enumerate(plans)]
    found = stepwatch.teach(world.procedure, demos, world.model).found
    for seed, plan in enumerate(plans):
        times, _, labels = world.perform(plan, pause=pause, seed=seed)
        assert agreement(found[str(demos[seed])], labels, times) > 0.9
