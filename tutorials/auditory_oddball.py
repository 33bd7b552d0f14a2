# %% [markdown]
# # The mismatch negativity, from Epochs to a figure
#
# Twenty-seven people heard a frequent standard sound and a rare deviant one. When and where do the
# responses differ? Lisette Jager recorded these data, which come with the R package permutes.

# %%
import matplotlib.pyplot as plt

import erpstat

epochs = erpstat.datasets.load("mmn")
epochs.metadata.head()

# %% [markdown]
# ## The design
#
# Each row here is an average, but single trials would do just as well. Some subjects came twice; as
# `session` is not in the formula, their sessions are averaged. Read the summary before you test.

# %%
design = erpstat.Design(epochs, "condition", reference={"condition": "standard"})
design

# %% [markdown]
# ## The test
#
# `afa` tests all 30 channels and 231 samples as one family, and controls the false discovery rate.

# %%
result = erpstat.afa(design, rng=0)
result

# %%
result.intervals.query("channel == 'Fz'")

# %% [markdown]
# ## The figure
#
# Each plot can stand alone, as in `result.plot()`, or go into a layout of your own. The mismatch
# negativity is the frontal dip around 200 ms. A positivity follows it.

# %%
figure, axes = plt.subplot_mosaic("AACC;BBCC;DECC", figsize=(10, 6.5), layout="constrained")
result.plot("Fz", axes=[axes["A"], axes["B"]], show=False)
result.plot_topomap([(0.15, 0.25), (0.3, 0.35)], axes=[axes["D"], axes["E"]], show=False)
result.plot_image(axes=axes["C"], show=False)

# %% [markdown]
# ## What to report
#
# An FDR speaks of the marked points as a whole. If you planned to test the mean from 150 to 250 ms
# at Fz, test just that, and report it beside the figure.

# %%
at_fz = erpstat.Design(epochs, "condition", reference={"condition": "standard"}, picks="Fz")
erpstat.window_test(at_fz, windows=(0.15, 0.25), rng=0).windows

# %%
print(erpstat.report.methods_paragraph(result))
