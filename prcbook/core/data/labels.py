"""Class labels: turning a column of them into integer codes, and finding one by name."""

import math
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from prcbook._utils.errors import InputError, listing, quote
from prcbook._utils.types import Array, Label
from prcbook.core.tally.distinct import number_array, number_items

_SMALL_RANGE = 1 << 16
# Usually enough rows to meet every class.
_FIRST_ROWS = 1 << 16
# Padding that a person cannot see: NULs, spaces of no width, stray byte-order marks.
_INVISIBLE = "\x00\u200b\u2060\ufeff"


@dataclass(frozen=True)
class Coded:
    """A column of labels as `values[codes]`. A code of -1 marks a missing label."""

    codes: Array
    values: Sequence[Any]

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Array) -> "Coded":
        """Some of the rows. `values` may then hold some that no row has."""
        return Coded(self.codes[rows], self.values)

    def spelled_out(self, rows: Array | slice = slice(None)) -> Array:
        """Each row's value, or None, as an array of objects."""
        return np.asarray(np.array([*self.values, None], object)[self.codes[rows]])


def code_type(classes: int) -> np.dtype[Any]:
    """The smallest signed type that holds every class, and one more for "unable to classify"."""
    return np.dtype(np.int8 if classes < 127 else np.int16 if classes < 32_767 else np.int32)


def clean(text: str) -> str:
    """The text without padding, with its accents composed.

    >>> clean(" cafe\\u0301\\xa0") == "caf\\xe9"
    True
    """
    text = str.strip(text)
    if text.isascii() and "\x00" not in text:
        return text
    while (trimmed := text.strip(_INVISIBLE).strip()) != text:
        text = trimmed
    return unicodedata.normalize("NFC", text)


def tidy(value: Any) -> Label | None:
    """A label in its plain Python form, or None if it is missing.

    >>> tidy(" cat "), tidy(np.float64(1.0)), tidy(float("nan"))
    ('cat', 1, None)
    """
    if type(value) is str:
        return clean(value) or None
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, bytes):
        value = value.decode("utf-8", "backslashreplace")
    if isinstance(value, str):
        return clean(value) or None
    if isinstance(value, float):
        return None if math.isnan(value) else int(value) if value.is_integer() else value
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return None
    return value if isinstance(value, int) else str(value)


def factorize(column: Any, what: str) -> Coded:
    """Code a column by the tidy labels that occur in it."""
    coded = column if isinstance(column, Coded) else _distinct(column, what)
    places: dict[Label, int] = {}
    occurs = _occurring(coded)
    mapping = [
        places.setdefault(label, len(places)) if used and (label := tidy(raw)) is not None else -1
        for raw, used in zip(coded.values, occurs, strict=True)
    ]
    return Coded(recode(coded.codes, mapping, len(places), missing=True), list(places))


def recode(codes: Array, mapping: Sequence[int], classes: int, missing: bool = False) -> Array:
    """`mapping[codes]` in the smallest type."""
    dtype = code_type(classes)
    if all(new == old for old, new in enumerate(mapping)):
        return codes.astype(dtype, copy=False)
    table = np.array([*mapping, -1] if missing else mapping, dtype=dtype)
    return np.asarray(table[codes])


def _occurring(coded: Coded) -> Array:
    seen = np.zeros(len(coded.values) + 1, dtype=bool)
    seen[coded.codes[:_FIRST_ROWS]] = True
    if not seen[:-1].all():
        seen[coded.codes] = True
    return seen[:-1]


def _distinct(column: Any, what: str) -> Coded:
    if isinstance(column, list | tuple):
        return _distinct_objects(column, what)
    values = np.asarray(column)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        raise InputError(f"{what} must hold one label for each item, not shape {values.shape}.")
    if values.dtype.kind == "b":
        return Coded(values.astype(np.int8), [False, True])
    if values.dtype.kind in "iuf" and len(values):
        low, high = values.min().item(), values.max().item()
        small = high - low < _SMALL_RANGE and abs(low) < 1 << 30
        if small and (values.dtype.kind != "f" or (values == np.rint(values)).all()):
            span = range(int(low), int(high) + 1)
            offsets = values.astype(np.int64) - span[0] if low else values
            return Coded(offsets.astype(code_type(len(span))), span)
        found, codes = np.unique(values, return_inverse=True)
        return Coded(codes, found.tolist())
    return _distinct_objects(values, what)


def _distinct_objects(items: Sequence[Any] | Array, what: str) -> Coded:
    try:
        return Coded(
            *(number_array(items) if isinstance(items, np.ndarray) else number_items(items))
        )
    except TypeError as error:
        raise InputError(
            f"{what} mixes single labels with lists. Give one label for each item or, for a "
            "multilabel task, a list for each."
        ) from error


def spelled_like(name: Any, classes: Sequence[Label]) -> Label:
    """A name, perhaps typed as text, in the type that these classes have.

    >>> spelled_like("1.0", [0, 1]), spelled_like("true", [False]), spelled_like(2, ["1"])
    (1, True, '2')
    """
    label = tidy(name)
    if label is None:
        raise InputError(f"{quote(name)} cannot be a class name. Give each class a name.")
    if not classes:
        return label
    # The last class sets the type: in a one-against-the-rest pair the first is always text.
    example = classes[-1]
    if isinstance(label, str) and label == classes[0]:
        return label
    if isinstance(example, str):
        return str(label)
    if isinstance(label, str):
        if label.casefold() in ("true", "false"):
            label = label.casefold() == "true"
        else:
            with suppress(ValueError):
                number = int(label) if label.lstrip("+-").isdigit() else tidy(float(label))
                label = label if number is None else number
    if label in (0, 1):
        return bool(label) if isinstance(example, bool) else int(label)
    return label


def position(name: Any, labels: Sequence[Label], what: str = "`label=`") -> int:
    """Where a class stands among the labels."""
    label = spelled_like(name, labels)
    if label not in labels:
        raise InputError(
            f"{what} is {quote(name)}, which is not a class. Use one of {listing(labels)}.",
            argument="label",
        )
    return labels.index(label)


def rest_of(label: Label) -> str:
    """The name of everything that is not this class."""
    return f"not {label}"
