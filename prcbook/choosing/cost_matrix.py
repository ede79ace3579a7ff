"""A price for each pair of true and predicted class, by position or by name."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from prcbook._utils.errors import InputError, listing
from prcbook._utils.types import Array, Label
from prcbook.core.data.labels import spelled_like

_FIX = "Give a square table of numbers, with true classes in rows and predicted in columns."


@dataclass(frozen=True, repr=False)
class CostMatrix:
    """Without `names`, rows and columns follow the labels of whatever is being priced."""

    rows: tuple[tuple[float, ...], ...]
    names: tuple[Label, ...] | None = None

    @classmethod
    def of(cls, matrix: Any) -> "CostMatrix":
        """Validate nested lists, an array, a DataFrame or a dict of dicts."""
        if isinstance(matrix, CostMatrix):
            return matrix
        if hasattr(matrix, "iloc") and hasattr(matrix, "columns"):
            unnamed = all(type(axis).__name__ == "RangeIndex" for axis in matrix.axes)
            if not (matrix.index.is_unique and matrix.columns.is_unique):
                raise InputError("`matrix=` names a class twice. Name each once on each axis.")
            matrix = matrix.to_numpy() if unnamed else matrix.to_dict("index")
        names = None
        if isinstance(matrix, Mapping):
            names = tuple(spelled_like(name, ()) for name in matrix)
            matrix = [_named_row(row, names) for row in matrix.values()]
        try:
            table = np.array(matrix, dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise InputError(f"`matrix=` is not a table of numbers. {_FIX}") from error
        if table.ndim != 2 or not 2 <= len(table) == table.shape[1]:
            raise InputError(f"`matrix=` has shape {table.shape}. {_FIX}")
        if not math.isfinite(np.abs(table).max()):
            raise InputError(f"`matrix=` has a missing or infinite cost. {_FIX}")
        return cls(tuple(map(tuple, table.tolist())), names)

    def __repr__(self) -> str:
        if self.names is None:
            return repr([list(row) for row in self.rows])
        rows = (dict(zip(self.names, row, strict=True)) for row in self.rows)
        return repr(dict(zip(self.names, rows, strict=True)))

    def in_order(self, labels: Sequence[Label]) -> Array:
        """The prices of these classes."""
        table = np.array(self.rows)
        if self.names is None:
            if len(table) != len(labels):
                raise InputError(
                    f"The cost matrix has {len(table)} rows for the {len(labels)} classes "
                    f"{listing(labels)}. Give a row and a column for each."
                )
            return table
        places = {spelled_like(name, labels): place for place, name in enumerate(self.names)}
        if missing := [label for label in labels if label not in places]:
            raise InputError(
                f"The cost matrix has nothing for {listing(missing)}. Give a row and a column "
                f"for each of {listing(labels)}."
            )
        order = [places[label] for label in labels]
        return table[np.ix_(order, order)]


def _named_row(row: Any, names: Sequence[Label]) -> list[Any]:
    prices = {spelled_like(k, names): v for k, v in row.items()} if isinstance(row, Mapping) else {}
    if prices.keys() != set(names):
        raise InputError(
            f"Each row of `matrix=` must name the same classes as its rows do: {listing(names)}."
        )
    return [prices[name] for name in names]
