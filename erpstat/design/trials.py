"""A lazy handle to the samples of a design's rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._checks import listing
from .layout import Layout
from .recordings import Recording, Source, read_samples
from .space import Space


@dataclass(frozen=True, eq=False)
class Trials:
    """Iterates over (rows, samples) with one recording in memory at a time.

    `rows` are positions in `Design.table`, all of one subject where there are subjects, and
    `samples` is (rows, channels, [freqs,] times). A subject can come in several blocks.
    """

    sources: list[Source]
    space: Space
    layout: Layout
    interpolate: bool

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        start = 0
        for source in self.sources:
            for inst, recording in zip(source.open(), source.recordings, strict=True):
                yield from self._read(inst, recording, start)
                start += len(recording.rows)

    def _read(
        self, inst: Any, recording: Recording, start: int
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        rows = np.arange(*self.layout.rows.searchsorted([start, start + len(recording.rows)]))
        if not len(rows):
            return
        samples = read_samples(inst, recording, self.interpolate)[..., self.space.window]
        samples.flags.writeable = False  # this view can be of the user's own array
        channels = _index([recording.info["ch_names"].index(name) for name in self.space.picked])
        for block in self._blocks(rows):
            yield (
                block,
                self._tidy(samples[_index(self.layout.rows[block] - start)][:, channels], block),
            )

    def _blocks(self, rows: np.ndarray) -> list[np.ndarray]:
        if self.layout.subjects is None:
            return [rows]
        units = self.layout.units[rows]
        return [rows[units == unit] for unit in np.unique(units)]

    def _tidy(self, samples: np.ndarray, rows: np.ndarray) -> np.ndarray:
        if not np.isfinite(samples.sum()):
            faulty = ~np.isfinite(samples).reshape(*samples.shape[:2], -1).all(axis=2)
            channels = listing(np.array(self.space.picked)[faulty.any(axis=0)])
            where = f"rows {listing(self.layout.rows[rows[faulty.any(axis=1)]])}"
            if self.layout.subjects is not None:
                where = f"subject {self.layout.subjects[self.layout.units[rows[0]]]} ({where})"
            raise ValueError(
                f"There are NaN or infinite samples in {where}, channel {channels}. Drop those "
                'epochs, or mark the channel in info["bads"].'
            )
        return self.space.average_regions(samples)


def _index(positions: Any) -> Any:
    """A slice where the positions are consecutive, since that copies nothing."""
    consecutive = (np.diff(positions) == 1).all()
    return slice(positions[0], positions[-1] + 1) if consecutive else positions
