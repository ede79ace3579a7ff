"""Copies of the caller's data, so that nothing they do to it later changes an evaluation."""

from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np

from prcbook.core.data.labels import Coded
from prcbook.reading.values.role_values import Column, Columns, Numbers

_CONTAINERS = (list, tuple, set, dict, bytearray, np.ndarray)


def copy_columns(columns: Columns) -> Columns:
    """The values of each role, in memory of their own."""
    return Columns.of({role: _copy_column(each) for role, each in columns.given.items()})


def _copy_column(column: Column) -> Column:
    if isinstance(column, Numbers):
        return replace(column, values=np.array(column.values))
    if isinstance(column, Coded):
        return replace(column, codes=column.codes.copy())
    return column  # label sets are always built afresh


def copy_frame(frame: Any) -> Any:
    """A DataFrame that shares nothing changeable with this one.

    pandas' own deep copy still shares the index, lists in cells, and Arrow's buffers, which can be
    views of a NumPy array.
    """
    import pandas as pd
    import pyarrow as pa

    copy = frame.copy(deep=True)
    copy.index, copy.columns = frame.index.copy(deep=True), frame.columns.copy(deep=True)
    for at, kind in enumerate(frame.dtypes):
        if isinstance(kind, pd.ArrowDtype):
            chunks = frame.iloc[:, at].array.__arrow_array__()
            fresh = [pa.concat_arrays([chunk]) for chunk in chunks.chunks]
            copy.isetitem(at, pd.arrays.ArrowExtensionArray(pa.chunked_array(fresh, chunks.type)))
        elif kind == np.dtype(object):
            cells = frame.iloc[:, at].to_numpy()
            if any(issubclass(each, _CONTAINERS) for each in set(map(type, cells))):
                own = (deepcopy(x) if isinstance(x, _CONTAINERS) else x for x in cells)
                copy.isetitem(at, np.fromiter(own, object, len(cells)))
    return copy
