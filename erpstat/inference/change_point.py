"""Change points in the mean and variance of a curve, by binary segmentation."""

import numpy as np

SHORTEST = 2  # samples in a segment; one alone has no variance
LEAST_VARIANCE = 1e-3  # of t squared; smooth data can make two neighbours all but equal


def first_change(curve: np.ndarray) -> int:
    """The first sample after the earlier of the two strongest changes, and never past the peak."""
    first, _ = _best_split(curve)
    (before, gain_before), (_, gain_after) = _best_split(curve[:first]), _best_split(curve[first:])
    change = before if gain_before > gain_after else first
    # A change after the peak is the effect's end, so its start lies in what came before.
    return change if change <= curve.argmax() else first_change(curve[:change])


def _best_split(curve: np.ndarray) -> tuple[int, float]:
    """Where a cut raises the Gaussian likelihood most, and by how much."""
    if len(curve) < 2 * SHORTEST:
        return 0, -np.inf
    heads, tails = _costs(curve), _costs(curve[::-1])
    costs = (heads[:-1] + tails[-2::-1])[SHORTEST - 1 : len(curve) - SHORTEST]
    return int(costs.argmin()) + SHORTEST, heads[-1] - costs.min()


def _costs(curve: np.ndarray) -> np.ndarray:
    """Minus twice the log-likelihood of each head of the curve, up to a constant."""
    counts = np.arange(1, len(curve) + 1)
    variances = np.cumsum(curve**2) / counts - (np.cumsum(curve) / counts) ** 2
    return counts * np.log(np.maximum(variances, LEAST_VARIANCE))
