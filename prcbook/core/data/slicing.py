"""Grouping rows by a column of the user's own table."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from typing import Any

import numpy as np

from prcbook._utils.chunking import count_type
from prcbook._utils.errors import InputError, MissingInputError, listing, quote
from prcbook._utils.types import Array
from prcbook.core.data.labels import Coded, code_type, factorize

MAX_SLICES = 1_000
_MOST_MEASUREMENTS = 20
RANGES = 5


@dataclass(frozen=True)
class Binned:
    """A column of numbers, cut at `edges`. A value at an edge is in the range above it.

    >>> Binned.of("age", [40, 60]).names
    ['under 40', '40 to under 60', '60 and up']
    """

    column: Any
    edges: tuple[float, ...]

    @classmethod
    def of(cls, column: Any, bins: Any) -> "Binned":
        edges = np.asarray(bins if np.iterable(bins) else [])
        is_list = edges.ndim == 1 and edges.dtype.kind in "fiu"
        if not (is_list and np.isfinite(edges).any() and (edges[1:] > edges[:-1]).all()):
            raise InputError(
                f"`bins=` is {quote(bins)}. List the numbers at which a new range starts, in "
                "rising order, such as 40, 60 and 75."
            )
        check_slices(len(edges) + 1)
        return cls(column, tuple(map(float, edges[np.isfinite(edges)].astype(str))))

    @property
    def names(self) -> list[str]:
        edges = [np.format_float_positional(edge, trim="-") for edge in self.edges]
        between = (f"{low} to under {high}" for low, high in pairwise(edges))
        return [f"under {edges[0]}", *between, f"{edges[-1]} and up"]

    def refusal(self, found: str) -> InputError:
        return InputError(f"`bins=` cuts one column of numbers, but `by=` has {found}.")

    def coded(self, column: Any) -> Coded:
        """Each value's range, with the missing values last."""
        if getattr(getattr(column, "dtype", None), "kind", None) == "f":
            numbers = np.asarray(column)
        else:
            coded = in_order(column)
            numbers = np.array([*map(self._number, coded.values)])[coded.codes]
        # In the column's own type, so that a float32 0.7 reaches an edge at 0.7.
        places = np.searchsorted(np.array(self.edges, numbers.dtype), numbers, side="right")
        return Coded(np.where(np.isnan(numbers), len(self.names), places), [*self.names, None])

    def _number(self, value: Any) -> float:
        try:
            return np.nan if value is None else float(value)
        except (TypeError, ValueError):
            raise self.refusal(f"the value {quote(value)}") from None


def group_rows(data: Any, by: Any, rows: int) -> dict[Any, Array]:
    """The positions of the rows with each value, in the values' order, with None for missing.

    `by` names a column of `data`, lists several (the keys are then tuples), or holds a value for
    each row. Measurements are cut into five ranges of about equal size.

    >>> {key: rows.tolist() for key, rows in group_rows(None, ["b", "a", None, "b"], 4).items()}
    {'a': [1], 'b': [0, 3], None: [2]}
    """
    if isinstance(by, Binned):
        columns = [by.coded(column) for column in _columns(data, by.column, rows)]
        if len(columns) > 1:
            raise by.refusal("several")
    else:
        columns = [in_order(column) for column in _columns(data, by, rows)]
    codes = np.zeros(rows, np.int16)
    keys: list[tuple[Any, ...]] = [()]
    for column in columns:
        size = len(column.values)
        pairs, codes = numbered(codes.astype(np.int64) * size + column.codes)
        check_slices(len(pairs))
        keys = [(*keys[pair // size], column.values[pair % size]) for pair in pairs]
    groups = positions_by_code(codes)
    return {key if len(key) > 1 else key[0]: group for key, group in zip(keys, groups, strict=True)}


def distinct_rows(
    data: Any, column: Any, rows: int
) -> tuple[Any, Callable[[Array], dict[int | None, Array]]]:
    """`Items.distinct`, with the positions of the rows in place of the items."""
    cells, *others = _columns(data, column, rows)
    if others:
        raise InputError("A trend takes one column of dates or periods. Give a single name.")
    if hasattr(cells, "factorize"):
        try:
            places, values = cells.factorize()
        except (TypeError, NotImplementedError) as error:
            raise InputError("A trend needs one date for each item, not lists.") from error
    else:
        places, values = np.arange(rows), np.asarray(cells)

    def split(codes: Array) -> dict[int | None, Array]:
        table = (np.append(codes, -1) + 1).astype(np.int16)
        found = enumerate(positions_by_code(table[places]), -1)
        return {None: np.arange(0), **{code: own for code, own in found if len(own)}}

    return values, split


def numbered(keys: Array) -> tuple[Array, Array]:
    """The distinct keys and each row's place among them, without `return_inverse`'s argsort.

    >>> [part.tolist() for part in numbered(np.array([9, 4, 9]))]
    [[4, 9], [1, 0, 1]]
    """
    distinct = np.unique(keys)
    return distinct, np.searchsorted(distinct, keys).astype(code_type(len(distinct)))


def positions_by_code(codes: Array, size: int = 0) -> list[Array]:
    """Where each code from 0 occurs, in order, for at least `size` codes.

    >>> [found.tolist() for found in positions_by_code(np.array([2, 0, 2]), 4)]
    [[1], [], [0, 2], []]
    """
    order = np.argsort(codes, kind="stable").astype(count_type(len(codes)))
    return np.split(order, np.cumsum(np.bincount(codes, minlength=size))[:-1])


def check_slices(found: int, at_least: bool = False) -> None:
    """Refuse more slices than anyone could read."""
    if found > MAX_SLICES:
        raise InputError(
            f"`by=` would make {'at least ' * at_least}{found:,} slices, and the limit is "
            f"{MAX_SLICES:,}. Use a column with fewer values, or group them first."
        )


def _columns(data: Any, by: Any, rows: int) -> list[Any]:
    if isinstance(by, str) or not hasattr(by, "__len__"):
        return [named_column(data, by)]
    if isinstance(by, list | tuple) and data is not None and 0 < len(by) <= data.shape[1]:
        known = all(isinstance(name, Hashable) and name in data.columns for name in by)
        if known or len(by) != rows:
            return [named_column(data, name) for name in by]
    if len(by) != rows:
        raise InputError(
            f"`by=` has {len(by):,} values but there are {rows:,} rows. Give a column's name, or "
            "one value for each row."
        )
    return [by]


def named_column(data: Any, name: Any) -> Any:
    """A column of a DataFrame, whatever the case of its name."""
    if data is None:
        raise MissingInputError(
            f"There is no table to find the column {quote(name)} in. Give `data=` when you "
            "evaluate, or give one value for each row in place of a name."
        )
    names = list(data.columns)
    folded = str(name).strip().casefold()
    matches = [i for i, other in enumerate(names) if other == name] or [
        i for i, other in enumerate(names) if str(other).strip().casefold() == folded
    ]
    if len(matches) != 1:
        problem = "more than one column" if matches else "no column"
        raise InputError(f"There is {problem} {quote(name)}. Use one of {listing(names, 20)}.")
    return data.iloc[:, matches[0]]


def in_order(column: Any) -> Coded:
    """Codes that follow the values' order, with the missing value last."""
    if getattr(getattr(column, "dtype", None), "kind", None) == "f":
        numbers = np.asarray(column, dtype=np.float64)
        if (ranges := _in_ranges(numbers)) is not None:
            return ranges
    if hasattr(column, "factorize") and getattr(column, "ndim", 1) == 1:
        try:
            codes, values = column.factorize()
        except (TypeError, NotImplementedError) as error:
            raise InputError("`by=` must hold one value for each item, not lists.") from error
        column = Coded(codes, list(values))
        if len(values) and all(isinstance(value, Decimal) for value in column.values):
            amounts = np.array([*column.values, np.nan], dtype=np.float64)
            # More digits than a float holds mark a code.
            if len(np.unique(amounts[:-1])) == len(values):
                return in_order(amounts[codes])
        if str(values.dtype).lower() == "float32":  # widened directly, 3.1 would gain digits
            column = Coded(codes, np.asarray(values, np.float32).astype(str).astype(float).tolist())
    coded = factorize(column, "`by=`")
    order = sorted(
        range(len(coded.values)), key=lambda i: (isinstance(coded.values[i], str), coded.values[i])
    )
    places = np.append(np.argsort(order), len(order)).astype(code_type(len(order)))
    return Coded(places[coded.codes], [*(coded.values[i] for i in order), None])


def _in_ranges(numbers: Array) -> Coded | None:
    known = ~np.isnan(numbers)
    distinct = np.unique(numbers[known])
    if not are_measurements(distinct):
        return None
    shares = np.arange(RANGES) / RANGES
    starts = np.unique(np.quantile(numbers[known], shares, method="higher"))
    ends = [*distinct[np.searchsorted(distinct, starts[1:]) - 1], distinct[-1]]
    names = range_names(starts, ends)
    codes = np.where(known, np.searchsorted(starts, numbers, side="right") - 1, len(names))
    return Coded(codes, [*names, None])


def are_measurements(distinct: Array) -> bool:
    """Whether a column's distinct floats are better cut into ranges than taken one by one."""
    return len(distinct) > _MOST_MEASUREMENTS and not (distinct == np.rint(distinct)).all()


def range_names(starts: Any, ends: Any) -> list[str]:
    """Names with just enough digits to tell the ranges apart."""
    digits = next(d for d in range(4, 18) if len({f"{x:.{d}g}" for x in starts}) == len(starts))
    return [
        f"{low:.{digits}g} to {high:.{digits}g}" for low, high in zip(starts, ends, strict=True)
    ]
