"""Pictures with a row for each class: the confusion matrix, and precision beside recall."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from prcbook._utils import formatting
from prcbook._utils.types import Label
from prcbook.core.tally.counts import Counts, divide
from prcbook.display import sizes, theme
from prcbook.display.matrix import Matrix
from prcbook.display.plots import figures, heat_maps

_MOST_NUMBERED = 30
_MOST_NAMED = 60


def matrix_size(matrix: Matrix) -> tuple[float, float]:
    side = min(10.0, 2.9 + 0.26 * len(matrix.labels))
    return side + 0.6, side


def plot_matrix(matrix: Matrix, ax: Axes | None) -> Axes:
    """A heat map in the colours of the HTML table."""
    size, width = len(matrix.labels), len(matrix.labels) + matrix.abstains
    cells = replace(matrix.strengths.where(matrix.strengths.columns < width), shape=(size, width))
    palette = np.array([*map(to_rgb, (theme.RIGHT, theme.WRONG, theme.UNCLASSIFIED))])
    outcomes = (cells.rows != cells.columns).astype(np.intp) + (cells.columns == size)
    colors = heat_maps.pixels(cells, palette[outcomes], 0.07 + 0.5 * cells.values)
    with figures.drawing(ax, matrix_size(matrix)) as ax:
        if size <= _MOST_NAMED:
            edges = [np.arange(length + 1) - 0.5 for length in (width, size)]
            ax.pcolormesh(*edges, colors, edgecolors="white", linewidth=1)
            _name_axes(ax, matrix)
        else:
            heat_maps.show(ax, colors, cells.shape)
        ax.set_ylim(size - 0.5, -0.5)
        for true, given in np.ndindex(size, width) if size <= _MOST_NUMBERED else ():
            text, detail = matrix.texts(true, given)
            if text:
                text = f"{text}\n{detail}" if detail else text
                points = 10 if size <= 6 else 7.5 if size <= 15 else 6.5
                ax.text(given, true, text, ha="center", va="center", size=points, color=theme.INK)
        ax.spines[:].set_visible(False)
        ax.set(xlabel="Predicted class", ylabel="True class")
        figures.title(ax, matrix.caption)
    return ax


def _name_axes(ax: Axes, matrix: Matrix) -> None:
    names = [figures.short_name(label, 20, 1) for label in matrix.labels]
    across = [*names, "unable to\nclassify"] if matrix.abstains else names
    turned = len(across) * max(map(len, names)) > 40
    slant = {"rotation": 60, "ha": "right", "rotation_mode": "anchor"} if turned else {}
    ax.set_xticks(range(len(across)), across, minor=False, **slant)
    ax.set_yticks(range(len(names)), names)
    ax.tick_params(length=0, labelcolor=theme.INK)


def plot_classes(
    labels: Sequence[Label],
    counts: Counts,
    ax: Axes | None,
    most: int = sizes.MOST_ROWS,
    overall: bool = False,
) -> Axes:
    """Precision and recall of each class, the weakest on top. `overall` recall is of all items."""
    recall = "recall"
    if counts.unclassified_positives.any():
        recall = "recall of all items" if overall else "recall of classified items"
    rates = {
        "precision": divide(counts.tp, counts.predicted),
        recall: divide(counts.tp, counts.support if overall else counts.actual),
    }
    weakest = np.argsort(np.minimum(*np.nan_to_num(list(rates.values()))), kind="stable")
    shown = weakest[counts.occurs[weakest]][:most]
    places = np.arange(len(shown))
    with figures.drawing(ax, sizes.rows_size(len(labels))) as ax:
        ax.hlines(places, *(rate[shown] for rate in rates.values()), color="#B9C0C8", zorder=1)
        for (name, rate), shape, color in zip(rates.items(), "os", theme.SERIES, strict=False):
            size = 7.5 if shape == "o" else 5
            ax.plot(rate[shown], places, shape, color=color, markersize=size, label=name)
        names = [
            f"{figures.short_name(labels[k], 24, 1)} ({formatting.amount(counts.support[k])})"
            for k in shown
        ]
        ax.set_yticks(places, names)
        ax.set_ylim(len(shown) - 0.4, -0.6)
        some = f"The {len(shown)} weakest classes" if len(shown) < len(labels) else "Class"
        ax.set_ylabel(f"{some} (items)")
        figures.share_axis(ax, "x", "Precision and recall")
        ax.grid(color=theme.GRID, linewidth=0.7)
        figures.legend(ax, loc="lower right", bbox_to_anchor=(1, 1), ncols=2)
    return ax
