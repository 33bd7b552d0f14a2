"""Error rates and power of decoder inference at level 0.1, by simulation.

python -m benchmarks.highdim_errors [--runs 200] [section ...]
"""

import argparse
import warnings
import zlib
from functools import partial

import numpy as np
import pandas as pd
from sklearn.feature_extraction import grid_to_graph

import erpstat
from erpstat import highdim

from . import highdim_scenarios as make
from .common import print_table

LEVEL = 0.1
SCORES = ["FWER", "FDR", "Strict FWER", "Power", "Regions", "Coverage"]

LASSO = highdim.DesparsifiedLasso(alpha=LEVEL)
KNOCKOFFS = highdim.Knockoffs(fdr=LEVEL)
DEBIASED = {"DesparsifiedLasso": LASSO, "CorrectedRidge": highdim.CorrectedRidge(alpha=LEVEL)}
SPLITS = {"MultiSplit": highdim.MultiSplit(alpha=LEVEL)}
ON_BINS = {"CDL": highdim.Clustered(LASSO), "ECDL": highdim.Ensemble(LASSO)}
ON_EEG = {"decoder_inference": None}


def on_image(side):
    graph = grid_to_graph(side, side)
    return {
        "CDL": highdim.Clustered(LASSO, connectivity=graph),
        "ECDL": highdim.Ensemble(LASSO, connectivity=graph),
    }


def toeplitz(*sizes, **options):
    return lambda rng: make.toeplitz(rng, *sizes, **options)


def shuffled(name, column, within):
    return partial(make.shuffled, name=name, column=column, within=within)


NOISE = "Toeplitz 200 x 500, noise", toeplitz(200, 500, 0, snr=0)
FEW = "Toeplitz 200 x 500, 10 true", toeplitz(200, 500, 10)
FACTORS = (
    "Factors 300 x 200, 30 true",
    partial(make.factors, n_samples=300, n_features=200, n_true=30),
)

SECTIONS = {
    "debiased": [
        (*NOISE, DEBIASED),
        (*FEW, DEBIASED),
        (*FACTORS, DEBIASED),
        (
            "Toeplitz 1000 x 200, rho 0.95, 10 true",
            toeplitz(1000, 200, 10, rho=0.95),
            DEBIASED | {"LeastSquares": highdim.LeastSquares(alpha=LEVEL)},
        ),
    ],
    "splits": [(*NOISE, SPLITS), (*FEW, SPLITS)],
    "knockoffs": [
        ("Toeplitz 500 x 1000, 60 true", toeplitz(500, 1000, 60), {"Knockoffs": KNOCKOFFS}),
        (*NOISE, {"Knockoffs": KNOCKOFFS}),
        (*FACTORS, {"Knockoffs": KNOCKOFFS}),
    ],
    "grid": [
        ("Grid 20 x 20, noise", partial(make.grid, side=20, snr=0), on_image(20)),
        ("Grid 40 x 40", make.grid, on_image(40)),
    ],
    "curves": [
        ("ERP curves, noise", partial(make.erp_curves, slope=0), ON_BINS),
        ("ERP curves", make.erp_curves, ON_BINS | {"DesparsifiedLasso": LASSO}),
        ("ERP curves, 6400 trials", partial(make.erp_curves, n_samples=6400), ON_BINS),
    ],
    "blocks": [
        (
            "Blocks 300 x 400",
            make.blocks,
            {
                "CKO": highdim.Clustered(KNOCKOFFS, width=3),
                "ECKO": highdim.Ensemble(KNOCKOFFS, width=3),
            },
        ),
    ],
    "nested": [
        ("Nested trials, noise", partial(make.nested_trials, slope=0), ON_EEG),
        ("Nested trials", make.nested_trials, ON_EEG),
    ],
    "recordings": [
        ("`rest`, planted weights", partial(make.real_trials, name="rest"), ON_EEG),
        (
            "`auditory_oddball`, planted weights",
            partial(make.real_trials, name="auditory_oddball"),
            ON_EEG,
        ),
        ("`rest`, shuffled", shuffled("rest", "condition", True), ON_EEG),
        ("`auditory_oddball`, shuffled", shuffled("auditory_oddball", "condition", True), ON_EEG),
        ("`erpcz`, shuffled", shuffled("erpcz", "instruction", True), ON_EEG),
        ("`impulsivity`, groups shuffled", shuffled("impulsivity", "group", False), ON_EEG),
    ],
}


def selection(method, data, rng):
    """What is found, and the distance from a true weight that the method allows itself."""
    if method is None:
        result = erpstat.decoder_inference(data.design(), alpha=LEVEL, rng=0)
        return result.mask, int(0.05 * data.sfreq + 0.5)
    if "random_state" in method.get_params():
        method.set_params(random_state=rng)
    found = method.fit(data.X, data.y).support_.reshape(data.weights.shape)
    return found, getattr(method, "delta_", 0)


def score(method, data, rng):
    found, delta = selection(method, data, rng)
    on_grid = getattr(method, "connectivity", None) is not None
    axes = (0, 1) if on_grid else (-1,)
    n_false = np.sum(found & make.far_from(data.weights, delta, axes))
    scores = {"FWER": n_false > 0, "FDR": n_false / max(found.sum(), 1)}
    if not (true := data.weights != 0).any():
        return scores
    scores["Power"] = found[true].mean()
    if delta:
        scores["Regions"] = make.share_of_regions(found, data.weights)
    if on_grid or type(method) is highdim.Clustered:
        nearer = 3 if on_grid else delta // 2
        scores["Strict FWER"] = found[make.far_from(data.weights, nearer, axes)].any()
    if hasattr(method, "conf_int_"):
        low, high = method.conf_int_[true].T
        scores["Coverage"] = np.mean((low <= data.weights[true]) & (data.weights[true] <= high))
    return scores


def rows(section, n_runs):
    for name, scenario, methods in SECTIONS[section]:
        runs = {label: [] for label in methods}
        for run in range(n_runs):
            data_rng, method_rng = np.random.default_rng([zlib.crc32(name.encode()), run]).spawn(2)
            data = scenario(data_rng)
            for label, method in methods.items():
                runs[label].append(score(method, data, method_rng))
        for label, scores in runs.items():
            means = pd.DataFrame(scores).mean()
            yield [name, label, *(f"{means[each]:.3f}" if each in means else "" for each in SCORES)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}; all by default")
    parser.add_argument("--runs", type=int, default=200)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", highdim.EmptySelectionWarning)
    for section in arguments.sections or SECTIONS:
        print_table(["Data", "Method", *SCORES], rows(section, arguments.runs))


if __name__ == "__main__":
    main()
