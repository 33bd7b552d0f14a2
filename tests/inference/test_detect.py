import numpy as np
import pytest
from scipy.interpolate import make_lsq_spline
from statsmodels.multivariate.manova import MANOVA

import erpstat
from tests.builders import make_epochs, paired_study, smooth_noise


def test_functional_f_matches_r(recording):
    design = erpstat.Design(recording("erpcz"), "instruction")
    assert erpstat.detect(design, method="ols").statistic == pytest.approx(11.183, abs=1e-3)
    assert {erpstat.detect(design, method=name, rng=0).pvalue for name in ("ols", "gls")} == {0.001}


def spline_fit(curves, n_basis):
    times = np.arange(curves.shape[-1]) / 100
    knots = np.pad(np.linspace(0, times[-1], n_basis - 2), 3, "edge")
    return make_lsq_spline(times, curves.T, knots), times


def test_spline_statistic_is_pillais_trace():
    data, groups = smooth_noise((30, 1, 40), 0), np.arange(30) % 3
    found = erpstat.detect(
        erpstat.Design(make_epochs(data, {"g": groups.astype(str)}), "g"),
        method="spline",
        n_basis=6,
    )
    columns = np.column_stack([np.ones(30), groups == 1, groups == 2])
    test = MANOVA(spline_fit(data[:, 0], 6)[0].c.T, columns).mv_test([("g", np.eye(3)[1:])])
    assert found.statistic == pytest.approx(
        test["g"]["stat"].loc["Pillai's trace", "Value"], rel=1e-4
    )


def test_smooth_effect_is_the_least_squares_spline():
    design = erpstat.Design(paired_study(), "condition")
    smooth = erpstat.smooth_effect(design, n_basis=8, rng=0)
    spline, times = spline_fit(erpstat.pointwise(design).effect.estimate, 8)
    np.testing.assert_allclose(smooth.effect.estimate, spline(times).T)
    np.testing.assert_allclose(smooth.waveforms["b"] - smooth.waveforms["a"], spline(times).T)


@pytest.mark.parametrize("name", ["ols", "gls", "spline", "hc"])
def test_units_do_not_matter(name):
    data = smooth_noise((12, 2, 30), 0)
    small, large = (
        erpstat.detect(erpstat.Design(make_epochs(data * scale), "1"), method=name, rng=0)
        for scale in (1e-9, 1e6)
    )
    assert small.pvalue == large.pvalue and small.statistic == pytest.approx(
        large.statistic, rel=1e-4
    )
