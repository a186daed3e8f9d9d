"""The debrief's sums and draws against enumeration."""

import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepwatch.engines.debrief import chain
from stepwatch.engines.debrief.prior import Prior, sequence_cost
from stepwatch.engines.debrief.sampler import draw_explanations


def random_trace(random, ticks, phases, open_ended=False):
    phases = np.array(phases)
    return chain.Trace(
        likelihood=np.exp(random.normal(size=(ticks, phases.sum()))),
        first_column=np.cumsum(phases) - phases,
        phases=phases,
        leave=random.uniform(0.2, 0.7, len(phases)),
        pause_likelihood=np.exp(random.normal(size=ticks)),
        enter_pause=np.array([0.4, 0.1]),
        leave_pause=np.array([0.5, 0.1]),
        open_ended=open_ended,
    )


def weight_by_enumeration(trace, tokens):
    """Sums over the length of every pause and phase."""
    ticks = len(trace.likelihood)

    def pause(start, rest):
        total = (1 - trace.enter_pause.sum()) * visit(start, rest)
        for stop in range(start + 1, ticks + 1):
            lasting = trace.enter_pause * (1 - trace.leave_pause) ** (stop - start - 1) @ trace.leave_pause
            total += lasting * trace.pause_likelihood[start:stop].prod() * visit(stop, rest)
        return total

    def visit(start, rest, phase=0):
        if not rest:
            return float(start == ticks)
        token, total = rest[0], 0.0
        for stop in range(start + 1, ticks + 1):
            weight = trace.likelihood[start:stop, trace.first_column[token] + phase].prod()
            weight *= (1 - trace.leave[token]) ** (stop - start - 1) * trace.leave[token]
            over = phase + 1 == trace.phases[token] or (trace.open_ended and stop == ticks)
            total += weight * (pause(stop, rest[1:]) if over else visit(stop, rest, phase + 1))
        return total

    return pause(0, tuple(tokens))


@given(st.integers(0, 2**32 - 1), st.lists(st.integers(0, 2), max_size=3), st.booleans(), st.sampled_from([1, -1]))
def test_a_sequence_weighs_the_sum_of_all_its_timings(seed, tokens, open_ended, direction):
    trace = random_trace(np.random.default_rng(seed), 7, [1, 2, 2], open_ended)
    rows = chain.make_rows(3, 7)
    chain.set_point(rows, 1, 0 if direction == chain.FORWARD else 7)
    chain.set_point(rows, 2, 7 if direction == chain.FORWARD else 0)
    chain.through_pause(trace, rows, 1, 0, direction)
    for token in tokens[::direction]:
        chain.through_visit(trace, token, rows, 0, 1, direction)
        chain.through_pause(trace, rows, 1, 0, direction)
    assert np.exp(chain.log_overlap(rows, 0, 2)) == pytest.approx(weight_by_enumeration(trace, tokens))


@pytest.mark.parametrize("seed", range(3))
def test_sequences_are_drawn_as_often_as_they_deserve(seed):
    trace = random_trace(np.random.default_rng(seed), 5, [2, 1, 1, 1, 2, 0])
    prior = Prior(
        before=np.array([[False, True], [False, False]]),
        choice=np.arange(2),
        most_visits=np.ones(2, np.int64),
        absent_cost=np.array([1.0, 0.5]),
        swap_cost=np.array([[0, 0.7], [0, 0.0]]),
        follow_bonus=np.zeros((3, 2)),
        repeat_cost=1.0,
        fragment_cost=1.0,
        distance_cost=0.5,
        disguise_cost=0.5,
        first_mistake_cost=0.3,
        open_ended=False,
    )
    exact = {
        tokens: weight_by_enumeration(trace, tokens) * np.exp(-sequence_cost(np.array(tokens, np.int64), prior))
        for length in range(5)
        for tokens in itertools.product(range(5), repeat=length)
        if max(Counter(token % 2 for token in tokens).values(), default=0) <= 2  # each step has two slots
    }
    explanations = draw_explanations(trace, prior, np.arange(2), 6000, seed)
    drawn = Counter(tuple(explanation.tokens.tolist()) for explanation in explanations)
    distance = sum(abs(weight / sum(exact.values()) - drawn[tokens] / 6000) for tokens, weight in exact.items()) / 2
    assert distance < 0.06
    for tokens, starts, stops in explanations:
        assert (stops - starts >= trace.phases[tokens]).all()
        assert (starts[1:] >= stops[:-1]).all()
