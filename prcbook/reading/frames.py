"""Tables that are already in memory: pandas, Polars, Arrow, mappings and lists of records."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from prcbook._utils.errors import InputError, quote
from prcbook.reading.limits import check_shape
from prcbook.reading.objects import check_indexes, is_pandas, to_numpy
from prcbook.reading.table import Table, make_table


def from_memory(source: Any) -> Table:
    """A Table over the user's own data, which is never changed."""
    if isinstance(source, pd.DataFrame):
        check_shape(0, source.shape[1])
        return replace(make_table(source), original=source)
    if isinstance(source, np.ndarray) and source.dtype.names:
        return from_columns({name: source[name] for name in source.dtype.names})
    if isinstance(source, Mapping):
        return from_columns(source)
    if isinstance(source, list | tuple) and all(isinstance(row, Mapping) for row in source):
        return make_table(pd.DataFrame(list(source)))
    if hasattr(source, "__arrow_c_stream__") and not isinstance(source, pd.Series):
        try:
            return from_arrow(pa.table(source))
        except (pa.ArrowException, TypeError, ValueError) as error:
            raise InputError(f"This {type(source).__name__} is not a table: {error}") from error
    if hasattr(source, "to_pandas") and isinstance(frame := source.to_pandas(), pd.DataFrame):
        return make_table(frame)
    raise InputError(
        f"Expected a file's path or a table, not {type(source).__name__}. Give a pandas, Polars "
        "or Arrow table, or pass arrays to prcbook.evaluate."
    )


def from_arrow(table: pa.Table) -> Table:
    check_shape(0, table.num_columns)
    frame = pd.DataFrame({at: to_series(cells) for at, cells in enumerate(table.columns)})
    return make_table(frame, table.column_names)


def to_series(cells: pa.ChunkedArray) -> "pd.Series[Any]":
    """Nested columns stay in Arrow, and integers with gaps do not become floats."""
    kind = cells.type
    if pa.types.is_dictionary(kind):
        values = pa.large_string() if pa.types.is_string_view(kind.value_type) else kind.value_type
        cells = cells.cast(pa.dictionary(pa.int32(), values))
    elif pa.types.is_string_view(kind):
        cells = cells.cast(pa.large_string())
    elif pa.types.is_nested(kind) or (pa.types.is_integer(kind) and cells.null_count):
        return pd.Series(pd.arrays.ArrowExtensionArray(cells))
    elif pa.types.is_time(kind) and kind.unit == "ns":  # Python's times stop at microseconds
        cells = cells.cast(pa.large_string())
    series: pd.Series[Any] = cells.to_pandas()
    return series


def from_columns(columns: Mapping[Any, Any]) -> Table:
    check_indexes({quote(name): cells for name, cells in columns.items()})
    series = {
        name: as_series(cells, f"The column {quote(name)}").reset_index(drop=True)
        for name, cells in columns.items()
    }
    if len({len(cells) for cells in series.values()}) > 1:
        sizes = ", ".join(f"{quote(name)} has {len(cells):,}" for name, cells in series.items())
        raise InputError(f"The columns differ in length: {sizes}. Give one value for each item.")
    return make_table(pd.DataFrame(series, copy=False))


def as_series(cells: Any, what: str) -> "pd.Series[Any]":
    """Any one column as a pandas Series, sharing its memory where that is possible."""
    if is_pandas(cells) and not isinstance(cells, pd.DataFrame):
        return cells if isinstance(cells, pd.Series) else pd.Series(cells, copy=False)
    if isinstance(cells, list | tuple):
        return pd.Series(cells, dtype=object).infer_objects()
    if hasattr(cells, "__arrow_c_stream__") or hasattr(cells, "__arrow_c_array__"):
        chunks = pa.chunked_array(cells if hasattr(cells, "__arrow_c_stream__") else [cells])
        return to_series(chunks).rename(getattr(cells, "name", None))
    return _array_series(what, to_numpy(cells, what))


def _array_series(what: str, array: NDArray[Any]) -> "pd.Series[Any]":
    if array.dtype.kind == "S":
        array = np.char.decode(array, "utf-8", "replace")
    elif array.dtype == np.float16:
        array = array.astype(np.float32)
    elif not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder("="))
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim == 1:
        return pd.Series(array, copy=False)
    if array.ndim != 2 or not array.shape[1]:
        raise InputError(
            f"{what} has the shape {array.shape}. Give one value, or one "
            "vector of scores, for each item."
        )
    if array.dtype.kind not in "biuf":
        return pd.Series(array.tolist(), dtype=object)
    vectors = pa.FixedSizeListArray.from_arrays(pa.array(array.reshape(-1)), array.shape[1])
    return to_series(pa.chunked_array([vectors]))
