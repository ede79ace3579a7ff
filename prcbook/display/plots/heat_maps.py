"""The pixels of a heat map, from the occupied cells of a matrix."""

import numpy as np
from matplotlib.axes import Axes

from prcbook._utils.types import Array
from prcbook.core.tally.confusion import SparseTable

_MOST_PIXELS = 400


def pixels(cells: SparseTable, colors: Array, opacity: Array) -> Array:
    """Each occupied cell in its colour, on white.

    Where a picture cannot show every cell, a pixel takes the most opaque of its block. An average
    would fade to white.
    """
    height, width = (min(side, _MOST_PIXELS) for side in cells.shape)
    places = cells.rows * height // cells.shape[0] * width + cells.columns * width // cells.shape[1]
    order = np.argsort(-opacity, kind="stable")
    shown = order[np.unique(places[order], return_index=True)[1]]
    image = np.ones((height * width, 3), np.float32)
    image[places[shown]] = 1 - (1 - colors[shown]) * opacity[shown, None]
    return image.reshape(height, width, 3)


def show(ax: Axes, image: Array, shape: tuple[int, int]) -> None:
    """Draw the pixels on axes that count classes."""
    extent = (-0.5, shape[1] - 0.5, shape[0] - 0.5, -0.5)
    ax.imshow(image, aspect="auto", interpolation="nearest", extent=extent)
