"""The confusion matrix as numbers, held by its occupied cells.

10,000 classes make 100 million cells, of which 100,000 rows can fill one in a thousand.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from prcbook._utils.types import Array, Label
from prcbook.core.tally.counts import Counts

# Counting into every cell beats sorting while there are at most this many cells to a row.
_CELLS_TO_A_ROW = 4


def add_up(codes: Array, size: int, weights: Array | None) -> Array:
    """The weight at each code: int64 for items and counts, float64 for sample weights."""
    totals = np.bincount(codes, weights, size)
    return totals if weights is None else totals.astype(weights.dtype, copy=False)


def cross_tabulate(
    rows: Array, columns: Array, shape: tuple[int, int], weights: Array | None
) -> Array:
    """The weight at each pair of codes."""
    cells = rows.astype(np.intp) * shape[1] + columns
    return add_up(cells, shape[0] * shape[1], weights).reshape(shape)


@dataclass(frozen=True, eq=False)
class SparseTable:
    """The cells that are not zero, row by row.

    >>> table = SparseTable.tabulate(np.array([1, 0, 1]), np.array([2, 0, 2]), (2, 3))
    >>> table.values.tolist(), table.dense().tolist()
    ([1, 2], [[1, 0, 0], [0, 0, 2]])
    """

    shape: tuple[int, int]
    rows: Array
    columns: Array
    values: Array

    @classmethod
    def tabulate(
        cls, rows: Array, columns: Array, shape: tuple[int, int], weights: Array | None = None
    ) -> "SparseTable":
        """The weight at each pair of codes, which may repeat and come in any order."""
        if shape[0] * shape[1] <= _CELLS_TO_A_ROW * len(rows):
            return cls.of(cross_tabulate(rows, columns, shape, weights))
        keys = rows.astype(np.int64) * shape[1] + columns
        if weights is None:
            keys, values = np.unique(keys, return_counts=True)
        else:
            keys, places = np.unique(keys, return_inverse=True)
            values = add_up(places, len(keys), weights)
        return cls(shape, keys // shape[1], keys % shape[1], values).where(values != 0)

    @classmethod
    def of(cls, table: Array) -> "SparseTable":
        rows, columns = np.nonzero(table)
        return cls((table.shape[0], table.shape[1]), rows, columns, table[rows, columns])

    @classmethod
    def sum(cls, tables: Sequence["SparseTable"]) -> "SparseTable":
        """The sum of tables of one shape."""
        rows = np.concatenate([table.rows for table in tables])
        columns = np.concatenate([table.columns for table in tables])
        values = np.concatenate([table.values for table in tables])
        return cls.tabulate(rows, columns, tables[0].shape, values)

    def where(self, kept: Array) -> "SparseTable":
        """Some of the occupied cells."""
        return SparseTable(self.shape, self.rows[kept], self.columns[kept], self.values[kept])

    def with_values(self, values: Array) -> "SparseTable":
        return replace(self, values=values)

    def regrouped(self, rows: Array, columns: Array, shape: tuple[int, int]) -> "SparseTable":
        """With each row and column moved to the place given for it. Cells that meet add up."""
        return self.tabulate(rows[self.rows], columns[self.columns], shape, self.values)

    def at(self, rows: Any, columns: Any) -> Array:
        """The values of any cells, occupied or not."""
        wanted = np.asarray(rows, np.int64) * self.shape[1] + columns
        if not len(self.values):
            return np.zeros(np.shape(wanted), self.values.dtype)
        places = np.minimum(np.searchsorted(self._keys, wanted), len(self.values) - 1)
        return np.where(self._keys[places] == wanted, self.values[places], 0)

    @cached_property
    def _keys(self) -> Array:
        return np.asarray(self.rows * self.shape[1] + self.columns)

    def row_sums(self) -> Array:
        return add_up(self.rows, self.shape[0], self.values)

    def column_sums(self) -> Array:
        return add_up(self.columns, self.shape[1], self.values)

    def dense(self) -> Array:
        """Every cell. Only for a small table, or for a user who asks for them all."""
        table = np.zeros(self.shape, self.values.dtype)
        table[self.rows, self.columns] = self.values
        return table


@dataclass(frozen=True, eq=False)
class Confusion:
    """True classes in rows and predicted ones in columns, then one for "unable to classify".

    `withheld` splits that last column by the class that the model would have given, or is NaN
    where the model has no decision of its own.
    """

    labels: tuple[Label, ...]
    cells: SparseTable
    withheld: Array

    @classmethod
    def of(cls, labels: tuple[Label, ...], table: Array, withheld: Array) -> "Confusion":
        return cls(labels, SparseTable.of(table), withheld)

    @property
    def table(self) -> Array:
        """Every cell, in a new array. Code that may meet thousands of classes reads `cells`."""
        return self.cells.dense()

    @property
    def classified(self) -> SparseTable:
        """The square matrix, without the last column."""
        size = len(self.labels)
        return replace(self.cells.where(self.cells.columns < size), shape=(size, size))

    @property
    def counts(self) -> Array:
        """Every cell of the square matrix, in a new array."""
        return self.classified.dense()

    @cached_property
    def unclassified(self) -> Array:
        return self.cells.where(self.cells.columns == len(self.labels)).row_sums()

    @cached_property
    def per_class(self) -> Counts:
        square = self.classified
        right = square.where(square.rows == square.columns).row_sums()
        return Counts.of_classes(
            right, square.row_sums(), square.column_sums(), self.unclassified, self.withheld
        )

    def totals(self, over: str, true: Array, given: Array) -> Array:
        """The sum of the "row" or the "column" that some cells are in, or of "all"."""
        if over == "all":
            return np.asarray(self.cells.values.sum())
        return self.cells.row_sums()[true] if over == "row" else self.cells.column_sums()[given]

    def shares(self, over: str) -> SparseTable:
        """Each occupied cell as a share of its "row", its "column" or "all"."""
        cells = self.cells
        return cells.with_values(cells.values / self.totals(over, cells.rows, cells.columns))

    def worst_pairs(self, most: int) -> list[tuple[int, int, float]]:
        """The largest mistakes as (true, predicted, count)."""
        square = self.classified
        wrong = square.where(square.rows != square.columns)
        order = np.argsort(-wrong.values, kind="stable")[:most]
        return [(int(wrong.rows[i]), int(wrong.columns[i]), wrong.values[i].item()) for i in order]
