"""Metrics for requirements, in which an item with a truth and no answer counts as missed.

Such items are dropped rows, blank predictions, and labels that a policy never answers. What a
policy sends to review has been dealt with, and stays out of its rates.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from prcbook._utils.types import Array
from prcbook.core.data.dropped import Dropped
from prcbook.core.data.losses import EPSILON
from prcbook.core.data.multilabel import (
    UNKNOWN,
    MultilabelPredictions,
    class_totals,
    every_item,
)
from prcbook.core.data.predictions import Predictions
from prcbook.core.metrics.measure import (
    Measurement,
    average_areas,
    fraction_from_counts,
    item_terms,
    measure,
    value_from_counts,
    within_label,
)
from prcbook.core.metrics.metric import Definition
from prcbook.core.metrics.ordinal import Grades, need_places
from prcbook.core.metrics.query import Query
from prcbook.core.metrics.registry import definition_of
from prcbook.core.policy.decisions import Decisions
from prcbook.core.tally.confusion import SparseTable
from prcbook.core.tally.counts import Counts, divide


def readings(decisions: Decisions, query: Query, at_most: bool) -> list[Measurement]:
    """The values that must all hold for a bound on a figure to hold, the telling one first."""
    plain = measure(decisions, query)
    decisions, inner = within_label(decisions, query)
    metric, dropped = query.metric, decisions.predictions.dropped
    found: list[tuple[Any, Any]] = []
    if metric.kind == "item" or query.average == "samples":
        found = [_from_items(decisions, inner, at_most)]
    elif metric.kind in ("class", "overall"):
        # A user's formula may count either kind of outcome against the model.
        both = [metric, replace(metric, unanswered="ignored")] if metric.is_custom else [metric]
        found = [_from_counts(strict_counts(decisions, one), inner, at_most) for one in both]
    elif metric.kind == "ordinal":
        found = [(metric.compute(_furthest_grades(decisions)), None)]
    elif dropped is not None and dropped.weights.any():
        found = [(_from_scores(decisions, inner, dropped, plain.value), None)]
    strict = []
    for value, fraction in found:
        if not np.isclose(value, plain.value, rtol=1e-13, atol=0, equal_nan=True):
            reason = (plain.reason or metric.undefined) if math.isnan(value) else None
            strict.append(Measurement(query, float(value), fraction, reason))
    return [*strict, plain]


def unanswered_items(decisions: Decisions) -> int:
    """How many items have a truth but were dropped, or have a blank prediction."""
    predictions = decisions.predictions
    count = 0 if predictions.dropped is None else predictions.dropped.n
    if decisions.policy is not None or not decisions.exist:
        return count
    return count + predictions.blanks if decisions.counts.unclassified.any() else count


def never_answers(decisions: Decisions) -> bool:
    """Whether the policy of a binary task, or of one label, classifies no score at all."""
    rule = decisions.policy.rule if decisions.policy else {}
    return not rule or (rule.get("lower"), rule.get("upper")) == (-np.inf, np.inf)


def strict_counts(decisions: Decisions, metric: str | Definition) -> Counts:
    """Each class's counts as this metric must see them in a gate."""
    metric = definition_of(metric)
    counts, dropped = decisions.counts.map(np.asarray), decisions.predictions.dropped
    size = len(counts.tp)
    total = np.zeros(size) if dropped is None else dropped.totals(size)
    lost = np.zeros(size) if dropped is None else dropped.support(size)
    blank = np.pad(_blanks(decisions), (0, len(lost) - size), "edge")
    counts = counts.map(lambda part: np.pad(part, (0, len(lost) - size)))
    counts.tn[size:], counts.unclassified[size:] = counts.classified[0], counts.unclassified[0]
    positives = lost + blank * counts.unclassified_positives
    negatives = np.maximum(total + blank * counts.unclassified - positives, 0)
    if metric.unanswered == "ignored":
        return replace(
            counts,
            unclassified=counts.unclassified + total,
            unclassified_positives=counts.unclassified_positives + lost,
            withheld=counts.withheld + lost,
        )
    strict = _missing(counts, blank, positives, negatives, metric.unanswered == "alarm")
    if metric.is_custom:
        return replace(strict, tn=counts.tn)
    if metric.unanswered != "class":
        return strict
    # "No answer" is one more predicted class, which no item belongs to.
    nobody = Counts(0, positives.sum(), 0, counts.classified[0]).parts
    return Counts(*map(np.append, strict.parts, nobody))


def _furthest_grades(decisions: Decisions) -> Grades:
    """The answers, with each unanswered item at the end of the scale furthest from its truth."""
    places, confusion = need_places(decisions.predictions), decisions.confusion
    size, dropped = len(places), decisions.predictions.dropped
    lost = np.zeros(size) if dropped is None else dropped.support(size)
    missed = lost[:size] + confusion.unclassified * _blanks(decisions)
    missed[places.argmax()] += lost[size:].sum()  # Their classes have no place on the scale.
    is_high = places - places.min() >= places.max() - places
    furthest = np.where(is_high, places.argmin(), places.argmax())
    added = SparseTable.tabulate(np.arange(size), furthest, (size, size), missed)
    return Grades.of(places, SparseTable.sum([confusion.classified, added]))


def _blanks(decisions: Decisions) -> Array:
    """For each class or label, whether its unclassified items were not even sent to review."""
    if isinstance(decisions.predictions, MultilabelPredictions):
        return np.array([never_answers(member) for member in decisions.members])
    return np.full(len(decisions.predictions.labels), decisions.policy is None)


def _missing(counts: Counts, blank: Any, positives: Any, negatives: Any, alarms: bool) -> Counts:
    return replace(
        counts,
        fn=counts.fn + positives,
        fp=counts.fp + negatives * alarms,
        tn=counts.tn + negatives * (not alarms),
        unclassified=counts.unclassified * ~blank,
        unclassified_positives=counts.unclassified_positives * ~blank,
    )


def _from_counts(counts: Counts, query: Query, at_most: bool) -> tuple[Any, Any]:
    value = value_from_counts(query, counts)
    if query.average in ("macro", "weighted"):
        weights = counts.occurs if query.average == "macro" else counts.actual
        return value + _for_undefined(counts, weights, query, at_most), None
    pair = fraction_from_counts(query, counts)
    return value, None if pair is None or np.isnan(value) else (float(pair[0]), float(pair[1]))


def _for_undefined(members: Counts, weights: Array, query: Query, at_most: bool) -> float:
    """An average takes an undefined member as 0, which is its best value under an upper bound."""
    undefined = weights[np.isnan(query.metric.compute(members, **query.parameters))].sum()
    if undefined and (query.metric.is_custom or query.metric.averaging == "defined"):
        return math.nan
    return float(undefined / weights.sum()) if undefined and at_most else 0.0


def _from_items(decisions: Decisions, query: Query, at_most: bool) -> tuple[Any, Any]:
    predictions, way = decisions.predictions.need_rows(), query.metric.unanswered
    items = decisions.item_counts.map(np.asarray)
    alarms = way == "alarm"
    weights = np.ones(len(items.tp)) if predictions.weights is None else predictions.weights
    if way != "ignored":
        # `item_counts` has already counted the labels that are never answered.
        blank = (decisions.given == 2) & _blanks(decisions) & ~decisions.counts.never_answered
        blank &= predictions.truth != UNKNOWN
        positives = (blank & (predictions.truth == 1)).sum(axis=1)
        moved = _missing(items, np.False_, positives, blank.sum(axis=1) - positives, alarms)
        items = replace(
            moved,
            unclassified=items.unclassified - blank.sum(axis=1),
            unclassified_positives=items.unclassified_positives - positives,
        )
        if (dropped := predictions.dropped) is not None:
            own, nothing = (dropped.truth == 1).sum(axis=1), Counts(0.0, 0.0, 0.0, 0.0)
            lost = _missing(nothing, np.False_, own, (dropped.truth == 0).sum(axis=1), alarms)
            items = Counts(*map(np.append, items.parts, lost.map(np.asarray).parts))
            weights = np.append(weights, dropped.weights)
    part, whole = (float((term * weights).sum()) for term in item_terms(query, items))
    if query.average != "samples":
        return divide(part, whole), (part, whole) if query.metric.is_share and whole else None
    answered = weights * (items.classified > 0)
    return divide(part, whole) + _for_undefined(items, answered, query, at_most), None


def _from_scores(decisions: Decisions, query: Query, dropped: Dropped, value: float) -> Any:
    """A figure of the scores, if the dropped items had the worst scores that they could."""
    predictions, metric = decisions.predictions, query.metric
    kept, lost = _total(decisions), float(dropped.weights.sum())
    if query.metric.kind == "ranking":
        return _area(decisions, query, dropped, value)
    if metric.kind == "top":
        assert isinstance(predictions, Predictions)
        if query.index is not None:
            return value
        worst = (predictions.top_tally.negatives + lost) / (kept + lost)
    elif isinstance(predictions, MultilabelPredictions) and predictions.known is not None:
        members = (one for one in decisions.members if one.predictions.total_weight)
        return np.mean([readings(one, query, at_most=True)[0].value for one in members])
    else:
        lowest, highest = metric.range_in(predictions.task)
        worst = lowest if metric.higher_is_better else min(highest, -math.log(EPSILON))
    return (value * kept + worst * lost) / (kept + lost)


def _area(decisions: Decisions, query: Query, dropped: Dropped, value: float) -> Any:
    """A dropped item loses every pair that it is in, and is never found."""
    predictions, is_auc = decisions.predictions, query.metric.averaging == "pairs"
    size = len(predictions.labels)
    lost = dropped.support(size)
    positives = np.pad(predictions.support.astype(np.float64), (0, len(lost) - size))
    totals = np.pad(class_totals(predictions), (0, len(lost) - size), "edge")
    negatives = totals - positives
    sides = [(positives, positives + lost)]
    if is_auc:
        sides.append((negatives, negatives + dropped.totals(size) - lost))
    if query.average == "micro":
        return value * math.prod(divide(kept.sum(), whole.sum()) for kept, whole in sides)
    share = math.prod(divide(kept, whole) for kept, whole in sides)
    if query.index is not None:
        return np.nan_to_num(value) * np.asarray(share)[query.index]
    if query.average == "ovo":
        assert isinstance(predictions, Predictions)
        scored = divide(*sides[0])
        pairs = predictions.need_rows("A one-against-one AUC").pairwise_auc()
        pairs = np.pad(np.nan_to_num(pairs), (0, len(lost) - size))
        pairs = (pairs * np.outer(scored, scored))[~np.eye(len(lost), dtype=bool)]
        return divide(np.nansum(pairs), np.isfinite(pairs).sum())
    areas = np.nan_to_num([query.metric.compute(one) for one in predictions.class_areas])
    return average_areas(query, np.pad(areas, (0, len(lost) - size)) * share, positives + lost)


def _total(decisions: Decisions) -> float:
    return float(every_item(decisions.predictions).support.sum())
