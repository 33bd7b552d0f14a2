"""New studies with a design's own noise and a known effect."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._checks import listing
from ..design.design import Design
from ..design.first_level import cell_codes
from ..design.nulls import trial_part
from ..design.space import time_window
from ..design.term import TermModel
from ..resampling.model import project_off

NOISES = ("gaussian", "wild", "flip", "relabel")
Noise = str | Callable[[np.random.Generator], np.ndarray]

GOLDEN = (1 + 5**0.5) / 2
FEWEST_FOR_OWN_COVARIANCE = 4
N_PROBES = 128


def effect_array(model: TermModel, effect: Any) -> np.ndarray:
    """A user's effect in the shape of the statistic."""
    values = (
        _aligned(model.design, effect) if hasattr(effect, "ch_names") else np.asarray(effect, float)
    )
    try:
        values = np.broadcast_to(values, model.shape)
    except ValueError:
        raise ValueError(
            f"effect must have the shape {model.shape}, or one value for each of the "
            f"{model.shape[-1]} times; got {values.shape}."
        ) from None
    typical = np.sqrt(model.error_ss.max() / model.df[1]) * model.stratum.orthonormalizer.max()
    slope = not all(variable.is_factor for variable in model.variables)
    if not np.isfinite(values).all() or (not slope and np.abs(values).max() > 1e3 * typical):
        raise ValueError(
            f"effect reaches {np.abs(values).max():g}, and the noise is about {typical:.2g}. Give "
            "finite values in the data's units: volts for EEG."
        )
    return values


def _aligned(design: Design, evoked: Any) -> np.ndarray:
    if absent := [name for name in design.ch_names if name not in evoked.ch_names]:
        raise ValueError(f"effect has no channel {listing(absent)}.")
    own = time_window(
        evoked.times, design.times[0], design.times[-1], ("the design's start", "the design's end")
    )
    return evoked.data[[evoked.ch_names.index(name) for name in design.ch_names]][..., own]


@dataclass(eq=False)
class StudyMaker:
    """Draws studies in which the term's first contrast is a given effect, and the others zero."""

    model: TermModel

    def __post_init__(self) -> None:
        model = self.model
        # Residuals are smaller than errors, and most of all in small groups.
        kept = np.maximum(1 - np.square(model.basis).sum(axis=0), 1e-2)
        self.errors = project_off(model.basis, model.coefficients) / np.sqrt(kept)[:, None, None]
        self.groups = model.groups()
        if np.bincount(self.groups).min() < FEWEST_FOR_OWN_COVARIANCE:
            self.groups = np.zeros_like(self.groups)

    def study(
        self, noise: Noise, effect: np.ndarray, units: np.ndarray, rng: np.random.Generator
    ) -> Design:
        """`units` says which real subject each simulated one takes its predictors from."""
        model = self.model
        if noise == "relabel":
            return model.design.with_trials(self._relabelled(effect, rng))
        shape = (len(units), *model.coefficients.shape[1:])
        if callable(noise):
            scores = np.array(noise(rng), dtype=float).reshape(shape)
        elif noise == "gaussian":
            scores = self._gaussian(units, rng)
        else:
            scores = self.errors[units] * _weights(noise, len(units), rng)[:, None, None]
        scores[:, 0] += np.outer(model.stratum.columns[units, model.span.start], effect)
        return model.design.with_coefficients(
            model.within, scores.reshape(*shape[:2], *model.shape), units
        )

    def _gaussian(self, units: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Random mixtures of a group's curves, which have its covariance.

        A few curves span too few dimensions, so that a method would find the noise more
        predictable than it is. A share of the mixture is therefore shifted in time.
        """
        scores = np.empty((len(units), *self.errors.shape[1:]))
        share = self._shifted_share
        for group in np.unique(self.groups):
            own, new = self.errors[self.groups == group], self.groups[units] == group
            plain, moved = _mixtures(own, new.sum(), rng), self._shifted(own, new.sum(), rng)
            scores[new] = np.sqrt(1 - share) * plain + np.sqrt(share) * moved
        return scores

    def _shifted(self, curves: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
        deviations = np.sqrt(np.square(curves).mean(axis=0))
        n_times = self.model.shape[-1]
        mixtures = _mixtures(curves / np.where(deviations > 0, deviations, 1), count, rng)
        # Reflected at the ends, so that the curves stay continuous.
        places = (rng.integers(2 * n_times, size=(count, 1, 1)) + np.arange(n_times)) % (
            2 * n_times
        )
        places = np.minimum(places, 2 * n_times - 1 - places)
        moved = np.take_along_axis(mixtures.reshape(count, -1, n_times), places, axis=2)
        return moved.reshape(mixtures.shape) * deviations

    @cached_property
    def _shifted_share(self) -> float:
        """The share at which the squared correlations add up to their unbiased estimate."""
        deviations = np.sqrt(np.square(self.errors).mean(axis=0))
        curves = self.errors / np.where(deviations > 0, deviations, 1)
        probes = self._shifted(curves, N_PROBES, np.random.default_rng(0)).reshape(N_PROBES, -1)
        curves, df = curves.reshape(len(curves), -1), self.model.stratum.error_df
        gram = curves @ curves.T
        sample = np.square(gram).mean()
        unbiased = (sample - np.diag(gram).mean() ** 2 / df) * df**2 / max((df - 1) * (df + 2), 1)
        mixed = np.square(curves @ probes.T).mean()
        moved = np.square(probes @ probes.T)[np.triu_indices(N_PROBES, 1)].mean()
        shares = np.linspace(0, 1, 101)
        totals = (1 - shares) ** 2 * sample + 2 * shares * (1 - shares) * mixed + shares**2 * moved
        return float(shares[np.argmax(totals <= max(unbiased, totals.min()))])

    @cached_property
    def _trials(self) -> np.ndarray:
        design = self.model.design
        samples = np.empty((len(design.table), *design.space.shape))
        for rows, block in design.trials:
            samples[rows] = block
        return samples

    def _relabelled(
        self, effect: np.ndarray, rng: np.random.Generator
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        model = self.model
        first_level, part = model.design.layout.first_level, trial_part(model)
        strata = cell_codes([v for v in first_level.variables if v not in part], len(self._trials))
        coding = first_level.columns[:, first_level.spans[part].start]
        blocks = []
        for rows, size in zip(
            first_level.rows_of_unit, model.stratum.columns[:, model.span.start], strict=True
        ):
            places = rows[np.argsort(strata[rows], kind="stable")]
            shuffled = rows[np.argsort(strata[rows] + rng.random(len(rows)))]
            blocks.append(
                (places, self._trials[shuffled] + np.multiply.outer(size * coding[places], effect))
            )
        return blocks


def _weights(noise: str, count: int, rng: np.random.Generator) -> np.ndarray:
    if noise == "flip":
        return rng.choice([-1.0, 1.0], count)
    # Mammen's weights keep the errors' skew, which sign flips cannot survive.
    return np.where(rng.random(count) < GOLDEN / 5**0.5, 1 - GOLDEN, GOLDEN)


def _mixtures(curves: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    return np.tensordot(rng.standard_normal((count, len(curves))) / len(curves) ** 0.5, curves, 1)
