"""Pauses, waits and frozen pictures."""

import numpy as np
import pytest

from stepwatch.engines.evidence import FROZEN
from tests.worlds import ELSEWHERE, PAUSE, World, chain


class Lingering(World):
    """A name such as "c held" is a bench at rest that looks just like c, and "c frozen" is one frame of c again."""

    def perform(self, plan, **options):
        times, features, labels = super().perform(plan, **options)
        for start, end, name in labels:
            if name.endswith((" held", " frozen")):
                inside = (start <= times) & (times < end)
                mean = features[inside].mean(axis=0)
                features[inside] = mean + (features[inside] - mean) * (0.2 if name.endswith("held") else 0)
        return times, features, labels

    def look(self, name):
        return super().look(name.split()[0])


def ids(conclusion):
    return [finding.id for finding in conclusion.findings]


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    return Lingering(tmp_path_factory.mktemp("still"), chain(*"abcde", d={"max_seconds": 12})).teach(*["abcde"] * 3)


def test_a_bench_at_rest_is_not_the_step_that_it_looks_like(world):
    assert ids(world.debrief([*"abcd", ("e held", 15)])) == ["deletion:e"]


def test_resting_after_a_step_does_not_make_it_too_long(world):
    assert world.debrief([*"abcd", ("d held", 20), "e"], pause=0).verdict == "conforms"


def test_a_frozen_picture_accuses_nobody(world):
    plan = ["a", ("b", 4), ("b frozen", 14), "e"]
    assert FROZEN in {tick.observation.view for tick in world.follow(plan, pause=0)}
    conclusion = world.debrief(plan, pause=0)
    assert (conclusion.verdict, conclusion.findings, "froze" in conclusion.reason) == ("inconclusive", [], True)


def test_a_step_is_not_placed_in_a_blind_spell_to_accuse_others(world):
    conclusion = world.debrief([*"abde", (ELSEWHERE, 4)])
    assert conclusion.verdict == "inconclusive"
    assert set(ids(conclusion)) <= {"deletion:c"}
    assert "c" not in [segment.step for segment in conclusion.segments]


def test_unlabelled_demonstrations_leave_a_wait_out_of_the_steps(tmp_path):
    plan = ["a", "b", (PAUSE, 40), "c", "d"]
    world = World(tmp_path, chain(*"abwcd", w={"wait": True, "min_seconds": 30})).teach(*[plan] * 3, labelled=False)
    np.testing.assert_allclose(world.teaching.model.habits.seconds, 6, atol=1.5)
    assert world.debrief(plan).verdict == "conforms"


@pytest.mark.parametrize("shown", ["aobcd", "abcd"])
def test_unlabelled_demonstrations_may_show_the_optional_steps_or_not(tmp_path, shown):
    world = World(tmp_path, chain(*"aobcd", o={"optional": True})).teach(*[shown] * 3, labelled=False)
    assert world.teaching.model.step_ids == tuple(shown)
    assert ids(world.debrief("abcd")) == []
    assert ids(world.debrief(shown.replace("c", ""))) == ["deletion:c"]


def test_a_wait_begins_after_the_last_repetition(tmp_path):
    steps = chain(*"awb", a={"repeat": [1, 3]}, w={"wait": True, "min_seconds": 10, "max_seconds": 20})
    world = World(tmp_path, steps).teach(*[["a", (PAUSE, 13), "b"]] * 3)
    assert ids(world.debrief([*"aaa", (PAUSE, 13), "b"])) == []
    assert ids(world.debrief("aaab")) == ["wrong_execution:w:short"]
