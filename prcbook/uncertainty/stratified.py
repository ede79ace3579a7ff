"""Intervals for a sample that was stratified before its truth was known, such as an audit.

A stratum of low scores may hold many positives and show none, and no resample can find them. So
the figure is drawn from a posterior: Dirichlet in each stratum, with Jeffreys' half item of each
outcome shared among the strata on one side of the decision.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from prcbook._utils.types import Array
from prcbook.core.data.predictions import RowPredictions
from prcbook.core.data.resampling import Resamples, ResamplingPlan
from prcbook.core.data.sampling import sampling_of
from prcbook.core.data.strata import Strata
from prcbook.core.metrics.query import Query
from prcbook.core.policy.decisions import Decisions
from prcbook.core.tally.counts import divide
from prcbook.uncertainty.bootstrap import RowDraws
from prcbook.uncertainty.estimates import Bounds, Estimate, from_draws

_PRIOR_ITEMS, _HIDDEN_CLASSES = 0.5, 5
_MOST_STRATA, _MOST_CLASSES, _MOST_UNITS = 200, 100, 5000
# Skewed tails need more draws than a variance does, and few units make them cheap.
_MORE_DRAWS, _FEW_UNITS = 4, 200


class _Draws(Resamples):
    """Given weights of each unit in each draw."""

    def __init__(self, weights: Array) -> None:
        self._times = self.weights = weights


@dataclass(frozen=True, eq=False)
class _Posterior:
    """Units of like rows, seen or only possible, and their weights in each draw."""

    decisions: Decisions
    draws: _Draws

    @cached_property
    def figures(self) -> RowDraws:
        return RowDraws(self.decisions, self.draws)

    def area(self, index: int, is_roc: bool) -> Array:
        units = self.decisions.predictions
        assert isinstance(units, RowPredictions)
        scores = units.class_scores(index)
        order = np.argsort(scores)[::-1]
        starts = np.flatnonzero(np.r_[True, scores[order][1:] != scores[order][:-1]])
        weights, own = self.draws.weights[:, order], units.truth[order] == index
        hits, alarms = (np.add.reduceat(weights * side, starts, axis=1) for side in (own, ~own))
        tp, fp = hits.cumsum(axis=1), alarms.cumsum(axis=1)
        if is_roc:
            return np.asarray(divide((alarms * (tp - hits / 2)).sum(axis=1), tp[:, -1] * fp[:, -1]))
        return np.asarray(divide(np.nansum(hits * divide(tp, tp + fp), axis=1), tp[:, -1]))


class StratifiedPosterior:
    """The estimates of one set of decisions, where this method applies."""

    def __init__(self, decisions: Decisions, plan: ResamplingPlan) -> None:
        self._decisions, self._plan = decisions, plan
        self._known: dict[tuple[int | None, bool, bool], _Posterior | None] = {}

    @cached_property
    def _strata(self) -> Strata | None:
        rows = self._decisions.predictions
        strata = sampling_of(rows).strata
        if strata is None or not isinstance(rows, RowPredictions):
            return None
        if len(strata.sizes) > _MOST_STRATA or len(rows.labels) > _MOST_CLASSES:
            return None
        return None if strata.by_class else strata

    @cached_property
    def _given(self) -> Array:
        rows = self._decisions.predictions.need_rows()
        return self._decisions.given if self._decisions.exist else np.zeros_like(rows.truth)

    def of(self, value: float, query: Query) -> Estimate | None:
        """None where the interval of independent weighted rows has to do."""
        kind, index = query.metric.kind, query.index
        if self._strata is None or kind == "top" or not math.isfinite(value):
            return None
        if kind == "ranking" and index is None:
            return None
        is_binary = len(self._decisions.predictions.labels) == 2
        weighs_classes = query.average == "macro" or query.metric.interval == "recalls_bootstrap"
        is_macro = weighs_classes and not is_binary
        key = 1 if is_binary else index, kind in ("ranking", "loss"), is_macro
        if key not in self._known:
            self._known[key] = self._posterior(self._strata, *key)
        if (posterior := self._known[key]) is None:
            return None
        if kind == "ranking" and index is not None:
            draws = posterior.area(index, query.metric.interval == "delong")
        else:
            draws = posterior.figures.of(query)
        draws = draws[np.isfinite(draws)]
        if len(draws) < 10 or np.ptp(draws) < 1e-12:
            return None
        # Percentiles as they are: their shift from the value is what the sample may have missed.
        found = from_draws(float(draws.mean()), draws)
        if is_macro:
            # With that many unseen mistakes, the upper end must not come down too.
            found = _either(found, from_draws(value, draws))
        return Estimate(value, "stratified Jeffreys", found.ends).within(*query.metric.range)

    def _posterior(
        self, strata: Strata, index: int | None, by_row: bool, is_macro: bool
    ) -> _Posterior | None:
        rows = self._decisions.predictions
        assert isinstance(rows, RowPredictions)
        assert rows.sample_weight is not None
        items = (rows.sample_weight > 0) * (1.0 if rows.counts is None else rows.counts)
        if by_row and len(items) > _MOST_UNITS:
            return None
        keys = self._outcomes(rows, strata, index)
        if by_row:
            # Each row is a unit, in an order that does not depend on the file's.
            scores = rows.top_score if index is None else rows.class_scores(index)
            keys = np.argsort(np.lexsort((scores, keys)))
        _, first, unit = np.unique(keys, return_index=True, return_inverse=True)
        if len(first) > _MOST_UNITS:
            return None
        sums, squares = (np.bincount(unit, items * rows.sample_weight**power) for power in (1, 2))
        first, sums, squares = first[sums > 0], sums[sums > 0], squares[sums > 0]
        models, truth, prior = self._unseen(rows, strata, index, items)
        if is_macro:
            # Each class's figure has its own unseen mistakes, and their errors add in squares.
            prior = prior * np.where(
                truth == self._given[models], 1, math.sqrt(len(rows.labels) - 1)
            )
        positions, shapes = np.r_[first, models], np.r_[sums**2 / squares, prior]
        weights = np.r_[squares / sums, rows.sample_weight[models]]
        units = replace(
            rows.take(positions),
            truth=np.r_[rows.truth[first], truth].astype(rows.truth.dtype),
            sample_weight=shapes * weights,
            counts=None,
        )
        drawn = _dirichlet(strata, strata.codes[positions], shapes, len(first), self._plan)
        return _Posterior(Decisions(units, self._decisions.policy), _Draws(drawn * weights))

    def _outcomes(self, rows: RowPredictions, strata: Strata, index: int | None) -> Array:
        """A number that rows share if they are alike to every count of the class, or of all."""
        size, keys = len(rows.labels), strata.codes.astype(np.int64)
        withheld = (self._given == size).any() and rows.has_decisions
        for column in (rows.truth, self._given, *([rows.decided] if withheld else [])):
            coarse = column if index is None else (column == index) + 2 * (column == size)
            keys = keys * (size + 1) + coarse
        return keys

    def _unseen(
        self, rows: RowPredictions, strata: Strata, index: int | None, items: Array
    ) -> tuple[Array, Array, Array]:
        """The prior's items: a row whose scores each has, its true class, and its size."""
        size, given, codes = len(rows.labels), self._given.astype(np.intp), strata.codes
        side = 2 * (given == size) + (0 if index is None else given == index)
        cells = np.where(items > 0, 3 * codes.astype(np.intp) + side, -1)
        score = rows.class_scores(index) if index is not None and rows.has_scores else given
        order = np.lexsort((score, cells))[np.count_nonzero(cells < 0) :]
        filled, starts, lengths = np.unique(cells[order], return_index=True, return_counts=True)
        models = order[starts + lengths // 2]
        shares = np.add.reduceat(items[order], starts) / strata.sizes[filled // 3]
        prior = _PRIOR_ITEMS * shares / np.bincount(filled % 3, shares)[filled % 3]
        answers = given[models] % size
        if index is not None:
            other = np.where(answers == index, (index + 1) % size, answers)
            truth = np.r_[np.full(len(models), index), other]
            return np.tile(models, 2), truth, np.tile(prior, 2)
        # Any class may hide among another's answers. Each stratum stands in for a few of them.
        each = min(size - 1, _HIDDEN_CLASSES)
        steps = 1 + np.arange(each * len(models)).reshape(-1, each).T % (size - 1)
        truth = np.r_[answers, ((answers + steps) % size).ravel()]
        hidden = np.tile(prior / each, each)
        return np.tile(models, each + 1), truth, np.r_[prior, hidden]


def unseen_variances(strata: Strata, scores: Array, weights: Array, cuts: Array) -> Array:
    """What the prior adds to the variance of the weight missed below, and above, each cut."""
    rows = np.bincount(strata.codes)
    score, weight = (
        np.bincount(strata.codes, x)[rows > 0] / rows[rows > 0] for x in (scores, weights)
    )
    sides = np.array([score < cuts[:, None], score >= cuts[:, None]]) | (not strata.by_score)
    return np.asarray(_PRIOR_ITEMS * (sides @ weight**2) / sides.sum(axis=2).clip(min=1))


def _either(one: Estimate, other: Estimate) -> Estimate:
    def ends(z: float) -> Bounds:
        lows, highs = zip(one.ends(z), other.ends(z), strict=True)
        return min(lows), max(highs)

    return replace(one, ends=ends)


def _dirichlet(
    strata: Strata, codes: Array, shapes: Array, seen: int, plan: ResamplingPlan
) -> Array:
    """The items of each unit in each draw. The first `seen` units are in the sample."""
    random, sizes = np.random.default_rng(plan.seed), strata.sizes.clip(min=1)
    draws = plan.draws * (_MORE_DRAWS if len(shapes) <= _FEW_UNITS else 1)
    # A Dirichlet's variance has n + 1 where the unbiased one has n - 1.
    shrink = (sizes - 2).clip(min=0.2) / sizes
    # Rounding error in a file's weights must not change which numbers the generator gives.
    outside = (sizes - np.bincount(codes[:seen], shapes[:seen], len(sizes))).round(6).clip(min=0)
    shapes = shapes.round(9)
    drawn = random.standard_gamma(shapes * shrink[codes], (draws, len(shapes)))
    totals = drawn @ (codes[:, None] == np.arange(len(sizes)))
    totals += random.standard_gamma(outside * shrink, totals.shape)
    populations = random.standard_gamma(sizes / strata.fractions, totals.shape) * strata.fractions
    return np.asarray(drawn * (populations / totals.clip(min=1e-300))[:, codes])
