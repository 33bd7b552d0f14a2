"""CPU time and memory of the factor model, the classifiers and decode.

Run: python -m benchmarks.fada_speed
"""

from functools import partial

import mne
import numpy as np
from scipy.ndimage import gaussian_filter
from sklearn.decomposition import FactorAnalysis

from benchmarks.common import cpu_seconds, peak_megabytes, print_table, recording, yardstick
from erpstat.datasets import load_fada
from erpstat.factor import FactorModel, fit_factors
from erpstat.fada import FADA, StabilitySelection, decode
from erpstat.fada.rules import CLASSIFIERS


def large_study():
    """2000 trials x 64 channels x 250 samples: smooth noise, 10 factors and a local effect."""
    rng = np.random.default_rng(0)
    X = gaussian_filter(rng.standard_normal((2000, 64, 250)), (0, 2, 2))
    sources = gaussian_filter(rng.standard_normal((10, 64, 250)), (0, 8, 20))
    X += np.tensordot(3 * rng.standard_normal((2000, 10)), sources, 1)
    y = rng.integers(2, size=2000)
    X[y == 1, 20:30, 100:120] += 0.08
    return X, y


def classifier_times(large, labels):
    X, y, new, _ = load_fada(verbose=False)
    for name in CLASSIFIERS:
        model = FADA(name)
        small = cpu_seconds(lambda model=model: model.fit(X, y).predict(new), 10) / yardstick()
        fit = partial(model.fit, large, labels)
        yield (
            name,
            small,
            cpu_seconds(fit, 1) / yardstick(),
            peak_megabytes(fit) * 1e6 / large.nbytes,
        )


def other_times(large, labels):
    rng, oddball = np.random.default_rng(0), recording("auditory_oddball")
    curves = recording("erpcz").get_data()[:20, 0]
    flipped = curves * rng.choice([-1, 1], (200, 20, 1))
    stack = (flipped - flipped.mean(1, keepdims=True)).astype(np.float32)
    trials = oddball.get_data().reshape(len(oddball), -1) * 1e6
    epochs = mne.EpochsArray(large, mne.create_info(64, 250, "eeg"))
    selector = StabilitySelection(random_state=0)
    jobs = {
        "fit_factors, 200 x 20 x 251, 3 steps": (lambda: fit_factors(stack, 5, max_iter=3), 10),
        "FactorModel(5), oddball": (lambda: FactorModel(5).fit(trials), 2),
        "scikit-learn FactorAnalysis(5), oddball": (lambda: FactorAnalysis(5).fit(trials), 1),
        "FactorModel(), large": (lambda: FactorModel().fit(large.reshape(2000, -1)), 1),
        "FADA(), large, from Epochs": (lambda: FADA().fit(epochs, labels), 1),
        "decode, oddball, no test": (lambda: decode(oddball, n_permutations=0), 2),
        "decode, oddball, 50 permutations": (lambda: decode(oddball, n_permutations=50, rng=0), 1),
        "StabilitySelection(), oddball": (lambda: selector.fit(oddball, "condition"), 1),
    }
    for name, (job, repeats) in jobs.items():
        yield name, cpu_seconds(job, repeats) / yardstick()


if __name__ == "__main__":
    example = load_fada(verbose=False)
    first = cpu_seconds(lambda: FADA("lasso").fit(*example[:2]), 1)
    print(f"One yardstick is {yardstick():.3f} s. The first lasso fit took {first:.2f} s.")
    study = large_study()
    header = ["Classifier", "Example, fit and predict", "Large, fit", "Large, memory / data"]
    print_table(header, classifier_times(*study))
    print_table(["Job", "Yardsticks"], other_times(*study))
