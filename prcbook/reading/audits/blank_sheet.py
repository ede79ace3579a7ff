"""The sheet that an audit sends out to be labelled."""

import io
import json
from dataclasses import dataclass, replace
from datetime import date, time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from prcbook._utils.errors import InputError
from prcbook._utils.types import Array
from prcbook.core.data.spelling import fold
from prcbook.reading import writing
from prcbook.reading.audits.labelled_sheet import OPTIONS, STRATUM, TRUTH, WEIGHT
from prcbook.reading.audits.pool import ScoredPool
from prcbook.reading.own_table import users_table

_LONGEST_NUMBER = 10**15
_LONGEST_CELL = 32_767
_WIDTHS = 12, 60


@dataclass(frozen=True, eq=False)
class BlankSheet:
    """Some `rows` of a pool, with the name and the weight of each one's stratum."""

    source: ScoredPool
    rows: Array
    strata: Array
    weights: Array

    def to_frame(self, as_written: bool = False) -> pd.DataFrame:
        """The user's columns and index, and then the audit's. A CSV's cells can stay text."""
        table, rows = self.source.table, self.source.rows[self.rows]
        if table.original is not None:
            frame = table.original.iloc[rows]
        elif as_written and table.sep is not None:
            frame = table.frame.iloc[rows].set_axis(list(table.header), axis=1)
        else:
            some = replace(table, frame=table.frame.iloc[rows].reset_index(drop=True))
            frame = users_table(some).set_axis(rows)
        added: dict[str, Any] = {TRUTH: None, STRATUM: self.strata, WEIGHT: self.weights}
        if self.source.options:
            added[OPTIONS] = json.dumps(self.source.options, ensure_ascii=False)
        return frame.loc[:, [fold(str(name)) != TRUTH for name in frame.columns]].assign(**added)

    def content(self, path: Path) -> bytes:
        """As CSV, TSV or Excel, by the file's name."""
        table, suffix = self.source.table, check_format(path)
        frame = self.to_frame(as_written=suffix != ".xlsx")
        # Without it, a labeller could not tell which item a row of bare scores is.
        if table.original is not None or len(table.columns) == len(self.source.scored):
            frame = frame.reset_index(allow_duplicates=True)
        if suffix == ".xlsx":
            if OPTIONS in frame and len(frame[OPTIONS].iloc[0]) > _LONGEST_CELL:
                raise InputError(
                    "This policy and its classes are too long for a cell of a workbook. Save the "
                    "sheet as .csv."
                )
            return _workbook(frame)
        if table.sep == ";" and any("," in str(x) for x in frame[self.source.scored[0]]):
            frame[WEIGHT] = [repr(weight).replace(".", ",") for weight in self.weights.tolist()]
        content = writing.table_bytes(frame, path, ";" if table.sep == ";" else None)
        # Excel takes a file without the byte order mark for the local code page.
        return content if content.isascii() else b"\xef\xbb\xbf" + content


def check_format(path: Path) -> str:
    """The suffix of a file that a spreadsheet opens."""
    if (suffix := path.suffix.lower()) not in (*writing.SEPARATORS, ".xlsx"):
        raise InputError(f"Cannot write a sheet as {path.name}. End it in .csv, .tsv or .xlsx.")
    return suffix


def _workbook(frame: pd.DataFrame) -> bytes:
    from openpyxl import Workbook

    book, content = Workbook(), io.BytesIO()
    sheet = book.create_sheet("audit")
    book.remove(book.worksheets[0])
    sheet.freeze_panes = "A2"
    for column, (name, cells) in enumerate(frame.items(), 1):
        values = [_cell(value) for value in (str(name), *writing.values_of(cells))]
        for row, value in enumerate(values, 1):
            cell = sheet.cell(row, column, value)
            if isinstance(value, str):
                cell.data_type = "s"  # Never a formula.
            elif name == TRUTH:
                cell.number_format = "@"  # A class such as 007 or 1-2 stays as it is typed.
        width = np.clip(max(len(str(value)) for value in values) + 2, *_WIDTHS)
        sheet.column_dimensions[sheet.cell(1, column).column_letter].width = int(width)
    book.save(content)
    return content.getvalue()


def _cell(value: Any) -> Any:
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    if isinstance(value, date | time) and value is not pd.NaT:
        return str(value) if getattr(value, "tzinfo", None) else value
    value = writing.plain_cell(value)
    if isinstance(value, int) and abs(value) >= _LONGEST_NUMBER:
        return str(value)
    return ILLEGAL_CHARACTERS_RE.sub(" ", value) if isinstance(value, str) else value
