"""A term's reduced model under a batch of arrangements, and the statistic of each.

All comparisons are made on the partial correlation, of which t and F are increasing functions,
so that thresholds are converted once and resampled statistics never.
"""

from dataclasses import dataclass

import numpy as np

TIES = 2e-6  # single precision cannot order correlations closer than this


@dataclass(frozen=True, eq=False)
class ReducedModel:
    """Rearranging the bases instead of the data makes a batch one matrix product."""

    residuals: np.ndarray  # (units, scores, points); each point has unit length
    bases: np.ndarray  # (arrangements, rows, units): orthonormal hypothesis, then nuisance
    n_hypothesis: int

    @property
    def df(self) -> tuple[int, int]:
        n_units, n_scores, _ = self.residuals.shape
        return self.n_hypothesis * n_scores, (n_units - self.bases.shape[1]) * n_scores

    def projections(self) -> np.ndarray:
        """The residuals on each row of each basis: (arrangements, rows, scores, points)."""
        n_units, n_scores, n_points = self.residuals.shape
        rows = self.bases.reshape(-1, n_units).astype(self.residuals.dtype)
        products = rows @ self.residuals.reshape(n_units, -1)
        return products.reshape(*self.bases.shape[:2], n_scores, n_points)

    def correlations(self) -> np.ndarray:
        """Partial correlations as (arrangements, points), signed for one degree of freedom."""
        projections, k = self.projections(), self.n_hypothesis
        if self.df[0] == 1:
            size = projections[:, 0, 0]
        else:
            size = np.sqrt(sum_of_squares(projections[:, :k]))
        if k == self.bases.shape[1]:
            return size
        # Rearranged residuals are no longer orthogonal to the nuisance.
        left = sum_of_squares(projections[:, k:])
        np.subtract(1, left, out=left)
        np.sqrt(np.maximum(left, TIES, out=left), out=left)
        return np.divide(size, left, out=left)


def sum_of_squares(scores: np.ndarray) -> np.ndarray:
    """Over the units and scores of (..., units, scores, points)."""
    return np.einsum("...ucp,...ucp->...p", scores, scores)


def project_off(rows: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """What is left of (units, ...) scores beside the orthonormal `rows`."""
    if not len(rows):
        return scores
    fitted = np.tensordot(rows.T, np.tensordot(rows, scores, 1), 1)
    return np.subtract(scores, fitted, out=fitted)


def unit_length(scores: np.ndarray, total_ss: np.ndarray | None = None) -> np.ndarray:
    """(units, scores, points) in single precision, each point of length one or else zero."""
    total_ss = sum_of_squares(scores) if total_ss is None else total_ss
    scale = 1 / np.sqrt(np.where(total_ss > 0, total_ss, np.inf))
    return np.multiply(scores, scale, out=np.empty(scores.shape, np.float32), casting="same_kind")


def to_statistic(correlation: np.ndarray, df: tuple[int, int]) -> np.ndarray:
    """A signed t for one degree of freedom, else F."""
    t = correlation * np.sqrt(df[1] / np.maximum(1 - correlation**2, 1e-15))
    return t if df[0] == 1 else t**2 / df[0]


def to_correlation(statistic: np.ndarray | float, df: tuple[int, int]) -> np.ndarray:
    """The inverse of `to_statistic`."""
    t = statistic if df[0] == 1 else np.sqrt(statistic * df[0])
    return np.asarray(t / np.sqrt(df[1] + np.square(t)))


def extremity(values: np.ndarray, tail: int) -> np.ndarray:
    """How far signed values lie in the direction that is tested."""
    return np.abs(values) if tail == 0 else values if tail == 1 else -values
