"""Binomial bounds for error rates measured by simulation."""

from scipy import stats


def most_errors(n_runs, level):
    """The count of errors that a method holding `level` exceeds once in 500 simulations."""
    return stats.binom.ppf(0.998, n_runs, level)
