# %% [markdown]
# # A mixed design with a covariate
#
# Fifteen people saw faces for 16 or 166 ms. Does visibility change the response at O1, and does
# that change depend on sex or on trait anxiety? The data come from the R package permuco, and are
# downloaded on first use.

# %%
import erpstat

epochs = erpstat.datasets.load("attention")
epochs.metadata.head()

# %% [markdown]
# ## The design
#
# Write the right-hand side of the model, and nothing else. `visibility` changes within each
# subject, so it is a within-subject factor; `sex` and `STAIS_trait` do not, so they are
# between-subject. `emotion` and `direction` are not in the formula, so each subject's rows are
# averaged over them. Read the summary before going on: it is what will be tested.

# %%
design = erpstat.Design(
    epochs,
    "visibility * (sex + STAIS_trait)",
    subject="subject",
    reference={"visibility": "16ms"},
    tmin=0,
)
design

# %% [markdown]
# ## Every term
#
# `anova` runs one method on each term. The covariate is centred, so the main effect of visibility
# is that at average anxiety, with both sexes weighted equally.

# %%
results = erpstat.anova(design, rng=0)
results.intervals.groupby("term").size().reindex(design.terms, fill_value=0)

# %%
results["visibility"]

# %%
figure = results["visibility"].plot()

# %% [markdown]
# ## The covariate
#
# The interaction asks whether the effect of visibility grows with anxiety. Its effect is a slope,
# in microvolts per point of the scale, and the waveforms are fitted one standard deviation above
# and below the mean. A simultaneous band covers the true slope at all times at once, so it shows
# how large a slope these 15 people leave possible.

# %%
figure = results["visibility:STAIS_trait"].plot(band="simultaneous")

# %% [markdown]
# ## Five terms are five chances
#
# Each term above has its own 5%. Where no term was singled out beforehand, share the level among
# them.

# %%
shared = erpstat.anova(design, across_terms="bonferroni", rng=0)
shared.intervals[["term", "tmin", "tmax", "mean_effect", "corrected_p"]]

# %% [markdown]
# ## For the paper

# %%
print(erpstat.report.methods_paragraph(shared), *erpstat.report.references(shared), sep="\n\n")
