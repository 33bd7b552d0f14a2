"""What every estimator promises: scikit-learn's contract, invariances and clear errors."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.feature_extraction import grid_to_graph
from sklearn.utils.estimator_checks import check_estimator

from benchmarks.highdim_scenarios import toeplitz
from erpstat.highdim import (
    Clustered,
    CorrectedRidge,
    DesparsifiedLasso,
    EmptySelectionWarning,
    Ensemble,
    Knockoffs,
    LeastSquares,
    MultiSplit,
)

pytestmark = pytest.mark.filterwarnings("ignore::erpstat.highdim.EmptySelectionWarning")

KNOCKOFFS = Knockoffs(fdr=0.5, n_draws=3, random_state=0)
SPLITS = MultiSplit(n_splits=5, random_state=0)
ON_COLUMNS = [DesparsifiedLasso(), CorrectedRidge(), LeastSquares(), SPLITS, KNOCKOFFS]
ON_BINS = [Clustered(), Ensemble()]
ON_GRAPH = Ensemble(connectivity=grid_to_graph(8, 5), n_clusterings=3, random_state=0)
ALL = [*ON_COLUMNS, *ON_BINS, ON_GRAPH, Ensemble(KNOCKOFFS), Clustered(SPLITS)]


def each(estimators):
    return pytest.mark.parametrize("estimator", estimators, ids=lambda e: type(e).__name__)


def sample(seed=0):
    return toeplitz(np.random.default_rng(seed), 100, 40, 6)[:2]


@each([*ON_COLUMNS, *ON_BINS])
@pytest.mark.filterwarnings("ignore:No features were selected", "ignore:Skipping check")
def test_scikit_learns_checks_pass(estimator):
    check_estimator(estimator)


@each(ALL)
@given(seed=st.integers(0, 10**6), y_unit=st.sampled_from([-1e-6, -1.0, 1e9]))
def test_units_offsets_and_the_sign_of_y_change_only_the_weights(estimator, seed, y_unit):
    X, y = sample(seed)
    units = 10.0 ** np.random.default_rng(seed).integers(-13, 7, X.shape[1])
    plain = clone(estimator).fit(X, y)
    scaled = clone(estimator).fit((X + 5) * units, (y - 3) * y_unit)
    assert_allclose(scaled.pvalues_, plain.pvalues_, rtol=1e-5)
    assert_array_equal(scaled.support_, plain.support_)
    assert_allclose(scaled.coef_ * units / y_unit, plain.coef_, atol=1e-6)


@each(ALL)
def test_the_inputs_are_left_unchanged(estimator):
    X, y = sample()
    clone(estimator).fit(X, y)
    assert_array_equal(np.c_[X, y], np.c_[sample()])


@each(ALL)
def test_a_constant_column_gets_p_of_one(estimator):
    X, y = sample()
    X[:, 3] = 0.1
    fitted = clone(estimator).fit(X, y)
    assert (fitted.pvalues_[3], fitted.coef_[3]) == (1, 0)
    assert fitted.support_.any()


@each(ON_COLUMNS)
def test_a_constant_column_changes_nothing_else(estimator):
    X, y = sample()
    padded = clone(estimator).fit(np.c_[X, np.full(len(X), 0.1)], y)
    assert_allclose(padded.corrected_pvalues_[:-1], clone(estimator).fit(X, y).corrected_pvalues_)


@each([DesparsifiedLasso(), CorrectedRidge(), LeastSquares(), SPLITS])
def test_neither_of_two_copies_gets_the_credit(estimator):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((100, 20))
    X[:, 1] = -3 * X[:, 0]
    fitted = clone(estimator).fit(X, X[:, 0] + X[:, 5] + 0.3 * rng.standard_normal(100))
    assert_array_equal(fitted.get_support(indices=True), [5])


@each(ON_COLUMNS)
def test_a_perfect_fit_selects_the_true_columns(estimator):
    X = np.random.default_rng(0).standard_normal((100, 20))
    fitted = clone(estimator).fit(X, X[:, :5].sum(axis=1))
    assert fitted.support_[:5].all()
    assert fitted.support_[5:].sum() <= 5 * isinstance(estimator, Knockoffs)


@each([KNOCKOFFS, SPLITS, ON_GRAPH])
def test_the_seed_and_not_the_workers_decides_the_result(estimator):
    X, y = sample()
    first = clone(estimator).fit(X, y).statistic_
    with parallel_config(backend="threading"):
        assert_array_equal(clone(estimator).set_params(n_jobs=2).fit(X, y).statistic_, first)
    assert np.any(clone(estimator).set_params(random_state=1).fit(X, y).statistic_ != first)


def test_two_classes_count_as_zero_and_one():
    X, y = sample()
    named = DesparsifiedLasso().fit(pd.DataFrame(X), pd.Series(np.where(y > 0, "yes", "no")))
    assert_allclose(named.coef_, DesparsifiedLasso().fit(X, y > 0).coef_)


def test_far_more_features_than_samples_is_explained():
    rng = np.random.default_rng(0)
    with pytest.warns(EmptySelectionWarning, match="400 features for 19 degrees of freedom"):
        DesparsifiedLasso().fit(rng.standard_normal((20, 400)), rng.standard_normal(20))


X, Y = sample()


@pytest.mark.parametrize(
    ("estimator", "changes", "message"),
    [
        (DesparsifiedLasso(), {"X": np.where(X > 3, np.nan, X)}, "X contains NaN"),
        (DesparsifiedLasso(), {"X": 0 * X}, "Every column of X is constant"),
        (DesparsifiedLasso(), {"y": 0 * Y + 0.1}, "y does not vary"),
        (DesparsifiedLasso(), {"y": np.resize(["a", "b", "c"], 100)}, "classes a, b, c"),
        (DesparsifiedLasso(), {"confounds": 2 * Y}, "y does not vary"),
        (DesparsifiedLasso(), {"groups": np.arange(100)}, "within any group"),
        (DesparsifiedLasso(), {"groups": np.arange(100) % 2}, "at least 3"),
        (DesparsifiedLasso(), {"groups": np.arange(9)}, "inconsistent numbers"),
        (DesparsifiedLasso(), {"X": np.tile(X, 251)}, "10,040 features"),
        (DesparsifiedLasso(alpha=5), {}, "alpha must be"),
        (LeastSquares(), {"X": np.tile(X, 3)}, "fewer features than"),
        (MultiSplit(), {"X": X[:8], "y": Y[:8]}, "at least 10 samples"),
        (Knockoffs(covariance="toeplitz"), {}, "covariance must be one of"),
        (Knockoffs(covariance="empirical"), {"X": np.tile(X, 3)}, "more samples than"),
        (Ensemble(Knockoffs()), {"groups": np.arange(100) % 5}, "independent rows"),
        (Ensemble(Knockoffs(fdr=0)), {}, "fdr must be"),
        (Ensemble(Clustered()), {}, "estimator must be"),
        (Ensemble(width=0.05), {}, "width must be a whole number"),
        (Ensemble(n_channels=3), {}, "40 features do not make"),
        (Ensemble(n_clusters=5, width=2), {}, "width or n_clusters"),
        (Ensemble(connectivity=np.eye(40), width=2), {}, "not both"),
        (Ensemble(connectivity=np.eye(4)), {}, r"shape \(40, 40\)"),
    ],
)
def test_bad_input_is_named(estimator, changes, message):
    with pytest.raises((ValueError, TypeError), match=message):
        estimator.fit(**{"X": X, "y": Y} | changes)
