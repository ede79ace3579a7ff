"""The user's table as they would want it back, for listing rows and for slicing."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from prcbook.core.types import Array
from prcbook.reading.table import Table

# Leading zeros and more digits than a float holds mark a code, which has to stay as written.
_PLAIN_NUMBER = r"^(?:-?(?:0|[1-9]\d{0,14})(?:\.\d+(?:[eE][+-]?\d+)?|e-\d+)?)?$"


def users_table(table: Table, parsed: Mapping[str, Array] | None = None) -> pd.DataFrame:
    """A frame as it was given; a file's columns with plain numbers, or `parsed`, as numbers."""
    if table.original is not None:
        return table.original
    if not table.spelled:
        return table.frame
    known = parsed or {}
    columns = {
        name: known[name] if name in known else _typed(table.frame[name]) for name in table.columns
    }
    return pd.DataFrame(columns, copy=False)


def _typed(cells: "pd.Series[Any]") -> "pd.Series[Any]":
    if cells.dtype == object and pd.api.types.infer_dtype(cells, skipna=False) != "string":
        try:
            return cells.infer_objects()
        except OverflowError:
            return cells
    text = pa.array(cells, pa.large_string())
    text = pc.if_else(pc.equal(text, ""), pa.scalar(None, text.type), text)
    if all(pc.all(pc.match_substring_regex(x, _PLAIN_NUMBER)).as_py() for x in (text[:64], text)):
        whole = not pc.any(pc.match_substring_regex(text, "[.e]")).as_py()
        text = text.cast(pa.int64() if whole else pa.float64())
    gapped = pa.types.is_integer(text.type) and text.null_count
    series: pd.Series[Any] = text.to_pandas(
        types_mapper=(lambda _: pd.Int64Dtype()) if gapped else None
    )
    return series
