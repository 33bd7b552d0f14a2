"""Adaptive factor-adjusted multiple testing."""

from typing import Any

import numpy as np

from .._checks import check_option
from ..adjustment.adaptive import AdaptiveAdjustment, default_n_factors
from ..design.design import Design
from ..results import guarantees
from ..results.result import Result
from .adjusted import Calibrated, adjusted_points, calibrate, count_factors, spread_out
from .analysis import Analysis, Seed, Verbose, model_of, shares_keywords
from .corrections import correct

# An adjustment can mistake a widespread effect for noise, so the unadjusted test may add one.
WIDESPREAD_SHARE = 0.06
WIDESPREAD_LEVEL = 0.9  # of alpha
LEAST_NULL_SHARE = 0.3


@shares_keywords
def afa(
    design: Design,
    term: str | None = None,
    *,
    n_factors: int | str = "average",
    signal_free: Any = None,
    estimator: str = "regression",
    alpha: float = 0.05,
    n_permutations: int = 1000,
    tail: int = 0,
    resampling: str = "auto",
    rng: Seed = None,
    n_jobs: int | None = None,
    verbose: Verbose = None,
) -> Result:
    """Test each point after removing the noise that it shares with others. Controls the FDR.

    The factors of the noise are learnt where there seems to be no effect, and the whole procedure
    is repeated on every resample. The default is erpstat's own variant of Sheu, Perthame, Lee and
    Causeur (2016). Its guarantee rests on simulation, not proof.

    Parameters
    ----------
    design, term
        The design, and the term if it has several.
    n_factors
        The statistic is averaged over models with from none up to this many factors. "average"
        takes as many as the sample allows, up to 12, and "auto" chooses by variance inflation.
    signal_free
        (start, end) pairs in seconds where there can be no effect, such as the baseline. They
        help to learn the noise, and are not tested.
    estimator
        "regression", or "published" for the estimator of the paper, calibrated in the same way.
        That one uses exactly `n_factors` factors, by default the "auto" number.
    """
    check_option("estimator", estimator, ("regression", "published"))
    if isinstance(n_factors, str):
        check_option("n_factors", n_factors, ("average", "auto"))
    model = model_of(design, term)
    analysis = Analysis(model, alpha, n_permutations, tail, resampling, rng, n_jobs, verbose)
    points = adjusted_points(model, signal_free)
    null, in_family = analysis.null(points.indices), ~points.signal_free
    if n_factors == "average":
        count = default_n_factors(model.stratum.error_df, len(points.indices))
    else:
        count = count_factors(model, n_factors)
    nuisance = model.basis[model.n_hypothesis :]
    adjust = AdaptiveAdjustment(
        null.model.residuals, nuisance, count, points.signal_free, points.edges
    )
    found = calibrate(analysis, adjust, null, in_family)
    z, pvalues, corrected = _combine(found, in_family, alpha)
    procedure = (
        "Each point was tested by erpstat's variant of adaptive factor adjustment, whose error "
        "control rests on simulation and not on proof. Noise factors were estimated where the "
        f"statistic was small, z was averaged over models with 0 to {adjust.top} of them as "
        "covariates and discounted where neighbouring samples did not support it, and the whole "
        "procedure was repeated on every resample. The pooled p-values were corrected by a "
        "two-stage Benjamini-Hochberg procedure, and unadjusted tests were added where they "
        f"marked more than {WIDESPREAD_SHARE:.0%} of all points."
    )
    windows = None if signal_free is None else np.reshape(signal_free, (-1, 2)).tolist()
    return analysis.result(
        "afa",
        guarantees.FDR,
        procedure,
        {
            "n_factors": n_factors,
            "signal_free": windows,
            "estimator": estimator,
            "n_factors_used": adjust.top,
        },
        pvalues,
        corrected,
        points=points.indices[in_family],
        statistic=spread_out(model, points.indices, z),
    )


def _combine(
    found: Calibrated, in_family: np.ndarray, alpha: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The adjusted tests, except at the points that only the unadjusted ones mark."""
    plain, adjusted = (correct(pooled, "bh") for pooled in found.pooled)
    plain = np.maximum(plain, np.quantile(plain, WIDESPREAD_SHARE, method="higher"))
    plain, adjusted = _two_stage(plain / WIDESPREAD_LEVEL, alpha), _two_stage(adjusted, alpha)
    rescued = np.zeros_like(in_family)
    rescued[in_family] = (plain <= alpha) & (adjusted > alpha)
    return (
        np.where(rescued, *found.z),
        np.where(rescued, *found.pvalues)[in_family],
        np.minimum(plain, adjusted),
    )


def _two_stage(corrected: np.ndarray, alpha: float) -> np.ndarray:
    """Only true nulls can be false discoveries, so their estimated share scales the p-values."""
    return corrected * max(np.mean(corrected > alpha), LEAST_NULL_SHARE)
