"""The width of a band that covers a whole effect at once."""

import numpy as np
from scipy import linalg, special

from ..resampling.engine import Engine, Tally
from ..resampling.model import ReducedModel, project_off, to_statistic, unit_length
from ..resampling.nulls import SignFlips

N_FLIPS = 1000


def simultaneous_critical(
    coefficients: np.ndarray,
    tested: np.ndarray,
    basis: np.ndarray,
    contrasts: np.ndarray,
    alpha: float,
    seed: int,
) -> float:
    """The 1 - alpha quantile of the largest |t| when the full model's residuals are flipped."""
    errors = project_off(basis, coefficients)[:, :, tested]
    residuals = unit_length(errors.reshape(len(errors), 1, -1))
    largest = []
    for contrast in contrasts:
        direction = basis @ contrast / np.linalg.norm(contrast)
        rows = np.vstack([direction, linalg.null_space(direction[None]).T]) @ basis
        null = SignFlips(ReducedModel(residuals, rows[None], 1))
        largest.append(Engine(N_FLIPS, True, seed, progress=False).run(_largest, null).extremes)
    df = len(errors) - len(basis)
    quantile = np.quantile(np.max(largest, axis=0), 1 - alpha, method="higher").astype(float)
    # A handful of subjects have too few flips to be trusted beyond these bounds.
    bounds = -special.stdtrit(df, alpha / 2 / np.array([1, len(contrasts) * residuals.shape[2]]))
    return float(np.clip(to_statistic(quantile, (1, df)), *bounds))


def _largest(model: ReducedModel) -> Tally:
    return Tally(extremes=np.abs(model.correlations()).max(axis=1))
