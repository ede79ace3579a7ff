"""Excel and OpenDocument workbooks, through calamine."""

import io
import re
import zipfile
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from prcbook._utils.errors import InputError, listing, quote
from prcbook.core.data.spelling import fold, spell
from prcbook.reading.formats.error_cells import column_number, error_cells
from prcbook.reading.formats.grid import (
    Header,
    check_header,
    find_body,
    find_header,
    numbered,
    title_note,
    without_header,
)
from prcbook.reading.limits import MAX_HEADER_LINE, MAX_SHEET_CELLS, check_shape
from prcbook.reading.table import Table, make_table

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br=["\']([A-Za-z]{1,7})([0-9]{1,12})["\'][^>/]*>')
_CHUNK = 2**22


def read_workbook(
    raw: bytes, sheet: str | int | None, wanted: Collection[str], verbatim: bool, headed: bool
) -> Table:
    """The table on the chosen sheet, or on the only sheet that looks like predictions."""
    if zipfile.is_zipfile(io.BytesIO(raw)):
        _check_extent(raw)
    with CalamineWorkbook.from_filelike(io.BytesIO(raw)) as book:
        name = _find_sheet(book, wanted) if sheet is None else _named_sheet(book, sheet)
        notes = [f"Read the sheet {quote(name)}."] if len(book.sheet_names) > 1 else []
        first_row, rows = _load(book, name, errors=error_cells(raw, name))
    found = _header(rows, wanted)
    if found is None:
        raise InputError(f"The sheet {quote(name)} is empty. Choose another with `sheet=`.")
    top = found.row if headed else -1
    header = [spell(cell) for cell in rows[top]] if headed else numbered(len(rows[0]))
    header_row = first_row + top
    check_header(header, f"row {header_row}")
    columns = [[row[at] for row in rows[top + 1 :]] for at in range(len(header))]
    spelled = [pa.chunked_array([list(map(spell, cells))], pa.string()) for cells in columns]
    if headed:
        body = find_body(header, spelled, lambda row: f"row {header_row + 1 + row}", verbatim)
    else:
        body = without_header(spelled)
    used = [columns[at] for at in body.columns]
    aside = None
    if body.aside:
        aside = _frame(used, body.aside).set_axis([header_row + 1 + row for row in body.aside])
        aside.columns = pd.Index([header[at] for at in body.columns])
    above = [[spell(cell) for cell in row] for row in rows[: max(top, 0)]]
    items = make_table(
        _frame(used, body.rows.tolist()),
        body.header,
        spelled=True,
        lines=(body.rows + header_row + 1).astype(np.int64),
        notes=[*notes, *title_note(above, f"row {header_row}"), *body.notes],
    )
    return replace(items, aside=aside, headed=headed)


def _frame(columns: list[list[Any]], rows: list[int]) -> pd.DataFrame:
    cells = (pd.Series([_plain(column[row]) for row in rows], dtype=object) for column in columns)
    return pd.DataFrame(dict(enumerate(cells)))


def _plain(cell: object) -> object:
    """A workbook stores every number as a float, and an empty cell as empty text."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    return None if cell == "" else cell


def _check_extent(raw: bytes) -> None:
    """calamine allocates a sheet's whole rectangle, which one far-off cell can make enormous."""
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        for member in archive.namelist():
            if not member.lower().endswith(".xml"):
                continue
            rows = columns = 0
            with archive.open(member) as stream:
                tail = b""
                while chunk := stream.read(_CHUNK):
                    cells = _FILLED_CELL.findall(tail + chunk)
                    tail = chunk[-256:]
                    rows = max([rows, *map(int, {row for _, row in cells})])
                    columns = max([columns, *map(column_number, {name for name, _ in cells})])
                    if rows * columns > MAX_SHEET_CELLS:
                        raise InputError(
                            f"A sheet spans {rows:,} rows and {columns:,} columns; the limit is "
                            f"{MAX_SHEET_CELLS:,} cells. Delete stray cells far from the table, "
                            "or save the sheet as CSV."
                        )


def _load(
    book: CalamineWorkbook,
    name: str,
    most: int | None = None,
    errors: Mapping[tuple[int, int], str] | None = None,
) -> tuple[int, list[list[Any]]]:
    """The number of the sheet's first filled row, and the rows from there on."""
    sheet = book.get_sheet_by_name(name)
    check_shape(sheet.height, sheet.width, MAX_SHEET_CELLS)
    top, left = (at + 1 for at in sheet.start or (0, 0))
    rows: list[list[Any]] = sheet.to_python(nrows=most)
    for (row, column), text in (errors or {}).items():
        rows[row - top][column - left] = text
    return top, rows


def _header(rows: list[list[Any]], wanted: Collection[str]) -> Header | None:
    return find_header([list(map(spell, row)) for row in rows[: 2 * MAX_HEADER_LINE]], wanted)


def _named_sheet(book: CalamineWorkbook, sheet: str | int) -> str:
    names = book.sheet_names
    matches = [name for name in names if fold(name) == fold(str(sheet))]
    if matches and isinstance(sheet, str):
        return matches[0]
    if str(sheet).isdecimal() and 1 <= int(sheet) <= len(names):
        return names[int(sheet) - 1]
    raise InputError(
        f"There is no sheet {quote(sheet)}. Give `sheet=` one of {listing(names)}, "
        "or its position counted from 1."
    )


def _find_sheet(book: CalamineWorkbook, wanted: Collection[str]) -> str:
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    shown = [each for each in sheets if each.visible == SheetVisibleEnum.Visible]
    names = [each.name for each in shown or sheets]
    if len(names) == 1:
        return names[0]
    strengths = {}
    for name in names:
        if found := _header(_load(book, name, 2 * MAX_HEADER_LINE)[1], wanted):
            strengths[name] = found.strength[:2]
    if not strengths:
        raise InputError("The workbook is empty. Check the step that wrote it.")
    best = [name for name, strength in strengths.items() if strength == max(strengths.values())]
    if len(best) > 1:
        raise InputError(
            f"Several sheets could hold the predictions: {listing(best)}. Choose with `sheet=`."
        )
    return best[0]
