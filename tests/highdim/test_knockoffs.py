"""Knockoffs: the sampler's law, the filter, and the false discovery rate."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, ndimage
from statsmodels.stats.multitest import multipletests

from benchmarks.highdim_scenarios import factors, toeplitz
from erpstat.highdim import EmptySelectionWarning, Knockoffs
from erpstat.highdim.covariance import FAMILIES, estimate_precision
from erpstat.highdim.knockoffs import Sampler
from erpstat.highdim.lasso import reweighted_lasso
from erpstat.highdim.problem import standardize

pytestmark = pytest.mark.filterwarnings("ignore::erpstat.highdim.EmptySelectionWarning")


def test_features_and_knockoffs_have_the_joint_covariance():
    rng = np.random.default_rng(0)
    covariance = np.corrcoef(rng.standard_normal((5, 9)))
    rows = rng.multivariate_normal(np.zeros(5), covariance, 200_000)
    sampler = Sampler.given(rows, np.linalg.inv(covariance))
    cross = covariance - np.diag(sampler.gaps)
    expected = np.block([[covariance, cross], [cross, covariance]])
    assert sampler.gaps.min() > 0.05
    assert_allclose(np.cov(np.c_[rows, sampler.draw(rng)].T), expected, atol=0.012)


@pytest.mark.parametrize("family", FAMILIES)
def test_each_covariance_estimate_is_consistent(family):
    rows = toeplitz(np.random.default_rng(0), 20_000, 12, 1).X
    name, precision = estimate_precision(rows, family)
    assert name == family
    assert_allclose(np.linalg.inv(precision), linalg.toeplitz(0.7 ** np.arange(12)), atol=0.04)


@pytest.mark.parametrize(("scenario", "family"), [(toeplitz, "banded"), (factors, "factor")])
def test_the_covariance_model_follows_the_data(scenario, family):
    X, y = scenario(np.random.default_rng(0), 100, 150, 5)[:2]
    assert Knockoffs(n_draws=1).fit(X, y).covariance_model_ == family


@given(seed=st.integers(0, 10**6))
def test_a_column_is_not_favoured_over_its_near_copy_by_position(seed):
    rng = np.random.default_rng(seed)
    X, y = toeplitz(rng, 60, 20, 4)[:2]
    problem = standardize(np.c_[X, X + 1e-3 * rng.standard_normal(X.shape)], y)
    swapped = reweighted_lasso(np.roll(problem.X, 20, axis=1), problem.y, problem.df)
    assert_allclose(
        np.roll(swapped, 20), reweighted_lasso(problem.X, problem.y, problem.df), atol=1e-6
    )


@given(seed=st.integers(0, 10**6), fdr=st.sampled_from([0.1, 0.2, 0.25]))
def test_one_draw_is_the_knockoff_plus_filter(seed, fdr):
    X, y = toeplitz(np.random.default_rng(seed), 100, 50, 15)[:2]
    fitted = Knockoffs(fdr=fdr, n_draws=1, covariance="banded", random_state=seed).fit(X, y)
    w = fitted.statistic_
    passing = [t for t in w[w > 0] if (1 + np.sum(w <= -t)) / np.sum(w >= t) <= fdr]
    assert_array_equal(fitted.support_, w >= min(passing, default=np.inf))


@pytest.mark.parametrize("correction", ["bh", "by"])
def test_corrections_are_statsmodels(correction):
    X, y = toeplitz(np.random.default_rng(0), 300, 60, 40)[:2]
    fitted = Knockoffs(n_draws=4, correction=correction, random_state=0).fit(X, y)
    expected = multipletests(fitted.pvalues_, method=f"fdr_{correction}")[1]
    assert expected.min() < 1
    assert_allclose(fitted.corrected_pvalues_, expected)


@pytest.mark.parametrize(("snr", "n_draws"), [(0, 1), (4, 1), (4, 5)])
def test_false_discovery_rate_and_power_with_the_datas_own_seed(snr, n_draws):
    shares, power = [], []
    for seed in range(40):
        data = toeplitz(np.random.default_rng(seed), 150, 80, 20, snr)
        found = Knockoffs(fdr=0.2, n_draws=n_draws, random_state=seed).fit(*data[:2]).support_
        shares.append(np.sum(found & (data.weights == 0)) / max(found.sum(), 1))
        power.append(np.sum(found & (data.weights != 0)) / 20)
    assert np.mean(shares) <= 0.2 + 2.9 * np.std(shares) / np.sqrt(len(shares))
    assert np.mean(power) >= (0.85 if snr else 0)


def test_aggregation_steadies_the_selection():
    X, y = toeplitz(np.random.default_rng(0), 150, 100, 25)[:2]

    def unsteadiness(n_draws):
        fits = (Knockoffs(fdr=0.2, n_draws=n_draws, random_state=seed) for seed in range(8))
        return np.var([each.fit(X, y).support_ for each in fits], axis=0).sum()

    assert unsteadiness(25) < unsteadiness(1) / 2


@pytest.mark.parametrize(
    ("n_features", "smoothing", "reason"),
    [(10, 0, "there are only 10"), (60, 3, "near copies"), (60, 0, "beat their knockoffs")],
)
def test_an_empty_selection_says_why(n_features, smoothing, reason):
    rng = np.random.default_rng(0)
    X = ndimage.gaussian_filter(rng.standard_normal((200, n_features)), (0, smoothing))
    with pytest.warns(EmptySelectionWarning, match=reason):
        fitted = Knockoffs(n_draws=3, random_state=0).fit(X, X[:, 5] + rng.normal(0, 0.3, 200))
    assert reason in fitted.empty_reason_


def test_duplicate_columns_cost_the_others_nothing():
    data = toeplitz(np.random.default_rng(0), 300, 60, 25, snr=5)
    X = np.c_[data.X, data.X[:, data.weights == 0][:, :2]]
    assert (
        Knockoffs(n_draws=5, random_state=0).fit(X, data.y).support_[:60][data.weights != 0].all()
    )
