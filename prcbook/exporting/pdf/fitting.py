"""Fitting a grid to the page: a smaller font first, then a turned page, then several parts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import hypot

from prcbook.exporting.pdf.grid import Grid

# Text areas, in points, that hold on both A4 and Letter with the template's margins.
PAGE_WIDTH, PAGE_HEIGHT = 493.0, 660.0
TURNED_WIDTH, TURNED_HEIGHT = 688.0, 460.0

_TABLE_SIZES = (9.0, 8.5, 8.0, 7.5, 7.0)
_MATRIX_SIZES = (*_TABLE_SIZES, 6.5, 6.0, 5.5)
_SPLIT_TABLE_SIZE, _SPLIT_MATRIX_SIZE = 8.0, 6.0
# A shorter table is split instead, since turning would leave most of two pages empty.
_FEWEST_ROWS_TO_TURN = 24
_DENSE_COLUMNS = 9
_COMFORTABLE = 9.5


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


@dataclass(frozen=True)
class _Needs:
    """For each column, in ems: the least and the most useful width, and the bulk of its text."""

    least: list[float]
    most: list[float]
    text: list[float]


def fit(grid: Grid, room: float, *, can_turn: bool, stretch: bool) -> Fit:
    dense, padding = _is_dense(grid), _padding(grid)
    needs = _needs(grid, padding)
    every = list(range(grid.columns))
    pages = [(room, False)]
    if can_turn and grid.rows >= _FEWEST_ROWS_TO_TURN:
        pages.append((TURNED_WIDTH, True))
    sizes = _MATRIX_SIZES if dense else _TABLE_SIZES
    for width, turned in pages:
        for size in sizes:
            if sum(needs.least) * size <= width:
                part = _share(every, needs, size, width, stretch)
                return Fit([part], size, padding, width, turned)
    size = _SPLIT_MATRIX_SIZE if dense else _SPLIT_TABLE_SIZE
    needs = replace(needs, least=[min(width, room / size) for width in needs.least])
    groups = _split(needs.least, grid.stub or 1, room / size)
    return Fit([_share(group, needs, size, room, False) for group in groups], size, padding, room)


def span(grid: Grid) -> tuple[float, float]:
    """The least width, in points, at which the grid reads well, and the most that it can use."""
    needs = _needs(grid, _padding(grid))
    return sum(needs.least) * _TABLE_SIZES[2] + 1, sum(needs.most) * _TABLE_SIZES[0] + 1


def _is_dense(grid: Grid) -> bool:
    return grid.is_matrix and grid.columns >= _DENSE_COLUMNS


def _padding(grid: Grid) -> float:
    return 0.22 if _is_dense(grid) else 0.55


def _needs(grid: Grid, padding: float) -> _Needs:
    edges = 2 * padding + 0.06
    least, most = [edges] * grid.columns, [edges] * grid.columns
    text = [1.0] * grid.columns
    for cell in sorted(grid.cells, key=lambda cell: cell.columns):
        extent, across = cell.extent, range(cell.column, cell.column + cell.columns)
        narrowest = extent.least
        if cell.columns == 1 and not grid.is_matrix:  # A matrix's columns grow alike.
            text[cell.column] = hypot(text[cell.column], extent.most)
        if cell.row >= grid.header and cell.columns == 1:
            # Text squeezed to a word a line is complete, but nobody can read it.
            narrowest = max(narrowest, min(extent.most, _COMFORTABLE))
        elif cell.columns == 1:
            # A heading may take two lines, except the short one above the row names.
            narrowest = max(narrowest, min(extent.most * (0.62 if cell.column else 1), 6.0))
        widest = extent.most if cell.columns == 1 else min(extent.most, 2 * _COMFORTABLE)
        for widths, needed in ((least, narrowest), (most, widest)):
            if (lacking := needed + edges - sum(widths[x] for x in across)) > 0:
                for x in across:
                    widths[x] += lacking / len(across)
    if grid.is_matrix:
        square = 2.6 if _is_dense(grid) else 5.0
        most[grid.stub :] = [max(width, square) for width in most[grid.stub :]]
    return _Needs(least, list(map(max, least, most)), text)


def _share(columns: list[int], needs: _Needs, size: float, room: float, stretch: bool) -> Part:
    """Widths in proportion to the columns' text, within their bounds, which keeps rows low."""

    def at(rate: float) -> list[float]:
        return [
            size * max(min(rate * needs.text[x], needs.most[x]), needs.least[x]) for x in columns
        ]

    low, high = 0.0, max(needs.most)
    for _ in range(30):
        middle = (low + high) / 2
        low, high = (middle, high) if sum(at(middle)) <= room else (low, middle)
    widths = at(low)
    spare = max(room - sum(widths), 0.0)
    extra = spare / len(widths)
    if not stretch and spare > 0.25 * room:
        extra = min(extra, size)
    return Part(columns, [width + extra for width in widths])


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
