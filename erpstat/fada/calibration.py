"""What held-out scores say of candidate rules: which is best, and how far to trust it."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from .sample import Rule, Sample


class Separation(NamedTuple):
    """For each pair of classes, how the difference of their scores behaves on held-out rows."""

    gaps: np.ndarray  # (..., pairs): between the two classes' means
    variances: np.ndarray  # (..., pairs): within them

    def errors(self) -> np.ndarray:
        """The error rate of normal scores, averaged over pairs.

        Unlike a count of errors, it still ranks the candidates when few rows are misclassified.
        """
        return ndtr(-self.gaps / (2 * np.sqrt(self.variances))).mean(-1)

    def choose(self, counts: np.ndarray, slack: float) -> int:
        """The first, and so simplest, candidate within `slack` standard errors of the best."""
        distances = -2 * ndtri(self.errors())
        return int(
            np.argmax(distances >= distances.max() - slack * np.sqrt(2 * np.mean(1 / counts)))
        )

    def pick(self, candidate: int) -> "Separation":
        return Separation(self.gaps[candidate], self.variances[candidate])


def separation(scores: np.ndarray, labels: np.ndarray) -> Separation:
    """Summarise scores of shape (..., classes, rows)."""
    gaps, variances = [], []
    for first, second in _pairs(scores.shape[-2]):
        margins = scores[..., first, :].astype(float) - scores[..., second, :]
        own, other = margins[..., labels == first], margins[..., labels == second]
        gaps.append(own.mean(-1) - other.mean(-1))
        variances.append((own.var(-1) + other.var(-1)) / 2)
    gap = np.stack(gaps, -1)
    return Separation(gap, np.maximum(np.stack(variances, -1), 1e-6 * gap**2 + 1e-30))


def calibrate(rule: Rule, sample: Sample, held_out: Separation, priors: np.ndarray) -> Rule:
    """Turn a rule's scores into log posterior probabilities, up to a constant.

    With many features the raw scores are far too confident, and they favour the larger class,
    whose mean is less noisy. The gap that held-out rows fail to confirm measures that noise.
    """
    first, second = np.transpose(_pairs(len(priors)))
    own = rule.weights @ sample.means.T
    fitted_gaps = own[first, first] + own[second, second] - own[first, second] - own[second, first]
    spreads = 1 / sample.counts[first] + 1 / sample.counts[second]
    optimism = max((fitted_gaps - held_out.gaps).sum() / spreads.sum(), 0)
    # Without evidence the slope stays small but positive, so that rows can still be ranked.
    gaps = np.maximum(held_out.gaps, np.sqrt(held_out.variances * spreads) / 4)
    slope = gaps.sum() / held_out.variances.sum()
    intercepts = slope * (rule.intercepts + optimism / (2 * sample.counts)) + np.log(priors)
    return Rule(float(slope) * rule.weights, intercepts)


def _pairs(n_classes: int) -> list[tuple[int, int]]:
    return [(first, second) for second in range(n_classes) for first in range(second)]
