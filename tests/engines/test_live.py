"""Beliefs, progress, warnings and reminders while the work goes on."""

import tracemalloc

import numpy as np
import pytest

from stepwatch.engines.live import Live
from stepwatch.engines.sample import Sample
from tests.worlds import ELSEWHERE, GAP, PAUSE, World, chain


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    steps = chain(
        *"abcdef",
        b={"critical": True},
        c={"min_seconds": 4},
        e={"after": ["c"]},
        f={"after": ["d", "e"], "finally": True},
    )
    return World(tmp_path_factory.mktemp("live"), steps).teach(*["abcdef"] * 3)


def timed(steps):
    return [(step, 6) for step in steps]  # with the pauses, step n runs from 7n + 1 to 7n + 7


def changes(ticks):
    return [(change.state, change.finding.id) for tick in ticks for change in tick.changes]


def reminders(ticks):
    return [(reminder.step, reminder.reason) for tick in ticks for reminder in tick.standing.reminders]


def test_steps_are_announced_in_turn_and_promptly(world):
    ticks = world.follow(timed("abcedf"))
    started = [(world.setup.graph.ids[tick.started.step], tick.belief.t) for tick in ticks if tick.started]
    assert [step for step, _ in started] == list("abcedf")
    assert all(0 < t - (7 * n + 1) < 2.5 for n, (_, t) in enumerate(started))
    assert [tick.completed.end for tick in ticks if tick.completed][:5] == pytest.approx(range(7, 36, 7), abs=1.3)
    assert changes(ticks) == reminders(ticks) == []


def test_a_belief_knows_what_is_done_what_may_come_and_how_long_is_left(world):
    standing = next(tick.standing for tick in world.follow(timed("abcdef")) if tick.belief.t > 18)
    assert (standing.done, standing.next) == (["a", "b"], ["d", "e"])
    assert standing.seconds_left == pytest.approx(42 - 18, abs=4)


def test_a_skip_is_warned_of_during_the_next_step_and_leaves_nothing_stuck(world):
    ticks = world.follow(timed("acdef"))
    assert changes(ticks) == [("raised", "deletion:b")]
    warned = next(tick.belief.t for tick in ticks if tick.changes)
    reminded = next(tick.belief.t for tick in ticks if tick.standing.reminders)
    assert 8 < reminded <= warned < 14
    assert reminders(ticks) == [("b", "critical")]
    assert [world.setup.graph.ids[tick.started.step] for tick in ticks if tick.started] == list("acdef")


def test_a_skip_that_is_made_good_is_marked_corrected(world):
    assert changes(world.follow(timed("acbdef"))) == [("raised", "deletion:b"), ("corrected", "deletion:b")]


def test_a_rushed_step_and_a_repeat_are_warned_of(world):
    assert changes(world.follow(["a", "b", ("c", 2), *"def"])) == [("raised", "wrong_execution:c:short")]
    assert changes(world.follow(timed("abcdaef"))) == [("raised", "insertion:a")]


def test_leaving_without_a_closing_step_brings_a_reminder(world):
    assert reminders(world.follow([*"abcde", (PAUSE, 15)])) == [("f", "finally")]
    assert reminders(world.follow([*"abcdef", (PAUSE, 40)])) == []


@pytest.mark.parametrize("blind", [GAP, ELSEWHERE])
def test_a_step_done_out_of_sight_brings_no_warning(world, blind):
    assert changes(world.follow(["a", blind, *"cdef"])) == []


def test_another_scene_is_noticed_and_so_is_the_return(world):
    views = {tick.belief.t: tick.observation.view for tick in world.follow(timed(["a", ELSEWHERE, "b"]))}
    assert (views[6.25], views[11.25], views[17.25]) == ("clear", "unfamiliar", "clear")


def test_memory_stays_flat_however_long_the_run(world):
    _, features, _ = world.perform([*"abcdef" * 2, (PAUSE, 1100)])
    live, used = Live(world.setup.model, world.setup.graph), np.zeros(3 * len(features))
    tracemalloc.start()
    for tick, vector in enumerate(np.tile(features, (3, 1))):
        live.update(Sample(tick / 2, vector))
        used[tick] = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    _, second, third = np.array_split(used, 3)
    assert third.max() < second.max() + 50_000
