# %% [markdown]
# # Can I trust this test on my data, and how many subjects do I need?
#
# An error rate holds under assumptions. `audit` checks them where it matters: on your design and
# your noise. These are stop-signal data from Shen, Lee and Chen (2014).

# %%
import erpstat

epochs = erpstat.datasets.load("impulsivity")
design = erpstat.Design(epochs, "condition", picks="Cz")

# %% [markdown]
# ## Auditing
#
# The real effect is taken out, and the test runs on pure noise and on a planted effect. We use few
# runs to keep this page quick; use 1000 for a paper.

# %%
check = erpstat.audit(design, method=erpstat.afa, n_runs=100, rng=0)
check.plot()
check

# %% [markdown]
# An audit can fail. Guthrie and Buchwald's tables stop at an autocorrelation of 0.9, and EEG
# sampled at 500 Hz is much smoother than that.

# %%
tabled = {"null": "ar1", "rho": 0.9, "n_permutations": 60}
erpstat.audit(design, method=erpstat.guthrie_buchwald, n_runs=40, rng=0, **tabled)

# %% [markdown]
# ## Planning the next study
#
# Take these data as a pilot, and say that 2.5 µV around 300 ms is the least that matters.

# %%
effect = 2.5e-6 * erpstat.simulate.bell(design.times, center=0.3, width=0.12)
plan = erpstat.power(design, effect=effect, n_subjects=[12, 24, 48], n_runs=60, rng=0)
plan.plot()
plan

# %% [markdown]
# ## When does an effect begin?
#
# The first significant sample moves with the sample size and the method, so it is no onset. A
# change point in the statistic does better. Here the true effect begins at 250 ms.

# %%
study = erpstat.simulate.study(24, channels=["Pz"], amplitude=4e-6, rng=0)
onset = erpstat.onset(erpstat.Design(study.epochs, "condition"), rng=0)
onset.plot()
onset
