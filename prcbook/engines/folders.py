"""The Parquet files of a folder, and the columns that its key=value subfolders stand for."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from prcbook._utils.errors import InputError, listing, quote

_PARQUET = b"PAR1"
_OTHER_TABLES = frozenset(
    {".csv", ".tsv", ".jsonl", ".ndjson", ".xlsx", ".xls", ".feather", ".arrow", ".orc", ".avro"}
)
_NO_VALUE = ("__HIVE_DEFAULT_PARTITION__", "NULL", "")
# Only spellings that lose nothing as numbers: 007 and 3.10 stay text.
_PARTITION_TYPES = {
    r"0|-?[1-9]\d{0,17}": "BIGINT",
    r"-?(0|[1-9]\d{0,14})\.(\d*[1-9]|0)": "DOUBLE",
    "(?i)true|false": "BOOLEAN",
}


def is_parquet(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(len(_PARQUET)) == _PARQUET


def parquet_files(folder: Path) -> tuple[list[Path], list[str]]:
    """The files that hold a folder's rows, and a note that names any others."""
    if (folder / "_delta_log").is_dir() or any(folder.glob("metadata/*.metadata.json")):
        raise InputError(
            f"{folder} is a Delta or Iceberg table, whose files include deleted rows. Open it with "
            "Spark, DuckDB or Polars and pass the result to pb.read."
        )
    found: list[Path] = []
    others: list[Path] = []
    for file in _files_below(folder):
        (found if file.suffix == ".parquet" or is_parquet(file) else others).append(file)
    names = [file.relative_to(folder).as_posix() for file in others]
    if not found:
        example = f" (it has {quote(names[0])})" if names else ""
        raise InputError(f"{folder} is a folder with no Parquet files{example}. Name a file in it.")
    if tables := [name for name in names if _OTHER_TABLES & set(Path(name.lower()).suffixes)]:
        raise InputError(
            f"{folder} holds {listing(tables)} beside its Parquet files, and only Parquet is read "
            "from a folder. Save those rows as Parquet. If they are not predictions, move them or "
            "start their names with '_'."
        )
    return found, [f"Read only the Parquet files, not {listing(names)}."] if names else []


def _files_below(folder: Path) -> Iterator[Path]:
    """Spark and Hive keep their bookkeeping under names that start with "_" or "."."""

    def refuse(error: OSError) -> None:
        raise error

    seen = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := Path(parent).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        # A link such as "latest" goes last, so that its rows are found under their own name.
        folders.sort(key=lambda name: (Path(parent, name).is_symlink(), name))
        folders[:] = [name for name in folders if "=" in name or name[0] not in "._"]
        yield from (Path(parent, name) for name in sorted(names) if name[0] not in "._")


def partitions(folder: Path, files: Sequence[Path]) -> dict[str, tuple[str, list[Any]]]:
    """For each key of the subfolders below `folder`: its SQL type, and its text for each file."""
    found: dict[str, list[Any]] = {}
    for at, file in enumerate(files):
        for part in file.relative_to(folder).parent.parts:
            key, equals, value = map(unquote, part.partition("="))
            if key and equals:
                values = found.setdefault(key, [None] * len(files))
                values[at] = None if value in _NO_VALUE else value
    return {key: (_type_of(set(values) - {None}), values) for key, values in found.items()}


def _type_of(values: set[str]) -> str:
    for pattern, kind in _PARTITION_TYPES.items():
        if all(re.fullmatch(pattern, value) for value in values):
            return kind
    return "VARCHAR"
