"""From statistics to p-values, and from many p-values of one hypothesis to one."""

from math import ceil

import numpy as np
from scipy import special


def two_sided(t: np.ndarray, df: float) -> np.ndarray:
    """Student's two-sided p-values, never quite zero."""
    return np.maximum(2 * special.stdtr(df, -np.abs(t)), np.finfo(float).tiny)


def bonferroni(pvalues: np.ndarray) -> np.ndarray:
    """P-values corrected for their number."""
    return np.minimum(pvalues * len(pvalues), 1.0)


def aggregation_rank(n_draws: int, quantile: float) -> int:
    """How many of the draws must agree."""
    return max(ceil(quantile * n_draws - 1e-9), 1)


def aggregate(pvalues: np.ndarray, quantile: float = 0.5) -> np.ndarray:
    """The k-th smallest of B rows, times B / k: a p-value however the rows depend on each other.

    This is the quantile divided by its level, and leaves a single row as it is.
    """
    rank = aggregation_rank(len(pvalues), quantile)
    return np.minimum(np.sort(pvalues, axis=0)[rank - 1] * len(pvalues) / rank, 1.0)
