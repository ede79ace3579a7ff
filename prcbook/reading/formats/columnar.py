"""Parquet, Arrow and NumPy files, whose columns carry their types."""

import io
import math
import zipfile
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.lib import format as npy
from numpy.typing import NDArray

from prcbook._utils.errors import InputError, quote
from prcbook.core.data.names import key, kind_of
from prcbook.reading.frames import from_arrow, from_columns
from prcbook.reading.limits import check_bytes, check_shape
from prcbook.reading.table import Table

_CLASS_LISTS = frozenset({"classes", "classnames", "labelnames", "targetnames"})


def read_parquet(raw: bytes) -> Table:
    import pyarrow.parquet as pq

    about = pq.read_metadata(pa.BufferReader(raw))
    check_shape(about.num_rows, about.num_columns)
    groups = [about.row_group(at) for at in range(about.num_row_groups)]
    check_bytes(sum(group.total_byte_size for group in groups))
    values = sum(group.column(at).num_values for group in groups for at in range(group.num_columns))
    check_shape(about.num_rows, values // max(about.num_rows, 1))
    # A long text is stored once however often it repeats, so measure before spelling it out.
    leaves = [about.schema.column(at) for at in range(about.num_columns)]
    texts = [leaf.path for leaf in leaves if leaf.physical_type == "BYTE_ARRAY"]
    schema = about.schema.to_arrow_schema()
    flat = list(set(texts) & set(schema.names))
    table = pq.ParquetFile(pa.BufferReader(raw), read_dictionary=flat).read()
    table.validate(full=True)
    return _from_stored(_spelled_out(table, schema))


def _from_stored(table: pa.Table) -> Table:
    return replace(_counted_from_one(from_arrow(table)), arrow=table)


def _spelled_out(table: pa.Table, schema: pa.Schema) -> pa.Table:
    import pyarrow.compute as pc

    check_bytes(
        sum(
            pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0
            for column in table.columns
            if pa.types.is_dictionary(column.type)
            for chunk in column.chunks
        )
    )
    return table.cast(schema)


def read_feather(raw: bytes) -> Table:
    reader = pa.ipc.open_file(pa.BufferReader(raw))
    batches, size = [], 0
    for at in range(reader.num_record_batches):
        batches.append(reader.get_batch(at))
        size += batches[-1].nbytes
        check_bytes(size)
    table = pa.Table.from_batches(batches, reader.schema)
    table.validate(full=True)
    return _from_stored(table)


def read_npz(archive: zipfile.ZipFile) -> Table:
    """Arrays of one length are the columns; a matrix is a column of vectors."""
    arrays = {name.removesuffix(".npy"): _load(archive, name) for name in archive.namelist()}
    arrays = {name: array for name, array in arrays.items() if array.ndim}
    known = {name: array for name, array in arrays.items() if kind_of(name)}
    rows = max(map(len, (known or arrays).values()), default=0)
    widths = {array.shape[1] for array in arrays.values() if array.ndim == 2}
    classes = None
    for name, array in list(arrays.items()):
        names_classes = key(name) in _CLASS_LISTS or (key(name) == "labels" and len(array) < rows)
        if names_classes and array.ndim == 1 and len(array) in widths:
            classes = tuple(
                arrays.pop(name).astype(str if array.dtype.kind == "S" else array.dtype).tolist()
            )
    usable = {
        name: array for name, array in arrays.items() if len(array) == rows and array.ndim < 3
    }
    if short := [name for name in known if name in arrays and name not in usable]:
        raise InputError(
            f"The array {quote(short[0])} has the shape {arrays[short[0]].shape}, but there are "
            f"{rows:,} items. Save one row for each item."
        )
    notes = tuple(
        f"Left out the array {quote(name)}: its shape {array.shape} is not a column of {rows:,}."
        for name, array in arrays.items()
        if name not in usable
    )
    return replace(_counted_from_one(from_columns(usable)), classes=classes, notes=notes)


def _load(archive: zipfile.ZipFile, member: str) -> NDArray[Any]:
    content = io.BytesIO(archive.read(member))
    first_version = npy.read_magic(content) == (1, 0)
    read_header = npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0
    shape, _, dtype = read_header(content)
    if dtype.hasobject:
        raise InputError(
            f"The array {quote(member.removesuffix('.npy'))} is pickled, and loading a pickle can "
            "run code. Save it as numbers or text, for example with .astype(str)."
        )
    if math.prod(shape) * max(dtype.itemsize, 1) > archive.getinfo(member).file_size:
        raise InputError(f"The array {quote(member)} is cut short. Save the file again.")
    content.seek(0)
    return npy.read_array(content, allow_pickle=False)


def _counted_from_one(table: Table) -> Table:
    return replace(table, lines=np.arange(1, len(table.frame) + 1, dtype=np.int64))
