"""Numbering the distinct values of a column without sorting it."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from operator import itemgetter
from typing import Any

import numpy as np

from prcbook._utils.chunking import blocks
from prcbook._utils.types import Array

_SLOT_BITS = 20
_FEW_ROWS = 4096
_GOLDEN = 0x9E3779B97F4A7C15


def number_items(items: Sequence[Any]) -> tuple[Array, list[Any]]:
    """Codes and values such that `values[code]` is each item. Raises TypeError if unhashable.

    >>> number_items(["b", "a", "b"])
    (array([0, 1, 0], dtype=int32), ['b', 'a'])
    """
    places: defaultdict[Any, int] = defaultdict(count().__next__)
    codes = np.empty(len(items), np.int32)
    for rows in blocks(len(items), 8):
        codes[rows] = _look_up(items[rows], places)
    return codes, list(places)


def number_array(values: Array) -> tuple[Array, list[Any]]:
    """`number_items` for a vector. Text and shared objects are compared as machine words."""
    if len(values) <= _FEW_ROWS or values.dtype.kind not in "OU" or not values.itemsize:
        return number_items(values.tolist())
    values = np.ascontiguousarray(values)
    # The bytes of an object array are its addresses, and equal addresses are equal labels.
    word = np.uint32 if values.itemsize % 8 else np.uint64
    words = np.frombuffer(values, word).reshape(len(values), -1)
    if values.dtype.kind == "O" and len(np.unique(words[:_FEW_ROWS])) > _FEW_ROWS // 2:
        return number_items(values.tolist())
    return _number_by_words(values, words)


def _look_up(items: Sequence[Any], places: dict[Any, int]) -> Any:
    found = itemgetter(*items)(places)
    if len(items) > 1:
        with suppress(ValueError):  # bytes are the quickest way into NumPy, up to 256 values
            return np.frombuffer(bytearray(found), np.uint8)
    return found


def _number_by_words(values: Array, words: Array) -> tuple[Array, list[Any]]:
    """Hash each row to an earlier one, and copy its code if every word agrees.

    A row that differs from its example goes through a dict, so a collision costs only time.
    """
    rows, width = words.shape
    mixers = np.cumprod(np.full(width, _GOLDEN, np.uint64)).astype(words.dtype)
    shift = 8 * words.itemsize - _SLOT_BITS
    examples = np.zeros(1 << _SLOT_BITS, np.intp)
    places: defaultdict[Any, int] = defaultdict(count().__next__)
    codes = np.empty(rows, np.int32)
    codes[0] = places[values[:1].tolist()[0]]
    for part in (slice(0, _FEW_ROWS), *blocks(rows, width)):
        block = words[part]
        slots = (block[:, 0] * mixers if width == 1 else block @ mixers) >> shift
        example = examples.take(slots.astype(np.intp))
        codes[part] = codes.take(example)
        differs = words.take(example, axis=0) != block
        if differs.any():
            new = np.flatnonzero(differs.any(axis=1))
            codes[part][new] = _look_up(values[part][new].tolist(), places)
            examples[slots[new]] = new + part.start
    return codes, list(places)
