"""MNE objects as an array of trials that knows its channels and times."""

import math
from typing import Any, NamedTuple

import mne
import numpy as np
import pandas as pd

from .._checks import check_memory, listing, suggestion
from ..design.observations import label_recordings, tabulate
from ..design.recordings import AVERAGES, TRIALS, Recording, Source, gather_sources, read_samples
from ..design.space import Space, shared_space


class Signals(NamedTuple):
    samples: np.ndarray  # (trials, channels, times)
    info: mne.Info
    times: np.ndarray
    table: pd.DataFrame  # a row for each trial
    subject: str | None  # the column of `table` that holds subjects
    notes: list[str]

    def per_trial(self, name: str, values: Any) -> pd.Series:
        """The argument `name`, which is a column of the metadata or a value for each trial."""
        if isinstance(values, str):
            if values not in self.table:
                hint = suggestion(values, self.table)
                raise ValueError(f"{name}={values!r} is no column of the metadata. {hint}")
            column = self.table[values]
        elif np.shape(values) == (len(self.table),):
            column = pd.Series(np.asarray(values), name=name)
        else:
            raise ValueError(
                f"{name} has shape {np.shape(values)}, but there are {len(self.table)} trials once "
                "bad epochs are dropped. Name a column of the metadata, which stays aligned."
            )
        if column.isna().any():
            rows = listing(column.index[column.isna()])
            raise ValueError(f"{column.name} is missing in rows {rows}. Drop those epochs.")
        return column


def holds_mne(data: Any) -> bool:
    """Whether this is an MNE object, or the list of them that cross-validation makes of one."""
    first = data[0] if isinstance(data, list | tuple) and data else data
    return isinstance(first, TRIALS + AVERAGES)


def read_signals(
    data: Any,
    *,
    picks: Any = None,
    limits: tuple[float | None, float | None] = (None, None),
    subject: str | bool | None = False,
) -> Signals:
    """The channels that are good in every recording, aligned by name."""
    notes: list[str] = []
    sources = gather_sources(data, "subject", None)
    recordings = [recording for source in sources for recording in source.recordings]
    if recordings[0].freqs is not None:
        raise TypeError("Classifiers take Epochs or Evoked; pass power as an array of features.")
    try:
        table, column = tabulate(sources, subject, None, None, notes)
    except ValueError as error:  # here the column of subjects is chosen under another name
        raise ValueError(str(error).replace("subject=", "groups=")) from None
    if column is not None:
        label_recordings(recordings, table[column])
    if any(recording.has_pending_projector for recording in recordings):
        notes.append("A pending projector was applied.")
    space = shared_space(recordings, picks, None, limits, False, notes)
    check_memory(
        20 * len(table) * math.prod(space.shape), "Decoding", "Pick channels, crop or decimate."
    )
    blocks = [block for source in sources for block in _read(source, space)]
    samples = blocks[0] if len(blocks) == 1 else np.concatenate(blocks)
    return Signals(samples, space.info, space.times, table, column, notes)


def _read(source: Source, space: Space) -> list[np.ndarray]:
    pairs = zip(source.open(), source.recordings, strict=True)
    return [_take(read_samples(inst, each, False), each, space) for inst, each in pairs]


def _take(samples: np.ndarray, recording: Recording, space: Space) -> np.ndarray:
    names = recording.info["ch_names"]
    samples = samples[..., space.window]
    if names != space.picked:
        samples = samples.take([names.index(name) for name in space.picked], axis=1)
    if not np.isfinite(samples.sum()):
        faulty = ~np.isfinite(samples).all(axis=2)
        raise ValueError(
            f"There are NaN or infinite samples in {recording.label}, epochs "
            f"{listing(np.flatnonzero(faulty.any(1)))}, channel "
            f"{listing(np.array(space.picked)[faulty.any(0)])}. Drop those epochs, or mark the "
            'channel in info["bads"].'
        )
    return samples
