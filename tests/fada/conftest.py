import mne
import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def example(data_dir):
    with np.load(data_dir / "fada.npz") as arrays:
        return [arrays[name] for name in ("X_train", "y_train", "X_test", "y_test")]


@pytest.fixture
def make_epochs():
    """Three channels of shared noise in volts, and an effect at Cz from 40 to 60 ms."""

    def make(n=60, effect=1.5, seed=0, **columns):
        rng = np.random.default_rng(seed)
        condition = columns.pop("condition", rng.permutation(np.resize(["a", "b"], n)))
        data = rng.standard_normal((n, 3, 10))
        data += 2 * rng.standard_normal((n, 1, 1)) * np.linspace(-1, 1, 10)
        data[np.asarray(condition) == "b", 1, 4:7] += effect
        info = mne.create_info(["Fz", "Cz", "Pz"], 100, "eeg")
        metadata = pd.DataFrame({"condition": condition, **columns})
        return mne.EpochsArray(data * 1e-6, info, metadata=metadata)

    return make
