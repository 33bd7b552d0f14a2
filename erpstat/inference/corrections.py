"""Corrections for multiple tests, and the pooled p-values that they need."""

import numpy as np
from scipy import stats

from ..resampling.engine import NullDistribution
from ..results import guarantees

# Each correction's name in statsmodels if SciPy lacks it, its name in a paper, and its guarantee.
CORRECTIONS = {
    "bh": (None, "Benjamini and Hochberg's procedure", guarantees.FDR),
    "by": (None, "Benjamini and Yekutieli's procedure", guarantees.FDR),
    "holm": ("holm", "Holm's procedure", guarantees.POINTWISE_FWER),
    "hochberg": ("simes-hochberg", "Hochberg's procedure", guarantees.POINTWISE_FWER),
    "hommel": ("hommel", "Hommel's procedure", guarantees.POINTWISE_FWER),
    "bonferroni": ("bonferroni", "Bonferroni's inequality", guarantees.POINTWISE_FWER),
    "none": (None, "no procedure", guarantees.NOTHING),
}


def correct(pvalues: np.ndarray, correction: str) -> np.ndarray:
    if correction == "none":
        return pvalues
    if correction in ("bh", "by"):
        return stats.false_discovery_control(pvalues, method=correction).reshape(-1)
    from statsmodels.stats.multitest import multipletests  # slow to import

    return multipletests(pvalues, method=CORRECTIONS[correction][0])[1]


def pooled_pvalues(
    null: NullDistribution, counts: np.ndarray, sorted_values: np.ndarray, keep_observed: bool
) -> np.ndarray:
    """P-values from the resampled values of all points, `counts` of which reach each observed one.

    The observed values belong in the pool for an FDR. For a family-wise rate they would cap the
    number of discoveries, so each point then counts only itself.
    """
    n_points = len(sorted_values)
    own = n_points - sorted_values.searchsorted(sorted_values) if keep_observed else 1
    return (null.n_observed * own + counts) / (null.n_arrangements * n_points)
