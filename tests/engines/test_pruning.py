import numpy as np
import pytest

from stepwatch.engines.graph import StepGraph
from stepwatch.engines.habits import learn_habits
from stepwatch.engines.tracking.memory import EXACT_STEPS, RememberingFilter
from stepwatch.engines.tracking.states import lay_out_phases, moves_in, step_of_state
from stepwatch.protocols.procedure import Procedure, Step


def gaps(count, margin):
    """Between the default filter's beliefs and those with all the memory, in each tick of a run with skips."""
    random, ids = np.random.default_rng(0), [f"s{number}" for number in range(count)]
    after = [(), *((step,) for step in ids[:5]), *[("s5",)] * 20, tuple(ids[6:26]), *((step,) for step in ids[26:-1])]
    graph = StepGraph(
        Procedure("Long", tuple(Step(id=i, text=i, after=a) for i, a in zip(ids, after, strict=True))), ids
    )
    habits = learn_habits([], np.full(count, 6.0), 1.0)
    moves = moves_in(1.0, lay_out_phases(habits.seconds, 1.0), habits)
    step_of = step_of_state(moves.first_phase)
    order = np.concatenate([range(6), random.permutation(range(6, 26)), range(26, count)])
    filters, found = [RememberingFilter(graph, habits, moves, exact) for exact in (EXACT_STEPS, count)], []
    for step in np.repeat(order[random.random(count) > 0.05], 6):
        nats = random.normal(size=moves.first_phase[-1] + 1) + margin * (step_of[: moves.first_phase[-1] + 1] == step)
        for each in filters:
            each.update(moves, np.exp(nats - nats.max()))
        pruned, whole = (np.bincount(step_of, each.weights) for each in filters)
        found.append(np.abs(pruned - whole).sum() / 2)
    return np.array(found)


def test_a_short_procedure_is_not_pruned():
    assert gaps(EXACT_STEPS, 1.0).max() == 0


@pytest.mark.parametrize("count", [60, 200])
@pytest.mark.parametrize("margin", [1.0, 3.0])
def test_pruning_barely_moves_the_beliefs(count, margin):
    found = gaps(count, margin)
    print(f"\n{count} steps, margin {margin}: mean {found.mean():.4f}, worst {found.max():.4f}")
    assert 0 < found.mean() < 0.01
