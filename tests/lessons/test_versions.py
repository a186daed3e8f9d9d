"""Runs that become demonstrations, and the versions that are taught from them."""

import re
import shutil
from dataclasses import replace

import numpy as np
import pytest

import stepwatch
from stepwatch.engines.model import Area
from stepwatch.engines.model_file import model_to_bytes
from stepwatch.pipelines.lessons.from_runs import add_run
from stepwatch.pipelines.lessons.reliability import reliability
from stepwatch.pipelines.lessons.standing import change_area
from stepwatch.pipelines.lessons.steps import edited, rows_of
from stepwatch.pipelines.lessons.teaching import frame_model, teach_lesson
from stepwatch.pipelines.reviewing import decide, mend
from stepwatch.pipelines.teaching.frames import _tighter_area
from stepwatch.protocols.errors import ModelError, StorageError
from stepwatch.protocols.report import Segment
from stepwatch.storage.demonstrations import demonstrations_of
from stepwatch.storage.lessons import lessons_folder, load_lesson, set_procedure, summaries
from stepwatch.storage.switches import places_of, switch_off, switch_on, switched_on, switches_stamp
from stepwatch.storage.versions import delete_version, load_version, model_of, versions_of
from tests.lessons.benches import STEPS, followed, quietly, reviewed_run, taught_world
from tests.worlds import World, chain


@pytest.fixture
def world(tmp_path):
    return taught_world(tmp_path, budget=0.3)


def learn(store, run):
    return teach_lesson(store, add_run(store, run), quietly)


def names(store):
    return [shown.name for shown in demonstrations_of(store, load_lesson(store, 1))]


def test_a_model_from_the_command_line_is_adopted_once_and_a_run_is_added_once(world, store):
    run, other = reviewed_run(world, store.path), reviewed_run(world, store.path, ["open", "shut"])
    assert [learn(store, run), learn(store, run), learn(store, other)] == [2, 2, 3]
    assert names(store) == ["demo0.npz", "demo1.npz", f"run {run}", f"run {other}"]
    assert model_of(store, 1, 1) == world.model.read_bytes()
    assert frame_model(store, 1, 3).trust.budget == 0.3
    assert switched_on(store) == []
    compared = reliability(load_version(store, 1, 3), load_version(store, 1, 1))
    assert [(step.before.shown, step.now.shown) for step in compared.steps] == [(2, 4), (2, 3), (2, 4)]
    told = [(step.recognised, step.grade) for step in world.teaching.coaching.steps]
    assert [(step.before.recognised, step.before.grade) for step in compared.steps] == told
    assert {path.stat().st_mode & 0o077 for path in lessons_folder(store).rglob("*")} == {0}


def test_a_run_of_a_downloaded_version_goes_to_its_lesson(world, store):
    learn(store, reviewed_run(world, store.path))
    world.model.write_bytes(model_of(store, 1, 2))
    assert learn(store, reviewed_run(world, store.path)) == 3
    assert len(summaries(store)) == 1


def test_a_second_click_takes_up_mended_times(world, store):
    learn(store, run := reviewed_run(world, store.path))
    first, *rest = store.report(run).segments
    mend(store, run, mended := [replace(first, start=first.start + 1), *rest])
    assert learn(store, run) == 3
    assert [shown.segments for shown in demonstrations_of(store, load_lesson(store, 1))[2:]] == [mended]


def test_a_run_that_cannot_be_taught_from_makes_no_lesson(world, store):
    with pytest.raises(StorageError, match="accept or dismiss"):
        add_run(store, followed(world, store.path, ["open", "shut"]).run)
    world.model.write_bytes(model_to_bytes(replace(world.teaching.model, shown=None)))
    with pytest.raises(ModelError, match="holds no demonstrations"):
        add_run(store, reviewed_run(world, store.path))
    assert summaries(store) == list(lessons_folder(store).iterdir()) == []


def test_rewording_keeps_the_times_of_demonstrations_without_video_but_their_area_is_fixed(world, store):
    procedure = load_lesson(store, add_run(store, reviewed_run(world, store.path))).procedure
    set_procedure(store, 1, edited(procedure, "P", [replace(row, text=row.text * 2) for row in rows_of(procedure)]))
    assert frame_model(store, 1, teach_lesson(store, 1, quietly)).habits.shown.tolist() == [3, 3, 3]
    with pytest.raises(ModelError, match="the work area is fixed"):
        change_area(store, 1, [0, 0, 0.5, 0.5])


def test_forgetting_a_run_removes_its_demonstration_and_says_what_remains(world, store, cli):
    learn(store, run := reviewed_run(world, store.path))
    told = cli("forget", run, "--db", store.path).stdout
    assert "no longer a demonstration of the lesson 'Made up'" in told
    assert "remain in version 2 of" in told
    assert len(names(store)) == len(list(lessons_folder(store).rglob("*.looks"))) == 2
    assert model_of(store, 1, 1) == world.model.read_bytes()
    assert [held.name for held in frame_model(store, 1, teach_lesson(store, 1, quietly)).shown] == names(store)


def test_forgetting_finds_a_run_that_came_inside_a_model_from_the_command_line(world, store, cli):
    run = reviewed_run(world, store.path)
    stepwatch.teach(world.procedure, world.model, world.model, runs=run, db=store.path)
    add_run(store, later := reviewed_run(world, store.path))
    assert f"run {run}" in names(store)
    told = cli("forget", run, "--db", store.path).stdout
    assert f"run {run}" not in names(store)
    assert "remain in version 1 of" in told
    assert f"stored with these runs: {later}." in told


def test_without_its_files_a_lesson_is_not_taught_and_takes_no_run(world, store):
    add_run(store, reviewed_run(world, store.path))
    shutil.rmtree(lessons_folder(store))
    for attempt in lambda: teach_lesson(store, 1, quietly), lambda: add_run(store, reviewed_run(world, store.path)):
        with pytest.raises(ModelError, match=r"demo0\.npz are gone"):
            attempt()
    assert len(names(store)) == 3


def test_a_switch_takes_the_place_of_the_one_before_and_holds_its_version(world, store):
    learn(store, reviewed_run(world, store.path))
    stamps = {switches_stamp(store)}
    for version, camera, then in [
        (1, "left", [("left", 1)]),
        (2, "right", [("left", 1), ("right", 2)]),
        (2, "left", [("left", 2), ("right", 2)]),
        (1, None, [(None, 1)]),
    ]:
        switch_on(store, 1, version, camera)
        assert [(place.camera, place.version) for place in places_of(store, 1)] == then
        stamps.add(switches_stamp(store))
    assert len(stamps) == 5
    with pytest.raises(StorageError, match="switch it off first"):
        delete_version(store, 1, 1)
    switch_off(store, 1, None)
    delete_version(store, 1, 1)
    assert [version.number for version in versions_of(store, 1)] == [2]


def test_advice_names_steps_by_their_text_and_no_option(store, tmp_path):
    world = World(tmp_path, chain(*STEPS), same_look={"fill": "open"}, seconds=1.5).teach(STEPS, STEPS, STEPS)
    assert "'open' lasts fewer than 4 frames. Raise --fps" in " ".join(world.teaching.coaching.advice)
    run = followed(world, store.path).run
    for finding in store.report(run).findings:
        decide(store, run, finding.id, "dismissed")
    mend(store, run, [Segment(step, 1 + k, 2 + k) for k, step in enumerate(["open", "shut", "fill"])])
    advice = " ".join(reliability(load_version(store, 1, learn(store, run)), None).advice)
    assert "“Do open” lasts fewer than" in advice
    assert not re.search("--|`|'|: (open|fill)", advice)


def test_a_tighter_area_is_proposed_around_the_motion():
    assert _tighter_area(np.pad(np.ones((4, 4)), 14), Area()) == pytest.approx([0.4, 0.4, 0.6, 0.6], abs=0.03)
