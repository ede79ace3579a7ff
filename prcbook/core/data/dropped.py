"""Rows that were dropped although they have a truth. Requirements still count them."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

import numpy as np

from prcbook._utils.errors import InputError
from prcbook._utils.formatting import counted
from prcbook._utils.types import Array
from prcbook.core.data.labels import Coded, factorize
from prcbook.core.data.slicing import Binned, distinct_rows, named_column


@dataclass(frozen=True, eq=False, repr=False)
class Dropped:
    """Each entry is a dropped row, or a group of like rows, that stands for `counts` items.

    `truth` is a class's position, or a row of 0, 1 or -1 (unknown) for each label. Those that
    only these rows have come after the others. `data` is their part of the user's table; an
    engine has none, and can `fetch` the same rows grouped by some of its columns.
    """

    truth: Array
    counts: Array
    importance: Array
    data: Any = None
    fetch: "Callable[[Sequence[Any]], Dropped] | None" = None

    @property
    def n(self) -> int:
        return int(self.counts.sum())

    @property
    def weights(self) -> Array:
        weights: Array = self.counts * self.importance
        return weights

    @property
    def note(self) -> str:
        return (
            f"Requirements and targets count {counted(self.n, 'dropped item')} with a truth as "
            "unanswered and missed. The other figures leave dropped items out."
        )

    def support(self, classes: int) -> Array:
        """The weight of each class or label, for at least so many."""
        if self.truth.ndim == 2:
            return np.asarray(self.weights @ (self.truth == 1), np.float64)
        return np.bincount(self.truth, self.weights, classes)

    def totals(self, classes: int) -> Array:
        """Beside `support`, the weight of the rows whose truth is known for each."""
        if self.truth.ndim == 2:
            return np.asarray(self.weights @ (self.truth >= 0), np.float64)
        return np.full(len(self.support(classes)), self.weights.sum())

    def one_vs_rest(self, index: int) -> "Dropped":
        def binary(rows: Dropped) -> Dropped:
            own = rows.truth[:, index] if rows.truth.ndim == 2 else rows.truth == index
            counts = rows.counts * (own >= 0)
            return replace(rows, truth=(own == 1).astype(np.int8), counts=counts)

        return self._changed(binary)

    def reweighted(self, factors: Array) -> "Dropped":
        """Each class's importance times its factor; the largest, for a class without one."""
        table = np.append(factors, factors.max())
        return self._changed(
            lambda rows: replace(
                rows, importance=rows.importance * table.take(rows.truth, mode="clip")
            )
        )

    def rolled_up(self, parent_of: Array) -> "Dropped":
        """With parents for classes. One that only these rows have stays a class of its own."""
        known, parents = len(parent_of), int(parent_of.max()) + 1
        size = len(self.support(known))
        places = np.r_[parent_of, parents + np.arange(size - known)].astype(np.intp)
        if self.truth.ndim == 1:
            return replace(self, truth=places[self.truth])
        families = (self.truth[:, places == parent] for parent in range(places.max() + 1))
        return replace(self, truth=np.column_stack(list(map(any_label, families))))

    def slices(self, by: Any, keys: Sequence[Any]) -> dict[Any, "Dropped"]:
        """The rows of each slice. If `by` names no column of theirs, each slice has them all."""
        bins, by = (by, by.column) if isinstance(by, Binned) else (None, by)
        names = list(by) if isinstance(by, list | tuple) else [by]
        parts = [key if isinstance(key, tuple) else (key,) for key in keys]
        rows = self if self.fetch is None else self.fetch(names)
        is_named = parts and len(names) == len(parts[0]) and isinstance(names[0], Hashable)
        if is_named and rows.data is not None:
            with suppress(InputError):
                if bins is not None:
                    coded = bins.coded(named_column(rows.data, names[0]))
                    masks = (coded.codes == coded.values.index(key) for key in keys)
                    return dict(zip(keys, map(rows._where, masks), strict=True))  # noqa: SLF001
                homes = [
                    _homes(named_column(rows.data, name), [part[at] for part in parts])
                    for at, name in enumerate(names)
                ]
                return {
                    key: rows._where(np.all([has(at) for has in homes], axis=0))  # noqa: SLF001
                    for at, key in enumerate(keys)
                }
        return dict.fromkeys(keys, self)

    def distinct(self, column: Any) -> tuple[Any, Callable[[Array], dict[int | None, "Dropped"]]]:
        """As `Items.distinct`."""
        own = self if self.fetch is None else self.fetch([column])
        values, split = distinct_rows(own.data, column, len(own.truth))
        return values, lambda codes: {
            code: Dropped(own.truth[at], own.counts[at], own.importance[at], own.data.iloc[at])
            for code, at in split(codes).items()
        }

    def _where(self, mask: Array) -> "Dropped":
        return Dropped(self.truth[mask], self.counts[mask], self.importance[mask], self.data[mask])

    def _changed(self, change: "Callable[[Dropped], Dropped]") -> "Dropped":
        fetch = self.fetch
        return replace(change(self), fetch=fetch and (lambda names: change(fetch(names))))


def any_label(truth: Array) -> Array:
    """Whether each row has any of some labels: 1, 0, or -1 if only an unknown one could be it."""
    return np.where((truth == 1).any(axis=1), 1, truth.min(axis=1)).astype(np.int8)


def _homes(column: Any, keys: Sequence[Any]) -> Callable[[int], Array]:
    """Gives, for the position of a slice's key, a mask of the rows that have that key."""
    codes, values = column.factorize()
    plain = [float(x) if isinstance(x, Decimal) and str(x) not in keys else x for x in values]
    coded = factorize(Coded(codes, plain), "`by=`")
    numbers = {key: at for at, key in enumerate(dict.fromkeys(keys))}
    starts = _range_starts([key for key in numbers if key is not None])

    are_numbers = all(key is None or isinstance(key, int | float) for key in numbers)

    def home(value: Any) -> int:
        if isinstance(value, str) and value not in numbers and (starts or are_numbers):
            value = _number_in(value)
        if starts and isinstance(value, int | float):
            reached = [key for key, start in starts.items() if start <= value]
            return numbers[(reached or list(starts)[:1])[-1]]
        if isinstance(value, float) and value not in numbers:
            # A float32 column names its slices by its own, shorter digits.
            with np.errstate(over="ignore"):
                value = float(str(np.float32(value)))
        return numbers.get(value, numbers.get(str(value), -1))

    found = np.array([home(value) for value in (*coded.values, None)])[coded.codes]
    return lambda at: np.asarray(found == numbers[keys[at]])


def _number_in(text: str) -> float | None:
    """An engine gives the cells of a text file as they were written."""
    with suppress(ValueError):
        return None if np.isnan(number := float(text.replace(",", "."))) else number
    return None


def _range_starts(names: Sequence[Any]) -> dict[str, float]:
    """Where each range of a measurement starts, in order. Other slices' names give nothing.

    >>> _range_starts(["5 to 9", "0.5 to 4"]), _range_starts(["north", "5 to 9"])
    ({'0.5 to 4': 0.5, '5 to 9': 5.0}, {})
    """
    if any(" to " in str(name) for name in names):
        with suppress(ValueError):
            starts = {name: float(str(name).partition(" to ")[0]) for name in names}
            return dict(sorted(starts.items(), key=lambda pair: pair[1]))
    return {}
