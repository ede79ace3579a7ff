"""What single-label and multilabel predictions share: weights, the user's table and provenance."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from prcbook.core.errors import MissingInputError
from prcbook.core.origin import Origin
from prcbook.core.slicing import group_rows
from prcbook.core.types import Array


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Rows:
    """The truth of each row and what travels with it.

    `data` is the user's own table as a pandas DataFrame. `row_numbers` are the rows' positions
    in the input, where these are only some of them.
    """

    has_rows: ClassVar[bool] = True

    truth: Array
    sample_weight: Array | None = None
    counts: Array | None = None
    data: Any = None
    row_numbers: Array | None = None
    origin: Origin = field(default_factory=Origin)
    notes: tuple[str, ...] = ()

    @cached_property
    def weights(self) -> Array | None:
        """What each row adds to a sum: its importance times its count."""
        if self.sample_weight is None or self.counts is None:
            return self.counts if self.sample_weight is None else self.sample_weight
        product: Array = self.sample_weight * self.counts
        return product

    @cached_property
    def n(self) -> int:
        """The number of items."""
        return len(self.truth) if self.counts is None else int(self.counts.sum())

    @property
    def squared(self) -> Self:
        """The same items with their sample weights squared, so that sums become variances."""
        return self if self.sample_weight is None else self._with_squared_weights

    @cached_property
    def _with_squared_weights(self) -> Self:
        assert self.sample_weight is not None
        self.need_rows("An interval with `sample_weight=`")
        return replace(self, sample_weight=self.sample_weight**2)

    def scaled(self, factors: Array) -> Self:
        """With each row's importance multiplied by a factor of its own."""
        own = self.sample_weight
        return replace(self, sample_weight=factors if own is None else factors * own)

    def reweighted(self, factors: Array) -> Self:
        """With each row's importance multiplied by its true class's factor."""
        return self.scaled(factors[self.truth])

    def take(self, index: Array) -> Self:
        """Some of the rows, by position."""
        raise NotImplementedError

    def slices(self, column: Any) -> dict[Any, Self]:
        """The items with each value of a column. Rows that weigh nothing make no slice."""
        weights = self.weights
        return {
            value: self.take(rows)
            for value, rows in group_rows(self.data, column, len(self.truth)).items()
            if weights is None or weights[rows].any()
        }

    def mean(self, per_row: Array) -> float:
        """The weighted mean of one value for each row."""
        total = len(per_row) if self.weights is None else self.weights.sum()
        return float(np.average(per_row, weights=self.weights)) if total else np.nan

    def need_rows(self, what: str) -> None:
        """Refuse what cannot be done from counts alone."""
        if not self.has_rows:
            raise rows_needed(what)

    def _taken(self, index: Array, *more: str) -> dict[str, Any]:
        """The fields of a copy that keeps only some rows."""
        numbers = np.arange(len(self.truth)) if self.row_numbers is None else self.row_numbers
        columns = {
            name: getattr(self, name) for name in ("truth", "sample_weight", "counts", *more)
        }
        return {
            **{name: None if column is None else column[index] for name, column in columns.items()},
            "data": None if self.data is None else self.data.iloc[index],
            "row_numbers": numbers[index],
        }


def rows_needed(what: str) -> MissingInputError:
    return MissingInputError(
        f"{what} needs the rows, but only counts were collected from this table. "
        "Filter or sample it, and read the result as a pandas DataFrame."
    )
