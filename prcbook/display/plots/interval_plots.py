"""Figures as dots with their intervals, one to a row."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from prcbook.display import theme
from prcbook.display.plots import figures
from prcbook.display.sizes import dots_size

_LOOKS = {
    "plain": (theme.INK, "o"),
    "right": (theme.RIGHT, "^"),
    "wrong": (theme.WRONG, "v"),
    "unclassified": (theme.UNCLASSIFIED, "o"),
}


@dataclass(frozen=True)
class Dot:
    name: str
    value: float
    interval: tuple[float, float]
    tone: theme.Tone = "plain"


def plot_dots(
    dots: Sequence[Dot], reference: tuple[float, str], label: str, as_percent: bool, ax: Axes | None
) -> Axes:
    """The first dot is on top, and a named line marks the value to compare them with."""
    with figures.drawing(ax, dots_size(len(dots))) as ax:
        for place, dot in enumerate(dots):
            color, marker = _LOOKS[dot.tone]
            face = "white" if dot.tone == "unclassified" else color
            ax.plot(dot.interval, [place, place], color=color, linewidth=1.5)
            ax.plot([dot.value], [place], marker, color=color, markerfacecolor=face, markersize=6)
        if not np.isnan(reference[0]):
            ax.axvline(reference[0], color=theme.MUTED, linestyle=":", label=reference[1], zorder=1)
        ax.set_yticks(range(len(dots)), [figures.short_name(dot.name, 30, 1) for dot in dots])
        ax.set_ylim(len(dots) - 0.4, -0.6)
        ax.tick_params(axis="y", length=0, labelcolor=theme.INK)
        if as_percent:
            ax.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{round(100 * x, 4):g}%"))
        ax.set_xlabel(label)
        ax.grid(axis="x", color=theme.GRID, linewidth=0.7)
        figures.legend(ax, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)
    return ax
