"""Finding the table within a grid of cells: below the titles, above the totals."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from prcbook._utils.errors import InputError
from prcbook._utils.formatting import counted
from prcbook.core.data.names import kind_of
from prcbook.core.data.spelling import fold
from prcbook.reading.formats.margins import BLANK, FRACTION, NUMBER, find_margins
from prcbook.reading.limits import MAX_HEADER_LINE

ItemRows = NDArray[np.intp]

_RULE = r"^\s*(?:[-=:+]{3,})?\s*$"


@dataclass(frozen=True)
class Header:
    """A row's claim to be the header. A greater `strength` is a better claim."""

    row: int
    strength: tuple[int, int, bool]


def find_header(rows: Sequence[Sequence[str]], wanted: Collection[str]) -> Header | None:
    """The first row that best names the `wanted` columns, or else the usual ones."""
    reach = [_reach(row) for row in rows]
    widths = Counter(filter(None, reach))
    if not widths:
        return None
    usual = max(widths, key=lambda width: (widths[width], width))
    asked = {fold(name) for name in wanted}
    best = None
    for at, row in enumerate(rows[:MAX_HEADER_LINE]):
        if not reach[at]:
            continue
        named = len(asked.intersection(map(fold, row))) if asked else 0
        if best and not named and any(FRACTION.fullmatch(cell.strip()) for cell in row):
            continue
        kinds = {
            kind
            for column, cell in enumerate(row)
            if (kind := kind_of(cell)) and not (best and _recurs(rows, at, column))
        }
        claim = Header(at, (named, min(len(kinds), 2), reach[at] >= usual))
        if best is None or claim.strength > best.strength:
            best = claim
        if best.strength == (len(asked), 2, True):
            break
    return best


def _reach(row: Sequence[str]) -> int:
    return next((at for at in range(len(row), 0, -1) if row[at - 1].strip()), 0)


def _recurs(rows: Sequence[Sequence[str]], at: int, column: int) -> bool:
    """A class called "y" or "target" comes up again in its column; a column's name does not."""
    cell = rows[at][column]
    return any(
        len(row) > column and row[column] == cell and row != rows[at] for row in rows[at + 1 :]
    )


def check_header(header: Sequence[str], where: str) -> None:
    cells = [cell.strip() for cell in header if cell.strip()]
    if all(map(NUMBER.fullmatch, cells)) and any(map(FRACTION.fullmatch, cells)):
        raise InputError(
            f"The table has no header: {where} holds numbers. "
            "Give `header=False`, and name the columns by number, from 1."
        )


def numbered(width: int) -> list[str]:
    """The names of columns that have no header."""
    return [str(at + 1) for at in range(width)]


def without_header(columns: Sequence[pa.ChunkedArray]) -> "Body":
    """Every row is an item, even one that reads 1,2. In a lone column, so is a blank one."""
    every = np.arange(len(columns[0]))
    blank = _rows_where(columns, every, lambda _, cells: _matches(cells, BLANK))
    rows = every if len(columns) == 1 and len(blank) < len(every) else np.delete(every, blank)
    return Body(rows, [], list(range(len(columns))), numbered(len(columns)), [])


def title_note(above: Sequence[Sequence[str]], where: str) -> list[str]:
    count = sum(1 for row in above if _reach(row))
    return [f"Skipped {counted(count, 'row')} above the header, which is {where}."] if count else []


@dataclass(frozen=True)
class Body:
    """The rows and columns below a header that hold data; `aside` are rows of units and totals."""

    rows: ItemRows
    aside: list[int]
    columns: list[int]
    header: list[str]
    notes: list[str]


def find_body(
    header: Sequence[str],
    columns: Sequence[pa.ChunkedArray],
    where: Callable[[int], str],
    verbatim: bool = False,
) -> Body:
    """Leave out empty rows and columns, ruled lines, repeated headers, units and totals.

    With `verbatim`, units and totals are set aside, and a last row that could be an item is one.
    """
    filled, again = filled_rows(header, columns, at_top=True)
    notes = [repeats_note(len(again), where(again[0]))] if len(again) else []

    def cells(at: int, start: int, stop: int) -> list[pa.ChunkedArray]:
        return [columns[at].take(filled[start:stop])]

    found = find_margins(header, cells, len(filled), lambda row: where(filled[row]), verbatim)
    aside = [*filled[: found.start].tolist(), *filled[found.stop :].tolist()] if verbatim else []
    rows = filled[found.start : found.stop]
    return Body(rows, aside, found.columns, found.header, [*notes, *found.notes])


def filled_rows(
    header: Sequence[str], columns: Sequence[pa.ChunkedArray], at_top: bool
) -> tuple[ItemRows, ItemRows]:
    """The rows that are not blank, a rule below the header or the header again; and those last."""
    every = np.arange(len(columns[0]))
    keep = np.ones(len(every), dtype=bool)
    keep[_rows_where(columns, every, lambda _, cells: _matches(cells, BLANK))] = False
    if at_top:
        keep[_rows_where(columns, every[:1], lambda _, cells: _matches(cells, _RULE))] = False
    again = _rows_where(
        columns,
        every,
        lambda at, cells: pc.equal(pc.utf8_trim(cells, " \ufeff"), header[at].strip(" \ufeff")),
    )
    keep[again] = False
    return every[keep], again


def repeats_note(count: int, first: str) -> str:
    return f"Skipped {counted(count, 'repeat')} of the header, from {first} on."


def _matches(cells: pa.ChunkedArray, pattern: str) -> pa.ChunkedArray:
    return pc.match_substring_regex(cells, pattern)


def _rows_where(
    columns: Sequence[pa.ChunkedArray],
    rows: ItemRows,
    test: Callable[[int, pa.ChunkedArray], pa.ChunkedArray],
) -> ItemRows:
    """The rows whose every cell passes. Few survive the first column, so this is quick."""
    for at, cells in enumerate(columns):
        if not len(rows):
            break
        chosen = cells if len(rows) == len(cells) else cells.take(rows)
        rows = rows[test(at, chosen).to_numpy()]
    return rows
