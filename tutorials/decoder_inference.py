# %% [markdown]
# # Where conditions differ, and what a decoder uses
#
# `afa` and `decoder_inference` take the same design and return the same kind of result, but they
# answer different questions:
#
# - `afa`: **do the conditions differ** at this channel and time?
# - `decoder_inference`: does this channel and time **help to tell them apart, given all the
#   others**?
#
# We run both on a simulated oddball study, where the truth is known. Targets add a positive wave
# from 250 to 450 ms that is largest at Pz, weaker at Cz and absent at Fz.

# %%
import pandas as pd

import erpstat

study = erpstat.simulate.study(
    24, n_trials=80, channels=["Fz", "Cz", "Pz"], amplitude=8e-6, variability=0.1, rng=0
)
design = erpstat.Design(study.epochs, "condition", tmin=0.0)
design

# %% [markdown]
# ## Where the conditions differ
#
# `afa` marks the wave at Cz and at Pz, and nothing else.

# %%
differences = erpstat.afa(design, rng=0)
differences.plot()
differences

# %% [markdown]
# ## What the decoder uses
#
# The decoder is fitted to single trials, and each of its weights is tested across subjects. Below
# the effect, the plot shows its **weights**, and its **patterns**: how each point correlates with
# the decoder's output.

# %%
decoder = erpstat.decoder_inference(design, rng=0)
decoder.plot()
decoder

# %% [markdown]
# ## Why they differ
#
# **An effect without a weight.** The conditions differ clearly at Cz, yet the decoder has next to
# no use for it. Pz carries the same wave more strongly, and the two channels share much of their
# noise, so Cz adds little once Pz is known.
#
# **A weight without an effect.** Just before and after the wave, Pz has significant negative
# weights where the conditions hardly differ, if at all. Background EEG is slow, so these times
# show the noise that lies under the wave. The decoder subtracts them, as one subtracts a baseline.
# They are no false positives: the best decoder does use them.
#
# Counting the marked points against the simulated truth shows both:

# %%
truth = study.truth[:, -len(design.times) :]  # without the baseline
pd.DataFrame(
    {
        (result.method, where): (result.mask & points).sum(axis=1)
        for result in (differences, decoder)
        for where, points in {"on the wave": truth, "off the wave": ~truth}.items()
    },
    index=design.ch_names,
)

# %% [markdown]
# **The patterns bring the two together.** They have the shape of the effect, Cz included and the
# negative flanks left out. Read the patterns for what the decoder detects, and the weights for
# how it does so.
#
# ## What to report
#
# | You want to say | Use |
# |---|---|
# | "Targets differ from standards at about these times and channels" | `afa` |
# | "Prediction rests on Pz at these times, give or take 52 ms" | `decoder_inference` |
#
# An unmarked point is never evidence of no weight. Telling correlated points apart takes many
# more trials than finding a difference, so `decoder_inference` often marks nothing where `afa`
# finds a clear effect.
