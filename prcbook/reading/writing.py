"""Tables as file contents. In CSV, no cell is left for a spreadsheet to run as a formula."""

import csv
import gzip
import io
import json
import math
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from prcbook._utils.errors import InputError

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]\s*\S")  # noqa: RUF001
_NUMBER = re.compile(r" *[+-][.,]?\d[\d.,]*(?:[eE][+-]?\d+)? ?%? *")
SEPARATORS = {".csv": ",", ".tsv": "\t"}
COLUMNAR = (".parquet", ".feather", ".arrow")
JSON = (".json", ".jsonl")
_encode = json.JSONEncoder(ensure_ascii=False).encode


class Written(float):
    """A number of a JSON file that Python would spell otherwise, such as 1.50 or NaN."""

    def __init__(self, text: str) -> None:
        self.text = text


def neutralised(text: str) -> str:
    """The text behind an apostrophe if a spreadsheet would run it. Numbers stay as they are.

    >>> neutralised("=1+1"), neutralised("-0.5")
    ("'=1+1", '-0.5')
    """
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def csv_bytes(frame: pd.DataFrame, sep: str = ",") -> bytes:
    """UTF-8 CSV without the index. Missing values are empty, and lists are JSON.

    >>> csv_bytes(pd.DataFrame({"note": ["@SUM(A1)", None], "score": [-1.5, 2.0]}))
    b"note,score\\r\\n'@SUM(A1),-1.5\\r\\n,2.0\\r\\n"
    """
    text = io.StringIO()
    writer = csv.writer(text, delimiter=sep)
    writer.writerow([_cell(name) for name in frame.columns])
    writer.writerows(zip(*(_csv_column(cells) for _, cells in frame.items()), strict=True))
    return text.getvalue().encode("utf-8", "backslashreplace")


def _csv_column(cells: "pd.Series[Any]") -> list[Any]:
    return [_cell(cell) for cell in values_of(cells)]


def values_of(cells: "pd.Series[Any]") -> list[Any]:
    if cells.dtype == np.float32:  # widened directly, these would gain digits
        return [float(cell) for cell in cells.to_numpy().astype(str).tolist()]
    return cells.tolist()


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return neutralised(value)
    value = plain_cell(value)
    if isinstance(value, list | dict | Written):
        return _json(value)
    return neutralised(value) if isinstance(value, str) else value


def _json(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_encode(key)}: {_json(x)}" for key, x in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_json, value)) + "]"
    if type(value) in (int, float):
        return repr(value)
    return value.text if isinstance(value, Written) else _encode(value)


def plain_cell(value: Any) -> Any:
    """A cell in JSON's types."""
    if type(value) in (str, int, Written):
        return value
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(name): plain_cell(item) for name, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [plain_cell(item) for item in value]
    if value is None or value is pd.NA or value is pd.NaT:
        return None
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value if isinstance(value, str | int | float) else str(value)


def format_of(path: Path) -> str:
    """The suffix that decides how a table is written; refuses one that cannot be."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix not in (*SEPARATORS, *COLUMNAR, *JSON):
        raise InputError(
            f"Cannot write a table as {path.name}. End the name in .csv, .tsv, .parquet, .feather, "
            ".arrow, .json or .jsonl, with .gz after it to compress."
        )
    return suffix


def _packed(content: bytes, path: Path) -> bytes:
    return gzip.compress(content, mtime=0) if path.suffix.lower() == ".gz" else content


def table_bytes(frame: pd.DataFrame, path: Path, sep: str | None = None) -> bytes:
    """A table as CSV, TSV or JSON, by the file's name. `sep` replaces the comma of CSV."""
    suffix = format_of(path)
    if suffix in SEPARATORS:
        sep = sep if sep and suffix == ".csv" else SEPARATORS[suffix]
        return _packed(csv_bytes(frame, sep), path)
    names, rows = list(frame.columns), zip(*(values_of(x) for _, x in frame.items()), strict=True)
    return records_bytes((dict(zip(names, row, strict=True)) for row in rows), path)


def records_bytes(records: Iterable[dict[str, Any]], path: Path) -> bytes:
    """Records as JSON or JSON Lines, by the file's name."""
    lines = [_json(plain_cell(record)) for record in records]
    body = (
        "[" + ",\n".join(lines) + "]\n" if format_of(path) == ".json" else "\n".join([*lines, ""])
    )
    return _packed(body.encode(), path)


def arrow_bytes(table: pa.Table, path: Path) -> bytes:
    """An Arrow table as Parquet or Feather, by the file's name."""
    import pyarrow.parquet as pq

    content = io.BytesIO()
    try:
        if format_of(path) == ".parquet":
            pq.write_table(table, content)
        else:
            options = pa.ipc.IpcWriteOptions(unify_dictionaries=True)
            with pa.ipc.new_file(content, table.schema, options=options) as writer:
                writer.write_table(table)
    except pa.ArrowException as error:
        raise InputError(f"{path.name} cannot hold this table ({error}). Write .jsonl.") from error
    return _packed(content.getvalue(), path)


def to_arrow(frame: pd.DataFrame) -> pa.Table:
    """A frame without its index."""
    return pa.table(
        {
            name: arrow_column(cells.tolist()) if cells.dtype == object else pa.array(cells)
            for name, cells in frame.items()
        }
    )


def arrow_column(cells: list[Any]) -> pa.Array:
    """Python values in the type that holds them all, or else as text.

    >>> arrow_column([1, None]).to_pylist(), arrow_column([1, True]).to_pylist()
    ([1, None], ['1', 'true'])
    """
    kinds = {type(cell) for cell in cells} - {type(None)}
    if kinds == {date, datetime}:  # a workbook gives midnight as a date
        return pa.array([datetime.combine(x, time()) if type(x) is date else x for x in cells])
    if len(kinds) == 1 or (kinds and kinds <= {int, float, Written}):
        with suppress(pa.ArrowException, OverflowError):
            return pa.array(cells)
    plain = map(plain_cell, cells)
    return pa.array(
        [x if x is None or isinstance(x, str) else _json(x) for x in plain], pa.string()
    )
