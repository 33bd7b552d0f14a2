"""Factor models refitted under every arrangement, and the published estimator built on them."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from ..factor.em import Factors, fit_factors
from ..resampling.model import ReducedModel
from .adaptive import Hypothesis
from .kernels import ladder_z

NULL_LEVEL = 0.2  # points with a larger p-value count as free of signal
N_ROUNDS = 5
EM_STEPS = 5
EM_TOLERANCE = 1e-2
BATCH_VALUES = 2**18  # residuals held at once, over all arrangements of a batch


def batch_size(model: ReducedModel) -> int:
    return max(BATCH_VALUES // model.residuals.size, 1)


def as_one_score(model: ReducedModel) -> ReducedModel:
    """The same model with a row for each of a unit's scores, as a factor model needs."""
    n_units, n_scores, n_points = model.residuals.shape
    if n_scores == 1:
        return model
    return replace(
        model,
        residuals=model.residuals.reshape(n_units * n_scores, 1, n_points),
        bases=np.kron(model.bases, np.eye(n_scores)),
        n_hypothesis=model.n_hypothesis * n_scores,
    )


def effects_and_errors(model: ReducedModel) -> tuple[np.ndarray, np.ndarray]:
    """For one score: (arrangements, k, points), and the residuals (arrangements, units, points)."""
    projections = model.projections()[:, :, 0]
    fitted = np.einsum("bru,brp->bup", model.bases.astype(np.float32), projections)
    return projections[:, : model.n_hypothesis], np.subtract(
        model.residuals[:, 0], fitted, out=fitted
    )


def covariate_z(
    hypothesis: Hypothesis, residuals: np.ndarray, covariates: np.ndarray
) -> np.ndarray:
    """The z with the columns of (arrangements, units, q) `covariates` in the model."""
    axes = np.ascontiguousarray(np.linalg.qr(covariates)[0].mT, np.float32)
    z = np.empty((len(axes), residuals.shape[2]), np.float32)
    ladder_z(
        hypothesis.effects(residuals),
        hypothesis.precisions,
        np.tensordot(axes, residuals, 1),
        axes @ hypothesis.rows.mT,
        np.array([axes.shape[1]]),
        hypothesis.error_df,
        z,
    )
    return z


@dataclass(frozen=True, eq=False)
class PublishedAdjustment:
    """Sheu, Perthame, Lee and Causeur's estimator, on columns of unit length."""

    nuisance: np.ndarray
    n_factors: int
    signal_free: np.ndarray

    def __call__(self, model: ReducedModel) -> tuple[np.ndarray]:
        nuisance = np.kron(self.nuisance, np.eye(model.residuals.shape[1]))
        model = as_one_score(model)
        hypothesis, data = Hypothesis.of(model, nuisance), model.residuals[:, 0]
        rows, (n_tested, error_df) = hypothesis.rows, model.df
        signal = estimate = hypothesis.precisions @ (rows @ data)
        z = covariate_z(hypothesis, model.residuals, rows.mT[:, :, :0])
        limit = special.chdtri(n_tested, NULL_LEVEL) / n_tested
        for done in range(N_ROUNDS if self.n_factors else 0):
            errors = data - rows.mT @ signal
            factors = fit_factors(
                errors, self.n_factors, df=error_df, max_iter=EM_STEPS, tol=EM_TOLERANCE
            )
            noise_only = (z**2 < limit) | self.signal_free
            if done == 0 and self.signal_free.any():
                noise_only[:] = self.signal_free
            noise = _seen_at(factors, noise_only).scores(estimate) @ factors.loadings
            signal = (estimate - noise) * ~noise_only[:, None]
            z = covariate_z(hypothesis, model.residuals, factors.scores(data - rows.mT @ signal))
        return (z,)


def _seen_at(factors: Factors, points: np.ndarray) -> Factors:
    """The model of some points alone: the others load on nothing."""
    return factors._replace(loadings=factors.loadings * points[:, None])
