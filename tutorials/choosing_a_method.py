# %% [markdown]
# # Choosing a method
#
# The methods answer different questions. Here they meet one simulated study, whose truth is known,
# so that you can see what each marks and what it lets you say. Nothing is downloaded.
#
# With your own data, choose **before** you look: trying several methods and reporting the best
# voids the guarantee of each.

# %%
import pandas as pd

import erpstat

study = erpstat.simulate.study(20, channels=["Fz", "Cz", "Pz"], amplitude=2.5e-6, rng=0)
design = erpstat.Design(study.epochs, "condition", subject="subject")
first, last = design.times[study.truth.any(axis=0)][[0, -1]] * 1e3
print(f"The true effect lasts from {first:.0f} to {last:.0f} ms, and is largest at Pz.")

# %% [markdown]
# ## From the question to the method
#
# | You want to say | Use |
# |---|---|
# | "The effect spans about these times and channels" | `afa`, or `pointwise` |
# | "There is an effect at this very sample" | `max_statistic`, or `cluster_depth` |
# | "The conditions differ somewhere" | `cluster_mass` |
# | "They differ in the window that we planned" | `window_test` |

# %%
results = {
    "afa": erpstat.afa(design, rng=0),
    "pointwise": erpstat.pointwise(design, rng=0),
    "max_statistic": erpstat.max_statistic(design, rng=0),
    "cluster_depth": erpstat.cluster_depth(design, rng=0),
    "cluster_mass": erpstat.cluster_mass(design, rng=0),
    "window_test": erpstat.window_test(design, windows=(0.3, 0.5), rng=0),
}
figure = erpstat.viz.plot_comparison(results, picks="Pz")

# %% [markdown]
# Each result states what it controls, and what follows from that.

# %%
for name in ("afa", "max_statistic", "cluster_mass", "window_test"):
    print(f"{name}: {results[name].guarantee}. {results[name].claim}\n")

# %% [markdown]
# ## One study is an anecdote
#
# Error rates are averages over studies. So simulate studies like the one that you plan, and count.
# Twenty keep this page quick; use a few hundred for a decision.

# %%
methods = [erpstat.afa, erpstat.pointwise, erpstat.max_statistic, erpstat.cluster_mass]
rows = []
for seed in range(20):
    study = erpstat.simulate.study(20, channels=["Pz"], amplitude=2.5e-6, rng=seed)
    design = erpstat.Design(study.epochs, "condition", subject="subject")
    for method in methods:
        mask = method(design, rng=seed).mask
        rows.append(
            {
                "method": method.__name__,
                "found anything": mask.any(),
                "share of the effect found": mask[study.truth].mean(),
                "share of marks that are false": (mask & ~study.truth).sum() / max(mask.sum(), 1),
                "any false mark": (mask & ~study.truth).any(),
            }
        )
pd.DataFrame(rows).groupby("method", sort=False).mean().round(2)

# %% [markdown]
# The false discovery rate bounds the third column, and a familywise rate for points bounds the
# fourth. A cluster test bounds neither: once there is an effect, its clusters may spill over the
# true edges. That is why a cluster's first sample is not an onset.
