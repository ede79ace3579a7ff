"""Tables as file contents. In CSV, no cell is left for a spreadsheet to run as a formula."""

import csv
import gzip
import io
import json
import math
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from prcbook.core.errors import InputError

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]\s*\S")  # noqa: RUF001
_NUMBER = re.compile(r" *[+-][.,]?\d[\d.,]*(?:[eE][+-]?\d+)? ?%? *")
_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_OTHER_FORMATS = (".parquet", ".json", ".jsonl")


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
    if cells.dtype == np.float32:  # as Python floats these would gain digits
        return ["" if cell == "nan" else cell for cell in cells.to_numpy().astype(str).tolist()]
    return [_cell(cell) for cell in cells.tolist()]


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return neutralised(value)
    value = _plain(value)
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return neutralised(value) if isinstance(value, str) else value


def _plain(value: Any) -> Any:
    """A cell in JSON's types."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(name): _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_plain(item) for item in value]
    if value is None or value is pd.NA or value is pd.NaT:
        return None
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value if isinstance(value, str | int | float) else str(value)


def format_of(path: Path) -> str:
    """The suffix that decides how a table is written; refuses one that cannot be."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix not in (*_SEPARATORS, *_OTHER_FORMATS):
        raise InputError(
            f"Cannot write a table as {path.name}. End the name in .csv, .tsv, .parquet, .json or "
            ".jsonl, with .gz after it to compress."
        )
    return suffix


def table_bytes(frame: pd.DataFrame, path: Path, sep: str | None = None) -> bytes:
    """A table in the format that a file's name asks for. `sep` replaces the comma of CSV."""
    suffix = format_of(path)
    if suffix in _SEPARATORS:
        content = csv_bytes(frame, sep if sep and suffix == ".csv" else _SEPARATORS[suffix])
    elif suffix == ".parquet":
        content = _parquet_bytes(frame)
    else:
        rows = zip(*(map(_plain, cells.tolist()) for _, cells in frame.items()), strict=True)
        names = list(frame.columns)
        lines = [json.dumps(dict(zip(names, row, strict=True)), ensure_ascii=False) for row in rows]
        body = "[" + ",\n".join(lines) + "]\n" if suffix == ".json" else "\n".join([*lines, ""])
        content = body.encode()
    return gzip.compress(content, mtime=0) if path.suffix.lower() == ".gz" else content


def _parquet_bytes(frame: pd.DataFrame) -> bytes:
    import pyarrow as pa
    import pyarrow.parquet as pq

    def column(cells: "pd.Series[Any]") -> pa.Array:
        try:
            return pa.array(cells, from_pandas=True)
        except (pa.ArrowException, OverflowError):  # a spreadsheet's column can mix types
            return pa.array([None if x is None else str(x) for x in map(_plain, cells.tolist())])

    content = io.BytesIO()
    try:
        pq.write_table(pa.table({name: column(cells) for name, cells in frame.items()}), content)
    except pa.ArrowException as error:
        raise InputError(f"Parquet cannot hold this table ({error}). Write .jsonl.") from error
    return content.getvalue()
