"""The simulation of Perthame, Causeur, Sheu and Friguet's talk (Statlearn 2016).

Run: python -m benchmarks.fada_simulation [runs]
"""

import sys

import numpy as np
from scipy import linalg

from benchmarks.common import print_table
from erpstat.fada import FADA

N_FEATURES, N_TRUE, SHIFT, PER_CLASS = 250, 50, 0.55, 13
STRUCTURES = ("independent", "block", "factor", "toeplitz")


def correlations(structure, rng):
    """The talk names the structures but not their parameters, so these are our own."""
    if structure == "block":
        matrix = linalg.block_diag(*[np.full((50, 50), 0.7)] * 5)
    elif structure == "toeplitz":
        matrix = linalg.toeplitz(0.99 ** np.arange(N_FEATURES))
    elif structure == "factor":
        loadings = rng.standard_normal((N_FEATURES, 3)) * [1.15, 0.7, 0.45]
        loadings /= np.sqrt((loadings**2).sum(1, keepdims=True) + 1)
        matrix = loadings @ loadings.T
    else:
        matrix = np.zeros((N_FEATURES, N_FEATURES))
    np.fill_diagonal(matrix, 1)
    return matrix


def problem(structure, seed):
    """Training and test data, and the mask of the features whose means differ."""
    rng = np.random.default_rng(seed)
    root = np.linalg.cholesky(correlations(structure, rng))
    true = rng.permutation(N_FEATURES) < N_TRUE

    def draw(per_class):
        y = np.tile([0, 1], per_class)
        return rng.standard_normal((len(y), N_FEATURES)) @ root.T + SHIFT * np.outer(y, true), y

    return draw(PER_CLASS), draw(250), true


def outcomes(structure, model, n_runs):
    """Mean test error (%), number of features selected, and share of them that are true (%)."""
    rows = []
    for seed in range(n_runs):
        train, test, true = problem(structure, seed)
        support = model.fit(*train).support_
        rows.append([100 * (1 - model.score(*test)), support.sum(), 100 * true[support].mean()])
    return np.mean(rows, axis=0)


def comparison(n_runs):
    for structure in STRUCTURES:
        for name in ("ridge", "bayes", "lasso", "slda", "sda", "dda", "nsc"):
            options = {"max_features": 10} if name == "slda" else {}
            plain, adjusted = (
                outcomes(structure, FADA(name, n_factors=q, **options), n_runs) for q in (0, "auto")
            )
            pairs = zip(plain, adjusted, (1, 0, 1), strict=True)
            yield structure, name, *(f"{a:.{d}f} / {b:.{d}f}" for a, b, d in pairs)


if __name__ == "__main__":
    print("Each cell is plain / adjusted.")
    header = ["Structure", "Classifier", "Error (%)", "Selected", "True (%)"]
    print_table(header, comparison(int(sys.argv[1]) if sys.argv[1:] else 200))
