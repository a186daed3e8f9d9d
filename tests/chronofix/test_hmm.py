"""The HMM's parts against the thesis's equations, hmmlearn and scikit-learn (which hmmlearn brings)."""

import numpy as np
import pytest
from hmmlearn.hmm import GaussianHMM
from hypothesis import given
from hypothesis import strategies as st
from sklearn.covariance import ledoit_wolf
from sklearn.decomposition import PCA

from stepwatch.engines.chronofix.emissions import emission_scores, fit_gaussians, jitter, jitter_size, shrunk_variances
from stepwatch.engines.chronofix.features import Actions, average_frames, embed, fit_pca, project
from stepwatch.engines.chronofix.settings import Settings
from stepwatch.engines.chronofix.transitions import best_path, fit_transitions

seeds = st.integers(0, 2**32 - 1)


def banded(count):
    return np.abs(np.subtract.outer(np.arange(count), np.arange(count))) <= 1


@given(
    seeds, st.integers(1, 12), st.integers(1, 200), st.sampled_from([1e-5, 1e-2, 1]), st.sampled_from([1e-60, 1e-12, 1])
)
def test_the_path_is_hmmlearns_even_where_likelihoods_underflow(seed, count, length, variance, off_band):
    random = np.random.default_rng(seed)
    settings = Settings(off_band=off_band)
    transitions = fit_transitions(random.integers(count, size=(4, 9)), banded(count), settings)
    means, variances = random.normal(size=(count, 6)), variance * random.uniform(0.5, 2, (count, 6))
    vectors = random.normal(size=(length, 6))
    peer = GaussianHMM(count, "diag")
    peer.startprob_, peer.transmat_, peer.means_, peer.covars_ = transitions[-1], transitions[:-1], means, variances

    scores = emission_scores(vectors, means, variances, settings)
    path = best_path(transitions, scores)

    total = np.log(transitions[np.append(count, path[:-1]), path]).sum() + scores[np.arange(length), path].sum()
    assert total == pytest.approx(peer.decode(vectors)[0], rel=1e-11)


@given(seeds, st.integers(2, 40), st.integers(1, 30))
def test_variances_are_the_diagonal_of_ledoit_wolf(seed, count, width):
    random = np.random.default_rng(seed)
    vectors = random.normal(size=(count, width)) @ random.normal(size=(width, width))
    np.testing.assert_allclose(shrunk_variances(vectors - vectors.mean(axis=0)), np.diag(ledoit_wolf(vectors)[0]))


@given(seeds, st.integers(1, 8))
def test_pca_is_scikit_learns_but_for_signs(seed, dimensions):
    vectors = np.random.default_rng(seed).normal(size=(30, 10)) * np.arange(1, 11)
    ours = project(vectors, *fit_pca(vectors, dimensions))
    np.testing.assert_allclose(np.abs(ours), np.abs(PCA(dimensions).fit_transform(vectors)), atol=1e-4)


def test_pca_keeps_only_the_directions_that_the_examples_span():
    assert fit_pca(np.random.default_rng(0).normal(size=(5, 40)), 128)[1].shape == (40, 4)


def test_transitions_are_smoothed_counts_within_the_band():
    transitions = fit_transitions([np.array([0, 1, 2]), np.array([0, 1, 0, 2])], banded(3), Settings())
    expected = [[3 / 8, 5 / 8, 0], [4 / 11, 3 / 11, 4 / 11], [0, 1 / 2, 1 / 2], [5 / 11, 3 / 11, 3 / 11]]
    np.testing.assert_allclose(transitions, expected, atol=1e-11)
    assert transitions.min() > 0


def test_cosine_emissions_are_scaled_by_temperature_and_alpha():
    settings = Settings(emissions="cosine", temperature=6, emission_scale=0.5)
    scores = emission_scores(np.array([[3.0, 4.0]]), np.array([[2.0, 0.0], [0.0, -9.0]]), np.ones((2, 2)), settings)
    np.testing.assert_allclose(scores, [[3 * 0.6, 3 * -0.8]])


def test_jitter_touches_its_share_of_the_examples_and_spares_a_lone_one():
    states = np.append(np.zeros(4000, int), np.arange(1, 101))
    moved = jitter(np.zeros((4100, 4)), states, 0.3, Settings(), np.random.default_rng(0))
    touched = moved.any(axis=1)
    assert touched[:4000].mean() == pytest.approx(0.15, abs=0.02)
    assert moved[touched].std() == pytest.approx(0.3, abs=0.02)
    assert not touched[4000:].any()


def test_jitter_is_sized_by_the_spread_unless_absolute():
    vectors = np.array([[-0.1, 0.1], [0.1, -0.1]])
    assert jitter_size(vectors, Settings()) == pytest.approx(0.03)
    assert jitter_size(vectors, Settings(jitter_unit="absolute")) == 0.3


def test_a_state_with_few_examples_takes_the_pooled_variance_and_none_is_zero():
    vectors = np.array([[-2.0], [0], [2], [7], [7], [7], [20]])
    means, variances = fit_gaussians(vectors, np.array([0, 0, 0, 1, 1, 1, 2]), 3, 0.2, Settings())
    np.testing.assert_allclose(means[:, 0], [0, 7, 20])
    np.testing.assert_allclose(variances[:, 0], [8 / 3, 0.15 * 0.2**2, 8 / 6])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"signal": "text"}, [0.6, 0.8]),
        ({"signal": "text", "normalize": False}, [3, 4]),
        ({"signal": "vision"}, [1, 0]),
        ({"signal": "fusion"}, [0.3, 0, 0.42, 0.56]),
        ({"signal": "fusion", "fusion": "sum", "vision_weight": 0.5}, [0.8, 0.4]),
    ],
)
def test_signals(options, expected):
    actions = Actions(np.array([[0, 1]]), np.array([[3.0, 4.0]]), np.array([[2.0, 0.0]]))
    np.testing.assert_allclose(embed(actions, Settings(**options)), [expected])


def test_an_action_is_the_mean_of_evenly_spread_frames():
    times = np.arange(12.0)
    spans = np.array([[0, 9], [9, 11], [4.6, 4.8], [30, 40]])
    frames = np.square(times)[:, None]
    np.testing.assert_allclose(average_frames(times, frames, spans, Settings())[:, 0], [22, 90.5, 25, 121])
    assert average_frames(times, frames, spans, Settings(frames_per_action=None))[0, 0] == pytest.approx(204 / 9)
