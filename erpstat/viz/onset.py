"""The curves that onsets were estimated from."""

from itertools import cycle
from typing import TYPE_CHECKING, Any

from matplotlib.figure import Figure

from . import style
from .curves import add_legend

if TYPE_CHECKING:
    from ..inference.onset import Onset


def plot_onset(onset: "Onset", *, axes: Any = None, show: bool = True) -> Figure:
    """See `Onset.plot`."""
    figure, grid = style.panels(axes, 1, size=(7.0, 2.8))
    ax = grid.item()
    first = 1 if len(onset.table) > 1 else 0  # the levels, where there are any
    rows = onset.table.iloc[first:].itertuples()
    for place, (row, curve, color) in enumerate(
        zip(rows, onset.curves[first:], cycle(style.COLORS))
    ):
        when = f"{row.onset * 1e3:.0f} ms" if row.detected else "no effect"
        ax.plot(
            onset.times * 1e3,
            curve,
            color=color,
            label=style.label(f"{row.Index}: {when}" if first else when),
        )
        if row.detected:
            height = (1.05 + 0.05 * place) * onset.curves[first:].max()
            ax.plot([row.low * 1e3, row.high * 1e3], [height] * 2, color=color, linewidth=2.5)
            ax.vlines(row.onset * 1e3, 0, height, color=color, linestyle="--", linewidth=0.9)
    style.time_axis(ax, onset.times)
    ax.set(xlabel=style.TIME_LABEL, ylabel=onset.settings["statistic"], ylim=(0, None))
    ax.set_title(style.label(f"Onset of {onset.settings['term']}, with its interval", 60))
    add_legend(ax, [], outside=axes is None)
    return style.finish(figure, show)
