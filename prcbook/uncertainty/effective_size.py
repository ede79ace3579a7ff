"""The effective sample size of a figure, and the weighted items that it is computed from."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from prcbook._utils.types import Array
from prcbook.core.data.multilabel import AnyPredictions, AnyRows, known_in
from prcbook.core.data.predictions import Predictions
from prcbook.core.data.sampling import Sampling, sampling_of
from prcbook.core.metrics.measure import fraction_from_counts, measure, top_tally_of
from prcbook.core.metrics.query import Query
from prcbook.core.policy.decisions import Decisions
from prcbook.core.tally.counts import Counts, divide
from prcbook.core.tally.tally import Tally
from prcbook.uncertainty.estimates import Estimate, wilson

# The score of some items, whether each is a positive, and its weight.
Items = tuple[Array, Array, Array]


@dataclass(frozen=True, eq=False)
class EffectiveSize:
    """Decisions, and the same with squared sample weights, whose sums are variances."""

    decisions: Decisions

    @cached_property
    def squared(self) -> Decisions:
        if not self.sampling.is_weighted:
            return self.decisions
        return Decisions(self.sampling.squared, self.decisions.policy)

    @property
    def sampling(self) -> Sampling[AnyPredictions]:
        return sampling_of(self.decisions.predictions)

    def share(self, query: Query) -> Estimate:
        """Wilson's interval of a figure that is a share of independent items."""
        fraction = measure(self.decisions, query).fraction
        assert fraction is not None
        if self.squared is self.decisions:
            return wilson(*fraction)
        squares = measure(self.squared, query).fraction
        assert squares is not None
        return weighted_share(fraction, squares, self._likely_weights(query))

    def _likely_weights(self, query: Query) -> Array | None:
        """What an item would weigh in and outside the part, going by its true class."""
        if query.metric.kind != "class" or query.index is None:
            return None
        sides = []
        for counts in (self.squared.counts, self.decisions.counts):
            own, others = counts.actual, counts.fp + counts.tn
            either_way = Counts(own, others, own, others, 0.0, counts.unclassified_positives)
            part, whole = fraction_from_counts(query, either_way) or (0, 0)
            sides.append(np.array([part, whole - part]))
        weights: Array = divide(*sides)
        return weights


def weighted_share(
    fraction: tuple[float, float], squares: tuple[float, float], likely: Array | None = None
) -> Estimate:
    """Wilson's interval for the effective numbers of items in and outside the part, reweighted.

    A side without items borrows its weight from `likely`, or else from the other side.
    """
    sums, powers = (np.array([part, whole - part]) for part, whole in (fraction, squares))
    filled = (sums > 1e-12 * fraction[1]) & (powers > 0)
    if not filled.any():
        return wilson(0, 0)
    weights = np.where(filled, divide(powers, sums), np.nan if likely is None else likely)
    inside, outside = np.where(weights > 0, weights, weights[filled][0])
    part, rest = sums * filled / (inside, outside)
    return wilson(part, part + rest).through(
        lambda share: share * inside / (share * inside + (1 - share) * outside),
        fraction[0] / fraction[1],
    )


def tally_behind(predictions: AnyPredictions, query: Query) -> Tally:
    """The one tally that an area of one class, a micro area or an AURC is read from."""
    if query.metric.kind == "top":
        assert isinstance(predictions, Predictions)
        return top_tally_of(predictions, query.index)
    return predictions.pooled_tally if query.index is None else predictions.area_tally(query.index)


def squared_weights(predictions: AnyPredictions, query: Query) -> Iterator[Items]:
    """The items behind `tally_behind` with their weights squared, one class at a time."""
    twin = sampling_of(predictions).squared
    if not twin.has_rows:
        tally = tally_behind(twin, query)
        for side, gains in zip((True, False), tally.gains(), strict=True):
            yield tally.thresholds, np.full(len(tally), side), gains
        return
    predictions, squares = predictions.need_rows(), twin.need_rows().weights
    assert squares is not None
    classes = range(len(predictions.labels)) if query.index is None else [query.index]
    if query.metric.kind != "top":
        for index in classes:
            known = known_in(predictions, index)
            yield *class_column(predictions, index), squares if known is None else squares * known
        return
    assert isinstance(predictions, Predictions)
    decided = predictions.decided
    counted = squares if query.index is None else squares * (decided == query.index)
    yield predictions.top_score, decided == predictions.truth, counted


def class_column(
    predictions: AnyRows, index: int, rows: Array | slice = slice(None)
) -> tuple[Array, Array]:
    """Some rows' scores for one class or label, and whether they belong to it."""
    if isinstance(predictions, Predictions):
        return predictions.class_scores(index, rows), predictions.truth[rows] == index
    return class_column(predictions.members[index], 1, rows)
