"""Changing an Arrow table's rows and columns, and keeping what its metadata says true."""

import json
from collections.abc import Mapping
from contextlib import suppress

import numpy as np
import pyarrow as pa

from prcbook._utils.types import Array

_PANDAS = b"pandas"
_SPARK = b"org.apache.spark.sql.parquet.row.metadata"
_SPARK_TYPES = {pa.bool_(): "boolean", pa.int64(): "long", pa.float64(): "double"}
# Metadata is anyone's bytes; what cannot be understood is copied as it is.
_FOREIGN = (ValueError, KeyError, TypeError, AttributeError)


def with_columns(table: pa.Table, added: Mapping[str, pa.Array]) -> pa.Table:
    """The table with more columns at its end."""
    for name, cells in added.items():
        table = table.append_column(name, cells)
    metadata = dict(table.schema.metadata or {})
    with suppress(*_FOREIGN):  # Spark shows only the columns that its own schema lists
        schema = json.loads(metadata[_SPARK])
        for name, cells in added.items():
            kind = _SPARK_TYPES.get(cells.type, "string")
            schema["fields"].append({"name": name, "type": kind, "nullable": True, "metadata": {}})
        metadata[_SPARK] = json.dumps(schema).encode()
    with suppress(*_FOREIGN):  # pandas would try to read the new names as numbers or tuples
        about = json.loads(metadata[_PANDAS])
        levels = [level["numpy_type"] for level in about["column_indexes"]]
        if levels not in (["object"], ["str"], ["string"]):
            metadata[_PANDAS] = json.dumps(about | {"column_indexes": []}).encode()
    return table.replace_schema_metadata(metadata or None)


def with_index_column(table: pa.Table) -> pa.Table:
    """pandas stores an evenly spaced index as metadata alone, which fits no other set of rows."""
    metadata = dict(table.schema.metadata or {})
    with suppress(*_FOREIGN):
        about = json.loads(metadata[_PANDAS])
        (index,) = about["index_columns"]
        name, steps = index["name"], range(index["start"], index["stop"], index["step"])
        if len(steps) != len(table) or (name is None and steps == range(len(table))):
            return table
        field = "__index_level_0__" if name is None or name in table.column_names else str(name)
        column = {"name": name, "field_name": field, "pandas_type": "int64", "numpy_type": "int64"}
        about["index_columns"] = [field]
        about["columns"].append(column | {"metadata": None})
        metadata[_PANDAS] = json.dumps(about).encode()
        cells = pa.array(np.arange(steps.start, steps.stop, steps.step, dtype=np.int64))
        return table.append_column(field, cells).replace_schema_metadata(metadata)
    return table


def take(table: pa.Table, rows: Array) -> pa.Table:
    """Some rows, in order. Arrow's own `take` lacks some types, such as Polars' string views."""
    try:
        return table.take(rows)
    except pa.ArrowNotImplementedError:
        runs = np.split(rows, np.flatnonzero(np.diff(rows) != 1) + 1) if len(rows) else []
        pieces = [table.slice(run[0], len(run)) for run in runs]
        return pa.concat_tables([table.slice(0, 0), *pieces]).combine_chunks()
