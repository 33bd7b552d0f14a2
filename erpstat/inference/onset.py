"""When an effect begins: a change-point estimate with a bootstrap interval."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .. import viz
from .._keywords import Seed, Verbose, shares_keywords
from .._summary import Summarized
from ..design.design import Design
from ..design.nulls import is_justified
from ..design.simple_effects import find_factor, simple_effects
from ..resampling.engine import Tally
from ..resampling.model import ReducedModel, extremity, to_statistic
from ..resampling.nulls import Bootstrap, Null, SignFlips
from .analysis import Analysis, model_of
from .change_point import SHORTEST, first_change

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ALL = "all"
CERTAIN = 0.2  # of alpha


@dataclass(frozen=True, eq=False, repr=False)
class Onset(Summarized):
    """When an effect begins, in seconds. All is NaN where no effect was detected.

    Attributes
    ----------
    onset, interval, detected
        For the term as a whole: the estimate, its bootstrap limits, and whether the maximum
        statistic found an effect at all.
    table
        The same in the row "all" and in a row for each level of `by`: `onset`, `low`, `high`,
        `detected` and the detection's `p`.
    comparison
        A row for each pair of levels: the `difference` of their onsets, `low`, `high` and `p`.
    curves, times
        For each row of `table`, the curve that was cut: the largest t squared or F over channels.
    settings
        All that repeats the run.
    """

    table: pd.DataFrame
    comparison: pd.DataFrame
    curves: np.ndarray
    times: np.ndarray
    settings: dict[str, Any]

    @property
    def onset(self) -> float:
        return float(self.table["onset"].iloc[0])

    @property
    def interval(self) -> tuple[float, float]:
        return float(self.table["low"].iloc[0]), float(self.table["high"].iloc[0])

    @property
    def detected(self) -> bool:
        return bool(self.table["detected"].iloc[0])

    def plot(self, *, axes: Any = None, show: bool = True) -> "Figure":
        """Each curve with its onset and interval."""
        return viz.plot_onset(self, axes=axes, show=show)

    def __repr__(self) -> str:
        level = f"{100 * (1 - self.settings['alpha']):g}%"
        lines = [f"Onset of {self.settings['term']}, with {level} bootstrap intervals"]
        for table in (self.table, self.comparison):
            for name, row in table.iterrows():
                value, low, high = row.iloc[:3] * 1e3
                test = f", p = {row['p']:.2g}" if table is self.comparison else ""
                found = f"{value:.0f} ms ({low:.0f} to {high:.0f}){test}"
                lines.append(f"  {name}: {'no effect was detected' if np.isnan(value) else found}")
        return "\n".join(lines)


@shares_keywords
def onset(
    design: Design,
    term: str | None = None,
    *,
    by: str | None = None,
    alpha: float = 0.05,
    n_permutations: int = 1000,
    tail: int = 0,
    resampling: str = "auto",
    rng: Seed = None,
    n_jobs: int | None = None,
    verbose: Verbose = None,
) -> Onset:
    """Estimate when a term's effect begins, as a change point in its statistic.

    The estimate is the earlier of two binary-segmentation change points in the mean and variance
    of t squared or F, taking the largest over channels at each time. It is never after a sample
    that the maximum statistic marks at a fifth of `alpha`. The epoch must start before the effect.
    `n_permutations` is also the number of bootstrap samples.

    Parameters
    ----------
    design, term
        The design, and the term if it has several.
    by
        A factor that is crossed with the term, between or within subjects. Each level then gets
        an onset of its own, and the levels are compared.
    """
    model = model_of(design, term)
    if len(design.times) < 4 * SHORTEST:
        raise ValueError(
            f"An onset needs at least {4 * SHORTEST} samples; got {len(design.times)}."
        )
    analysis = Analysis(model, alpha, n_permutations, tail, resampling, rng, n_jobs, verbose)
    estimates = [_estimate(analysis, analysis.null(), model.groups(), 0)]
    names = [ALL]
    if by is not None:
        factor = find_factor(model, by)
        if analysis.scheme != "flip" or not is_justified(model, "flip"):
            raise ValueError("by= needs sign flips, and so symmetric errors, which power lacks.")
        for level, (reduced, groups) in enumerate(simple_effects(model, factor), 1):
            # The same subjects are drawn for each level of a within-subject factor.
            estimates.append(
                _estimate(analysis, SignFlips(reduced), groups, 1 if factor.within else level)
            )
        names += factor.levels
    pvalues, curves, draws = map(np.array, zip(*estimates, strict=True))

    limits = partial(np.quantile, q=[alpha / 2, 1 - alpha / 2])
    lows, highs = limits(draws, axis=1)
    # A change shows only once it has grown, so the estimate errs late: allow as much before it.
    lows = np.maximum(np.minimum(lows, 2 * draws[:, 0] - highs), design.times[0])
    rows = np.column_stack([draws[:, 0], lows, highs])
    table = pd.DataFrame(rows, names, ["onset", "low", "high"]).assign(
        detected=pvalues <= alpha, p=pvalues
    )
    pairs = {}
    for first, second in combinations(range(1, len(names)), 2):
        lags = draws[second] - draws[first]
        pvalue = min(2 * (1 + min((lags[1:] <= 0).sum(), (lags[1:] >= 0).sum())) / len(lags), 1)
        pairs[f"{names[second]} - {names[first]}"] = [lags[0], *limits(lags), pvalue + 0 * lags[0]]
    comparison = pd.DataFrame.from_dict(pairs, "index", columns=["difference", "low", "high", "p"])
    procedure = (
        "Where the maximum statistic detected an effect, its onset was estimated as the earlier of "
        "two change points in the mean and variance of the statistic, and no later than the "
        "first clearly significant sample. Intervals are from the bootstrap."
    )
    return Onset(
        table,
        comparison,
        curves,
        design.times,
        analysis.settings(
            "onset", procedure, {"by": by, "statistic": "t²" if model.df[0] == 1 else "F"}
        ),
    )


def _estimate(
    analysis: Analysis, null: Null, groups: np.ndarray, stream: int
) -> tuple[float, np.ndarray, np.ndarray]:
    """The detection's p-value, the curve, and its onset followed by the bootstrap's."""
    times = analysis.model.design.times
    curves = partial(_curves, n_times=len(times), tail=analysis.tail)
    curve = curves(null.model)[0]
    found = analysis.resample(partial(_peaks, curves=curves), null)
    pvalue = float(found.pvalues_of_extremes(curve.max(), tolerance=1e-4))
    if pvalue > analysis.alpha:
        return pvalue, curve, np.full(analysis.n_permutations, np.nan)
    # The effect has begun by the first sample that is significant beyond doubt.
    certain = found.pvalues_of_extremes(curve, tolerance=1e-4) <= analysis.alpha * CERTAIN
    latest = certain.argmax() if certain.any() else len(curve)
    if latest < SHORTEST:
        raise ValueError(
            f"The effect is under way at the start of the epoch ({times[0] * 1e3:.0f} ms), so its "
            "onset cannot be found. Start the epoch earlier."
        )
    engine = replace(analysis.engine, seed=analysis.engine.seed + 1 + stream)
    drawn = engine.run(partial(_changes, curves=curves), Bootstrap(null.model, groups)).extremes
    return pvalue, curve, times[np.minimum([first_change(curve), *drawn], latest)]


def _curves(model: ReducedModel, n_times: int, tail: int) -> np.ndarray:
    largest = (
        extremity(model.correlations(), tail).reshape(len(model.bases), -1, n_times).max(axis=1)
    )
    statistic = to_statistic(np.maximum(largest, 0).astype(float), model.df)
    return statistic**2 if model.df[0] == 1 else statistic


def _peaks(model: ReducedModel, curves: Any) -> Tally:
    return Tally(extremes=curves(model).max(axis=1))


def _changes(model: ReducedModel, curves: Any) -> Tally:
    return Tally(extremes=np.array([first_change(curve) for curve in curves(model)]))
