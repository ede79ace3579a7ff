"""Fitting a grid to the page: a smaller font first, then a turned page, then several parts."""

from collections.abc import Sequence
from dataclasses import dataclass

from prcbook.reporting.pdf.grid import Grid

# Text areas, in points, that hold on both A4 and Letter with the template's margins.
PAGE_WIDTH, PAGE_HEIGHT = 493.0, 660.0
TURNED_WIDTH, TURNED_HEIGHT = 688.0, 460.0

_TABLE_SIZES = (8.2, 7.6, 7.0, 6.5)
_MATRIX_SIZES = (8.2, 7.6, 7.0, 6.5, 6.0, 5.5, 5.0)
_SPLIT_TABLE_SIZE, _SPLIT_MATRIX_SIZE = 7.0, 5.5
# A shorter table is split instead, since turning would leave most of two pages empty.
_FEWEST_ROWS_TO_TURN = 24
_DENSE_COLUMNS = 9
_COMFORTABLE = 9.0


@dataclass(frozen=True)
class Part:
    """Some of the grid's columns, with the width of each in points."""

    columns: list[int]
    widths: list[float]


@dataclass(frozen=True)
class Fit:
    """`padding` is the space on either side of a cell's content, in ems."""

    parts: list[Part]
    size: float
    padding: float
    room: float
    turned: bool = False


def fit(grid: Grid, room: float, *, can_turn: bool, stretch: bool) -> Fit:
    dense = grid.is_matrix and grid.columns >= _DENSE_COLUMNS
    padding = 0.22 if dense else 0.6
    least, most = _bounds(grid, padding)
    every = list(range(grid.columns))
    pages = [(room, False)]
    if can_turn and grid.rows >= _FEWEST_ROWS_TO_TURN:
        pages.append((TURNED_WIDTH, True))
    sizes = _MATRIX_SIZES if dense else _TABLE_SIZES
    for width, turned in pages:
        for size in sizes:
            if sum(least) * size <= width:
                part = _share(every, least, most, size, width, stretch)
                return Fit([part], size, padding, width, turned)
    size = _SPLIT_MATRIX_SIZE if dense else _SPLIT_TABLE_SIZE
    least = [min(width, room / size) for width in least]
    groups = _split(least, grid.stub or 1, room / size)
    return Fit([_share(g, least, most, size, room, False) for g in groups], size, padding, room)


def _bounds(grid: Grid, padding: float) -> tuple[list[float], list[float]]:
    """The least and the most useful width of each column, in ems."""
    edges = 2 * padding + 0.06
    least, most = [edges] * grid.columns, [edges] * grid.columns
    for cell in sorted(grid.cells, key=lambda cell: cell.columns):
        extent, span = cell.extent, range(cell.column, cell.column + cell.columns)
        narrowest = extent.least
        if cell.row >= grid.header and cell.columns == 1:
            # Text squeezed to a word a line is complete, but nobody can read it.
            narrowest = max(narrowest, min(extent.most, _COMFORTABLE))
        widest = extent.most if cell.columns == 1 else min(extent.most, 2 * _COMFORTABLE)
        for widths, needed in ((least, narrowest), (most, widest)):
            if (lacking := needed + edges - sum(widths[x] for x in span)) > 0:
                for x in span:
                    widths[x] += lacking / len(span)
    if grid.is_matrix:
        square = 2.2 if grid.columns >= _DENSE_COLUMNS else 5.5
        most[grid.stub :] = [max(width, square) for width in most[grid.stub :]]
    return least, list(map(max, least, most))


def _share(
    columns: list[int],
    least: Sequence[float],
    most: Sequence[float],
    size: float,
    room: float,
    stretch: bool,
) -> Part:
    widths = [least[x] * size for x in columns]
    wants = [(most[x] - least[x]) * size for x in columns]
    spare = max(room - sum(widths), 0.0)
    # Modest wants are met in full, so that a column of prose does not make short ones wrap.
    for served, at in enumerate(sorted(range(len(columns)), key=wants.__getitem__)):
        given = min(wants[at], spare / (len(columns) - served))
        widths[at] += given
        spare -= given
    if stretch or spare < 0.25 * room:
        widths = [width + spare / len(widths) for width in widths]
    return Part(columns, widths)


def _split(least: Sequence[float], stub: int, room: float) -> list[list[int]]:
    """Groups of columns, as even as possible, each led by the columns that name the rows."""
    repeated = list(range(stub))
    while repeated and sum(least[x] for x in repeated) > room / 2:
        repeated.pop(0)
    rest = range(stub if len(repeated) == stub else 0, len(least))
    free = room - sum(least[x] for x in repeated)
    if any(least[x] > free for x in rest) or not rest:
        repeated, rest, free = [], range(len(least)), room

    def pack(limit: float) -> list[list[int]]:
        groups: list[list[int]] = [[]]
        used = 0.0
        for x in rest:
            if groups[-1] and used + least[x] > limit:
                groups.append([])
                used = 0.0
            groups[-1].append(x)
            used += least[x]
        return groups

    fewest = len(pack(free))
    tries = (pack(free * step / 40) for step in range(20, 41))
    groups = next(groups for groups in tries if len(groups) <= fewest)
    return [sorted({*(x for x in repeated if x < group[-1]), *group}) for group in groups]
