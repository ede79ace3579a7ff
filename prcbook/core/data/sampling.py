"""How the rows were collected, and what that means for variances, sample sizes and resamples.

Intervals, tests and guarantees ask `sampling_of(predictions)` and never read weights or counts.
"""

from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

import numpy as np

from prcbook._utils.types import Array
from prcbook.core.data.items import ItemRows
from prcbook.core.data.multilabel import AnyPredictions
from prcbook.core.data.resampling import Resamples, ResamplingPlan
from prcbook.core.tally.confusion import add_up
from prcbook.core.tally.counts import divide

Sample = TypeVar("Sample", bound=AnyPredictions | ItemRows, covariant=True)
EVERY_ROW = slice(None)


@dataclass(frozen=True, eq=False)
class Sampling(Generic[Sample]):
    """Independent items. Counts add to the sample size, and sample weights never do."""

    # Whether the sums of the weights and of their squares say all about a figure's variance.
    is_independent: ClassVar[bool] = True

    items: Sample

    @property
    def is_weighted(self) -> bool:
        return self.items.is_weighted

    @property
    def is_simple(self) -> bool:
        """Whether this is a simple random sample, so that exact binomial methods apply."""
        return self.is_independent and not self.is_weighted

    @property
    def squared(self) -> Sample:
        """The same items with squared sample weights, so that their sums are variances."""
        return self.items.squared  # type: ignore[return-value]

    @property
    def _rows(self) -> ItemRows:
        return self.items.need_rows()

    def effective_sizes(self: "Sampling[AnyPredictions]") -> Array:
        """Kish's effective sample size of each true class."""
        support = self.items.support.astype(np.float64)
        if not self.is_weighted:
            return support
        sizes: Array = np.nan_to_num(divide(support**2, self.squared.support))
        return sizes.round(9)

    def variance(self, influence: Array, rows: Array | slice = EVERY_ROW) -> float:
        """The variance of a figure, from the influence on it of a unit of weight in some rows."""
        squares = self._rows.squared.weights
        return float((influence**2 if squares is None else influence**2 * squares[rows]).sum())

    def count_units(self, mask: Array, codes: Array, size: int) -> Array:
        """For each of `size` codes, the independent units with weight among the masked rows."""
        counts, weights = self._rows.counts, self._rows.weights
        rows = np.flatnonzero(mask if weights is None else mask & (weights > 0))
        return add_up(codes[rows], size, None if counts is None else counts[rows])

    def units_in(self, mask: Array) -> float:
        """The independent units with weight among the masked rows."""
        return float(self.count_units(mask, mask, 2)[1])

    def sums_by_cell(self, cells: Array, size: int = 0) -> tuple[Array, Array]:
        """The sums of the weights and of their squares, given each row's cell."""
        rows = self._rows
        return add_up(cells, size, rows.weights), add_up(cells, size, rows.squared.weights)

    def resample_rows(self, plan: ResamplingPlan) -> Resamples:
        """Resamples that take one value or cell for each row."""
        rows = self._rows
        counts = np.broadcast_to(1.0, len(rows.truth)) if rows.counts is None else rows.counts
        return Resamples(counts, rows.sample_weight, rows.n, plan)

    def resample_cells(self, sums: Array, squares: Array, plan: ResamplingPlan) -> Resamples:
        """Resamples of a table's cells, as if the items were independent.

        Unequal weights act as fewer items of one weight, with the same sum and the same variance.
        """
        filled = (sums > 0) & (squares > 0)
        weights = np.divide(squares, sums, out=np.ones(len(sums)), where=filled)
        return Resamples(np.where(filled, sums / weights, 0), weights, self.items.n, plan)


def sampling_of(items: Sample) -> Sampling[Sample]:
    """The case of `Sampling` that describes these items."""
    return Sampling(items)
