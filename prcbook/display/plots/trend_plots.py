"""Figures, shares and volume, period by period."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from prcbook.core.metrics.query import Query
from prcbook.display import theme
from prcbook.display.plots import figures
from prcbook.uncertainty.trends.alarms import Alarm
from prcbook.uncertainty.trends.history import History

_SIZE = (7.0, 2.8)
_MOST_CLASSES = 4
_PERCENT = FuncFormatter(lambda share, _: f"{round(100 * share, 4):g}%")


def plot_figure(history: History, figure: Query, alarms: Sequence[Alarm], ax: Axes | None) -> Axes:
    """One figure with its interval and its floor. A hollow dot is a period with a mark."""
    periods, places = history.periods, np.arange(len(history.periods))
    found = [period.estimate(figure) for period in periods]
    values = np.array([one.value for one in found])
    low, high = np.array([one.interval(history.confidence_level) for one in found]).T
    is_marked = np.array([bool(period.marks) for period in periods]) & ~np.isnan(values)
    is_labelled = np.array([period.is_labelled for period in periods])
    own = [alarm for alarm in alarms if alarm.requirement.query.key == figure.key]
    with figures.drawing(ax, _SIZE) as ax:
        line = np.where(is_labelled, values, np.nan)
        ax.plot(places, line, ".-", color=theme.RIGHT, linewidth=1.2, markersize=4)
        ax.vlines(places, low, high, theme.RIGHT, alpha=0.3, linewidth=min(4, 110 / len(places)))
        if is_marked.any():
            look: Any = {"color": theme.MUTED, "markerfacecolor": "white", "markersize": 4.5}
            ax.plot(places[is_marked], values[is_marked], "o", label="incomplete or small", **look)
        adjusted = history.adjusted
        if adjusted and adjusted[0].key == figure.key and history.changes.shares:
            usual = np.where(is_labelled, adjusted[1], np.nan)
            ax.plot(places, usual, ":", color=theme.INK, linewidth=1.1, label="at usual shares")
        bounds = {
            alarm.requirement.bound: "ceiling" if alarm.is_ceiling else "floor" for alarm in own
        }
        if not own and figure.key in history.targets:
            bounds = {history.targets[figure.key]: "target"}
        for bound, name in bounds.items():
            label = f"{name} {figure.format(bound)}"
            ax.axhline(bound, color=theme.WRONG, linestyle="--", linewidth=1, label=label)
        for at in (alarm.raised for alarm in own if alarm.raised is not None):
            ax.axvspan(at - 0.5, len(places), color=theme.WRONG, alpha=0.1, lw=0, label="alarm")
        if figure.format(0.5).endswith("%"):
            ax.yaxis.set_major_formatter(_PERCENT)
        _finish(ax, history, figure.title)
    return ax


def plot_shares(history: History, ax: Axes | None) -> Axes:
    """The true shares of the largest classes, and the flagged and reviewed shares."""
    periods, positive = history.periods, history.like.pos_label
    lines = [
        (
            figures.short_name(label, 12, 1),
            [one.class_share(label) if one.is_labelled else np.nan for one in periods],
        )
        for label in history.labels[:_MOST_CLASSES]
    ]
    if positive is not None and history.has_decisions:
        lines.append(("flagged", [period.given_share(positive) for period in periods]))
    if history.reviews:
        lines.append(("reviewed", [period.reviewed_share for period in periods]))
    with figures.drawing(ax, _SIZE) as ax:
        for at, (name, shares) in enumerate(lines):
            dashes = theme.DASHES[at % len(theme.DASHES)]
            (line,) = ax.plot(
                shares, color=theme.SERIES[at], linestyle=dashes, lw=1.2, marker=".", ms=2.5
            )
            figures.label_for_legend(line, name)
        ax.set_ylim(bottom=0)
        ax.yaxis.set_major_formatter(_PERCENT)
        _finish(ax, history, "Share of items")
    return ax


def plot_volume(history: History, ax: Axes | None) -> Axes:
    """The items of each period, with those that await a label on top."""
    volume, waiting = np.array([(one.volume, one.waiting) for one in history.periods]).T
    edges = np.arange(len(volume) + 1) - 0.5
    with figures.drawing(ax, _SIZE) as ax:
        if waiting.any():
            look: Any = {"facecolor": "white", "edgecolor": theme.MUTED, "hatch": "////", "lw": 0}
            ax.stairs(
                volume, edges, baseline=volume - waiting, fill=True, label="unlabelled", **look
            )
        ax.stairs(volume - waiting, edges, fill=True, color=theme.UNCLASSIFIED, alpha=0.6)
        ax.set_ylim(0, 1.05 * max(volume.max(), 1))
        ax.yaxis.set_major_formatter(FuncFormatter(lambda count, _: f"{count:,.10g}"))
        _finish(ax, history, "Items")
    return ax


def _finish(ax: Axes, history: History, label: str) -> None:
    names = [figures.short_name(period.key, 20, 1) for period in history.periods]
    inches = ax.get_position().width * ax.figure.bbox.width / ax.figure.dpi
    room = max(int(inches / (0.075 * max(map(len, names)) + 0.25)), 2)
    ticks = range(0, len(names), -(-len(names) // room))
    ax.set_xticks(ticks, [names[at] for at in ticks])
    ax.set_xlim(-0.5, len(names) - 0.5)
    ax.set_xlabel(history.noun.capitalize())
    ax.set_ylabel(label)
    ax.locator_params(axis="y", nbins=5)
    ax.grid(axis="y", color=theme.GRID, linewidth=0.7)
    columns = 4 if inches > 4 else 3
    figures.legend(
        ax, loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0, ncols=columns, columnspacing=1
    )
