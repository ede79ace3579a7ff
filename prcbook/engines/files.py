"""Folders, and files too large to load, opened through DuckDB."""

import glob
import importlib.util
import os
import shutil
import tempfile
import weakref
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

import pyarrow as pa

from prcbook._utils.errors import InputError
from prcbook.engines.folders import is_parquet, parquet_files, partitions
from prcbook.reading import limits
from prcbook.reading.options import Dialect

# Past this many cells DuckDB is the better reader, if installed: loading would take gigabytes.
LARGE_CELLS = 100_000_000
MEMORY_LIMIT = "1GB"
_PACKED = (".gz", ".zst")
_TEXT = (".csv", ".tsv", ".txt", ".jsonl", ".ndjson")


def needs_engine(path: Path) -> bool:
    """Whether a path is a folder, or a file that DuckDB can read and memory should not hold."""
    try:
        if not path.is_file():
            return path.is_dir()
        if not is_parquet(path):
            known = _suffix(path) in _TEXT
            return known and path.stat().st_size > min(limits.MAX_BYTES, limits.MAX_TEXT_BYTES)
        import pyarrow.parquet as pq

        about = pq.read_metadata(path)
        groups = [about.row_group(at) for at in range(about.num_row_groups)]
        unpacked = sum(group.total_byte_size for group in groups)
        cells = sum(one.column(at).num_values for one in groups for at in range(one.num_columns))
        most = LARGE_CELLS if importlib.util.find_spec("duckdb") else limits.MAX_CELLS
        return cells > most or max(unpacked, path.stat().st_size) > limits.MAX_BYTES
    except (OSError, ValueError):
        return False  # The ordinary reader says what is wrong with it.


def connect(path: Path) -> Any:
    """A DuckDB connection of our own that stays offline and spills to a temporary folder."""
    try:
        import duckdb
    except ImportError:
        kind = "a folder" if path.is_dir() else "too large to load"
        raise InputError(
            f"{path} is {kind}, and reading that takes DuckDB. Install it with "
            "`pip install 'prcbook[duckdb]'`."
        ) from None
    spill = tempfile.mkdtemp(prefix="prcbook-")
    settings: dict[str, Any] = {
        "memory_limit": os.environ.get("PRCBOOK_DUCKDB_MEMORY", MEMORY_LIMIT),
        "temp_directory": spill,
        "autoinstall_known_extensions": False,
        # Each thread has a hash table of its own, and they must all fit the limit.
        "threads": min(os.cpu_count() or 1, 8),
    }
    try:
        connection = duckdb.connect(config=settings)
    except duckdb.Error as error:
        shutil.rmtree(spill)
        raise InputError(f"PRCBOOK_DUCKDB_MEMORY must be a size such as 4GB: {error}") from error
    weakref.finalize(connection, shutil.rmtree, spill, ignore_errors=True)
    connection.execute("SET enable_progress_bar = true; SET enable_progress_bar_print = false")
    return connection


@dataclass(frozen=True)
class Opened:
    """A path's rows, in a relation with a column for each name in `header`."""

    relation: Any
    header: tuple[str, ...]
    notes: Sequence[str] = ()
    spelled: bool = False
    sep: str | None = None
    times: Mapping[str, pa.DataType] = field(default_factory=dict)


def open_path(connection: Any, path: Path, dialect: Dialect, wanted: Collection[str]) -> Opened:
    """All the rows of a file, or of the Parquet files in and below a folder."""
    if dialect.sheet is not None:
        raise InputError("`sheet=` is for workbooks, and this is not one. Leave it out.")
    if path.is_dir():
        files, notes = parquet_files(path)
        return replace(_stacked(connection, files, partitions(path, files)), notes=notes)
    if is_parquet(path):
        return _stacked(connection, [path], {})
    from prcbook.engines.spooling import spool

    folder = Path(connection.sql("SELECT current_setting('temp_directory')").fetchall()[0][0])
    try:
        copy = spool(path, dialect, wanted, folder)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error.__cause__
    rows = replace(_stacked(connection, copy.files, {}), notes=copy.notes, spelled=True)
    if copy.columns is None:
        return rows
    relation = rows.relation.project(", ".join(f"c{at}" for at in copy.columns))
    return replace(rows, relation=relation, header=tuple(copy.header), sep=copy.sep)


def _stacked(
    connection: Any, files: Sequence[Path], keys: Mapping[str, tuple[str, list[Any]]]
) -> Opened:
    """Files matched by column name. DuckDB never sees the names, as it ignores their case."""
    alike: dict[tuple[str, ...], list[int]] = {}
    types: dict[str, pa.DataType] = {}
    for at, schema in enumerate(map(_schema, files)):
        if (names := tuple(schema.names)) not in alike:
            types |= zip(names, schema.types, strict=True)
        alike.setdefault(names, []).append(at)
    places: dict[tuple[str, int], int] = {}

    def inner(name: str, repeat: int = 0) -> str:
        return f"c{places.setdefault((name, repeat), len(places))}"

    selects = []
    for names, members in alike.items():
        repeats: defaultdict[str, Iterator[int]] = defaultdict(count)
        stored = ", ".join(inner(name, next(repeats[name])) for name in names)
        columns = [stored]
        for key, (kind, values) in keys.items():
            if key not in names:
                each = _sql_list(values[at] for at in members)
                columns.append(f"{each}[file_index::BIGINT + 1]::{kind} AS {inner(key)}")
        paths = _sql_list(glob.escape(str(files[at].absolute())) for at in members)
        # A file's statistics leave NaN out, and DuckDB would conclude that there is none.
        options = "hive_partitioning = false, union_by_name = true, can_have_nan = true"
        selects.append(
            f"SELECT {', '.join(columns)} FROM read_parquet({paths}, {options}) t({stored})"
        )
    in_order = ", ".join(f"c{at}" for at in range(len(places)))
    relation = connection.sql(f"SELECT {in_order} FROM ({' UNION ALL BY NAME '.join(selects)})")
    times = {inner(x): kind for x, kind in types.items() if pa.types.is_temporal(kind)}
    return Opened(relation, tuple(name for name, _ in places), times=times)


def _schema(file: Path) -> pa.Schema:
    import pyarrow.parquet as pq

    try:
        return pq.read_schema(file)
    except (OSError, ValueError) as error:
        raise InputError(
            f"{file} is damaged, cut short or not Parquet ({error}). Save it again."
        ) from error


def _sql_list(texts: Iterable[str | None]) -> str:
    items = ("NULL" if x is None else "'{}'".format(x.replace("'", "''")) for x in texts)
    return f"([{', '.join(items)}])"


def _suffix(path: Path) -> str:
    return (path.with_suffix("") if path.suffix in _PACKED else path).suffix.lower()
