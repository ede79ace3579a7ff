"""Calibration in words, as a table and as the reliability plot."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from prcbook._utils import formatting
from prcbook._utils.formatting import decimal, named, percent
from prcbook.display import theme
from prcbook.display.blocks import Card, Cards, Cell, Lead, Picture, Row, Table, View
from prcbook.uncertainty.reliability import Reliability

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_CLOSE = 0.02
_MOST_ROWS = 20
_BAR_HEIGHT = 0.2


def _is_of_top_score(found: Reliability) -> bool:
    return found.label is None and not found.is_pooled


def calibration_sentence(found: Reliability) -> str:
    bins, error = found.bins, found.bins.expected_error
    scores = "The probabilities" + ("" if found.label is None else f" of {named(found.label)}")
    off = f"off by {percent(error).removesuffix('%')} points on average"
    if math.isnan(found.p_value):
        return f"{scores} are {off}."
    if not found.is_off:
        return f"{scores} are {off}, which could be noise alone."
    rate = bins.hits.sum() / bins.weight.sum()
    # Two points are little, unless the event itself is about that rare.
    if error < min(_CLOSE, min(rate, 1 - rate) / 5):
        return f"{scores} are close to what happens: {off}, which is more than noise but small."
    worst = int(np.abs(bins.hits - bins.scores).argmax())
    said, happened = bins.mean_score[worst], bins.observed[worst]
    if _is_of_top_score(found):
        return (
            f"The model is {'over' if said > happened else 'under'}confident: where it is about "
            f"{percent(said)} sure, it is right {percent(happened)} of the time. Its confidence "
            f"is {off}."
        )
    return (
        f"{scores} are {off}, more than noise: where the model says about {percent(said)}, it "
        f"happens {percent(happened)} of the time."
    )


def calibration_view(found: Reliability) -> View:
    bins, summary = found.bins, calibration_sentence(found)
    brier = "of the top score" if found.brier_is_of_top_score else "lower is better"
    cards = [
        Card(
            "Expected calibration error",
            decimal(bins.expected_error),
            [f"noise alone gives about {decimal(found.by_luck)}"] * (found.by_luck >= 0),
            "The gap between probability and outcome in each range, averaged over the items.",
        ),
        Card("Brier score", decimal(found.brier), [brier], "The mean squared error."),
    ]
    picture = Picture(lambda ax: plot_reliability(found, ax), summary, (3.4, 3.6))
    beside = [_table(found)] if np.count_nonzero(bins.weight) <= _MOST_ROWS else []
    return [Lead(summary), Cards(cards), Row([picture, *beside])]


def _table(found: Reliability) -> Table:
    bins = found.bins
    rows = [
        [
            Cell("–".join(formatting.score(edge) for edge in bins.edges[k : k + 2])),
            Cell(formatting.amount(bins.weight[k])),
            Cell(percent(bins.mean_score[k])),
            Cell(percent(bins.observed[k]), hint=" to ".join(map(percent, found.intervals[k]))),
        ]
        for k in np.flatnonzero(bins.weight)
    ]
    return Table(
        ["Score", "Items", "Said", "Right" if _is_of_top_score(found) else "Happened"], rows
    )


def plot_reliability(found: Reliability, ax: Axes | None, name: str | None = None) -> Axes:
    """How often it happens against how likely the model says it is, above the items' spread."""
    from prcbook.display.plots import figures

    bins, filled = found.bins, found.bins.weight > 0
    said, happened = bins.mean_score[filled], bins.observed[filled]
    with figures.drawing(ax, (4.4, 4.4)) as ax:
        earlier = sum(line.get_gid() is not None for line in ax.lines)
        color = theme.SERIES[earlier % len(theme.SERIES)]
        if not earlier:
            ax.plot([0, 1], [0, 1], ":", color=theme.MUTED, linewidth=1.1, label="perfect")
            shares = bins.weight / math.fsum(bins.weight)
            height = _BAR_HEIGHT * shares / shares.max()
            look: dict[str, Any] = {
                "color": theme.UNCLASSIFIED,
                "alpha": 0.3,
                "label": "items, to scale",
            }
            ax.stairs(height, bins.edges, fill=True, **look)
        ax.vlines(said, *found.intervals[filled].T, color=color, linewidth=1, alpha=0.7)
        dashes = theme.DASHES[earlier % len(theme.DASHES)]
        (line,) = ax.plot(said, happened, marker="o", markersize=4, color=color, linestyle=dashes)
        line.set_gid(f"prcbook-reliability-{earlier}")
        whose = "model" if found.label is None else figures.short_name(found.label, 18, 1)
        figures.label_for_legend(line, f"{name or whose} (ECE {decimal(bins.expected_error)})")
        top = _is_of_top_score(found)
        figures.share_axis(ax, "x", "Confidence in the answer" if top else "Predicted probability")
        figures.share_axis(ax, "y", "Share that is right" if top else "Share that happened")
        figures.title(ax, f"Reliability, with {percent(found.confidence_level)} intervals")
        ax.grid(color=theme.GRID, linewidth=0.7)
        figures.legend(ax, loc="upper center", bbox_to_anchor=(0.45, -0.17), ncols=2)
    return ax
