"""The confusion matrix as numbers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from prcbook._utils.types import Array, Label
from prcbook.core.tally.counts import Counts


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
class Confusion:
    """True classes in rows and predicted ones in columns, then one for "unable to classify".

    `withheld` splits that last column by the class that the model would have given, or is NaN
    where the model has no decision of its own.
    """

    labels: tuple[Label, ...]
    table: Array
    withheld: Array

    @property
    def counts(self) -> Array:
        return self.table[:, :-1]

    @property
    def unclassified(self) -> Array:
        return self.table[:, -1]

    @cached_property
    def per_class(self) -> Counts:
        counts = self.counts
        return Counts.of_classes(
            counts.diagonal(),
            counts.sum(axis=1),
            counts.sum(axis=0),
            self.unclassified,
            self.withheld,
        )

    def shares(self, over: str) -> Array:
        """Each cell as a share of its "row", its "column" or "all"."""
        axis = {"row": 1, "column": 0, "all": None}[over]
        with np.errstate(invalid="ignore"):
            shares: Array = self.table / self.table.sum(axis=axis, keepdims=True)
        return shares

    def worst_pairs(self, most: int) -> list[tuple[int, int, float]]:
        """The largest mistakes as (true, predicted, count)."""
        true, predicted = np.nonzero(self.counts)
        wrong = true != predicted
        true, predicted = true[wrong], predicted[wrong]
        sizes = self.counts[true, predicted]
        order = np.argsort(-sizes, kind="stable")[:most]
        return [(int(true[i]), int(predicted[i]), sizes[i].item()) for i in order]
