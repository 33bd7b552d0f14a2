"""Clusterings, and the error rate up to delta."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage, sparse
from scipy.sparse.csgraph import shortest_path
from sklearn.feature_extraction import grid_to_graph

from benchmarks import highdim_scenarios as make
from erpstat.highdim import Clustered, DesparsifiedLasso, Ensemble, Knockoffs, LeastSquares
from tests.bounds import most_errors

LASSO = DesparsifiedLasso(alpha=0.1)


def test_bins_of_one_sample_change_nothing():
    X, y = make.toeplitz(np.random.default_rng(0), 80, 30, 3)[:2]
    binned, plain = Clustered(LeastSquares(), width=1).fit(X, y), LeastSquares().fit(X, y)
    assert_allclose(binned.pvalues_, plain.pvalues_)
    assert_allclose(binned.coef_, plain.coef_)


def test_a_clusters_weight_is_shared_among_its_features():
    rng = np.random.default_rng(0)
    X, weights = rng.standard_normal((2000, 20)), np.repeat([0, 2, 0, -1], 5)
    fitted = Clustered(n_clusters=4).fit(X, X @ weights + rng.standard_normal(2000))
    assert_allclose(fitted.coef_, weights, atol=0.15)


@given(n_channels=st.integers(1, 3), n_times=st.integers(8, 30), width=st.integers(2, 8))
def test_bins_take_every_shift_and_stay_in_their_channel(n_channels, n_times, width):
    X, y = make.toeplitz(np.random.default_rng(0), 40, n_channels * n_times, 2)[:2]
    fitted = Ensemble(width=width, n_channels=n_channels).fit(X, y)
    labels = fitted.labels_.reshape(-1, n_channels, n_times)
    assert fitted.delta_ == len(labels) == width
    assert np.all(np.diff(labels, axis=2).sum(axis=0) == 1)  # each border in just one shift
    assert np.all(labels[:, 1:, 0] > labels[:, :-1, -1])


def test_ward_clusters_are_connected_and_delta_is_their_largest_diameter():
    graph = sparse.block_diag([grid_to_graph(6, 6), grid_to_graph(4, 3), [[1]]], format="csr")
    X, y = make.toeplitz(np.random.default_rng(0), 60, 49, 2)[:2]
    fitted = Ensemble(connectivity=graph, n_clusterings=3, random_state=0).fit(X, y)
    diameters = [
        shortest_path(graph[labels == label][:, labels == label], unweighted=True).max()
        for labels in fitted.labels_
        for label in set(labels)
    ]
    assert fitted.delta_ == max(diameters)
    assert np.any(fitted.labels_[0] != fitted.labels_[1])


def smooth_curves(rng, n_samples, snr):
    X = ndimage.gaussian_filter1d(rng.standard_normal((n_samples, 80)), 4)
    weights = np.zeros(80)
    weights[30:33] = 1
    return make.with_noise(rng, X, weights, snr)


@pytest.mark.parametrize("wrapper", [Clustered, Ensemble])
@pytest.mark.parametrize(("n_samples", "snr"), [(200, 0), (200, 1), (1000, 4)])
def test_smooth_curves_leak_no_further_than_delta_however_strong_the_signal(
    wrapper, n_samples, snr
):
    n_runs, n_errors, n_found = 40, 0, 0
    for seed in range(n_runs):
        data = smooth_curves(np.random.default_rng(seed), n_samples, snr)
        fitted = wrapper(LASSO, width=8).fit(data.X, data.y)
        n_errors += fitted.support_[make.far_from(data.weights, fitted.delta_)].any()
        n_found += fitted.support_[30:33].any()
    assert n_errors <= most_errors(n_runs, 0.1)
    assert n_found >= (0.9 * n_runs if snr else 0)


def test_the_corners_of_a_grid_are_found():
    data = make.grid(np.random.default_rng(0), side=20)
    ensemble = Ensemble(LASSO, connectivity=grid_to_graph(20, 20), n_clusterings=9, random_state=0)
    found = ensemble.fit(data.X, data.y).support_.reshape(20, 20)
    assert found[data.weights != 0].mean() > 0.65
    assert not found[make.far_from(data.weights, 3, axes=(0, 1))].any()


def test_clustered_knockoffs_find_blocks_and_take_the_inner_seed():
    data = make.blocks(np.random.default_rng(0))
    ensemble = Ensemble(Knockoffs(n_draws=3, random_state=0), width=3)
    first = ensemble.fit(data.X, data.y).statistic_
    assert ensemble.support_[data.weights != 0].mean() > 0.9
    assert ensemble.support_[make.far_from(data.weights, 3)].sum() <= 0.1 * ensemble.support_.sum()
    assert_array_equal(ensemble.fit(data.X, data.y).statistic_, first)
