"""Any-order, optional, repeated, alternative, waited and confirmed steps."""

import random

import pytest

from tests.worlds import FOREIGN, PAUSE, World, chain


def found(conclusion):
    return [(f.kind, f.step, f.related) for f in conclusion.findings]


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    steps = chain(
        *"abcdxyoref",
        c={"after": ["a"]},
        d={"after": ["b", "c"]},
        x={"one_of": "join"},
        y={"one_of": "join"},
        o={"optional": True},
        r={"repeat": [2, 3]},
    )
    return World(tmp_path_factory.mktemp("varied"), steps).teach("abcdxorref", "abcdyrref", "abcdxorrref", "abcdyrref")


@pytest.mark.parametrize("plan", ["abcdxorref", "acbdyrref", "acbdyorrref", "abcdxrrref"])
def test_every_valid_way_conforms(varied, plan):
    conclusion = varied.debrief(plan)
    assert (conclusion.verdict, conclusion.findings) == ("conforms", [])


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        ("abdcxrref", [("transposition", "d", ["c"])]),
        ("abcdrref", [("deletion", "x", ["y"])]),
        ("abcdxyrref", [("insertion", "y", ["x"])]),
        ("abcdxref", [("deletion", "r", [])]),
        ("abcdxrrrrref", [("insertion", "r", [])]),
        ("abcdxrreof", [("transposition", "r", ["o"]), ("transposition", "e", ["o"])]),
    ],
)
def test_invalid_ways(varied, plan, expected):
    assert found(varied.debrief(plan, seed=5)) == expected


@pytest.fixture(scope="module")
def unseen(tmp_path_factory):
    steps = chain(*"abwcpd", w={"wait": True, "min_seconds": 60, "max_seconds": 2000}, p={"confirm": "person"})
    return World(tmp_path_factory.mktemp("unseen"), steps).teach(*[["a", "b", (PAUSE, 70), "c", "d"]] * 3)


@pytest.mark.parametrize(("seconds", "ending"), [(10, [":short"]), (65, []), (1800, []), (3000, [":long"])])
def test_a_wait_is_timed_by_its_neighbours(unseen, seconds, ending):
    conclusion = unseen.debrief(["a", "b", (PAUSE, seconds), "c", "d"])
    assert [finding.id for finding in conclusion.findings] == [f"wrong_execution:w{end}" for end in ending]


def test_anything_may_be_done_during_a_wait_or_for_a_confirmed_step(unseen):
    assert unseen.debrief(["a", "b", (PAUSE, 60), FOREIGN, "c", FOREIGN, "d"]).findings == []


def test_a_step_for_a_person_is_unsure_until_confirmed(unseen):
    plan = ["a", "b", (PAUSE, 70), "c", "d"]
    conclusion = unseen.debrief(plan)
    assert (conclusion.verdict, [entry.step for entry in conclusion.unsure]) == ("conforms", ["p"])
    assert unseen.debrief(plan, confirmed=["p"]).unsure == []


def test_an_alternative_that_was_never_shown_is_no_ground_for_blame(tmp_path):
    world = World(tmp_path, chain(*"axyb", x={"one_of": "join"}, y={"one_of": "join"})).teach(*["axb"] * 3)
    assert world.debrief("ayb").findings == []


def test_a_step_that_the_camera_cannot_recognise_is_never_called_skipped(tmp_path):
    world = World(tmp_path, chain(*"abcde"), same_look={"c": PAUSE})
    world.teach(*[["a", (PAUSE, 9), "b", ("c", 3), "d", (PAUSE, 9), "e"]] * 4)
    assert {grade.step: grade.grade for grade in world.teaching.coaching.steps}["c"] != "reliable"
    for plan in "abde", "abcde":
        assert world.debrief(plan).findings == []


def test_steps_that_look_the_same_are_told_apart_by_their_place(tmp_path):
    world = World(tmp_path, chain(*"abcde"), same_look={"d": "b"}).teach(*["abcde"] * 3)
    assert world.debrief("abcde").verdict == "conforms"
    assert found(world.debrief("abce")) == [("deletion", "d", [])]


@pytest.mark.parametrize("steps", ["a", "ab"])
def test_the_smallest_procedures(tmp_path, steps):
    world = World(tmp_path, chain(*steps)).teach(*[steps] * 3, pause=3)
    assert world.debrief(steps, pause=3).verdict == "conforms"
    assert world.debrief([*steps[1:], (PAUSE, 6)], pause=3).verdict != "conforms"


def test_two_hundred_steps_with_twenty_in_any_order(tmp_path):
    ids = [f"s{number}" for number in range(200)]
    free = ids[90:110]
    steps = chain(*ids, **{step: {"after": ["s89"]} for step in free}, s110={"after": free})
    shuffled = lambda seed: ids[:90] + random.Random(seed).sample(free, 20) + ids[110:]  # noqa: E731
    world = World(tmp_path, steps, seconds=4, width=128).teach(shuffled(0), shuffled(1))
    plan = [step for step in shuffled(2) if step not in ("s40", "s100")]
    plan[150], plan[151] = plan[151], plan[150]
    assert found(world.debrief(plan)) == [
        ("deletion", "s40", []),
        ("deletion", "s100", []),
        ("transposition", "s153", ["s152"]),
    ]


def test_a_repeat_of_one_of_two_alike_steps_is_told_by_how_this_person_does_them(tmp_path):
    class Alike(World):
        def look(self, name):
            look = super().look
            mixed = {"e": 0.75 * look("b") + 0.65 * look("e"), "e today": 0.9 * look("b") + 0.25 * look("e")}
            return mixed.get(name, look(name))

    world = Alike(tmp_path, chain(*"abcdefgh")).teach(*["abcdefgh"] * 3)
    findings = world.debrief([*"abcd", "e today", "f", "g", "e today", "h"]).findings
    assert [finding.id for finding in findings] == ["insertion:e"]


def test_a_slow_worker_who_resumes_a_step_has_not_repeated_it(tmp_path):
    world = World(tmp_path, chain(*"abcde")).teach(*["abcde"] * 3)
    assert found(world.debrief([("a", 10), ("b", 10), ("c", 5), (PAUSE, 3), ("c", 5), ("d", 10), ("e", 10)])) == []


def test_a_step_must_wait_for_every_repetition_of_its_prerequisite(tmp_path):
    world = World(tmp_path, chain(*"abc", b={"repeat": 3})).teach(*["abbbc"] * 3)
    assert found(world.debrief("abcbb")) == [("transposition", "c", ["b"])]
