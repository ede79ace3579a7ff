"""A price that differs by item: a column of the user's table, or an array."""

import hashlib
import re
import unicodedata
from numbers import Number
from typing import Any

import numpy as np

from prcbook._utils.errors import InputError, quote
from prcbook._utils.formatting import counted
from prcbook._utils.types import Array
from prcbook.core.data.items import ItemRows
from prcbook.core.data.numbers import as_numbers
from prcbook.core.data.origin import Origin
from prcbook.core.data.slicing import named_column

LARGEST = 1e100
# An amount by its decimal mark. The other mark may group thousands, or lakhs.
_AMOUNTS = {
    mark: re.compile(
        rf"[-+]?(?:[1-9]\d{{0,2}}(?:[{group}]\d\d)*(?:[{group}]\d{{3}})+|\d+|(?=[{mark}]\d))"
        rf"(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?"
    )
    for mark, group in (".,", ",.")
}


class PriceArray:
    """A read-only copy of one price for each row. Two are equal if their values are."""

    def __init__(self, values: Any, name: str) -> None:
        self.values = as_numbers(values, f"The cost `{name}=`", Origin()).astype(np.float64)
        if self.values.ndim != 1:
            raise InputError(f"The cost `{name}=` must have one price for each row, in one column.")
        self.values.flags.writeable = False
        self.digest = hashlib.sha256(self.values.data).hexdigest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PriceArray) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"<{counted(len(self.values), 'price')}>"


def prices_for(price: str | PriceArray, name: str, rows: ItemRows) -> Array:
    """The price of each of these rows, for the outcome `name`."""
    if isinstance(price, str):
        what, values = f"The cost column {quote(price)}", _column(price, rows)
    else:
        what, values = f"The cost `{name}=`", price.values
        size, places = len(rows.truth), rows.row_numbers
        # An array may also cover the rows that were dropped on reading.
        if places is not None and places.max() < len(values) == size + rows.origin.dropped > size:
            values = values[places]
        elif len(values) != size:
            raise InputError(
                f"{what} has {counted(len(values), 'price')} for {counted(size, 'row')}. Give one "
                "for each row, or the name of a column, which also fits slices and other data."
            )
    if not -LARGEST < values.min() <= values.max() < LARGEST:
        unusable = ~(np.abs(values) < LARGEST)
        row = int(unusable.argmax())
        where = rows.origin.where(row if rows.row_numbers is None else int(rows.row_numbers[row]))
        problem = "missing or not a number" if np.isnan(values[row]) else "infinite"
        raise InputError(
            f"{what} is {problem} at {where} ({counted(unusable.sum(), 'such row')} in all). "
            "Fill in a number, with 0 where nothing is at stake, or remove those rows."
        )
    return values


def rows_within(part: ItemRows, whole: ItemRows) -> Array | slice:
    """Where the rows of a slice stand among the rows that it was cut from."""
    if part.row_numbers is None or len(part.truth) == len(whole.truth):
        return slice(None)
    if whole.row_numbers is None:
        return part.row_numbers
    return np.searchsorted(whole.row_numbers, part.row_numbers)


def _column(name: str, rows: ItemRows) -> Array:
    column = named_column(rows.data, name)
    if column.dtype.kind in "biuf":
        values = column.to_numpy(np.float64, na_value=np.nan)
    else:
        # The decimal mark is settled on the whole column, so that every slice agrees.
        codes, cells = column.factorize()
        values = np.append(_amounts(list(cells), name, rows.origin), np.nan)[codes]
    return np.asarray(values if rows.data_rows is None else values[rows.data_rows])


def _amounts(cells: list[Any], name: str, origin: Origin) -> Array:
    """Numbers from cells such as "$1,234.50" or "1 234,50 €"; NaN for any other text."""
    texts = {k: _bare(cell) for k, cell in enumerate(cells) if isinstance(cell, str)}

    def read(mark: str) -> Array:
        values = np.array([x if isinstance(x, Number) else np.nan for x in cells], np.float64)
        for k, text in texts.items():
            if _AMOUNTS[mark].fullmatch(text):
                values[k] = float(text.replace(",."[mark == ","], "").replace(",", "."))
        return values

    if mark := origin.options.get("decimal"):
        return read(str(mark))
    points, commas = read("."), read(",")
    lead = np.isnan(commas).sum() - np.isnan(points).sum()
    if not lead and (unclear := np.abs(points - commas) > 0).any():
        raise InputError(
            f"The cost column {quote(name)} has {quote(cells[unclear.argmax()])}, where the mark "
            "could be a decimal one or group thousands. Say which character is the decimal mark "
            "with `decimal=`."
        )
    return commas if lead < 0 else points


def _bare(text: str) -> str:
    """Without currency signs, and without the spaces or apostrophes that group thousands."""
    kept = (x for x in text if unicodedata.category(x) not in ("Sc", "Zs") and x not in "'\u2019")
    return "".join(kept).replace("\u2212", "-")
