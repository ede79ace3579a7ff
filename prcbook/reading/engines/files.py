"""Folders, and files too large to load, opened through DuckDB."""

import glob
import importlib.util
import os
import re
import shutil
import tempfile
import weakref
from pathlib import Path
from typing import Any

from prcbook.core.errors import InputError, quote
from prcbook.reading import limits
from prcbook.reading.table import Dialect

# Past this many cells DuckDB is the better reader, if installed: loading would take gigabytes.
LARGE_CELLS = 100_000_000
MEMORY_LIMIT = "1GB"
_PARQUET = b"PAR1"
_PACKED = (".gz", ".zst")
_DELIMITED = (".csv", ".tsv", ".txt")
_PARTITION_TYPES = {r"-?\d+\.(\d*[1-9]|0)": "DOUBLE", "(?i)true|false": "BOOLEAN"}
_JSON_LINES = (".jsonl", ".ndjson")


def needs_engine(path: Path) -> bool:
    """Whether a path is a folder, or a file that DuckDB can read and memory should not hold."""
    try:
        if not path.is_file():
            return path.is_dir()
        if not _is_parquet(path):
            known = _suffix(path) in _DELIMITED + _JSON_LINES
            return known and path.stat().st_size > limits.MAX_BYTES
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


def relation_over(connection: Any, path: Path, dialect: Dialect) -> Any:
    """All the rows of a file, or of the Parquet files in and below a folder."""
    path = path.resolve()
    if path.is_dir() or _is_parquet(path):
        return _parquet(connection, path)
    name = glob.escape(str(path))
    if _suffix(path) in _JSON_LINES:
        return connection.read_json(name, format="newline_delimited", hive_partitioning=False)
    options = {"sep": dialect.sep, "encoding": dialect.encoding}
    return connection.read_csv(
        name,
        header=True,
        hive_partitioning=False,
        # As text, "yes" stays "yes" and a late 0.5 is not rounded to the integers above it.
        all_varchar=True,
        **{key: value for key, value in options.items() if value},
    )


def _parquet(connection: Any, path: Path) -> Any:
    """Folders named key=value below the one that was asked for become columns."""
    files = _parquet_files(path) if path.is_dir() else [path]
    partitions: dict[str, set[str]] = {}
    for folder in {part for file in files for part in file.relative_to(path).parent.parts}:
        key, equals, value = folder.partition("=")
        if equals:
            partitions.setdefault(key, set()).add(value)
    names = [glob.escape(str(file)) for file in files]
    relation = connection.read_parquet(
        names, hive_partitioning=bool(partitions), union_by_name=True
    )
    for key, values in partitions.items():
        # DuckDB finds whole numbers by itself, but leaves Spark's 1.0 and true as text.
        known = values - {"__HIVE_DEFAULT_PARTITION__", "NULL"}
        for pattern, kind in _PARTITION_TYPES.items():
            if key in relation.columns and all(re.fullmatch(pattern, value) for value in known):
                column = '"{}"'.format(key.replace('"', '""'))
                relation = relation.project(f"* REPLACE (TRY_CAST({column} AS {kind}) AS {column})")
                break
    return relation


def _parquet_files(folder: Path) -> list[Path]:
    """Spark and Hive keep their bookkeeping under names that start with "_" or "."."""
    if (folder / "_delta_log").is_dir() or any(folder.glob("metadata/*.metadata.json")):
        raise InputError(
            f"{folder} is a Delta or Iceberg table, whose files include deleted rows. Open it with "
            "Spark, DuckDB or Polars and pass the result to pb.read."
        )
    files = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if "=" in name or name[0] not in "._")
        files += [Path(parent, name) for name in sorted(names) if name[0] not in "._"]
    found = [file for file in files if file.suffix == ".parquet" or _is_parquet(file)]
    if not found:
        example = f" (it has {quote(files[0].name)})" if files else ""
        raise InputError(f"{folder} is a folder with no Parquet files{example}. Name a file in it.")
    return found


def is_delimited(path: Path) -> bool:
    return path.is_file() and not _is_parquet(path) and _suffix(path) in _DELIMITED


def _is_parquet(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(len(_PARQUET)) == _PARQUET


def _suffix(path: Path) -> str:
    return (path.with_suffix("") if path.suffix in _PACKED else path).suffix.lower()
