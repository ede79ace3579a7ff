"""Validating columns of scores and weights."""

from typing import Any

import numpy as np

from prcbook._utils.errors import GapError, InputError, quote
from prcbook._utils.formatting import counted
from prcbook._utils.limits import PROBABILITY_SLACK
from prcbook._utils.types import Array
from prcbook.core.data.labels import tidy
from prcbook.core.data.origin import Origin

_MOST_ITEMS = 2**53


def as_numbers(values: Any, role: str, origin: Origin) -> Array:
    """A float array. float32 and float64 arrays pass through uncopied."""
    what = origin.what(role)
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(f"The rows of {what} differ in length. Give each the same.") from error
    if array.ndim not in (1, 2):
        raise InputError(f"{what} must have one row for each item, not shape {array.shape}.")
    if array.dtype.kind in "OUST":
        text = next((value for value in array.flat if isinstance(value, str | bytes)), None)
        if text is not None:
            fix = "Predicted classes go in `y_pred=`." if role == "score" else "Convert it first."
            raise InputError(f"{what} must hold numbers, but has text such as {quote(text)}. {fix}")
    elif array.dtype.kind not in "biuf":
        raise InputError(f"{what} must hold real numbers, not {array.dtype}.")
    if array.dtype in (np.float16, np.float32, np.float64):
        return array
    if array.dtype == object:
        array = np.frompyfunc(lambda x: np.nan if tidy(x) is None else x, 1, 1)(array)
    try:
        return array.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{what} must hold numbers only. Convert it first ({error}).") from error


def headings(values: Any) -> list[Any]:
    """The names of a frame's columns, or a series' own name; none for a bare array."""
    columns = list(getattr(values, "column_names", getattr(values, "columns", ())))
    name = None if columns else getattr(values, "name", None)
    names = [name] if isinstance(name, str) and name else columns
    return [] if names == list(range(len(names))) else names


def finite_range(values: Array, role: str, origin: Origin) -> tuple[float, float]:
    """The lowest and highest value; refuses missing and infinite ones."""
    if values.size == 0:
        raise InputError(f"{origin.what(role)} is empty. Give one value for each item.")
    low, high = float(values.min()), float(values.max())
    if np.isfinite(low) and np.isfinite(high):
        return low, high
    bad = ~np.isfinite(values.reshape(len(values), -1))
    row, column = divmod(int(bad.argmax()), bad.shape[1])
    value = values.reshape(bad.shape)[row, column]
    raise (GapError if np.isnan(value) else InputError)(
        f"{origin.what(role, column)} is {'missing' if np.isnan(value) else 'infinite'} at "
        f"{origin.where(row)} ({counted(bad.any(axis=1).sum(), 'such row')} in all). "
        f"{'Fill them in.' if np.isnan(value) else 'Replace infinities with finite numbers.'}"
    )


def are_probabilities(values: Array, role: str, origin: Origin) -> bool:
    """Whether finite scores lie in [0, 1], give or take rounding."""
    low, high = finite_range(values, role, origin)
    return low >= -PROBABILITY_SLACK and high <= 1 + PROBABILITY_SLACK


def check_length(values: Any, rows: int, role: str, origin: Origin) -> None:
    """Refuse a column that is longer or shorter than the truth."""
    if len(values) != rows:
        raise InputError(
            f"{origin.what(role)} has {len(values):,} rows but {origin.what('truth')} has "
            f"{rows:,}. Give one row for each item."
        )


def as_column(values: Any, rows: int, role: str, origin: Origin) -> Array:
    """One number for each row."""
    array = as_numbers(values, role, origin)
    if array.ndim == 2 and array.shape[1] != 1:
        raise InputError(f"{origin.what(role)} must be one column, not {array.shape[1]}.")
    check_length(array, rows, role, origin)
    return array.reshape(rows)


def as_weights(
    sample_weight: Any, counts: Any, rows: int, origin: Origin
) -> tuple[Array | None, Array | None]:
    """Importance as float64 and counts as int64, so that sums of either lose nothing."""
    weights = _not_negative(sample_weight, rows, "sample_weight", origin)
    repeats = _not_negative(counts, rows, "counts", origin)
    if repeats is None:
        return weights, None
    broken = repeats != np.rint(repeats)
    if broken.any():
        row = int(broken.argmax())
        raise InputError(
            f"{origin.what('counts')} is {repeats[row]} at {origin.where(row)}, but counts are "
            "whole numbers of items. For importance, use `sample_weight=`."
        )
    if repeats.sum() >= _MOST_ITEMS:
        raise InputError(f"{origin.what('counts')} adds up to 2**53 or more. Check the column.")
    if weights is not None and not (weights * repeats).any():
        raise InputError("Every row has a zero weight or count. Give some row both.")
    return weights, repeats.astype(np.int64)


def _not_negative(values: Any, rows: int, role: str, origin: Origin) -> Array | None:
    if values is None:
        return None
    array = as_column(values, rows, role, origin).astype(np.float64, copy=False)
    low, high = finite_range(array, role, origin)
    if low < 0:
        row = int((array < 0).argmax())
        raise InputError(
            f"{origin.what(role)} is negative ({array[row]}) at {origin.where(row)}. "
            "Use zero or more."
        )
    if high == 0:
        raise InputError(f"{origin.what(role)} is zero in every row. Give some row a value.")
    if not 1e-60 < high < 1e60:
        raise InputError(f"{origin.what(role)} peaks at {high:g}. Rescale it to be nearer 1.")
    return array


def has_two_values(scores: Array) -> bool:
    """Whether the scores are really hard labels."""
    found = np.unique(scores[:64])
    if len(found) > 2:
        return False
    others = scores[scores != found[0]]
    return len(others) > 0 and bool((others == others[0]).all())
