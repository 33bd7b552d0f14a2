"""AFA's FDR and TDR beside parametric BH, through `erpstat.audit`.

python -m benchmarks.battery [battery | sizes | untuned | scalp | levels] [RUNS] [RESAMPLES]
"""

import sys
from functools import partial

import numpy as np
import pandas as pd

import erpstat
from benchmarks import noises
from benchmarks.common import print_table

BH = partial(erpstat.pointwise, null="parametric")


def battery_effects(noise, names=tuple(noises.BATTERY_EFFECTS)[1:]):
    deviations, n_subjects = noises.spread(noise)
    ms = np.linspace(0, 1000, deviations.shape[1])
    # On the scalp, an effect is in every third channel.
    channels = (np.arange(len(deviations)) % 3 == 0)[:, None]
    return {
        name: noises.scaled(channels * shape(ms), amplitude, deviations, n_subjects)
        for name, (shape, amplitude) in noises.BATTERY_EFFECTS.items()
        if name in names
    }


def awkward_effects(noise):
    deviations, n_subjects = noises.spread(noise)
    ms = np.linspace(0, 1000, deviations.shape[1])
    shapes = {
        "sharp 4": (1.0 * (np.abs(ms - 620) < 60), 4),
        "factor 1": (noises.factor_shaped(noise, 0), 4),
        "factor 2": (noises.factor_shaped(noise, 1), 4),
    }
    return {k: noises.scaled(*shape, deviations, n_subjects) for k, shape in shapes.items()}


def varying(noise, effect):
    """The noise, plus a size of the effect that differs by subject with an SD of 100%."""

    def draw(rng):
        curves = noise(rng)
        return curves + rng.standard_normal((len(curves), 1, 1)) * effect

    return draw


FEW = ("narrow 3", "broad 3", "sustained 3")


def cases(suite):
    """(name, design, noise, effects). Every case also gets a cell with no effect."""
    if suite in ("battery", "sizes"):
        for size in (None,) if suite == "battery" else (10, 60):
            for name, noise in noises.battery_noises(size).items():
                effects = battery_effects(noise, *[FEW] * bool(size))
                yield (
                    f"{name}, n={size}" if size else name,
                    noises.design_for(noise),
                    noise,
                    effects,
                )
    elif suite == "untuned":
        for size in (10, 20, 60):
            for name, noise in noises.untuned_noises(size).items():
                design, effects = noises.design_for(noise), battery_effects(noise, FEW[:1])
                yield f"{name}, n={size}", design, noise, effects | awkward_effects(noise)
                if size == 20:
                    effects = battery_effects(noise, ["narrow 5"])
                    yield f"{name}, varying", design, varying(noise, effects["narrow 5"]), effects
    elif suite == "scalp":
        for size in (10, 20, 60):
            noise = noises.of_size(noises.differences("mmn", "condition")[..., ::3], size)
            effects = battery_effects(noise, FEW[::2]) | awkward_effects(noise)
            yield f"mmn, 30 channels, n={size}", noises.design_for(noise), noise, effects
    elif suite == "levels":
        for size, name in zip(
            (10, 20, 20, 60), ("erpcz", "factor", "impulsivity", "ar1"), strict=True
        ):
            noise = noises.battery_noises(size)[name]
            effects = battery_effects(noise, FEW) | {"factor 1": awkward_effects(noise)["factor 1"]}
            effects = {key: 1.5 * effect for key, effect in effects.items()}
            yield (
                f"{name}, n={size}",
                noises.design_for(noise, 3),
                noises.three_levels(noise),
                effects,
            )


def measure(suite, n_runs, n_permutations, method=erpstat.afa, seed=0):
    for index, (name, design, noise, effects) in enumerate(cases(suite), seed):
        options = {"effect": effects, "noise": noise, "n_runs": n_runs, "rng": index}
        ours, theirs = (
            erpstat.audit(design, method=each, n_permutations=n_permutations, **options).table
            for each in (method, BH)
        )
        for effect in ours.index:
            yield (
                name,
                effect,
                *ours.loc[effect, ["fdr", "tdr"]],
                *theirs.loc[effect, ["fdr", "tdr"]],
            )


def report(rows):
    table = pd.DataFrame(rows, columns=["noise", "effect", "fdr", "tdr", "bh_fdr", "bh_tdr"])

    def cell(row):
        power = "" if np.isnan(row.tdr) else f" / {row.tdr:.2f} ({row.bh_tdr:.2f})"
        return f"{row.fdr:.3f}{power}"

    grid = table.assign(cell=list(map(cell, table.itertuples())))
    grid = grid.pivot_table("cell", "noise", "effect", aggfunc="first", sort=False).fillna("")
    print("FDR / TDR (BH's TDR)")
    print_table(["Noise", *grid.columns], grid.itertuples())
    print(f"\nFDR: mean {table.fdr.mean():.3f}, worst {table.fdr.max():.3f}", end=" ")
    print(f"(BH: {table.bh_fdr.mean():.3f}, {table.bh_fdr.max():.3f})")
    sums = table.dropna().groupby("effect", sort=False)[["tdr", "bh_tdr"]].sum()
    print("Summed TDR over BH's:", (sums.tdr / sums.bh_tdr).round(2).to_dict())
    print(f"Lowest cell: {(table.tdr / table.bh_tdr).min():.2f} of BH's")


if __name__ == "__main__":
    suite, n_runs, n_permutations = [*sys.argv[1:], *["battery", 500, 1000][len(sys.argv) - 1 :]]
    report(measure(suite, int(n_runs), int(n_permutations)))
