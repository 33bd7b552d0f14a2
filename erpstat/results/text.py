"""A result in words."""

from html import escape
from typing import TYPE_CHECKING

import pandas as pd

from .._checks import listing
from ..viz.channels import interval_weights
from .guarantees import CLUSTER_FWER

if TYPE_CHECKING:
    from .result import Result

MOST_ROWS = 12


def headline(result: "Result") -> list[str]:
    df = str(result.df[1]) if result.df[0] == 1 else f"{result.df[0]}, {result.df[1]}"
    n_intervals = len(result.intervals)
    return [
        f"{result.method}: {result.term} ({listing(result.effect.directions, 3)}), df = {df}",
        f"Guarantee at {result.alpha:g}: {result.guarantee}. {result.claim}",
        f"{result.mask.sum()} of {result.tested.sum()} points are significant, in {n_intervals} "
        f"interval{'s' * (n_intervals != 1)}.",
        *result.settings["design_notes"],
        *result.notes,
    ]


def readable_intervals(result: "Result") -> pd.DataFrame:
    """The intervals as text, in milliseconds and display units."""
    table = result.intervals
    types = dict(zip(result.ch_names, result.info.get_channel_types(), strict=True))
    effects = []
    for channel, value in zip(table["channel"], table["mean_effect"], strict=True):
        scale, unit = result.effect_unit(types[channel])
        effects.append(f"{value * scale:+.3g} {unit}")
    readable = table[[name for name in ("channel", "freq") if name in table]].assign(
        **{
            "from (ms)": _milliseconds(table["tmin"]),
            "to (ms)": _milliseconds(table["tmax"]),
            "peak (ms)": _milliseconds(table["peak_time"]),
            f"peak {result.statistic_name}": table["peak_statistic"].map("{:.2f}".format),
            "mean effect": effects,
            "partial η²": table["effect_size"].map("{:.2f}".format),
            "corrected p": table["corrected_p"].map("{:.2g}".format),
        }
    )
    return readable.assign(contrast=table["contrast"]) if result.df[0] > 1 else readable


def readable_clusters(clusters: pd.DataFrame) -> pd.DataFrame:
    def channels(names: str) -> str:
        return names if names.count(", ") < 4 else f"{names.count(', ') + 1} channels"

    band = [name for name in ("fmin", "fmax") if name in clusters]
    return clusters[["channels", *band]].assign(
        channels=clusters["channels"].map(channels),
        **{
            "from (ms)": _milliseconds(clusters["tmin"]),
            "to (ms)": _milliseconds(clusters["tmax"]),
            "mass": clusters["mass"].map("{:.0f}".format),
            "p": clusters["p"].map("{:.2g}".format),
        },
    )


def _milliseconds(seconds: pd.Series) -> pd.Series:
    return (seconds * 1e3).round().astype(int)


def _excerpt(result: "Result") -> tuple[pd.DataFrame, list[str]]:
    if result.clusters is not None and result.guarantee == CLUSTER_FWER:
        shown = readable_clusters(result.clusters.query("significant").head(MOST_ROWS))
        return shown, ["These are significant clusters; result.intervals has their extent."]
    table = result.intervals
    largest = interval_weights(table).nlargest(MOST_ROWS).index
    shown = readable_intervals(result).loc[largest].sort_index()
    footer = f"These are the {MOST_ROWS} largest; result.intervals has them all."
    return shown, [footer] * (len(table) > MOST_ROWS)


def as_text(result: "Result") -> str:
    if result.intervals.empty:
        return "\n".join(headline(result))
    shown, footer = _excerpt(result)
    return "\n".join([*headline(result), "", shown.to_string(index=False), *footer])


def as_html(result: "Result") -> str:
    title, *lines = map(escape, headline(result))
    html = f"<p><b>{title}</b><br>{'<br>'.join(lines)}</p>"
    if result.intervals.empty:
        return html
    shown, footer = _excerpt(result)
    return (
        html + shown.to_html(index=False, border=0) + "".join(f"<p>{line}</p>" for line in footer)
    )
