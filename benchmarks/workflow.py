"""From files to a report: `python -m benchmarks.workflow [help] [study] [tables]`.

Commands are timed as whole processes, start-up included, in CPU seconds. The study takes 1 GB of
disk in a temporary folder.
"""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import mne
import numpy as np
import pandas as pd

import erpstat

from .common import cpu_seconds, print_table, yardstick

ERPSTAT = [sys.executable, "-m", "erpstat"]
# Started by a small process, since a child's peak memory starts from that of its parent.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


def process_cost(command, repeats):
    """The CPU seconds and peak megabytes of the best run."""
    outputs = (
        subprocess.check_output([sys.executable, "-c", MEASURE, *map(os.fspath, command)])
        for _ in range(repeats)
    )
    seconds, peak = min(tuple(map(float, output.split())) for output in outputs)
    return seconds, peak / 1e6 * (1 if sys.platform == "darwin" else 1024)


def help_time(folder):
    seconds = process_cost([*ERPSTAT, "--help"], repeats=10)[0]
    row = ["erpstat --help", seconds, seconds / yardstick(), 1 / 3]
    print_table(["Command", "Seconds", "Yardsticks", "Target"], [row])


def write_study(folder, n_subjects=40):
    """400 trials of 64 channels and 250 samples for each subject."""
    channels = mne.channels.make_standard_montage("biosemi64").ch_names
    folder.mkdir()
    for number in range(n_subjects):
        study = erpstat.simulate.study(1, n_trials=200, channels=channels, tmax=0.796, rng=number)
        study.epochs.metadata = study.epochs.metadata[["condition"]]
        study.epochs.save(folder / f"sub-{number + 1:02d}_epo.fif")


def study_time(folder):
    files = folder / "study"
    write_study(files)
    reading = cpu_seconds(lambda: [len(mne.read_epochs(path)) for path in files.iterdir()], 2)
    options = ["--formula", "condition", "--rng", "0", "--out", folder / "out", "--overwrite"]
    seconds, peak = process_cost([*ERPSTAT, "test", files, *options], repeats=2)
    print_table(
        ["40 subjects", "Seconds", "Peak MB"],
        [
            ["Reading with MNE, already imported", reading, ""],
            ["erpstat test", seconds, round(peak)],
            ["Target: twice the reading and 15 yardsticks", 2 * reading + 15 * yardstick(), 1000],
        ],
    )


def table_rows(folder):
    channels = mne.channels.make_standard_montage("biosemi32").ch_names
    for n_epochs in (4, 400):
        axes = {"subject": range(n_epochs), "channel": channels, "time": range(-200, 800, 4)}
        index = pd.MultiIndex.from_product(axes.values(), names=list(axes))
        values = pd.Series(np.random.default_rng(0).normal(0, 5, len(index)).round(3), index)
        layouts = {
            "a column per time": values.unstack("time"),
            "a column per channel": values.unstack("channel"),
            "one value per row": values.rename("value"),
        }
        for name, table in layouts.items():
            table.to_csv(path := folder / "table.csv")
            ours = cpu_seconds(partial(erpstat.read_table, path, time_unit="ms", unit="uV"), 2)
            yield [name, f"{len(values):,}", ours, cpu_seconds(partial(pd.read_csv, path), 2)]


def table_time(folder):
    print_table(["Layout", "Values", "read_table (s)", "pandas.read_csv (s)"], table_rows(folder))


if __name__ == "__main__":
    parts = {"help": help_time, "study": study_time, "tables": table_time}
    print(f"One yardstick is {yardstick():.3g} s.")
    with TemporaryDirectory() as scratch:
        for part in sys.argv[1:] or parts:
            parts[part](Path(scratch))
