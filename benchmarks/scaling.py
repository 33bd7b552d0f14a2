"""Time and memory of each interface as its input grows: `python -m benchmarks.scaling [PART]`.

The parts are `sizes`, `axes`, `first` and `large`; by default all.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import cache, partial
from pathlib import Path

import matplotlib.pyplot as plt
import mne
import numpy as np
import psutil

import erpstat
from benchmarks.common import cpu_seconds, peak_megabytes, print_table, yardstick
from benchmarks.error_rates import METHODS
from benchmarks.speed import scalp_study
from erpstat import fada, highdim, report

# Subjects, trials in a cell, channels and sampling rate. The epoch lasts a second.
SIZES = {"small": (10, 5, 4, 100), "usual": (24, 15, 32, 250), "large": (48, 15, 80, 500)}
TESTS = [*METHODS.split(), "smooth_effect", "sva", "leapp"]
CAP = mne.channels.make_standard_montage("biosemi256").ch_names


def study(n_subjects, n_trials, n_channels, sfreq):
    channels = [CAP[index] for index in np.linspace(0, 255, n_channels, dtype=int)]
    groups = {"young": 1.2, "old": 0.8}
    return erpstat.simulate.study(
        n_subjects, n_trials=n_trials, channels=channels, sfreq=sfreq, groups=groups, rng=0
    ).epochs


def drawn(plot):
    figure = plot(show=False)
    figure.canvas.draw()
    plt.close(figure)


def jobs(size, folder):
    epochs = study(*SIZES[size])
    design = erpstat.Design(epochs, "group * condition")
    result = erpstat.afa(design, "condition", rng=0)
    result.save(folder / "result.h5")
    for subject, rows in epochs.metadata.groupby("subject").indices.items():
        epochs[rows].save(folder / f"sub-{subject}_epo.fif")
    files = sorted(folder.glob("*.fif"))
    averages = epochs[:: SIZES[size][1]]
    table = averages.to_data_frame(time_format="ms").drop(columns="condition")
    table.merge(averages.metadata.assign(epoch=averages.selection)).to_csv(
        folder / "table.csv", index=False
    )
    one = epochs[: 8 * SIZES[size][1]]  # the trials of four subjects
    X, y = one.get_data(), one.metadata["condition"].to_numpy()
    features, labels = epochs.get_data([0])[:, 0], epochs.events[:, 2] * 1.0
    options = {"design": design, "term": "condition", "rng": 0}
    return {
        "simulate.study": lambda: study(*SIZES[size]),
        "Design": lambda: erpstat.Design(epochs, "group * condition"),
        "Design from read_study": lambda: erpstat.Design(erpstat.io.read_study(files), "condition"),
        "read_table": lambda: erpstat.read_table(folder / "table.csv", time_unit="ms", unit="uV"),
        **{name: partial(getattr(erpstat, name), **options) for name in TESTS},
        "afa, published, 20 resamples": partial(
            erpstat.afa, estimator="published", n_permutations=20, **options
        ),
        "anova, 3 terms": lambda: erpstat.anova(design, rng=0),
        **{
            f"detect, {name}, 100 resamples": partial(
                erpstat.detect, method=name, n_permutations=100, **options
            )
            for name in ("ols", "gls", "spline", "hc")
        },
        "onset, 200 resamples": partial(erpstat.onset, n_permutations=200, **options),
        "audit, 3 runs": partial(erpstat.audit, n_runs=3, **options),
        "power, 3 runs": partial(erpstat.power, n_runs=3, n_subjects=20, effect=1e-6, **options),
        "decoder_inference": partial(erpstat.decoder_inference, **options),
        "decode, 4 subjects, no test": lambda: erpstat.decode(one, n_permutations=0),
        "FADA, 4 subjects": lambda: fada.FADA().fit(X, y).predict(X),
        "Decorrelator, 4 subjects": lambda: fada.Decorrelator().fit_transform(X, y),
        "StabilitySelection, 4 subjects, 10 fits": lambda: fada.StabilitySelection(
            n_resamples=10, random_state=0
        ).fit(X, y),
        "FactorModel, 4 subjects": lambda: erpstat.factor.FactorModel().fit(X.reshape(len(X), -1)),
        **{
            f"{name}, 1 channel": lambda name=name: getattr(highdim, name)().fit(features, labels)
            for name in ("DesparsifiedLasso", "Knockoffs", "MultiSplit", "CorrectedRidge")
        },
        **{
            name: partial(drawn, getattr(result, name))
            for name in ("plot", "plot_image", "plot_topomap")
        },
        "to_data_frame": result.to_data_frame,
        "save": lambda: result.save(folder / "result.h5", overwrite=True),
        "read_result": lambda: erpstat.read_result(folder / "result.h5"),
        "write_report": lambda: report.write_report(result, folder / "report.html", overwrite=True),
    }


def measured(job):
    megabytes = peak_megabytes(job)  # which also warms it
    return f"{cpu_seconds(job, 1):.2g} s, {megabytes:.0f} MB"


def sizes():
    columns = []
    for size in SIZES:
        print(f"Timing the {size} study", file=sys.stderr)
        with tempfile.TemporaryDirectory() as folder:
            columns.append({name: measured(job) for name, job in jobs(size, Path(folder)).items()})
    print_table(["Job", *SIZES], ([name, *(each[name] for each in columns)] for name in columns[0]))


def axes():
    """The cost of ten times more of one thing, in a design of averages."""
    base = {"subjects": 20, "trials": 2, "channels": 16, "samples": 200}

    @cache
    def seconds(axis):
        epochs = study(*(value * (10 if name == axis else 1) for name, value in base.items()))
        design = erpstat.Design(epochs, "condition")
        tests = [partial(getattr(erpstat, name), design, rng=0) for name in TESTS[:7]]
        return np.array(
            [cpu_seconds(job, 2) for job in (partial(erpstat.Design, epochs, "condition"), *tests)]
        )

    rows = ([axis, *(seconds(axis) / seconds(None)).round(1)] for axis in base)
    print_table(["Ten times the", "Design", *TESTS[:7]], rows)


def first():
    """Whole processes, with an empty cache of compiled code and then with it filled."""
    setup = "import erpstat as e; d = e.Design(e.simulate.study(8, n_trials=2).epochs, 'condition')"

    def seconds(call, cache_folder):
        before = psutil.Process().cpu_times()
        environment = os.environ | {"NUMBA_CACHE_DIR": cache_folder}
        subprocess.run([sys.executable, "-c", f"{setup}; {call}"], env=environment, check=True)
        return sum(psutil.Process().cpu_times()[2:4]) - sum(before[2:4])

    def row(call):
        with tempfile.TemporaryDirectory() as folder:
            return (
                call.removeprefix("e.").removesuffix("(d)"),
                seconds(call, folder),
                seconds(call, folder),
            )

    calls = ["e.Design", *(f"e.{name}(d)" for name in TESTS[:7])]
    print_table(["A script that ends in", "First run (s)", "Later runs (s)"], map(row, calls))


def large():
    """100 subjects, 128 channels and 1000 samples; and two cores against one, by the wall clock."""
    design = erpstat.Design(scalp_study(100, "biosemi128", 1000), "1")
    scalp = erpstat.Design(scalp_study(), "1")

    def wall(method, n_permutations, n_jobs):
        start = time.perf_counter()
        method(scalp, n_permutations=n_permutations, n_jobs=n_jobs, rng=0)
        return time.perf_counter() - start

    def row(name, n_large, n_long):
        method, start = getattr(erpstat, name), time.process_time()
        megabytes = peak_megabytes(lambda: method(design, n_permutations=n_large, rng=0))
        seconds = time.process_time() - start
        one, two = (min(wall(method, n_long, n_jobs) for _ in range(2)) for n_jobs in (1, 2))
        return name, n_large, seconds, round(megabytes), one / two

    plan = [
        ("max_statistic", 10_000, 100_000),
        ("cluster_mass", 10_000, 30_000),
        ("cluster_depth", 10_000, 20_000),
        ("tfce", 10_000, 3000),
        ("afa", 10_000, 4000),
    ]
    print_table(
        ["Method", "Resamples", "Time (s)", "Memory (MB)", "Gain from two cores"],
        (row(*each) for each in plan),
    )


if __name__ == "__main__":
    print(f"One yardstick: {yardstick():.3f} s")
    for part in (sizes, axes, first, large):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
