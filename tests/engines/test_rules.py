"""What counts as a mistake, over random procedures."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from stepwatch.engines.debrief.rules import Reading
from stepwatch.engines.graph import StepGraph
from stepwatch.engines.habits import Visit, learn_habits
from stepwatch.protocols.procedure import Procedure, Step


@st.composite
def graphs(draw):
    ids = [f"s{number}" for number in range(draw(st.integers(2, 9)))]
    steps = [
        Step(
            id=step,
            text=step,
            after=tuple(other for other in ids[:place] if draw(st.booleans())),
            optional=draw(st.booleans()),
        )
        for place, step in enumerate(ids)
    ]
    return StepGraph(Procedure("random", tuple(draw(st.permutations(steps)))), ids)


def mistakes(graph, order):
    visits = [Visit(graph.index[step], 10.0 * place, 10.0 * place + 9) for place, step in enumerate(order)]
    habits = learn_habits([], np.full(len(graph), 9.0), 1.0)
    found = Reading(visits, graph, habits, (0, 10 * len(order))).mistakes()
    return {(mistake.form.kind, mistake.step, frozenset(mistake.related)) for mistake in found}


@given(graphs(), st.randoms())
def test_any_valid_order_has_no_mistake(graph, random):
    needs, order = graph.procedure.prerequisites, []
    while ready := [step for step in graph.ids if step not in order and needs[step] <= set(order)]:
        order.append(random.choice(ready))
    assert (
        mistakes(graph, [s for s in order if not graph.procedure.by_id[s].optional or random.random() < 0.5]) == set()
    )


@given(graphs(), st.randoms())
def test_any_other_order_names_just_what_is_missing_or_early(graph, random):
    order = random.sample(graph.ids, random.randint(0, len(graph)))
    expected = {
        ("deletion", step.id, frozenset()) for step in graph.steps if not step.optional and step.id not in order
    }
    for place, step in enumerate(order):
        if later := graph.procedure.prerequisites[step].intersection(order[place:]):
            expected.add(("transposition", step, later))
    assert mistakes(graph, order) == expected
