"""The tracker's recursions against brute force and against hmmlearn."""

import itertools

import numpy as np
import pytest
from hmmlearn.base import BaseHMM
from hypothesis import given
from hypothesis import strategies as st

from stepwatch.engines.tracking.kernels import at_rest, decode, forward_tick
from stepwatch.engines.tracking.states import Moves
from stepwatch.engines.tracking.viterbi import IncrementalViterbi

seeds = st.integers(0, 2**32 - 1)


def random_model(random, steps, most_phases):
    first_phase = np.cumsum([0, *random.integers(1, most_phases + 1, steps)])
    moves = Moves(
        first_phase, random.uniform(0.05, 0.8, steps), random.uniform(0.05, 0.5, steps + 1), random.uniform(0.1, 0.9)
    )
    return moves, random.dirichlet(np.ones(steps + 1), steps + 1)


def transition_matrix(moves, handover):
    """Written out from the description in states.py, and sharing nothing with the kernels."""
    steps, phases = len(moves.leave_phase), moves.first_phase[-1]
    entries = [*moves.first_phase[:-1], phases + steps]
    matrix = np.zeros((phases + steps + 1,) * 2)
    for step in range(steps + 1):
        matrix[phases + step, phases + step] += 1 - moves.leave_pause[step]
        matrix[phases + step, entries] += moves.leave_pause[step] * handover[step]
    for step, leave in enumerate(moves.leave_phase):
        own = range(moves.first_phase[step], moves.first_phase[step + 1])
        matrix[own, own] += 1 - leave
        matrix[own[:-1], own[1:]] += leave
        matrix[own[-1], phases + step] += leave * moves.pause_chance
        matrix[own[-1], entries] += leave * (1 - moves.pause_chance) * handover[step]
    np.testing.assert_allclose(matrix.sum(axis=1), 1)
    return matrix


def per_state(likelihoods, states):
    return likelihoods[:, np.minimum(np.arange(states), likelihoods.shape[1] - 1)]


def log_weight(path, matrices, emissions):
    before = [len(matrices[0]) - 1, *path[:-1]]
    chances = [matrix[a, b] * seen[b] for a, b, matrix, seen in zip(before, path, matrices, emissions, strict=True)]
    return np.log(chances).sum() if all(chances) else -np.inf


class GivenEmissions(BaseHMM):
    def _compute_log_likelihood(self, X):
        return X


@given(seeds)
def test_equal_to_brute_force_with_a_handover_that_changes_every_tick(seed):
    random = np.random.default_rng(seed)
    moves, _ = random_model(random, 2, 2)
    handovers = random.dirichlet(np.ones(3), (4, 3))
    likelihoods = random.uniform(0.01, 1, (4, moves.first_phase[-1] + 1))
    matrices = [transition_matrix(moves, handover) for handover in handovers]
    states = len(matrices[0])
    emissions = per_state(likelihoods, states)
    weights = {path: log_weight(path, matrices, emissions) for path in itertools.product(range(states), repeat=4)}

    belief, viterbi, path = at_rest(moves), IncrementalViterbi(moves), []
    for handover, likelihood in zip(handovers, likelihoods, strict=True):
        belief, _ = forward_tick(belief, moves, handover, likelihood)
        path += viterbi.update(moves, handover, likelihood).tolist()
    by_last_state = np.bincount([path[-1] for path in weights], np.exp(list(weights.values())))
    np.testing.assert_allclose(belief, by_last_state / by_last_state.sum(), atol=1e-12)
    assert weights[(*path, *viterbi.pending())] == pytest.approx(max(weights.values()))


@given(seeds, st.integers(1, 8), st.integers(1, 300))
def test_equal_to_hmmlearn(seed, steps, ticks):
    random = np.random.default_rng(seed)
    moves, handover = random_model(random, steps, 4)
    likelihoods = np.exp(2 * random.normal(size=(ticks, moves.first_phase[-1] + 1)))
    peer = GivenEmissions(len(at_rest(moves)))
    peer.transmat_ = matrix = transition_matrix(moves, handover)
    peer.startprob_ = matrix[-1]
    emissions = per_state(likelihoods, len(matrix))

    belief, viterbi, path = at_rest(moves), IncrementalViterbi(moves), []
    for likelihood in likelihoods:
        belief, _ = forward_tick(belief, moves, handover, likelihood)
        path += viterbi.update(moves, handover, likelihood).tolist()
    path += viterbi.pending().tolist()
    whole_path, totals = decode(moves, handover, likelihoods)

    assert path == whole_path.tolist()
    assert log_weight(path, [matrix] * ticks, emissions) == pytest.approx(peer.decode(np.log(emissions))[0])
    assert np.log(totals).sum() == pytest.approx(peer.score(np.log(emissions)))
    np.testing.assert_allclose(belief, peer.predict_proba(np.log(emissions))[-1], atol=1e-9)


def test_the_path_is_committed_soon_where_the_evidence_is_clear():
    moves, handover = random_model(np.random.default_rng(0), 4, 1)
    viterbi, truth, path = IncrementalViterbi(moves), np.arange(400) // 10 % 4, []
    for step in truth:
        path += viterbi.update(moves, handover, np.where(np.arange(5) == step, 1, 1e-3)).tolist()
        assert len(viterbi.pending()) < 5
    assert path == truth[: len(path)].tolist()


def test_paths_that_never_merge_are_settled_within_the_longest_lag():
    moves = Moves(np.arange(3), np.full(2, 1e-3), np.full(3, 0.5), 0.5)
    viterbi, committed = IncrementalViterbi(moves, longest_lag=16), 0
    for tick in range(200):
        committed += len(viterbi.update(moves, np.full((3, 3), 1 / 3), np.array([1, 1, 0.01])))
        assert committed + len(viterbi.pending()) == tick + 1
        assert len(viterbi.pending()) < 16


def test_evidence_against_every_reachable_state_leaves_a_belief():
    moves, handover = random_model(np.random.default_rng(1), 3, 3)
    belief, _ = forward_tick(at_rest(moves), moves, handover, np.zeros(moves.first_phase[-1] + 1))
    assert belief.sum() == pytest.approx(1)
