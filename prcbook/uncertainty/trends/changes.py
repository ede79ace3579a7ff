"""Telling a change in the class shares from a change in the model.

How the items of one true class are decided does not depend on the class shares. So a change in a
class's recall is the model's, and whatever else moves precision or accuracy is the shares'.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from prcbook._utils.types import Array, Label
from prcbook.core.data.multilabel import AnyPredictions
from prcbook.core.metrics.query import Query, resolve
from prcbook.core.tally.counts import divide
from prcbook.uncertainty.trends.periods import Period, effective_size

_FALSE_FINDINGS = 0.05
_MOST_CLASSES, _MOST_ENDS = 20, 200
# With enough items any change is more than noise. It must also move the odds by this factor.
_LEAST_ODDS = 1.1


@dataclass(frozen=True)
class Change:
    """A share that differs in the periods from `start` to `end` from that in the others."""

    label: Label | None
    figure: Query | None
    start: int
    end: int
    inside: float
    outside: float
    strength: float


@dataclass(frozen=True)
class Changes:
    """The clearest change of each kind, if any is more than noise."""

    shares: Change | None = None
    model: Change | None = None
    compared: int = 0


def find_changes(periods: Sequence[Period], like: AnyPredictions, has_decisions: bool) -> Changes:
    """Every stretch of labelled periods is tried against the rest, with Bonferroni's correction."""
    places = [at for at, period in enumerate(periods) if period.is_labelled]
    if len(places) < 2:
        return Changes(compared=len(places))
    labelled = [periods[at] for at in places]
    labels = sorted(like.labels, key=lambda x: -sum(p.support.get(x, 0) for p in labelled))
    labels = labels[:_MOST_CLASSES]
    recalls = [resolve(like, "recall", label) for label in labels] if has_decisions else []
    figures = _model_figures(like, labels, recalls)
    rates = [[period.estimate(figure) for period in labelled] for figure in figures]
    model = [
        _scan(np.array([r.value for r in row]), np.array([*map(effective_size, row)]), len(figures))
        for row in rates
    ]
    sizes = np.array([period.effective_items for period in labelled])
    shared = [like.pos_label] if like.pos_label is not None else labels
    shares = [
        _scan(np.array([period.class_share(label) for period in labelled]), sizes, len(shared))
        for label in shared
    ]
    shares = [one and replace(one, label=x) for one, x in zip(shares, shared, strict=True)]
    model = [one and replace(one, figure=x) for one, x in zip(model, figures, strict=True)]
    return Changes(_clearest(shares, places), _clearest(model, places), len(places))


def _model_figures(like: AnyPredictions, labels: list[Label], recalls: list[Query]) -> list[Query]:
    """Figures that the class shares do not move."""
    if not recalls:
        return [resolve(like, "roc_auc" if like.pos is not None else "roc_auc_macro")]
    if like.pos is not None:
        return [resolve(like, "recall"), resolve(like, "fpr")]
    if like.task == "multilabel":
        return [*recalls, *(resolve(like, "fpr", label) for label in labels)]
    return recalls


def _clearest(found: list[Change | None], places: list[int]) -> Change | None:
    best = max(filter(None, found), key=lambda change: change.strength, default=None)
    return best and replace(best, start=places[best.start], end=places[best.end])


def _scan(values: Array, sizes: Array, series: int) -> Change | None:
    """The stretch with the highest likelihood ratio. The first period is never in it."""
    sizes = np.where(np.isnan(values), 0, sizes)
    hits, items = (np.r_[0, np.cumsum(x)] for x in (np.nan_to_num(values) * sizes, sizes))
    edges = np.unique(np.linspace(1, len(values), _MOST_ENDS).round().astype(int))
    starts, ends = (edges[at] for at in np.triu_indices(len(edges), 1))
    k, n = hits[ends] - hits[starts], items[ends] - items[starts]
    gain = _fit(k, n) + _fit(hits[-1] - k, items[-1] - n) - _fit(hits[-1], items[-1])
    at = int(gain.argmax())
    inside, outside = divide(k[at], n[at]), divide(hits[-1] - k[at], items[-1] - n[at])
    needed = NormalDist().inv_cdf(_FALSE_FINDINGS / (4 * series * len(starts))) ** 2 / 2
    high, low = max(inside, outside), min(inside, outside)
    if not (gain[at] > needed and high * (1 - low) >= _LEAST_ODDS * low * (1 - high)):
        return None
    return Change(None, None, starts[at], ends[at] - 1, inside, outside, float(gain[at]))


def _fit(hits: Array, items: Array) -> Array:
    """The binomial log likelihood at its own rate."""
    sides = np.maximum([hits, items - hits], 1e-12)
    fit: Array = (sides * np.log(sides / sides.sum(axis=0))).sum(axis=0)
    return fit


def at_usual_shares(periods: Sequence[Period], like: AnyPredictions) -> list[float]:
    """Each period's precision, or accuracy without a positive class, at the class shares of all.

    This is direct standardisation: a change that is left in it is the model's.
    """
    labelled = [period for period in periods if period.is_labelled]
    usual = {x: sum(period.support.get(x, 0) for period in labelled) for x in like.labels}
    found = []
    for period in periods:
        counts, own = period.counts, period.predictions
        if counts is None or own is None or not period.labelled or like.task == "multilabel":
            found.append(math.nan)
            continue
        wanted = np.array([usual.get(label, 0) for label in own.labels], float)
        scale = np.where(wanted > 0, divide(wanted, counts.support), 0)
        if like.pos is None:
            scale = np.nan_to_num(scale)
            found.append(float(divide(scale @ counts.tp, scale @ counts.actual)))
        else:
            pos = own.labels.index(like.labels[like.pos])
            right, wrong = scale[pos] * counts.tp[pos], scale[1 - pos] * counts.fp[pos]
            found.append(float(divide(right, right + wrong)))
    return found
