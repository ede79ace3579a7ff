"""Widening intervals that rest on few items or few mistakes.

A variance from the sample knows only the mistakes that the sample holds. A lucky sample therefore
gets both too good a figure and too short an interval. Each allowance fades as the sample grows.
"""

import math

import numpy as np

from prcbook._utils.types import Array
from prcbook.core.data.multilabel import AnyPredictions
from prcbook.core.data.sampling import sampling_of
from prcbook.core.metrics.query import Query
from prcbook.core.tally.counts import Counts, divide
from prcbook.uncertainty.effective_size import EffectiveSize, tally_behind
from prcbook.uncertainty.estimates import Bounds, Estimate, skewed, variance_of

_UNSEEN_MISTAKES = 0.5
# A mistake across the scale weighs several times the mean distance by chance.
_FAR_MISTAKE = 4.0
# From here on, the bias of average precision is a small part of its standard error.
_MANY_POSITIVES = 1000


def items_behind(predictions: AnyPredictions, query: Query) -> float:
    """The sample size of a plain proportion that is as precise as the figure."""
    sizes = sampling_of(predictions).independent.effective_sizes()
    in_all = float(min(sizes.sum(), predictions.n) or predictions.n)
    metric = query.metric
    if metric.kind == "top" and query.index is not None:
        return in_all * tally_behind(predictions, query).total / float(predictions.support.sum())
    if metric.interval == "delong":
        items = [one.n for one in getattr(predictions, "members", [predictions])]
        sizes = np.minimum(sizes, np.maximum(items - sizes, 1))
    if metric.kind == "ranking" and query.index is not None:
        return float(sizes[query.index])
    if query.average in ("macro", "ovo") or metric.interval == "recalls_bootstrap":
        sizes = sizes[sizes > 0]
        return float(len(sizes) ** 2 / (1 / sizes).sum()) if len(sizes) else in_all
    return in_all


def one_mistake(predictions: AnyPredictions, query: Query) -> float:
    """How far one bad item moves an area or a loss."""
    items = items_behind(predictions, query)
    if query.average in ("macro", "ovo"):
        # A small class moves the mean most, so each counts by its part in the variance.
        sizes = sampling_of(predictions).independent.effective_sizes()
        moves = 1 / sizes[sizes > 0]
        items = min(items, float(len(moves) * moves.sum() / (moves @ moves)))
    if query.metric.interval == "delong":
        return 0.5 / items  # An item ranked at random loses half of its pairs.
    # A loss with no top is that of an outcome which was given one chance in the sample.
    return (math.log(items + 1) if math.isinf(query.metric.range[1]) else 1.0) / items


def with_unseen_mistake(
    estimate: Estimate, variance: float, mistake: float, highest: float
) -> Estimate:
    """Stretch to a score interval that allows for half a mistake which the sample lacks.

    The figure is taken as a sum of mistakes, so its variance is their size times p (1 - p), or
    times p if it has no top. That size is the sample's own, pooled with the unseen `mistake`.

    >>> near_one = skewed(0.999, 1e-6, "DeLong")
    >>> round(near_one.interval()[0], 2)
    0.99
    >>> round(with_unseen_mistake(near_one, 1e-6, 0.05, highest=1).interval()[0], 2)
    0.84
    """
    value, unseen = estimate.value, _UNSEEN_MISTAKES * mistake
    size = (variance + unseen * mistake) / (value * (1 - value / highest) + unseen)

    def ends(z: float) -> Bounds:
        step = z * z * size
        centre, scale = value + step / 2, 1 + step / highest
        half = math.sqrt(max(step * value * (1 - value / highest), 0) + step * step / 4)
        low, high = estimate.bounds(z)
        return min(low, (centre - half) / scale), max(high, (centre + half) / scale)

    return Estimate(value, estimate.method, ends)


def of_agreement(value: float, draws: Array, predictions: AnyPredictions) -> Estimate:
    """A weighted kappa: normal in its inverse tanh, and allowing for an unseen mistake."""
    variance, items = (
        variance_of(draws),
        sampling_of(predictions).independent.effective_sizes().sum(),
    )
    shifted = skewed(1 + value, variance, "bootstrap", 2.0)
    if variance > 0:
        shifted = with_unseen_mistake(shifted, variance, _FAR_MISTAKE / items, 2.0)
    return shifted.through(lambda end: end - 1, value)


def without_own_hits(
    estimate: Estimate, predictions: AnyPredictions, query: Query, design_effect: float = 1.0
) -> Estimate:
    """Lower the low end of average precision by its bias.

    The precision at a positive counts that positive as a hit. Among the other items it is unbiased.
    """
    if query.average == "micro":
        return estimate
    sizes, support = (
        sampling_of(predictions).independent.effective_sizes() / design_effect,
        predictions.support,
    )
    shares: Array = (support if query.average == "weighted" else support > 0).astype(np.float64)
    if query.index is not None:
        shares = np.arange(len(sizes)) == query.index
    bias = 0.0
    for index in map(int, np.flatnonzero(shares * sizes * (sizes < _MANY_POSITIVES))):
        tally = predictions.area_tally(index)
        steps = np.flatnonzero(np.r_[tally.tp[0] > 0, tally.tp[1:] > tally.tp[:-1]])
        tp, fp = tally.at(steps + 1)
        found = np.diff(tp, prepend=0)
        own = np.minimum(found, support[index] / sizes[index])
        others = tp + fp - own
        # Nothing stands above the first item, so the figure itself is the best guess there.
        fair = np.where(others > 1e-9 * own, divide(tp - own, others), estimate.value)
        bias += shares[index] * float(found @ (tp / (tp + fp) - fair)) / tally.positives
    kept = max(1 - bias / shares.sum() / estimate.value, 0)

    def ends(z: float) -> Bounds:
        low, high = estimate.bounds(z)
        return low * kept, high

    return Estimate(estimate.value, estimate.method, ends)


def with_small_classes(
    estimate: Estimate, draws: Array, sizes: EffectiveSize, query: Query
) -> Estimate:
    """Add to a macro average's bootstrap what each class's Wilson interval has beyond it.

    A class at 7/7 or 0/2 is the same in every resample. The half-widths add as squares, as in the
    method of variance estimates recovery (MOVER).
    """
    values, items, undefined = _members(sizes, query)
    is_f = query.metric.interval in ("jaccard", "f_bootstrap")
    # F1 rises with the Jaccard index, which is a proportion.
    shares = values / (2 - values) if is_f else values
    slopes = 2 / (1 + shares) ** 2 if is_f else 1.0
    resampled = slopes**2 * shares * (1 - shares) / items
    # The F-score of a small class is too low on average, by about as much as its resamples are.
    defined = draws[np.isfinite(draws)]
    bias = max(estimate.value - defined.mean(), 0) if is_f and len(defined) else 0.0

    def ends(z: float) -> Bounds:
        half = z * np.sqrt(shares * (1 - shares) * items + z * z / 4)
        limits = (shares * items + z * z / 2 + [[-1], [1]] * half) / (items + z * z)
        gaps = (2 * limits / (1 + limits) if is_f else limits) - values
        lacking = (gaps[:, ~undefined] ** 2 - z * z * resampled[~undefined]).sum(axis=1)
        below, above = np.sqrt(lacking.clip(0)) / len(values)
        low, high = _joined(estimate.value, estimate.bounds(z), below, above)
        # Undefined members count as 0, so they all err the same way and add up in full.
        return low, high + bias + np.minimum(z * z / items[undefined], 1).sum() / len(values)

    return Estimate(estimate.value, estimate.method, ends)


def with_empty_cells(estimate: Estimate, sizes: EffectiveSize, query: Query) -> Estimate:
    """Let MCC or kappa allow for classes that were never right, or never wrong.

    Wilson's interval lets a count of 0 be up to z² items, which such classes share.
    """
    counts = sizes.decisions.counts
    present = counts.actual > 0
    weight = np.nan_to_num(divide(sizes.squared.counts.actual, counts.actual))
    hits, misses = (
        weight * empty / max(empty.sum(), 1)
        for empty in (present & (counts.tp == 0), present & (counts.fn <= 1e-12 * counts.actual))
    )
    alarms = (misses.sum() - misses) / (len(misses) - 1)

    def moved(right: Array, actual: Array, predicted: Array) -> float:
        none = np.zeros(len(right))
        sums = counts.tp + right, counts.actual + actual, counts.predicted + predicted
        return float(query.metric.compute(Counts.of_classes(*sums, none, none))) - estimate.value

    def ends(z: float) -> Bounds:
        below = min(moved(0 * misses, z * z * misses, z * z * alarms), 0)
        above = max(moved(z * z * hits, z * z * hits, z * z * hits), 0)
        return _joined(estimate.value, estimate.bounds(z), below, above)

    return Estimate(estimate.value, estimate.method, ends)


def _joined(value: float, bounds: Bounds, below: float, above: float) -> Bounds:
    """An interval with a further, independent error on each side."""
    low, high = bounds
    return value - math.hypot(value - low, below), value + math.hypot(high - value, above)


def _members(sizes: EffectiveSize, query: Query) -> tuple[Array, Array, Array]:
    """Each averaged class's figure, its effective items, and whether the figure is undefined."""
    counts, squared, metric = sizes.decisions.counts, sizes.squared.counts, query.metric
    if metric.interval == "recalls_bootstrap":
        values, counted = divide(counts.tp, counts.actual), counts.support > 0
    else:
        values, counted = metric.compute(counts, **query.parameters), counts.occurs
    undefined = np.isnan(values)

    def whole(c: Counts) -> Array:
        involved = c.support + c.fp + np.nan_to_num(c.withheld)
        if metric.interval == "recalls_bootstrap":
            trials = c.actual
        else:
            trials = metric.function(c)[1] if metric.is_share else c.tp + c.fp + c.fn
        return np.asarray(np.where(undefined, involved, trials))

    items = np.fmax(divide(whole(counts) ** 2, whole(squared)), 1)
    return np.nan_to_num(values).clip(0, 1)[counted], items[counted], undefined[counted]
