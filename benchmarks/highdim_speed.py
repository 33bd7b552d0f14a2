"""CPU time of decoder inference, beside hidimstat 0.4.0 (the extra "benchmark") in one run.

python -m benchmarks.highdim_speed
"""

import contextlib
import io
import warnings
from functools import partial

import hidimstat
import mne
import numpy as np
from sklearn.cluster import FeatureAgglomeration
from sklearn.feature_extraction import grid_to_graph

import erpstat
from erpstat import highdim

from . import highdim_scenarios as make
from .common import cpu_seconds, print_table, recording

PEER_DRAWS = 2  # the peer's time is in proportion to its draws, and 25 would take minutes


def contests():
    """(job, data, erpstat's estimator, hidimstat's, the factor that evens out their draws)."""
    rng = np.random.default_rng(0)
    sparse, images = make.toeplitz(rng, 500, 1000, 60), make.grid(rng)
    graph = grid_to_graph(40, 40)
    lasso = highdim.DesparsifiedLasso()
    yield "Desparsified lasso, 500 x 1000", sparse, lasso, hidimstat.DesparsifiedLasso(), 1
    yield (
        "Knockoffs, 25 draws, 500 x 1000",
        sparse,
        highdim.Knockoffs(random_state=0),
        hidimstat.ModelXKnockoff(n_repeats=PEER_DRAWS, random_state=0),
        25 / PEER_DRAWS,
    )
    ward = FeatureAgglomeration(200, connectivity=graph)
    yield (
        "Ensemble, 25 clusterings of 200, 40 x 40 grid",
        images,
        highdim.Ensemble(connectivity=graph, n_clusters=200, random_state=0),
        hidimstat.EnCluDL(hidimstat.DesparsifiedLasso(), ward, n_bootstraps=25, random_state=0),
        1,
    )


def beside_the_peer():
    for job, data, estimator, peer, factor in contests():
        ours = cpu_seconds(partial(estimator.fit, data.X, data.y), repeats=2)
        with contextlib.redirect_stderr(io.StringIO()):  # its progress bars
            theirs = factor * cpu_seconds(partial(peer.fit_importance, data.X, data.y), repeats=1)
        yield job, ours, theirs, f"{theirs / ours:.1f}x"


def designs():
    yield "`erpcz`: 40 x 1 x 251", erpstat.Design(recording("erpcz"), "instruction")
    oddball = erpstat.Design(recording("auditory_oddball"), "condition")
    yield "`auditory_oddball`: 1141 x 4 x 116", oddball
    cap = mne.channels.make_standard_montage("biosemi64").ch_names
    study = erpstat.simulate.study(30, channels=cap, rng=0)
    yield "30 simulated subjects: 1800 x 64 x 251", erpstat.Design(study.epochs, "condition")


def main():
    warnings.simplefilter("ignore")
    small = make.toeplitz(np.random.default_rng(0), 50, 50, 3)
    first = cpu_seconds(lambda: highdim.DesparsifiedLasso().fit(small.X, small.y), repeats=1)
    print(f"First call, which loads or compiles the solver: {first:.2g} s")
    print_table(["Job", "erpstat (s)", "hidimstat (s)", "Ratio"], beside_the_peer())
    timings = (
        (name, cpu_seconds(partial(erpstat.decoder_inference, design), repeats=1))
        for name, design in designs()
    )
    print_table(["Rows x channels x times", "decoder_inference (s)"], timings)


if __name__ == "__main__":
    main()
