"""Figures of classifiers: weights and patterns, selection frequencies, and decoding scores."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from . import style
from .curves import add_legend

if TYPE_CHECKING:
    from ..fada.result import Decoding


def plot_weights(
    estimator: Any, pattern: np.ndarray, weights: np.ndarray, title: str, axes: Any, show: bool
) -> Figure:
    """Pattern above weights, with a column for each type of channel, since their units differ."""
    pattern, weights = np.atleast_2d(pattern, weights)
    info = estimator.info_
    types = np.array(["misc"] * len(pattern) if info is None else info.get_channel_types())
    kinds = list(dict.fromkeys(types.tolist()))
    figure, grid = style.panels(axes, 2, len(kinds), size=(6.5, 2.1), sharex=True)
    for kind, (top, bottom) in zip(kinds, grid.T, strict=True):
        scale, unit = (1.0, "a.u.") if info is None else style.display_unit(kind)
        channels = np.flatnonzero(types == kind)
        keys = _draw_curves(top, estimator, pattern * scale, channels, "selected", marks=False)
        _draw_curves(bottom, estimator, weights / scale, channels, "selected", marks=True)
        top.set(ylabel=f"Pattern ({unit})", xlabel="")
        top.set_title(style.label(title if len(kinds) == 1 else f"{title} ({kind})", 60))
        bottom.set_ylabel(f"Weight (per {unit})")
        add_legend(top, keys, outside=axes is None)
    return style.finish(figure, show)


def plot_frequencies(selector: Any, axes: Any, show: bool) -> Figure:
    figure, grid = style.panels(axes, 1)
    ax, frequencies = grid.item(), np.atleast_2d(selector.frequencies_)
    channels = np.arange(len(frequencies))
    keys = _draw_curves(ax, selector, frequencies, channels, "stable", marks=True)
    ax.axhline(selector.threshold, color="0.3", linestyle="--", linewidth=0.8, label="threshold")
    ax.set(ylabel="Selection frequency", ylim=(0, 1.03))
    add_legend(ax, keys, outside=axes is None)
    return style.finish(figure, show)


def plot_decoding(result: "Decoding", axes: Any, show: bool) -> Figure:
    figure, grid = style.panels(axes, 1, size=(5.5, 2.8))
    ax, (low, high), scores = grid.item(), result.interval, result.folds["score"]
    ax.axhline(result.chance, color="0.3", linestyle="--", linewidth=0.8, label="chance")
    spread = np.linspace(-0.15, 0.15, len(scores))
    ax.plot(spread, scores, "o", color=style.COLORS[5], markersize=4, label="folds")
    coverage = f"{100 * (1 - result.settings['alpha']):g}% interval"
    ax.vlines(0.35, low, high, color=style.COLORS[0], label=coverage)
    ax.plot(0.35, result.score, "D", color=style.COLORS[0], label=f"mean {result.score:.3f}")
    ticks = {0.15: "True labels"}
    if len(null := result.null_scores[np.isfinite(result.null_scores)]):
        ticks[1.1] = f"Permuted labels\np = {result.pvalue:.3g}"
        counts, edges = np.histogram(null, bins=int(np.sqrt(len(null))) + 1)
        widths = 0.6 * counts / counts.max()
        ax.barh(edges[:-1], widths, np.diff(edges), 1.1 - widths / 2, align="edge", color="0.75")
    ax.use_sticky_edges = False
    ax.set_xticks(list(ticks), list(ticks.values()))
    ax.set(ylabel=result.score_name, xlim=(-0.4, max(ticks) + 0.5))
    ax.set_title(style.label(f"Decoding {result.settings['target']}", 50))
    ax.spines[["top", "right"]].set_visible(False)
    add_legend(ax, [], outside=axes is None)
    return style.finish(figure, show)


def _draw_curves(
    ax: Axes, estimator: Any, values: np.ndarray, channels: np.ndarray, key: str, marks: bool
) -> list[Patch]:
    """A curve for each channel over the shaded selection, and the legend's key to the shading."""
    support = np.atleast_2d(estimator.support_)[channels]
    positions = _lay_out(ax, estimator, values.shape[1])
    names = None if estimator.info_ is None else estimator.info_["ch_names"]
    few = len(channels) <= len(style.COLORS)
    # A classifier that uses every feature, bar the constant ones, has selected nothing.
    sparse = not support[np.ix_(support.any(1), support.any(0))].all() or support.mean() < 0.5
    for index, (channel, selected) in enumerate(zip(channels, support, strict=True)):
        look: dict[str, Any] = {"color": style.COLORS[index] if few else "0.25"}
        if few and names:
            look["label"] = style.label(names[channel])
        if marks and sparse:
            look |= {"marker": "o", "markersize": 2.5, "markevery": selected.tolist()}
        ax.plot(positions, values[channel], linewidth=1.1 if few else 0.4, **look)
    if not sparse or not support.any():
        return []
    half = np.diff(positions[:2]).sum() / 2 or 0.5
    edges = np.flatnonzero(np.diff(support.any(0), prepend=False, append=False)).reshape(-1, 2)
    for start, stop in edges:
        ax.axvspan(positions[start] - half, positions[stop - 1] + half, zorder=0, **style.SHADING)
    return [Patch(label=key, **style.SHADING)]


def _lay_out(ax: Axes, estimator: Any, n_points: int) -> np.ndarray:
    """The horizontal axis: milliseconds, or positions for an array."""
    if estimator.times_ is not None:
        style.time_axis(ax, estimator.times_)
        ax.set_xlabel(style.TIME_LABEL)
        return estimator.times_ * 1e3
    ax.spines[["top", "right"]].set_visible(False)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set_xlabel("Sample" if len(estimator.feature_shape_) == 2 else "Feature")
    return np.arange(n_points)
