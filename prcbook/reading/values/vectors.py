"""Cells that hold a score for every class: lists, mappings and lists of scored labels."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from prcbook._utils.errors import InputError
from prcbook.core.data.labels import tidy
from prcbook.core.data.origin import Origin
from prcbook.reading.limits import check_shape
from prcbook.reading.values.role_values import Numbers

_SPARK_KEYS = {"type", "size", "indices", "values"}
_LABEL_KEYS = {"label", "class", "name", "category", "tag", "intent", "class_name", "classname"}
_SCORE_KEYS = {"score", "prob", "proba", "probability", "confidence"}


def is_vector(cell: Any) -> bool:
    if isinstance(cell, str | float | int):
        return False
    return isinstance(cell, list | tuple | Mapping) or np.ndim(cell) > 0 or hasattr(cell, "toArray")


def is_scored_label(cell: Any) -> bool:
    return isinstance(cell, Mapping) and _label_and_score(cell) is not None


def _label_and_score(cell: Mapping[Any, Any]) -> tuple[Any, Any] | None:
    """The two values of a mapping such as {"label": "cat", "prob": 0.9}."""
    if len(cell) != 2:
        return None
    (first, one), (second, other) = ((str(key).lower(), x) for key, x in cell.items())
    if first in _SCORE_KEYS:
        first, one, second, other = second, other, first, one
    # {"name": 0.2, "score": 0.8} scores two classes that happen to be so called.
    is_label = first in _LABEL_KEYS and not (isinstance(one, float) and one % 1)
    return (one, other) if is_label and second in _SCORE_KEYS else None


def unpack(cell: Any) -> list[Any] | dict[Any, Any] | None:
    """A cell as a list of scores or a mapping from class to score; None if it is neither."""
    if hasattr(cell, "toArray"):
        cell = cell.toArray()
    if is_scored_label(cell):
        cell = [cell]
    if isinstance(cell, Mapping):
        return _spark_vector(cell) if _is_spark(cell) else dict(cell)
    if not is_vector(cell):
        return None
    items = cell.tolist() if hasattr(cell, "tolist") else list(cell)
    if len(items) == 1 and isinstance(items[0], list):  # a batch of one
        items = items[0]
    if items and all(map(is_scored_label, items)):
        items = list(map(_label_and_score, items))
    if items and all(_is_pair(item) for item in items):
        scores = dict(items)
        return scores if len(scores) == len(items) else None
    return items


def _is_pair(item: Any) -> bool:
    return isinstance(item, list | tuple) and len(item) == 2 and isinstance(item[0], str | int)


def _is_spark(cell: Mapping[Any, Any]) -> bool:
    return {"type", "values"} <= cell.keys() <= _SPARK_KEYS and is_vector(cell["values"])


def _spark_vector(cell: Mapping[Any, Any]) -> list[Any] | None:
    if cell["type"] != 0:
        return list(cell["values"])
    try:
        check_shape(1, cell["size"])
        dense = np.zeros(cell["size"])
        dense[list(cell["indices"])] = cell["values"]
    except (KeyError, IndexError, TypeError, ValueError):
        return None
    return list(dense)


def stack(cells: Sequence[Any], origin: Origin, role: str = "score") -> Numbers:
    """One row of a matrix from each cell. A cell that cannot be read gives NaNs."""
    rows = [unpack(cell) for cell in cells]
    mappings = [row for row in rows if isinstance(row, dict)]
    classes = None
    if mappings:
        keys = sorted({key for row in mappings for key in row}, key=_natural_order)
        check_shape(len(rows), len(keys))
        rows = [[row.get(key) for key in keys] if isinstance(row, dict) else None for row in rows]
        classes = [tidy(key) for key in keys]
    widths = Counter(len(row) for row in rows if row)
    width = widths.most_common(1)[0][0] if widths else 1
    check_shape(len(rows), width)
    if len(widths) > 1:
        at, odd = next((at, row) for at, row in enumerate(rows) if row and len(row) != width)
        raise InputError(
            f"{origin.what(role)} has {len(odd)} scores at {origin.where(at)}, but {width} in "
            "most rows. Give each row a score for every class."
        )
    filled = [row or [None] * width for row in rows]
    try:
        values = np.array(filled, dtype=np.float64).reshape(len(rows), width)
    except (TypeError, ValueError, OverflowError):
        values = np.array([[_number(item) for item in row] for row in filled])
    return Numbers(values, classes, keyed=True)


def _natural_order(key: Any) -> tuple[int, str]:
    text = str(key)
    return (len(text) if text.isdigit() else 0), text


def _number(item: Any) -> float:
    try:
        return float(item)
    except (TypeError, ValueError, OverflowError):
        return np.nan
