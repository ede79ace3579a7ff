"""Computing the figure that a query asks for, with its fraction and its caveats."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from prcbook._utils import formatting
from prcbook._utils.types import Array
from prcbook.core.data.multilabel import MultilabelPredictions
from prcbook.core.data.predictions import Predictions
from prcbook.core.metrics.ordinal import Grades, need_places
from prcbook.core.metrics.query import Query
from prcbook.core.policy.decisions import Decisions
from prcbook.core.tally.counts import Counts, divide
from prcbook.core.tally.tally import Tally


@dataclass(frozen=True)
class Measurement:
    """`reason` says why a value is NaN; `note` says what an average did with odd members."""

    query: Query
    value: float
    fraction: tuple[float, float] | None = None
    reason: str | None = None
    note: str | None = None

    def __str__(self) -> str:
        if self.reason:
            return f"{formatting.UNDEFINED}: {self.reason}"
        return formatting.rate(*self.fraction) if self.fraction else self.query.format(self.value)


def measure(decisions: Decisions, query: Query) -> Measurement:
    """One figure. Those that come from scores cover all items, whatever the policy."""
    whole, inner = within_label(decisions, query)
    found = _MEASURERS[inner.metric.kind](whole, inner)
    reason = (found.reason or query.metric.undefined) if math.isnan(found.value) else None
    return replace(found, query=query, reason=reason)


def within_label(decisions: Decisions, query: Query) -> tuple[Decisions, Query]:
    """Turn a whole-task figure of one label of many into that figure of a binary task."""
    if (
        isinstance(decisions.predictions, MultilabelPredictions)
        and query.index is not None
        and query.metric.kind in ("overall", "loss")
    ):
        return decisions.members[query.index], replace(query, index=None, label=None)
    return decisions, query


def value_from_counts(query: Query, counts: Counts) -> Any:
    """A "class" or "overall" figure from counts with classes on the last axis.

    Any axes before it, such as thresholds or bootstrap draws, stay in the result.
    """
    metric = query.metric
    if query.average in ("macro", "weighted"):
        members, weights = class_members(query, counts)
        if metric.averaging == "defined":
            weights = weights * ~np.isnan(members)
        terms = np.where(np.isnan(members) | (weights == 0), 0.0, members) * weights
        mean = divide(terms.sum(axis=-1), weights.sum(axis=-1))
        anything = (counts.classified.sum(axis=-1) > 0) | (metric.averaging == "support")
        return np.where(anything, mean, np.nan)[()]
    if metric.of_class and query.index is not None:
        return divide(*metric.of_class(counts.of_class(query.index)))
    return metric.compute(_pick(query, counts), **query.parameters)


def of_every_class(query: Query, counts: Counts) -> Array:
    """A "class" figure for all the classes at once, which thousands of them need."""
    metric = query.metric
    if metric.of_class:
        values = divide(*metric.of_class(counts))
    else:
        values = metric.compute(counts, **query.parameters)
    return np.broadcast_to(values, counts.tp.shape).astype(np.float64)


def class_members(query: Query, counts: Counts) -> tuple[Any, Any]:
    """Each class's figure, and its weight in a macro or weighted average."""
    counts = counts.over_labels() if query.over_labels else counts
    sizes = counts.support if query.metric.averaging == "support" else counts.actual
    weights = counts.occurs if query.average == "macro" else sizes
    return query.metric.compute(counts, **query.parameters), weights


def fraction_from_counts(query: Query, counts: Counts) -> tuple[Any, Any] | None:
    """The part and the whole behind a share, or None if the figure is no share of items."""
    if not query.metric.is_share or query.average in ("macro", "weighted"):
        return None
    function = (query.index is not None and query.metric.of_class) or query.metric.function
    part, whole = function(_pick(query, counts))
    return part, whole


def item_terms(query: Query, items: Counts) -> tuple[Array, Array]:
    """What each multilabel item adds to the numerator and the denominator of a figure."""
    if query.average == "samples":
        values = np.nan_to_num(query.metric.compute(items, **query.parameters))
        answered = items.classified > 0
        return values * answered, answered
    part, whole = query.metric.function(items)
    return part, whole


def average_areas(query: Query, areas: Array, support: Array) -> Any:
    """A macro or weighted mean, over the last axis, of the classes whose area is defined."""
    weights = ~np.isnan(areas) * (support if query.average == "weighted" else 1)
    return divide((np.nan_to_num(areas) * weights).sum(axis=-1), weights.sum(axis=-1))


def top_tally_of(predictions: Predictions, index: int | None) -> Tally:
    """The tally of top scores, overall or within one predicted class."""
    return predictions.top_tally if index is None else predictions.top_tallies[index]


def _pick(query: Query, counts: Counts) -> Counts:
    if query.average == "micro":
        counts = counts.over_labels() if query.over_labels else counts
        return counts.map(lambda part: part.sum(axis=-1))
    return counts if query.index is None else counts.of_class(query.index)


def _from_counts(decisions: Decisions, query: Query) -> Measurement:
    if query.average == "samples":
        return _from_items(decisions, query)
    counts = decisions.counts
    value = float(value_from_counts(query, counts))
    reason = None
    if query.metric.of_class and query.index is not None:
        reason = "the model itself gives this class to no item"
        if np.isnan(counts.withheld).any():
            reason = "it is not known which class the unclassified items would have been given"
    elif query.metric.of_class and decisions.predictions.task != "multilabel":
        # Every class sees all items, so one of them gives the fraction.
        counts = counts.map(lambda part: part[:1])
    elif not counts.classified.any():
        reason = "no item was classified"
    pair = fraction_from_counts(query, counts)
    fraction = None if pair is None or np.isnan(pair[1]) else (float(pair[0]), float(pair[1]))
    return Measurement(query, value, fraction, reason, _average_note(decisions, query))


def _average_note(decisions: Decisions, query: Query) -> str | None:
    if query.average not in ("macro", "weighted"):
        return None
    members, weights = class_members(query, decisions.counts)
    labels, notes = decisions.predictions.labels, []

    def names(mask: Array) -> str:
        found = np.flatnonzero(mask & (weights > 0))
        return formatting.joined(formatting.named(labels[index]) for index in found)

    if infinite := names(np.isinf(members)):
        notes.append(f"{query.title} is infinite, as it is for {infinite}.")
    if (undefined := names(np.isnan(members))) and decisions.counts.classified.any():
        done = "leaves out {}" if query.metric.averaging == "defined" else "counts {} as 0"
        notes.append(
            f"{query.title} {done.format(undefined)}, being undefined: {query.metric.undefined}."
        )
    return " ".join(notes) or None


def _from_items(decisions: Decisions, query: Query) -> Measurement:
    items, weights = decisions.item_counts, decisions.predictions.need_rows().weights
    part, whole = (
        float((term if weights is None else term * weights).sum())
        for term in item_terms(query, items)
    )
    note = None
    if query.average == "samples":
        empty = np.isnan(query.metric.compute(items, **query.parameters)) & (items.classified > 0)
        if empty.any():
            note = f"{query.title} counts {formatting.counted(empty.sum(), 'undefined row')} as 0."
    shown = query.metric.is_share and query.average is None
    return Measurement(
        query, float(divide(part, whole)), (part, whole) if shown else None, note=note
    )


def _from_ranking(decisions: Decisions, query: Query) -> Measurement:
    predictions, compute = decisions.predictions, query.metric.compute
    if query.index is not None:
        return Measurement(query, float(compute(predictions.areas(query.index))))
    if query.average == "micro":
        return Measurement(query, float(compute(predictions.pooled_tally)))
    if query.average == "ovo":
        assert isinstance(predictions, Predictions)
        pairs = predictions.need_rows("A one-against-one AUC").pairwise_auc()
        missing, value = (
            np.isnan(pairs).all(axis=1),
            divide(np.nansum(pairs), np.isfinite(pairs).sum()),
        )
    else:
        areas = np.array([compute(source) for source in predictions.class_areas])
        missing, value = np.isnan(areas), average_areas(query, areas, predictions.support)
    note = None
    if missing.any() and not missing.all():
        names = formatting.joined(
            formatting.named(predictions.labels[k]) for k in np.flatnonzero(missing)
        )
        note = f"{query.title} leaves out {names}, with no items on one side to rank."
    return Measurement(query, float(value), note=note)


def _from_top_scores(decisions: Decisions, query: Query) -> Measurement:
    assert isinstance(decisions.predictions, Predictions)
    tally = top_tally_of(decisions.predictions, query.index)
    return Measurement(query, float(query.metric.compute(tally)))


def _from_grades(decisions: Decisions, query: Query) -> Measurement:
    grades = Grades.of(need_places(decisions.predictions), decisions.confusion.classified)
    reason = None if len(grades.true) else "no item was classified"
    return Measurement(query, float(query.metric.compute(grades)), reason=reason)


def _from_losses(decisions: Decisions, query: Query) -> Measurement:
    predictions = decisions.predictions
    if not query.metric.is_share and predictions.why_not_probabilities:
        return Measurement(query, math.nan, reason=predictions.why_not_probabilities)
    value = float(query.metric.compute(predictions, **query.parameters))
    if not query.metric.is_share:
        return Measurement(query, value)
    total = float(predictions.support.sum())
    part = value * total
    return Measurement(query, value, (part if predictions.is_weighted else round(part), total))


_MEASURERS = {
    "class": _from_counts,
    "overall": _from_counts,
    "item": _from_items,
    "ranking": _from_ranking,
    "top": _from_top_scores,
    "loss": _from_losses,
    "ordinal": _from_grades,
}
