# %% [markdown]
# # erpstat in an MNE pipeline
#
# erpstat starts where preprocessing ends, and hands MNE objects back. This page goes from one file
# per subject to a section in your own `mne.Report`. The study is simulated, so nothing is
# downloaded.

# %%
import tempfile
from pathlib import Path

import mne
import pandas as pd

import erpstat

mne.set_log_level("warning")
scratch = tempfile.TemporaryDirectory()
folder = Path(scratch.name)

# %% [markdown]
# ## Your pipeline
#
# This loop stands for yours. Subjects end with different numbers of trials, and one has a bad
# channel.

# %%
for number in range(1, 17):
    epochs = erpstat.simulate.study(1, n_trials=40, amplitude=4e-6, sfreq=125, rng=number).epochs
    epochs.metadata = None  # the events' names are enough
    epochs.info["bads"] = ["T7"] if number == 3 else []
    epochs.drop_bad(reject={"eeg": 60e-6})
    epochs.save(folder / f"sub-{number:02d}_task-oddball_epo.fif")

people = pd.DataFrame({"participant_id": range(1, 17), "group": ["young", "old"] * 8})
people.to_csv(folder / "participants.tsv", sep="\t", index=False)

# %% [markdown]
# ## The design
#
# `read_study` lists the files, and `Design` reads them one at a time, so memory follows the largest
# file. If your Epochs or Evoked are in memory already, pass `{subject: epochs}` instead. The notes
# at the end of the summary say what was done about the bad channel.

# %%
design = erpstat.Design(
    erpstat.io.read_study(folder),
    "group * condition",
    metadata=erpstat.io.read_participants(folder / "participants.tsv"),
    bads="interpolate",
)
design

# %%
result = erpstat.afa(design, "condition", rng=0)
figure = result.plot_image()

# %% [markdown]
# ## Back to MNE
#
# `to_evoked` gives the effect as an Evoked, and `mask` has the shape that MNE's plots take.

# %%
effect = result.to_evoked()
figure = effect.plot_topomap([0.1, 0.3, 0.35, 0.4, 0.6], mask=result.mask)

# %% [markdown]
# ## Store it, and report it
#
# A saved result holds its settings and its seed, and plots without the recordings.

# %%
result.save(folder / "condition.h5")
result = erpstat.read_result(folder / "condition.h5")

report = mne.Report(title="Oddball study")
report.add_html("<p>Filtering, ICA and rejection go here.</p>", title="Preprocessing")
erpstat.report.add_results(report, result)
report.save(folder / "report.html", open_browser=False)
print(erpstat.report.methods_paragraph(result))

# %% [markdown]
# The same analysis needs no Python:
#
# ```sh
# erpstat test FOLDER --formula "group * condition" --bads interpolate --rng 0 --out results
# ```

# %%
scratch.cleanup()
