"""`power` beside direct simulation, and an audit's cost: `python -m benchmarks.planning [RUNS]`."""

import sys

import numpy as np

import erpstat
from benchmarks import noises
from benchmarks.common import cpu_seconds, print_table, recording, yardstick

N_PILOTS = 50
N_SUBJECTS = 40
CASES = [("ar1", noises.ar1_noise, 3.5), ("factor", noises.factor_noise, 1.5)]


def rows(n_runs):
    shape = noises.narrow(np.linspace(0, 1000, noises.N_TIMES))
    for name, make_noise, height in CASES:
        pilot, study = make_noise(20), make_noise(N_SUBJECTS)
        for method in (erpstat.afa, erpstat.max_statistic):
            amplitude = height if method is erpstat.afa else 3.5
            effect = noises.scaled(shape, amplitude, *noises.spread(study))
            options = {"method": method, "effect": effect, "rng": 0}
            direct = erpstat.audit(noises.design_for(study), noise=study, n_runs=n_runs, **options)
            predictions = [
                erpstat.power(
                    noises.design_for(pilot, seed=seed),
                    n_subjects=N_SUBJECTS,
                    n_runs=n_runs // N_PILOTS,
                    **options | {"rng": seed},
                )
                .table["power"]
                .item()
                for seed in range(N_PILOTS)
            ]
            yield (
                name,
                method.__name__,
                direct.table.loc["planted", "power"],
                np.mean(predictions),
                np.std(predictions),
            )


if __name__ == "__main__":
    design = erpstat.Design(recording("erpcz"), "instruction")
    seconds = cpu_seconds(lambda: erpstat.audit(design, rng=0), 2)
    print(f"An audit of 200 runs on erpcz: {seconds / yardstick():.1f} yardsticks")
    header = ["Noise", "Method", "Direct", "`power`", "SD over pilots"]
    print_table(header, rows(int(sys.argv[1]) if sys.argv[1:] else 1000))
