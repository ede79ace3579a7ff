"""JSON and JSON Lines, in the shapes that pandas, APIs and scripts write."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from prcbook._utils.errors import InputError, listing, quote
from prcbook.core.data.names import kind_of
from prcbook.reading.limits import MAX_JSON_CONTAINERS, MAX_JSON_DEPTH, check_shape
from prcbook.reading.table import Table, make_table
from prcbook.reading.values.vectors import is_scored_label
from prcbook.reading.writing import Written

_BETWEEN = re.compile(r"(?:[\s,\ufeff\x1e]+|(?://|#)[^\r\n]*)*+")
_OPENING = re.compile(r'\{\s*["}\']|\[\s*(?:[\[{\]]|$)')
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_TOO_DEEP = f"The JSON nests more than {MAX_JSON_DEPTH} levels deep. Save one flat record per item."


def looks_like_json(text: str) -> bool:
    return bool(_OPENING.match(text, _skip(text, 0)))


def read_json(text: str, verbatim: bool = False) -> Table:
    """A table from one record a line, a list of records, or a mapping of columns."""
    if text.count("{") + text.count("[") > MAX_JSON_CONTAINERS:
        raise InputError(
            f"The JSON holds more than {MAX_JSON_CONTAINERS:,} objects and lists, which is the "
            "limit. Save the table as Parquet or CSV."
        )
    values, lines = _parse(text, verbatim)
    if not values:
        raise InputError("The file is empty. Check the step that wrote it.")
    if len(values) > 1 or _is_record(values[0]):
        return _from_records(values, lines, "line")
    return _from_document(values[0])


def record_pieces(texts: Iterable[str]) -> Iterator[dict[str, list[Any]]]:
    """The columns in each piece of a JSON Lines file. A piece ends where a line does."""
    line = 1
    for text in texts:
        if columns := _record_columns(*_parse(text, False, line), "line"):
            yield columns
        line += text.count("\n" if "\n" in text else "\r")


def _skip(text: str, at: int) -> int:
    match = _BETWEEN.match(text, at)
    return match.end() if match else at


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        name = Counter(name for name, _ in pairs).most_common(1)[0][0]
        raise InputError(f"the key {quote(name)} occurs twice in one object")
    return record


def _number(text: str) -> float:
    return number if repr(number := float(text)) == text else Written(text)


def _parse(text: str, verbatim: bool, first_line: int = 1) -> tuple[list[Any], list[int]]:
    number = _number if verbatim else None
    decoder = json.JSONDecoder(
        object_pairs_hook=_object, parse_float=number, parse_constant=number, strict=False
    )
    line_end = "\n" if "\n" in text else "\r"
    has_surrogates = bool(_SURROGATE.search(text))
    values, lines = [], []
    line, counted, at = first_line, 0, _skip(text, 0)
    while at < len(text):
        line += text.count(line_end, counted, at)
        counted = at
        try:
            value, end = decoder.raw_decode(text, at)
            if has_surrogates:
                json.dumps(value, ensure_ascii=False).encode()
        except RecursionError:
            raise InputError(_TOO_DEEP) from None
        except json.JSONDecodeError as error:
            inner = line + text.count(line_end, at, error.pos)
            place = f"line {line}" if inner == line else f"line {inner} (begun on line {line})"
            raise InputError(
                f"The JSON is not valid at {place}: {error.msg.removesuffix(' at')}. "
                "Look for a stray comma, single quotes or a record that was cut short."
            ) from error
        except UnicodeEncodeError as error:
            raise InputError(
                f"The JSON at line {line} holds half of an escaped character. Remove it."
            ) from error
        except ValueError as error:
            reason = str(error).partition(":")[0]
            raise InputError(f"The JSON at line {line} cannot be read: {reason}.") from error
        if text.count("{", at, end) + text.count("[", at, end) > MAX_JSON_DEPTH:
            _check_depth(value)
        values.append(value)
        lines.append(line)
        at = _skip(text, end)
    return values, lines


def _check_depth(value: Any) -> None:
    level = [value]
    for _ in range(MAX_JSON_DEPTH + 1):
        level = [each for each in level if isinstance(each, dict | list)]
        if not level:
            return
        level = [item for each in level for item in (each.values() if type(each) is dict else each)]
    raise InputError(_TOO_DEEP)


def _is_record(value: Any) -> bool:
    """Whether a lone object is one item, as in JSON Lines of a single line, or a whole table."""
    if not isinstance(value, dict):
        return False
    inner = [each for each in value.values() if isinstance(each, dict | list)]
    if len(inner) == len(value):
        return False
    lists = [each for each in inner if isinstance(each, list) and each]
    holds_rows = any(
        isinstance(each[0], dict | list) and not is_scored_label(each[0]) for each in lists
    )
    return not holds_rows and len(lists) < 2


def _from_document(document: Any) -> Table:
    if isinstance(document, list):
        first = document[0] if document else None
        if isinstance(first, list) and first and all(isinstance(name, str) for name in first):
            return _from_document({"columns": first, "data": document[1:]})
        return _from_records(document, range(1, len(document) + 1), "record")
    if not isinstance(document, dict):
        raise InputError("The JSON holds a single value. Save one record for each item.")
    names, rows = document.get("columns"), document.get("data")
    if isinstance(names, list) and isinstance(rows, list):  # pandas' orient="split"
        if not all(isinstance(row, list) and len(row) == len(names) for row in rows):
            raise InputError("Each row of the JSON's 'data' needs one value for each column.")
        return _from_columns(names, [[row[at] for row in rows] for at in range(len(names))])
    if all(isinstance(each, dict) for each in document.values()):
        return _from_nested(document)
    lists = {name: each for name, each in document.items() if isinstance(each, list) and each}
    tables = [name for name, each in lists.items() if all(isinstance(row, dict) for row in each)]
    lengths = Counter(map(len, lists.values()))
    if len(tables) == 1 and lengths[len(lists[tables[0]])] == 1:
        return _from_document(lists[tables[0]])
    if len(tables) > 1:
        raise InputError(f"The JSON holds several tables: {listing(tables)}. Save one per file.")
    if len(lengths) != 1:
        sizes = ", ".join(f"{quote(name)} has {len(each)}" for name, each in [*lists.items()][:8])
        raise InputError(f"The JSON needs lists of one length, a column each; {sizes or 'none'}.")
    return _from_columns(list(lists), list(lists.values()))


def _from_nested(document: dict[str, dict[str, Any]]) -> Table:
    """pandas' default is {column: {row: value}}; its orient="index" is the other way round."""
    inner = list(dict.fromkeys(name for each in document.values() for name in each))
    outer_are_rows = all(map(str.isdigit, document)) and not all(map(str.isdigit, inner))
    if outer_are_rows or (any(map(kind_of, inner)) and not any(map(kind_of, document))):
        return _from_document(list(document.values()))
    check_shape(len(inner), len(document))
    columns = [[each.get(row) for row in inner] for each in document.values()]
    return _from_columns(list(document), columns)


def _from_records(records: list[Any], lines: Sequence[int], unit: str) -> Table:
    columns = _record_columns(records, lines, unit)
    table = _from_columns(list(columns), list(columns.values()), lines, unit)
    return replace(table, records=records)


def _record_columns(records: list[Any], lines: Sequence[int], unit: str) -> dict[str, list[Any]]:
    for at, record in enumerate(records):
        if isinstance(record, list) and record and all(map(is_scored_label, record)):
            records[at] = {"scores": record}  # a Hugging Face pipeline's output, saved as it is
        elif not isinstance(record, dict):
            raise InputError(
                f"{unit.capitalize()} {lines[at]} of the JSON is {quote(record)}, not an object. "
                'Save each item like {"truth": 1, "score": 0.9}.'
            )
    names = list(dict.fromkeys(name for record in records for name in record))
    check_shape(len(records), len(names))
    return {name: [record.get(name) for record in records] for name in names}


def _from_columns(
    names: list[Any], columns: list[list[Any]], lines: Sequence[int] = (), unit: str = "record"
) -> Table:
    count = len(columns[0]) if columns else 0
    check_shape(count, len(names))
    frame = pd.DataFrame({at: pd.Series(cells, dtype=object) for at, cells in enumerate(columns)})
    numbers = np.array(lines or range(1, count + 1), dtype=np.int64)
    return make_table(frame, names, spelled=True, lines=numbers, unit=unit)
