"""The user's original table, restored for listing rows and for slicing."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from prcbook._utils.types import Array
from prcbook.reading.table import Table

# Leading zeros and more digits than a float holds mark a code, which has to stay as written.
_WHOLE = r"(?:0|-?[1-9]\d{0,14})"
NUMBER = r"-?(?:0|[1-9]\d{0,14})(?:\.\d+(?:[eE][+-]?\d{1,2})?|[eE]-\d{1,2})?|-?[\d.]+e-[12]\d\d"
_VERSION = r"\d+(?:\.(?:0|[1-9]\d{0,2}))?"
GAPS = ("NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "None", "#N/A")
_MOST_CATEGORIES = 20
_PEEK = 64


def users_table(table: Table, parsed: Mapping[str, Array] | None = None) -> pd.DataFrame:
    """A frame as it was given; a file's columns of quantities, or `parsed`, as numbers."""
    if table.original is not None:
        return table.original
    if not table.spelled:
        return table.frame
    known, commas = parsed or {}, table.sep == ";"
    columns = {
        name: known[name] if name in known else typed_cells(table.frame[name], commas=commas)
        for name in table.columns
    }
    return pd.DataFrame(columns, copy=False)


def typed_cells(
    cells: "pd.Series[Any]", *, commas: bool = False, exact: bool = False
) -> "pd.Series[Any]":
    """A column of text as numbers, unless its spelling says something that they would lose.

    Among many different numbers, `commas` may be decimal marks and NA is a gap. With `exact`
    neither holds, and no digit is rounded away.

    >>> [typed_cells(pd.Series(x)).tolist() for x in (["3.1", "2"], ["3.1", "3.10"], ["007"])]
    [[3.1, 2.0], ['3.1', '3.10'], ['007']]
    """
    if cells.dtype == object and pd.api.types.infer_dtype(cells, skipna=True) != "string":
        # Beside a fraction, a long integer would be rounded to a float.
        is_long = any(type(cell) is int and abs(cell) > 2**53 for cell in cells.to_numpy())
        return cells if is_long else cells.infer_objects()
    text = _without(pa.array(cells, pa.large_string(), from_pandas=True), [""])
    numbers = _as_numbers(text, commas, exact)
    column = text if numbers is None else numbers
    gapped = pa.types.is_integer(column.type) and column.null_count
    series: pd.Series[Any] = column.to_pandas(
        types_mapper=(lambda _: pd.Int64Dtype()) if gapped else None
    )
    return series


def _without(text: pa.Array, gaps: Any) -> pa.Array:
    return pc.if_else(pc.is_in(text, pa.array(gaps, text.type)), pa.scalar(None, text.type), text)


def _all(text: pa.Array, pattern: str) -> bool:
    return all(
        pc.all(pc.match_substring_regex(some, f"^(?:{pattern})$")).as_py() is not False
        for some in ((text[:_PEEK], text) if len(text) > 16 * _PEEK else (text,))
    )


def _as_numbers(text: pa.Array, commas: bool, exact: bool) -> pa.Array | None:
    if text.null_count == len(text):
        return None
    if _all(text, _WHOLE):
        return text.cast(pa.int64())
    if not exact and not _all(text[:_PEEK], "|".join([r"[-+\d.,eE]+", *GAPS])):
        return None
    plain = text if exact else _without(text, GAPS)
    if commas and not exact and _all(plain, r"[^.]*"):
        plain = pc.replace_substring(plain, ",", ".")
    if not _all(plain, NUMBER):
        return None
    try:
        numbers = plain.cast(pa.int64() if _all(plain, _WHOLE) else pa.float64())
    except pa.ArrowInvalid:
        return None
    if not _has_many_values(numbers) or _are_versions(plain):
        distinct = pc.unique(text).drop_null().to_pylist()
        return numbers if _spelled_as_printed(distinct, exact) else None
    long = plain.filter(pc.greater(pc.binary_length(plain), 15)).to_pylist() if exact else []
    return numbers if all(Decimal(x) == Decimal(repr(float(x))) for x in long) else None


def _has_many_values(numbers: pa.Array) -> bool:
    return any(
        pc.count_distinct(some).as_py() > _MOST_CATEGORIES for some in (numbers[:_PEEK], numbers)
    )


def _are_versions(text: pa.Array) -> bool:
    """3.9 and 3.10 count on after the point. Amounts have one width, or a 3.05 among them."""
    return _all(text, _VERSION) and not _all(text, r"\d+(?:\.\d*[1-9]|\.0)?") and _ragged(text)


def _ragged(text: pa.Array) -> bool:
    return not any(_all(text, rf"\d+(?:\.\d{{{width}}})?") for width in (2, 3))


def _spelled_as_printed(distinct: list[str], exact: bool) -> bool:
    """Whether each text is how its number prints, and no two are the same number."""
    try:
        numbers = [float(text) for text in distinct]
    except ValueError:
        return False
    return len(set(numbers)) == len(distinct) and all(
        number == number
        and text in (repr(number), repr(number).removesuffix("" if exact else ".0"))
        for text, number in zip(distinct, numbers, strict=True)
    )
