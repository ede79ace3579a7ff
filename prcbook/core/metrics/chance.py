"""What each figure would be for a model that knows the class shares and nothing else."""

import math

import numpy as np

from prcbook._utils.types import Array
from prcbook.core.data.multilabel import UNKNOWN, class_shares, class_totals
from prcbook.core.data.predictions import Predictions
from prcbook.core.metrics.measure import (
    average_areas,
    top_tally_of,
    value_from_counts,
    within_label,
)
from prcbook.core.metrics.query import Query
from prcbook.core.metrics.registry import METRICS
from prcbook.core.policy.decisions import Decisions
from prcbook.core.tally.counts import divide


def chance_level(decisions: Decisions, query: Query) -> float:
    """The figure by chance, or NaN where there is no such thing.

    For accuracy, chance always names the largest class. For other decisions, it gives out the
    model's own answers to items at random. For scores, it gives every item the class shares.
    """
    decisions, query = within_label(decisions, query)
    predictions, metric = decisions.predictions, query.metric
    if query.average == "samples" or metric.chance is None:
        return math.nan
    if metric.chance == "zero":
        return 0.0
    if metric.chance == "largest_class":
        return float(METRICS["chance"].compute(decisions.counts))
    if metric.chance == "shuffled" and metric.kind == "top":
        assert isinstance(predictions, Predictions)
        tally = top_tally_of(predictions, query.index)
        return float(divide(tally.negatives, tally.total))
    if metric.chance == "shuffled":
        return float(value_from_counts(query, decisions.counts.by_chance()))
    if metric.chance == "commonest_set":
        return _commonest_set(decisions)
    if metric.chance == "commonest_label":
        counts = decisions.counts.over_labels()
        rarer = np.minimum(counts.actual, counts.fp + counts.tn)
        return float(divide(rarer.sum(), counts.classified.sum()))
    totals = class_totals(predictions)
    shares, sizes = np.nan_to_num(class_shares(predictions)), totals / (totals.max() or 1)
    if metric.chance == "half":
        return _pooled_roc_auc(shares, sizes) if query.average == "micro" else 0.5
    if metric.chance == "prevalence":
        if query.average == "micro":
            return _pooled_average_precision(shares, sizes)
        if query.average in ("macro", "weighted"):
            areas = np.where(shares > 0, shares, np.nan)
            return float(average_areas(query, areas, shares * sizes))
        return float(shares.mean() if query.index is None else shares[query.index])
    tasks = np.c_[shares, 1 - shares][sizes > 0] if predictions.task == "multilabel" else [shares]
    return float(np.mean([metric.chance(task, **query.parameters) for task in tasks]))


def _pooled_steps(shares: Array, sizes: Array) -> tuple[Array, Array]:
    """Positives and negatives at each score, highest first, when each class scores its share.

    Pooled, such scores beat a random order, since they put common classes above rare ones.
    """
    scores, places = np.unique(shares[sizes > 0], return_inverse=True)
    scores, classes = scores[::-1], np.bincount(places, sizes[sizes > 0])[::-1]
    return classes * scores, classes * (1 - scores)


def _pooled_roc_auc(shares: Array, sizes: Array) -> float:
    positives, negatives = _pooled_steps(shares, sizes)
    above = np.cumsum(positives) - positives / 2
    return float(divide(negatives @ above, positives.sum() * negatives.sum()))


def _pooled_average_precision(shares: Array, sizes: Array) -> float:
    positives, negatives = _pooled_steps(shares, sizes)
    precision = np.cumsum(positives) / np.cumsum(positives + negatives)
    return float(divide(positives @ precision, positives.sum()))


def _commonest_set(decisions: Decisions) -> float:
    predictions = decisions.predictions.need_rows()
    answered = decisions.item_counts.unclassified == 0
    if not answered.any() or (predictions.truth == UNKNOWN).any():
        return math.nan
    packed = np.ascontiguousarray(np.packbits(predictions.truth[answered], axis=1))
    sets = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)[1]
    weights = None if predictions.weights is None else predictions.weights[answered]
    sizes = np.bincount(sets, weights)
    return float(divide(sizes.max(), sizes.sum()))
