"""The design effect of each kind of figure, for rows that are not independent.

An interval is first worked out as if they were, and then stretched by its design effect.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from prcbook._utils.types import Array
from prcbook.core.data.multilabel import AnyPredictions
from prcbook.core.data.predictions import RowPredictions
from prcbook.core.data.resampling import ResamplingPlan
from prcbook.core.data.sampling import EVERY_ROW, DesignEffect, sampling_of
from prcbook.core.data.slicing import positions_by_code
from prcbook.core.metrics.measure import fraction_from_counts, item_terms
from prcbook.core.metrics.query import Query
from prcbook.core.policy.decisions import Decisions
from prcbook.core.tally.counts import Counts, divide
from prcbook.uncertainty.bootstrap import RowDraws, row_draws, row_losses
from prcbook.uncertainty.contrasts import correlation_of
from prcbook.uncertainty.estimates import variance_of
from prcbook.uncertainty.influence import Signed, of_rows

# Rows of another class that were given a third one, and those that got no answer.
_BYSTANDERS = Counts(*np.array([[0, 0], [0, 0], [0, 0], [1, 0], [0, 1], [0, 0], [0, 0]]))
_FEW_CLASSES = 4


class DesignEffects:
    """The design effects of the figures of one set of decisions."""

    def __init__(self, decisions: Decisions, plan: ResamplingPlan) -> None:
        self._decisions, self._plan = decisions, plan
        self._sampling = sampling_of(decisions.predictions)

    def of(self, query: Query, independent_draws: Callable[[Query], Array]) -> DesignEffect:
        """Of any figure but a proportion: by rows' influence where it is known, or by resamples."""
        if self._sampling.is_independent:
            return DesignEffect()
        self._sampling.need_rows()
        predictions = self._decisions.predictions
        if query.metric.kind == "ranking":
            return area_effect([(1, predictions, query)])
        mass = mass_of(predictions, query)
        if query.metric.kind == "loss":
            return self._sampling.ratio_effect(row_losses(self._decisions, query), mass, EVERY_ROW)
        variances = map(variance_of, (self._draws.of(query), independent_draws(query)))
        return self._sampling.resampled_effect(float(divide(*variances)) or math.nan, mass)

    @cached_property
    def _draws(self) -> RowDraws:
        return row_draws([self._decisions], self._sampling, self._plan)[0]

    def correlation(self, first: Query, second: Query) -> float:
        """Between the errors of two rates of different items, which only groups can link."""
        if self._sampling.is_independent:
            return 0.0
        return correlation_of(self._draws.of(first), self._draws.of(second))

    def of_share(self, query: Query) -> DesignEffect:
        """Of a figure to which each item adds at most one trial."""
        if self._sampling.is_independent:
            return DesignEffect()
        self._sampling.need_rows()
        if self._decisions.predictions.task == "multilabel" and query.index is not None:
            member = DesignEffects(self._decisions.members[query.index], self._plan)
            return member.of_share(replace(query, index=1))
        rows = self._rows_behind(query)
        part, whole = self.terms(query, rows)
        counted = np.flatnonzero(whole)
        part, whole = part[counted], whole[counted]
        rows = counted if isinstance(rows, slice) else rows[counted]
        return self._sampling.ratio_effect(part, whole, rows)

    def terms(self, query: Query, rows: Array | slice = EVERY_ROW) -> tuple[Array, Array]:
        """What some rows add to the numerator and to the denominator of a proportion."""
        decisions, kind = self._decisions, query.metric.kind
        predictions = decisions.predictions.need_rows()
        if kind == "loss":
            hits = row_losses(decisions, query)[rows] > 0
            return hits, np.ones(len(hits), bool)
        if not isinstance(predictions, RowPredictions):
            part, whole = item_terms(query, decisions.item_counts)
            return part[rows], whole[rows]
        truth, given = predictions.truth[rows], decisions.given[rows]
        answered = given != len(predictions.labels)
        if query.index is None:
            # Over all classes, a row is right, wrong or unanswered, whatever its class is.
            part, whole = _fraction(query, _ONE_ROW_OF_EACH_OUTCOME)
            outcome = (given != truth).view(np.int8) + ~answered
            return part[outcome], whole[outcome]
        real, flagged = truth == query.index, given == query.index
        outcome = real + np.where(answered, 2 * flagged, 4)
        if decisions.counts.withheld[query.index] > 0:
            outcome += 2 * (~answered & (predictions.decided[rows] == query.index))
        part, whole = _fraction(replace(query, index=0), _ONE_ROW_AGAINST_THE_REST)
        return part[outcome], whole[outcome]

    def _rows_behind(self, query: Query) -> Array | slice:
        """With many classes, only the rows that involve this one, if the figure has no others."""
        labels = self._decisions.predictions.labels
        if query.index is None or query.metric.kind != "class" or len(labels) <= _FEW_CLASSES:
            return EVERY_ROW
        if np.any(query.metric.function(_BYSTANDERS)[1]):
            return EVERY_ROW
        return np.unique(np.concatenate([rows[query.index] for rows in self._rows_by_class]))

    @cached_property
    def _rows_by_class(self) -> list[list[Array]]:
        predictions = self._decisions.predictions.need_rows()
        columns = predictions.truth, self._decisions.given
        return [positions_by_code(codes, len(predictions.labels) + 1) for codes in columns]


def _fraction(query: Query, counts: Counts) -> tuple[Array, Array]:
    fraction = fraction_from_counts(query, counts)
    assert fraction is not None
    part, whole = (
        np.asarray(term, np.float64).reshape(len(counts.tp), -1)[:, 0] for term in fraction
    )
    return part, whole


# The counts of a lone row of the first of two classes that is right, wrong or unanswered.
_ONE_ROW_OF_EACH_OUTCOME = Counts.of_classes(
    right=np.array([[1, 0], [0, 0], [0, 0]]),
    actual=np.array([[1, 0], [1, 0], [0, 0]]),
    predicted=np.array([[1, 0], [0, 1], [0, 0]]),
    unclassified=np.array([[0, 0], [0, 0], [1, 0]]),
    withheld=np.array([[0, 0], [0, 0], [1, 0]]),
)
# One class's counts for a lone row: a negative and a positive that are cleared, flagged,
# unanswered, or unanswered where the model would have flagged them.
_ONE_ROW_AGAINST_THE_REST = Counts(
    tp=np.array([0, 0, 0, 1, 0, 0, 0, 0]),
    fp=np.array([0, 0, 1, 0, 0, 0, 0, 0]),
    fn=np.array([0, 1, 0, 0, 0, 0, 0, 0]),
    tn=np.array([1, 0, 0, 0, 0, 0, 0, 0]),
    unclassified=np.array([0, 0, 0, 0, 1, 1, 1, 1]),
    unclassified_positives=np.array([0, 0, 0, 0, 0, 1, 0, 1]),
    withheld=np.array([0, 0, 0, 0, 0, 0, 1, 1]),
).map(lambda field: field[:, None].astype(np.float64))


def area_effect(models: Sequence[Signed]) -> DesignEffect:
    """The design effect of a signed sum of areas that share their rows."""
    _, predictions, query = models[0]
    sampling = sampling_of(predictions)
    if sampling.is_independent:
        return DesignEffect()
    influence, rows = of_rows(models)
    return sampling.design_effect(influence, mass_of(predictions, query, rows), rows)


def mass_of(predictions: AnyPredictions, query: Query, rows: Array | slice = EVERY_ROW) -> Array:
    """Roughly how much each row counts in a figure. If classes count alike, rare rows gain."""
    truth, support = predictions.need_rows().truth[rows], predictions.support
    if query.index is not None and query.metric.kind in ("ranking", "class"):
        own = truth == query.index if truth.ndim == 1 else truth[:, query.index] == 1
        total = predictions.total_weight
        sides = np.nan_to_num(
            divide(1.0, np.array([total - support[query.index], support[query.index]]))
        )
        return np.asarray(sides[own.view(np.int8)])
    if query.average in ("macro", "ovo") and truth.ndim == 1:
        return np.asarray(np.nan_to_num(divide(1.0, support))[truth])
    return np.ones(len(truth))
