"""A text file too large to load, copied piece by piece to temporary Parquet files.

The in-memory parsers read the pieces. DuckDB's own would guess quotes, comments and types from
the first rows, and would parse the text again for every query.
"""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from prcbook._utils.errors import InputError
from prcbook._utils.limits import MAX_CLASSES
from prcbook.core.data.spelling import spell
from prcbook.reading.formats.decoding import decode_blocks, find_encoding
from prcbook.reading.formats.margins import find_margins
from prcbook.reading.formats.pieces import DelimitedPieces, whole_lines
from prcbook.reading.formats.records import looks_like_json, record_pieces
from prcbook.reading.limits import check_shape
from prcbook.reading.options import Dialect

PIECE_BYTES = 2**24
_MOST_EMPTY_FIELDS = 50_000_000


@dataclass
class Spool:
    """Parquet files that hold a text file's rows, and what was found on the way."""

    folder: Path
    files: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    sep: str | None = None
    # For a CSV file: which of the stored columns hold data, and their headings.
    columns: Sequence[int] | None = None
    header: Sequence[str] = ()

    def add(self, table: pa.Table) -> None:
        self.files.append(self.folder / f"{len(self.files)}.parquet")
        pq.write_table(table, self.files[-1])


def spool(path: Path, dialect: Dialect, wanted: Collection[str], folder: Path) -> Spool:
    """Copy a CSV or JSON Lines file into `folder`."""
    blocks = partial(_blocks, path)
    encoding, notes = find_encoding(blocks(), dialect.encoding)
    copy = Spool(folder, notes=notes)

    def texts() -> Iterator[str]:
        return decode_blocks(blocks(), encoding)

    if dialect.sep is None and looks_like_json(next(whole_lines(texts()), "")):
        _copy_records(record_pieces(whole_lines(texts())), copy)
    else:
        _copy_delimited(DelimitedPieces(texts, dialect.sep, wanted), copy)
    if not copy.files:
        raise InputError("The table has no rows. Check the step that wrote it.")
    return copy


def _blocks(path: Path) -> Iterator[bytes]:
    with pa.input_stream(path) as stream:
        yield from iter(partial(stream.read, PIECE_BYTES), b"")


def _copy_records(pieces: Iterable[dict[str, list[Any]]], copy: Spool) -> None:
    """A column whose pieces have no type in common becomes text in all of them."""
    types: dict[str, set[pa.DataType]] = {}
    for columns in pieces:
        table = pa.table({name: _typed(cells) for name, cells in columns.items()})
        copy.add(table)
        for column in table.schema:
            types.setdefault(column.name, set()).add(column.type)
    check_shape(0, len(types))
    mixed = {name for name, kinds in types.items() if not _have_common_type(kinds)}
    for file in copy.files if mixed else ():
        table = _load(file)
        stored = dict(zip(table.column_names, table.columns, strict=True))
        texts = {name: _as_text(stored[name].to_pylist()) for name in mixed & stored.keys()}
        pq.write_table(pa.table(stored | texts), file)


def _have_common_type(kinds: Iterable[pa.DataType]) -> bool:
    try:
        schemas = [pa.schema({"cells": kind}) for kind in kinds]
        common = pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except pa.ArrowException:
        return False
    # DuckDB would take the keys "A" and "a" for one.
    keys = [part.name.lower() for part in common] if pa.types.is_struct(common) else []
    return len(set(keys)) == len(keys) <= MAX_CLASSES


def _load(file: Path) -> pa.Table:
    with pq.ParquetFile(file) as stored:
        return stored.read()


def _typed(cells: list[Any]) -> pa.Array:
    """JSON's values in the type that fits them all, or else as text."""
    objects = [cell for cell in cells if isinstance(cell, dict)]
    keys = {key for cell in objects for key in cell}
    if len(keys) * len(cells) - sum(map(len, objects)) <= _MOST_EMPTY_FIELDS:
        try:
            typed = pa.array(cells, from_pandas=True)
            # Parquet cannot hold everything that Arrow can, such as an empty object.
            if pa.types.is_nested(typed.type):
                pq.write_table(pa.table([typed[:1]], ["cells"]), pa.BufferOutputStream())
            if not (pa.types.is_floating(typed.type) and bool in set(map(type, cells))):
                return typed
        except (pa.ArrowException, OverflowError):
            pass
    return _as_text(cells)


def _as_text(cells: list[Any]) -> pa.Array:
    texts = [json.dumps(x) if isinstance(x, list | dict) else spell(x) for x in cells]
    return pa.array(texts, pa.string())


def _copy_delimited(pieces: DelimitedPieces, copy: Spool) -> None:
    """Units and totals can be told only once every row is in, so they are cut out afterwards."""
    names = [str(at) for at in range(len(pieces.header))]
    check_shape(0, len(names))
    sizes = []
    for columns, lines in pieces:
        copy.add(pa.table([*columns, lines], [*names, "line"]))
        sizes.append(len(lines))

    def stored_cells(name: str, start: int, stop: int) -> Iterator[pa.ChunkedArray]:
        for file, size in zip(copy.files, sizes, strict=True):
            if start < size and stop > 0:
                with pq.ParquetFile(file) as stored:
                    yield stored.read([name])[0][max(start, 0) : stop]
            start, stop = start - size, stop - size

    def cells(at: int, start: int, stop: int) -> Iterator[pa.ChunkedArray]:
        return stored_cells(names[at], start, stop)

    def where(row: int) -> str:
        return f"line {next(stored_cells('line', row, row + 1))[0].as_py()}"

    if not sizes:
        return
    body = find_margins(pieces.header, cells, sum(sizes), where)
    copy.sep, copy.header = pieces.sep, body.header
    copy.notes += [*pieces.notes, *body.notes]
    copy.columns = body.columns
    start, stop = body.start, body.stop
    for file, size in zip(copy.files, sizes, strict=True):
        if start > 0 or stop < size:
            pq.write_table(_load(file)[max(start, 0) : max(stop, 0)], file)
        start, stop = start - size, stop - size
