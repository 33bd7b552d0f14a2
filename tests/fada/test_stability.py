import numpy as np
import pytest
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from benchmarks.fada_simulation import problem
from erpstat.fada import FADA, Bolasso, StabilitySelection


@pytest.mark.parametrize("selector", [StabilitySelection, Bolasso])
@pytest.mark.parametrize("estimator", ["lasso", FADA("sda", n_factors=1), LogisticRegression()])
def test_the_effect_is_found(make_epochs, selector, estimator):
    epochs = make_epochs(120, 2)
    fitted = selector(estimator, n_resamples=12, random_state=0).fit(epochs, "condition")
    assert fitted.intervals_[["channel", "tmin", "tmax"]].values.tolist() == [["Cz", 0.04, 0.06]]
    assert_array_equal(fitted.transform(epochs), epochs.get_data()[:, 1, 4:7])


@pytest.mark.parametrize("has_effect", [False, True])
def test_false_selections_stay_within_the_bound(has_effect):
    false = 0
    for seed in range(4):
        _, (X, y), true = problem("factor", seed)
        X, true = (X, true) if has_effect else (X[y == 0], np.zeros_like(true))
        selector = StabilitySelection(n_resamples=16, random_state=seed).fit(X[:60], y[:60])
        false += (selector.support_ & ~true).sum()
        assert selector.support_.any() or not has_effect
    assert false <= stats.poisson.ppf(0.998, 4)


def test_workers_change_nothing_and_the_plot_shows_the_frequencies(make_epochs):
    epochs = make_epochs(run=np.arange(60) // 10)
    alone = StabilitySelection("dda", n_resamples=6, random_state=0).fit(epochs, "condition", "run")
    with parallel_config("threading"):
        shared = StabilitySelection("dda", n_resamples=6, random_state=0, n_jobs=2)
        shared.fit(epochs, "condition", "run")
    assert_array_equal(alone.frequencies_, shared.frequencies_)
    assert_allclose(alone.plot(show=False).axes[0].lines[1].get_ydata(), alone.frequencies_[1])


def test_bad_input_is_named(make_epochs):
    for selector, epochs, message in [
        (StabilitySelection(threshold=0.3), make_epochs(), r"above 0\.5"),
        (StabilitySelection(SVC()), make_epochs(), "neither coef_"),
        (StabilitySelection(), make_epochs(8), "Too few trials"),
    ]:
        with pytest.raises(ValueError, match=message):
            selector.fit(epochs, "condition")
