from collections import Counter
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stepwatch.engines.conformance import alignment_cost
from stepwatch.engines.graph import StepGraph
from stepwatch.protocols.procedure import Effect, Procedure, Step
from stepwatch.tools.simulation.orders import phases_of, step_loads
from stepwatch.tools.simulation.plans import Planner, is_correct_run, plan_run
from tests.simulation.procedures import bicycle, chain, graphs

THESIS_KINDS = "wrong_execution", "deletion", "substitution", "insertion", "transposition"
THESIS_PRIORS = {1: [3.5, 1.0, 2.5, 2.0, 1.0], 2: [2.0, 2.0, 1.5, 2.5, 2.0], 3: [3.5, 2.5, 1.0, 2.0, 1.0]}
THESIS_RATES = {1: 0.10, 2: 0.19, 3: 0.14}


@pytest.fixture(scope="module")
def errors():
    planner, random = Planner(chain(*(f"Tighten bolt B{n}" for n in range(30)))), Random(0)
    return [error for _ in range(3000) for error in planner.plan(random).errors]


def test_errors_fall_into_the_phases_at_the_thesis_rates(errors):
    for phase, rate in THESIS_RATES.items():
        share = sum(error.phase == phase for error in errors) / len(errors)
        assert share == pytest.approx(rate / sum(THESIS_RATES.values()), abs=0.025)


@pytest.mark.parametrize("phase", THESIS_PRIORS)
def test_kinds_follow_the_thesis_priors(errors, phase):
    counts = Counter(error.kind for error in errors if error.phase == phase)
    shares = [counts[kind] / counts.total() for kind in THESIS_KINDS]
    assert shares == pytest.approx(np.divide(THESIS_PRIORS[phase], sum(THESIS_PRIORS[phase])), abs=0.035)


def test_errors_and_corrections_are_about_as_many_as_in_the_thesis(errors):
    assert len(errors) / 3000 == pytest.approx(102 / 50, abs=0.1)
    assert np.mean([bool(error.repair) for error in errors]) == pytest.approx(27 / 102, abs=0.025)
    assert {e.repair for e in errors} == {None, "redo", "stop_and_fix", "undo_and_redo", "rollback_and_redo"}


def test_glaring_mistakes_are_put_right_more_often(errors):
    glaring, subtle = (np.mean([bool(e.repair) for e in errors if e.confusability == level]) for level in (1, 5))
    assert glaring > 2 * subtle


def test_a_long_or_complex_step_bears_more_load():
    procedure = chain("Stir", "Stir", "Pour 2 cups of milk into the pan with a ladle")
    loads = step_loads(procedure, {"s0": 5, "s1": 50, "s2": 5})
    assert loads["s0"] < min(loads["s1"], loads["s2"])
    assert phases_of([6, 1, 1, 1, 1, 1, 1]) == [1, 2, 2, 3, 3, 3, 3]


def mistakes_seen(procedure, plan):
    """By interface.md, from the acts alone."""
    found, places = {}, {}
    for place, act in enumerate(plan.acts):
        if act.change == "foreign":
            found[f"@{place}"] = ["insertion"]
        elif act.step:
            places.setdefault(act.step, []).append(place)
    for step in procedure.steps:
        group = [
            other.id for other in procedure.steps if other is step or (step.one_of and other.one_of == step.one_of)
        ]
        changes = [plan.acts[place].change for place in places.get(step.id, [])]
        assert sum(member in places for member in group) <= 1
        if not step.optional and step.id == group[0] and places.keys().isdisjoint(group):
            found[step.id] = ["deletion"]
        elif "botched" in changes or "replaced" in changes:
            found[step.id] = ["wrong_execution" if "botched" in changes else "substitution"]
        elif changes:
            doings = len(changes) - ("early" in changes and "redo" in changes)
            assert doings >= step.repeat[0]
            found |= {step.id: ["insertion"]} if doings > step.repeat[1] else {}
    for step, own in places.items():
        for other in procedure.prerequisites[step] & places.keys():
            if places[other][0] > own[0]:
                assert found.setdefault(step, ["transposition"]) == found.setdefault(other, ["transposition"])
    return found


@settings(max_examples=300)
@given(graphs(), st.integers(0, 10**6), st.integers(0, 4))
def test_the_truth_is_what_the_acts_show(procedure, seed, mistakes):
    plan = plan_run(procedure, Random(seed), mistakes=mistakes)
    assert plan.acts
    assert len(plan.errors) <= mistakes
    assert plan.mistakes == mistakes_seen(procedure, plan)
    assert len(plan.mistakes) == sum(1 + len(error.related) for error in plan.errors)


@settings(max_examples=200)
@given(graphs(plain=True), st.integers(0, 10**6), st.integers(0, 3))
def test_the_cheapest_alignment_costs_what_the_errors_do(procedure, seed, mistakes):
    plan = plan_run(procedure, Random(seed), mistakes=mistakes, corrections=False)
    graph = StepGraph(procedure, list(procedure.by_id))
    sequence = [-1 if act.change in ("foreign", "replaced") else graph.index[act.step] for act in plan.acts]
    costs = {"wrong_execution": 0, "deletion": 1, "insertion": 1, "substitution": 2, "transposition": 2}
    assert alignment_cost(graph.before, np.array(sequence)) == sum(costs[error.kind] for error in plan.errors)


def test_a_swap_that_the_procedure_allows_is_no_mistake():
    free = Procedure("Free", tuple(Step(id=name, text=f"Wipe the {name}") for name in ("door", "sill", "pane")))
    plans = [plan_run(free, Random(seed), mistakes=0) for seed in range(200)]
    assert len({plan.acts for plan in plans}) == 6
    assert all(Planner(free).plan_one(Random(0), step, "early") is None for step in free.by_id)


def test_nothing_is_used_before_it_is_fetched():
    planner = Planner(chain("Get a wrench from the stand", "Tighten the nut with the wrench", "Wipe the frame"))
    assert planner.plan_one(Random(0), "s1", "early") is None
    assert planner.plan_one(Random(0), "s0", "skipped") is None
    assert planner.plan_one(Random(0), "s2", "early").mistakes == {"s2": ["transposition"], "s1": ["transposition"]}


def test_no_step_overtakes_the_one_that_leaves_its_state():
    opening = Step(id="a", text="A", states=(Effect("lid", "closed", "open"),))
    closing = Step(id="b", text="B", after=("a",), states=(Effect("lid", "open", "closed"),))
    assert Planner(Procedure("Lid", (opening, closing))).plan_one(Random(0), "b", "early") is None


def test_only_what_the_medium_can_show_is_planned():
    planner = Planner(bicycle(), can=lambda step, edit: edit == "skipped", corrections=False)
    assert {error.label for seed in range(30) for error in planner.plan(Random(seed)).errors} == {"deletion"}


@pytest.mark.parametrize(("share", "correct"), [(0, 0), (0.2, 10), (0.3, 15), (1, 50)])
def test_the_share_of_correct_runs_is_exact(share, correct):
    assert sum(is_correct_run(number, share) for number in range(1, 51)) == correct
