"""Runs that are really followed, on made-up embeddings, so that their looks come from what a run stores."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import stepwatch
from stepwatch.engines.model import Area
from stepwatch.engines.sample import Sample
from stepwatch.pipelines.comparing import compare_stored
from stepwatch.pipelines.debriefing import debrief_stored
from stepwatch.pipelines.run import Run
from stepwatch.pipelines.setup import Setup
from stepwatch.pipelines.sources.video import DEFAULT_ENCODER, Eye
from stepwatch.storage.looks import drop_looks
from tests.worlds import World, chain

STEPS = ["open", "fill", "shake", "close", "wipe"]


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    return World(tmp_path_factory.mktemp("world"), chain(*STEPS), rate=4, noise=0.3).teach(STEPS, STEPS, STEPS)


def follow(world, store, seed, plan=STEPS, *, tinted=(), tint="(a red cup)", setup=None):
    times, features, labels = world.perform(plan, seed=seed)
    for start, end, step in labels:
        features[(start < times) & (times < end)] += (step in tinted) * world.look(tint).astype(np.float32)
    run = Run(setup or world.setup, store, lambda event: None, source="made up")
    for t, vector in zip(times.tolist(), features, strict=True):
        run.add(Sample(t, vector))
    run.end("finished")
    return debrief_stored(store, run.id).run


def looks(comparison):
    return [[each.step for each in run.differences if each.aspect == "look"] for run in comparison.runs]


def test_a_step_that_looks_different_makes_an_odd_one_with_no_finding(world, store):
    usual = [follow(world, store, seed) for seed in (1, 2, 3)]
    alike = compare_stored(store, usual)
    assert (alike.look_from, looks(alike), alike.odd_one_out.run) == ("embeddings", [[], [], []], None)
    comparison = compare_stored(store, [*usual, odd := follow(world, store, 4, tinted=["fill"])])
    assert (comparison.runs[3].verdict, looks(comparison)) == ("conforms", [[], [], [], ["fill"]])
    assert comparison.odd_one_out.run == odd
    assert comparison.odd_one_out.reasons == ['"Do fill" looked very different from A, B and C.']

    second = follow(world, store, 5, tinted=["fill"], tint="(a blue cup)")
    comparison = compare_stored(store, [*usual[:2], odd, second])
    assert (looks(comparison), comparison.odd_one_out.run) == ([[], [], ["fill"], ["fill"]], None)


def test_a_tint_on_every_step_is_said_once(world, store):
    runs = [follow(world, store, seed, tinted=STEPS * (seed == 1)) for seed in (1, 2, 3)]
    assert looks(compare_stored(store, runs)) == [[None], [], []]


def test_a_skipped_step_is_found_and_changes_no_look(world, store):
    runs = [
        follow(world, store, 1, ["open", "fill", "close", "wipe"]),
        *(follow(world, store, seed) for seed in (2, 3)),
    ]
    comparison = compare_stored(store, runs)
    assert (comparison.odd_one_out.run, looks(comparison)) == (runs[0], [[], [], []])
    assert comparison.odd_one_out.reasons == ['"Do shake" was skipped.']


def test_without_embeddings_the_scores_serve(world, store):
    runs = [follow(world, store, seed) for seed in (1, 2, 3)]
    drop_looks(store.database, runs[0])
    comparison = compare_stored(store, runs)
    assert (comparison.look_from, looks(comparison)) == ("scores", [[], [], []])
    assert "scores" in comparison.notes[0]


def test_looks_are_compared_across_models_only_of_one_work_area(world, store):
    sight = Eye(DEFAULT_ENCODER, Area()).sight()

    def setup(area, brightness):
        model = replace(world.setup.model, sight=replace(sight, area=area, brightness=brightness))
        return Setup.taught(stepwatch.read_procedure(world.procedure), model)

    sights = (Area(), 0.0), (Area(), 0.01), (Area(right=0.5), 0.0)
    one, retaught, moved = (follow(world, store, 1, setup=setup(*each)) for each in sights)
    assert compare_stored(store, [one, retaught]).look_from == "embeddings"
    comparison = compare_stored(store, [one, moved])
    assert comparison.look_from is None
    assert comparison.notes[0].startswith("Looks were not compared.")


def test_comparing_runs_of_different_models_loads_no_compiler(world, store):
    """It would take seconds of a page's answer."""
    retaught = replace(world.setup.model, taught_texts={})
    runs = follow(world, store, 1), follow(world, store, 2, setup=replace(world.setup, model=retaught))
    assert len(store.database.rows("SELECT hash FROM models")) == 2
    code = """import sys, stepwatch
print(stepwatch.compare(sys.argv[2:], db=sys.argv[1]).look_from, "numba" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", code, store.path, *runs], text=True) == "embeddings False\n"
