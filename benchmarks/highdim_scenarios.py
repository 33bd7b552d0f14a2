"""Regression problems with known weights, for the decoder benchmarks and tests."""

from typing import NamedTuple

import mne
import numpy as np
import pandas as pd
from scipy import ndimage, signal, special

import erpstat

from .common import recording


class Scenario(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray  # shaped as the features are laid out
    groups: np.ndarray | None = None
    sfreq: float = 250.0

    def design(self):
        """The same rows as EEG, with y as the term "label"."""
        data = self.X.reshape(len(self.X), -1, self.weights.shape[-1])
        table = pd.DataFrame({"label": self.y})
        if self.groups is not None:
            table["subject"] = self.groups
        info = mne.create_info(data.shape[1], self.sfreq, "eeg")
        return erpstat.Design(
            mne.EpochsArray(data, info, metadata=table), "label", incomplete="drop"
        )


def toeplitz(rng, n_samples, n_features, n_true, snr=3.0, rho=0.7):
    """Correlations rho^|i - j|, and weights of 1 at random; `snr` is a ratio of amplitudes."""
    innovations = rng.standard_normal((n_samples, n_features))
    innovations[:, 1:] *= np.sqrt(1 - rho**2)
    X = signal.lfilter([1], [1, -rho], innovations)
    weights = np.zeros(n_features)
    weights[rng.choice(n_features, n_true, replace=False)] = 1
    return with_noise(rng, X, weights, snr)


def factors(rng, n_samples, n_features, n_true, snr=3.0):
    """Unordered heavy-tailed features, half of whose variance is five factors; mixed signs."""
    shared = rng.standard_normal((n_samples, 5)) @ rng.standard_normal((5, n_features))
    X = shared / np.sqrt(5) + rng.standard_t(5, shared.shape) * np.sqrt(3 / 5)
    weights = np.zeros(n_features)
    weights[rng.choice(n_features, n_true, replace=False)] = rng.choice([-1, 1], n_true)
    return with_noise(rng, X, weights, snr)


def blocks(rng, n_samples=300, n_features=400, snr=5.0):
    """Toeplitz features with weights of 1 on five runs of 20: enough clusters for knockoffs."""
    X = toeplitz(rng, n_samples, n_features, 0, snr=0).X
    return with_noise(rng, X, (np.arange(n_features) // 20 % 4 == 1) * 1.0, snr)


def grid(rng, n_samples=100, side=40, snr=3.0):
    """Images smoothed by a Gaussian of one pixel, with weights of 1 on each 4 x 4 corner."""
    images = ndimage.gaussian_filter(rng.standard_normal((n_samples, side, side)), (0, 1, 1))
    edge = np.minimum(np.arange(side), np.arange(side)[::-1]) < 4
    return with_noise(rng, images.reshape(n_samples, -1), np.outer(edge, edge) * 1.0, snr)


def with_noise(rng, X, weights, snr):
    noise = rng.standard_normal(len(X))
    if snr == 0:
        return Scenario(X, noise, 0 * weights)
    prediction = X @ weights.ravel()
    return Scenario(X, prediction + noise * prediction.std() / snr, weights)


def logistic_labels(rng, prediction, slope):
    """Two classes, whose log odds have standard deviation `slope`."""
    chance = special.expit(slope * (prediction - prediction.mean()) / prediction.std())
    return (rng.random(len(prediction)) < chance) * 1.0


def erp_curves(rng, n_samples=400, slope=3.0):
    """Gaussian curves at 250 Hz with the correlation of `impulsivity`; two windows count alike."""
    curves = recording("impulsivity").get_data()[..., ::2]
    curves = (curves - curves.mean(axis=0)).reshape(-1, curves.shape[-1])
    X = rng.standard_normal((n_samples, len(curves))) @ (curves / np.linalg.norm(curves, axis=0))
    times = 4 * np.arange(X.shape[1])
    windows = [(times >= start) & (times <= stop) for start, stop in [(160, 200), (360, 440)]]
    weights = sum(window / window.sum() for window in windows)
    return Scenario(X, logistic_labels(rng, X @ weights, slope), weights * (slope > 0))


def nested_trials(rng, slope=3.0, n_subjects=16, n_trials=60, n_channels=6, n_times=100):
    """Smooth trials at 250 Hz in which one window of one channel counts, for everyone.

    Subjects differ in amplitude, offset, number of trials and share of each class. Each also
    has a weight of their own on another window, whose mean over subjects is zero.
    """
    counts = rng.integers(n_trials // 2, 3 * n_trials // 2, n_subjects)
    groups = np.repeat(np.arange(n_subjects), counts)
    white = rng.standard_normal((len(groups), n_channels, n_times))
    X = ndimage.gaussian_filter(white, (0, 1, 3))
    X = X / X.std() + 0.2 * rng.standard_normal(X.shape)
    weights, own = np.zeros((2, n_channels, n_times))
    weights[1, n_times // 5 : n_times // 5 + 13] = slope
    own[-2, -n_times // 3 :][:13] = 1.5
    log_odds = np.tensordot(X, weights, 2) / 13 + rng.normal(0, 0.5, n_subjects)[groups]
    log_odds += np.tensordot(X, own, 2) / 13 * rng.standard_normal(n_subjects)[groups]
    y = (rng.random(len(X)) < special.expit(log_odds)) * 1.0
    X += rng.standard_normal((n_subjects, n_channels, n_times))[groups]
    X *= rng.lognormal(0, 0.3, n_subjects)[groups, None, None]
    return Scenario(X.reshape(len(X), -1), y, weights, groups)


def real_trials(rng, name, slope=3.0):
    """A recording's own single trials, labelled by 50 ms of one channel, both drawn at random."""
    epochs = recording(name)
    X = epochs.get_data()
    width = round(0.05 * epochs.info["sfreq"])
    weights = np.zeros(X.shape[1:])
    weights[rng.integers(len(weights)), rng.integers(X.shape[2] - width) :][:width] = 1
    y = logistic_labels(rng, np.tensordot(X, weights, 2), slope)
    groups = epochs.metadata["subject"].to_numpy() if name == "rest" else None
    return Scenario(X.reshape(len(X), -1), y, weights * (slope > 0), groups, epochs.info["sfreq"])


def shuffled(rng, name, column, within):
    """A recording with its own labels shuffled, within subjects or among their averages."""
    epochs = recording(name)
    X, y = epochs.get_data(), pd.factorize(epochs.metadata[column])[0]
    groups = epochs.metadata["subject"].to_numpy()
    if within:
        y = pd.Series(y).groupby(groups).transform(rng.permutation).to_numpy()
    else:
        _, first, codes = np.unique(groups, return_index=True, return_inverse=True)
        y = rng.permutation(y[first])[codes]
    return Scenario(X.reshape(len(X), -1), y, np.zeros(X.shape[1:]), groups, epochs.info["sfreq"])


def far_from(weights, delta, axes=(-1,)):
    """The features that are more than `delta` steps along `axes` from every true weight."""
    if delta == 0:
        return weights == 0
    cross = ndimage.generate_binary_structure(len(axes), 1)
    return ~ndimage.binary_dilation(weights != 0, cross, iterations=delta, axes=axes)


def share_of_regions(found, weights):
    """The share of the connected regions of true weights in which something was found."""
    regions, n_regions = ndimage.label(weights)
    return len(set(regions[found & (regions > 0)])) / n_regions
