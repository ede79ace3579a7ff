"""Telling users' containers apart without importing the libraries that made them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from prcbook._utils.errors import InputError, quote
from prcbook._utils.types import Array


def _libraries(value: Any) -> set[str]:
    return {kind.__module__.partition(".")[0] for kind in type(value).__mro__}


def is_pandas(value: Any) -> bool:
    return "pandas" in _libraries(value)


def is_columnar(value: Any) -> bool:
    """Whether this is a series or a frame of pandas, Polars or Arrow."""
    return not _libraries(value).isdisjoint({"pandas", "polars", "pyarrow"})


def is_frame(value: Any) -> bool:
    return is_columnar(value) and hasattr(value, "columns")


def check_indexes(inputs: Mapping[str, Any]) -> None:
    """Refuse pandas objects that pandas would align, since we would pair them by position."""
    indexed = [
        (name, value.index)
        for name, value in inputs.items()
        if is_pandas(value) and hasattr(value, "iloc")
    ]
    for name, index in indexed[1:]:
        first_name, first = indexed[0]
        if len(index) == len(first) and not index.equals(first):
            row = next(
                (at for at, (a, b) in enumerate(zip(first, index, strict=True)) if a != b), 0
            )
            raise InputError(
                f"{first_name} and {name} have different pandas indexes ({quote(first[row])} "
                f"against {quote(index[row])} at position {row}), so their rows may not belong "
                "together. Align them with .loc or, to pair by position, pass .to_numpy()."
            )


def to_numpy(value: Any, what: str) -> Array:
    """An array, tensor or sparse matrix as a NumPy array of at least one dimension."""
    if isinstance(value, np.ma.MaskedArray):
        filled = value.data.astype(value.dtype if value.dtype.kind == "f" else object)
        filled[np.ma.getmaskarray(value)] = np.nan
        return filled
    if isinstance(value, Iterator | set | frozenset | Mapping | str | bytes):
        raise InputError(
            f"{what} must be a list or array with a row for each item, not a "
            f"{type(value).__name__}. Convert it first."
        )
    if hasattr(value, "toarray"):
        value = value.toarray()
    elif hasattr(value, "detach") and hasattr(value, "cpu"):
        # PyTorch exports only from main memory, without gradients, and not as bfloat16.
        value = value.detach().cpu()
        value = value.float() if "bfloat16" in str(value.dtype) else value
    try:
        array = np.asarray(value)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{what} cannot be read as an array: {error}") from error
    if array.ndim == 0:
        raise InputError(f"{what} is {quote(value)}. Give a list or array, a row for each item.")
    return array


def plain_items(items: Sequence[Any]) -> Sequence[Any]:
    """A list that was filled in a loop often holds tensors."""
    if items and hasattr(items[0], "__array__") and not isinstance(items[0], np.generic):
        return [item.tolist() if hasattr(item, "tolist") else item for item in items]
    return items


def as_label_list(labels: Any) -> list[Any] | None:
    """`labels` as a list, whatever ordered container it came in."""
    if labels is None:
        return None
    if isinstance(labels, str | bytes | set | frozenset | Mapping) or not np.iterable(labels):
        raise InputError("`labels=` must be a list of class names, in order.")
    return list(labels.to_pylist() if hasattr(labels, "to_pylist") else plain_items(list(labels)))
