"""Numbers as people write them: decimal commas, grouped thousands, percentages."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from prcbook._utils.errors import InputError, quote
from prcbook.reading.table import PERCENT_HEADING, Table

_FORM = (
    r"^[+-]?(?:(?:\d+{0}?\d*|{0}\d+)(?:[eE][+-]?\d+)?|[1-9]\d{{0,2}}(?:{1}\d{{3}})+(?:{0}\d+)?)$"
)
WITH_POINT = _FORM.format(r"\.", ",")
WITH_COMMA = _FORM.format(",", r"\.")
SPACED = r"^[+-]?[1-9]\d{0,2}(?:[ '’]\d{3})+(?:[.,]\d+)?$"
# One number as an array or a tensor prints it: [0.9], [[0.9]] or tensor(0.9, device='cuda:0').
_INNER = r"\s*([-+]?[\d.]*[\d.](?:[eE][-+]?\d+)?)\s*"
_BOXED = (
    rf"^(?:\[+{_INNER}\]+|"
    rf"(?:tensor|array|np\.float\d+)\(\[*{_INNER}\]*(?:, *[a-z_]+=[^,]*)*\))$"
)
_NUMBER_TYPES = (int, float, Decimal, np.integer, np.floating, np.bool_)

Mask = NDArray[np.bool_]


def _matches(text: pa.Array, pattern: str) -> Mask:
    return np.asarray(pc.match_substring_regex(text, pattern).to_numpy(zero_copy_only=False))


@dataclass(frozen=True)
class _Spellings:
    """Each cell of a text column, and which decimal marks it makes sense with."""

    text: pa.Array
    percent: Mask
    with_point: Mask
    with_comma: Mask

    @classmethod
    def of(cls, text: pa.Array) -> "_Spellings":
        if not pc.all(pc.string_is_ascii(text)).as_py():
            # Superscripts would fold into plain digits and turn 10² into 102.
            text = pc.replace_substring_regex(text, r"\p{No}", "?")
            text = pc.replace_substring(pc.utf8_normalize(text, "NFKC"), "−", "-")
        text = pc.utf8_trim(pc.utf8_trim_whitespace(text), "\0\u200b\ufeff")
        if _matches(text, r"[\])]$").any():
            text = pc.replace_substring_regex(text, _BOXED, r"\1\2")
        percent = _matches(text, "%$")
        if percent.any():
            text = pc.replace_substring_regex(text, r"\s*%$", "")
        if (spaced := _matches(text, SPACED)).any():
            text = pc.if_else(spaced, pc.replace_substring_regex(text, "[ '’]", ""), text)
        return cls(text, percent, _matches(text, WITH_POINT), _matches(text, WITH_COMMA))

    def either(self, mark: str) -> Mask:
        """Cells like 1,234, whose mark may be a decimal one or may group thousands."""
        return self.with_point & self.with_comma & _matches(self.text, re.escape(mark))

    def values(self, decimal: str) -> NDArray[np.float64]:
        commas = self.with_comma & (~self.with_point | (decimal == ","))
        text = pc.replace_substring(self.text, ",", "")
        if commas.any():
            swapped = pc.replace_substring(pc.replace_substring(self.text, ".", ""), ",", ".")
            text = pc.if_else(commas, swapped, text)
        readable = self.with_point | self.with_comma
        if self.percent.any():
            # Moving the point in the text keeps 7.1% equal to 0.071; dividing by 100 would not.
            readable &= ~(self.percent & _matches(text, "[eE]"))
            text = pc.if_else(self.percent, pc.replace_substring_regex(text, "$", "e-2"), text)
        text = pc.if_else(readable, text, pa.scalar("nan", text.type))
        return np.array(text.cast(pa.float64()))


def split_cells(cells: "pd.Series[Any]") -> tuple[NDArray[Any] | None, pa.Array | None]:
    """A column's real numbers (NaN elsewhere) and its text ("" elsewhere); None if it has none."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        cells = cells.astype(object)
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "biuf":
        return cells.to_numpy(), None
    if cells.dtype.kind in "biuf":
        single = cells.dtype.kind == "f" and getattr(cells.dtype, "itemsize", 8) == 4
        return cells.to_numpy(dtype=np.float32 if single else np.float64, na_value=np.nan), None
    if cells.dtype != object and pd.api.types.is_string_dtype(cells.dtype):
        text = pa.array(cells, pa.large_string(), from_pandas=True).fill_null("")
        return None, text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text
    items = cells.tolist()
    numbers = np.array([_as_float(item) for item in items], dtype=np.float64)
    if not any(isinstance(item, str) for item in items):
        return numbers, None
    return numbers, pa.array([x if isinstance(x, str) else "" for x in items], pa.large_string())


def _as_float(item: Any) -> float:
    if isinstance(item, list | tuple) and len(item) == 1:
        item = item[0]
    try:
        return float(item) if isinstance(item, _NUMBER_TYPES) else np.nan
    except (OverflowError, ValueError):
        return np.nan


def plain_floats(text: pa.Array) -> NDArray[np.float64] | None:
    """The nearest float to each cell, if all are spelled as a program would."""
    try:
        text.slice(0, 64).cast(pa.float64())  # a failing cast is slow, so fail on a few
        return np.asarray(text.cast(pa.float64()).to_numpy(zero_copy_only=False))
    except pa.ArrowInvalid:
        return None


def spelled_numbers(texts: list[str], decimal: str) -> NDArray[np.float64]:
    """The number that each text spells with this decimal mark, or NaN.

    >>> spelled_numbers(["1,234", "7.1%", "?"], ",").tolist()
    [1.234, 0.071, nan]
    """
    return _Spellings.of(pa.array(texts, pa.large_string())).values(decimal)


def rough_numbers(cells: "pd.Series[Any]") -> NDArray[np.float64]:
    """Numbers good enough to tell what a column is for. Never raises; NaN where unreadable."""
    numbers, text = split_cells(cells)
    if text is not None:
        parsed = plain_floats(text)
        if parsed is None:
            spellings = _Spellings.of(text)
            parsed = spellings.values("," if spellings.either(",").any() else ".")
        numbers = parsed if numbers is None else np.where(np.isnan(numbers), parsed, numbers)
    values = np.asarray(numbers, dtype=np.float64)
    return values / 100 if PERCENT_HEADING.search(str(cells.name)) and _over_one(values) else values


def _over_one(values: NDArray[Any]) -> bool:
    return bool((np.abs(values) > 1).any())


class NumberReader:
    """Reads the numeric columns of one table, which share a decimal mark."""

    def __init__(self, table: Table, columns: Iterable[str], decimal: str | None) -> None:
        self._table = table
        self._columns = list(columns)
        self._decimal = decimal
        self.percent_columns: list[str] = []

    def read(self, column: str, *, whole: bool = False) -> NDArray[Any]:
        """The column's numbers, NaN where a cell is empty or unreadable."""
        numbers, text = split_cells(self._table.frame[column])
        marked = np.zeros(len(self._table.frame), dtype=bool)
        if text is not None:
            parsed = self._plain(text, whole)
            if parsed is None:
                spellings = _Spellings.of(text)
                parsed = spellings.values(self._mark_for(column, spellings, whole))
                marked = spellings.percent
            numbers = parsed if numbers is None else np.where(np.isnan(numbers), parsed, numbers)
        assert numbers is not None
        if marked.any():
            self._check_percent_signs(column, numbers, marked)
        elif PERCENT_HEADING.search(column) and any(map(_over_one, self._percent_siblings)):
            self.percent_columns.append(column)
            return np.array([float(Decimal(repr(x)).scaleb(-2)) for x in numbers.tolist()])
        return numbers

    def decimal_mark(self, column: str, *, whole: bool = False) -> str:
        """The mark by which `read` settles a cell such as 1,234."""
        text = split_cells(self._table.frame[column])[1]
        if text is None or self._plain(text, whole) is not None:
            return "."
        return self._mark_for(column, _Spellings.of(text), whole)

    def _plain(self, text: pa.Array, whole: bool) -> NDArray[np.float64] | None:
        points_may_group = whole or self._decimal == "," or self._table.sep == ";"
        return None if points_may_group else plain_floats(text)

    @cached_property
    def _percent_siblings(self) -> list[NDArray[np.float64]]:
        """Excel stores 85% as 0.85, so a % in the heading is believed only if values exceed 1."""
        named = filter(PERCENT_HEADING.search, self._columns)
        return [rough_numbers(self._table.frame[column].rename("")) for column in named]

    def _check_percent_signs(self, column: str, numbers: NDArray[Any], marked: Mask) -> None:
        bare = np.flatnonzero(~marked & (np.abs(numbers) > 1) & np.isfinite(numbers))
        if len(bare):
            raise InputError(
                f"Column {quote(column)} holds percentages, but {self._table.where(bare[0])} has "
                f"{numbers[bare[0]]:g} without a % sign. Write all its cells the same way."
            )

    @cached_property
    def _marks_in_use(self) -> set[str]:
        marks = set()
        for column in self._columns:
            if (text := split_cells(self._table.frame[column])[1]) is not None:
                spellings = _Spellings.of(text)
                marks |= {"."} if (spellings.with_point & ~spellings.with_comma).any() else set()
                marks |= {","} if (spellings.with_comma & ~spellings.with_point).any() else set()
        return marks

    def _mark_for(self, column: str, spellings: _Spellings, whole: bool) -> str:
        if self._decimal:
            return self._decimal
        commas, points = spellings.either(","), spellings.either(".")
        if not (commas.any() or points.any()):
            return "."
        if len(self._marks_in_use) == 1:
            return next(iter(self._marks_in_use))
        if not self._marks_in_use:
            if not commas.any() and points.all() and not whole:
                return "."
            if not points.any() and whole and self._table.sep == ",":
                return "."
        row = int(np.argmax(commas | points))
        raise InputError(
            f"Column {quote(column)} has {quote(spellings.text[row].as_py())} at "
            f"{self._table.where(row)}, where the mark could be a decimal one or group thousands. "
            "Say which character is the decimal mark with `decimal=`."
        )
