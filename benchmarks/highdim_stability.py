"""How much knockoffs' selection on one data set moves with the seed, by the number of draws.

python -m benchmarks.highdim_stability docs/images/knockoff-stability.png
"""

import sys
from itertools import combinations

import numpy as np

from erpstat import highdim
from erpstat.viz import style

from . import highdim_scenarios as make
from .common import print_table

N_SEEDS = 30


def selections(data, n_draws):
    fits = (highdim.Knockoffs(n_draws=n_draws, random_state=seed) for seed in range(N_SEEDS))
    return np.array([each.fit(data.X, data.y).support_ for each in fits])


def agreement(found):
    """The mean Jaccard index of two seeds' selections."""
    return np.mean([np.sum(a & b) / max(np.sum(a | b), 1) for a, b in combinations(found, 2)])


def main(path):
    data = make.toeplitz(np.random.default_rng(0), 500, 1000, 60)
    true = data.weights != 0
    figure, axes = style.panels(None, 1, 2, size=(3.6, 2.6))
    rows = []
    for position, n_draws in enumerate([1, 25]):
        found = selections(data, n_draws)
        false_share = found[:, ~true].sum(axis=1) / np.maximum(found.sum(axis=1), 1)
        power = found[:, true].mean(axis=1)
        for ax, values in zip(axes.flat, (false_share, power), strict=True):
            spread = position + np.linspace(-0.25, 0.25, N_SEEDS)
            ax.scatter(spread, values, s=14, color=style.COLORS[position])
        rows.append([n_draws, agreement(found), false_share.std(), power.std()])
    for ax, label in zip(axes.flat, ("Share of false discoveries", "Power"), strict=True):
        ax.set_xticks([0, 1], ["One draw", "25 draws"])
        ax.set_ylabel(label)
        ax.spines[["top", "right"]].set_visible(False)
    axes[0, 0].axhline(0.1, color="0.5", linestyle="--", linewidth=0.8)
    figure.suptitle(f"One data set, {N_SEEDS} seeds, level 0.1", fontsize="medium")
    figure.savefig(path, dpi=110)
    print_table(["Draws", "Agreement of two seeds", "SD of the false share", "SD of power"], rows)


if __name__ == "__main__":
    main(sys.argv[1])
