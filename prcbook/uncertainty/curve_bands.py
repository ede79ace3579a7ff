"""Intervals for one rate of a curve where the other is fixed, and the threshold is estimated.

Two errors add up. The free rate has Wilson's interval at any one threshold. The threshold that
really gives the fixed rate is known only to within some ranks (Woodruff's interval for a quantile),
and the curve says how far the free rate moves between those.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from prcbook._utils.errors import InputError
from prcbook._utils.types import Array
from prcbook.core.data.resampling import ResamplingPlan
from prcbook.core.data.sampling import sampling_of
from prcbook.core.metrics.curve_data import CurveData
from prcbook.core.tally.counts import divide
from prcbook.core.tally.curves import AXES
from prcbook.core.tally.tally import Tally, rank_of
from prcbook.uncertainty import contrasts
from prcbook.uncertainty.effective_size import class_column
from prcbook.uncertainty.estimates import Bounds, Estimate, wilson
from prcbook.uncertainty.stratified import unseen_variances

Ends = tuple[Array, Array]
# Close together near both ends, where curves bend and rare positives are found.
GRID = np.sin(np.linspace(0, np.pi / 2, 121)) ** 2
_SLACK = 1e-12


def has_bands(curve: CurveData) -> bool:
    """Whether this is one class's ROC or PR curve, with items on both sides."""
    is_of_a_class = curve.kind != "coverage" and curve.index is not None
    return is_of_a_class and curve.outline.positives > 0 and curve.outline.negatives > 0


@dataclass(frozen=True)
class _Evidence:
    """Effective sample sizes at some thresholds, and how the errors of the two rates correlate."""

    positives: Array
    negatives: Array
    items: float
    correlation: Array | float = 0.0


@dataclass(frozen=True, eq=False)
class CurveBands:
    """Ends at `z` standard errors. With `interpolate`, of the curve with its points joined."""

    curve: CurveData
    z: float
    interpolate: bool = False

    def __post_init__(self) -> None:
        if self.curve.kind == "coverage":
            raise InputError(
                "Only ROC and PR curves have intervals. For one minimum score, use "
                'at(pb.MinScore(...)).interval("accuracy").'
            )
        if self.curve.index is None:
            raise InputError("A pooled curve has no interval. Give `label=` for one class's curve.")

    def around(self, fixed: str, target: float, point: Mapping[str, float]) -> Bounds:
        """The free rate at a point that was read off at a target for the `fixed` one."""
        value = point[next(axis for axis in AXES[self.curve.kind] if axis != fixed)]
        if np.isnan(value) or not has_bands(self.curve):
            return np.nan, np.nan
        if fixed == "precision":
            low, high = self.recall_at_precision(target)
        elif self.curve.kind == "pr":
            # The best precision may lie at a higher recall than the target.
            lows, highs = self.precision_at(np.array([target, point["recall"]]))
            low, high = lows[0], highs.max()
        else:
            ends = self.recall_at if fixed == "fpr" else self.fpr_at
            [low], [high] = ends(np.array([target]))
        return float(min(low, value)), float(max(high, value))

    def outline(self) -> tuple[Array, Array, Array]:
        """Places along the curve, with the low and the high end at each."""
        if self.curve.kind == "roc":
            return GRID, *self.recall_at(GRID)
        return GRID, *self.precision_at(GRID.clip(GRID[1]))

    def recall_at(self, fpr: Array) -> Ends:
        """Recall at these false positive rates."""
        return self._free_rate(fpr, is_fpr=True)[1:]

    def fpr_at(self, recall: Array) -> Ends:
        """The false positive rate at these recalls."""
        _, low, high = self._free_rate(1 - recall, is_fpr=False)
        return 1 - high, 1 - low

    def precision_at(self, recall: Array) -> Ends:
        """Its odds are recall times the odds of a positive, over the false positive rate."""
        tally, passed = self._tally, self._passed(1 - recall, is_fpr=False)
        evidence = self._evidence(passed)
        prevalence = tally.positives / tally.total
        odds = wilson(prevalence * evidence.items, evidence.items).through(
            lambda share: share / max(1 - share, _SLACK), tally.positives / tally.negatives
        )
        centre, high, low = 1 - np.array(self._free_rate(1 - recall, is_fpr=False))
        rates = map(_fixed, centre, low, high)
        ratios = np.array([contrasts.ratio(odds, fpr).bounds(self.z) for fpr in rates]).T
        low, high = 1 - 1 / (1 + ratios * tally.at(passed)[0] / tally.positives)

        def at_threshold(level: Array) -> Ends:
            tp, fp = tally.at(self._passed(1 - level.clip(2 * _SLACK, 1), is_fpr=False))
            squares = tp * tally.positives / evidence.positives
            squares += fp * tally.negatives / evidence.negatives
            return self._wilson(tp / (tp + fp), (tp + fp) ** 2 / squares)

        # Where scores are tied, the threshold is one of a few, each with Wilson's interval.
        reach = self.z * np.sqrt(recall * (1 - recall) / evidence.positives)
        tied = self._tied(1 - recall, evidence.positives, is_fpr=False)
        lows, highs = np.array(
            [at_threshold(recall + side * reach) for side in (0, -1, 1)]
        ).swapaxes(0, 1)
        low, high = low + tied * (lows.min(axis=0) - low), high + tied * (highs.max(axis=0) - high)
        return np.minimum(low, lows[0]), np.maximum(high, highs[0])

    def recall_at_precision(self, precision: float) -> Bounds:
        """From the highest recall that surely has this precision to the highest that may."""
        recalls = GRID[1:]
        low, high = self.precision_at(recalls)
        surely, maybe = (recalls[end >= precision].max(initial=0.0) for end in (low, high))
        return float(surely), float(recalls[recalls > maybe].min(initial=1.0))

    @cached_property
    def _tally(self) -> Tally:
        return self.curve.tally

    def _free_rate(self, fixed: Array, is_fpr: bool) -> tuple[Array, Array, Array]:
        """Recall at a false positive rate, or specificity at a false negative rate, with ends."""
        evidence, z = self._evidence(self._passed(fixed, is_fpr)), self.z
        items, others = (evidence.negatives, evidence.positives)[:: 1 if is_fpr else -1]

        def after(mistakes: Array) -> Array:
            """The free rate at the true threshold, if so many of the items are beyond it."""
            whole, part = np.divmod(mistakes - 0.5, 1)
            lower, upper = (self._best((whole + step) / items, is_fpr) for step in (0, 1))
            return np.asarray(lower + part * (upper - lower))

        expected, spread = items * fixed, z * np.sqrt(items * fixed * (1 - fixed))
        skew = (z * z - 1) * (1 - 2 * fixed) / 6 * np.minimum(spread, 1)
        centre = after(expected)
        least, most = (after(expected + skew + side * spread) for side in (-1, 1))
        low, high = self._wilson(centre, others)
        joint = np.vectorize(contrasts.joint_error)
        low = centre - joint(centre - low, (centre - least).clip(0), evidence.correlation)
        high = centre + joint(high - centre, (most - centre).clip(0), evidence.correlation)
        if not self.interpolate:
            # Across a tie the rate jumps to another threshold's, which has an error of its own.
            tied = self._tied(fixed, items, is_fpr)
            low += tied * np.minimum(self._wilson(least, others)[0] - low, 0)
            high += tied * np.maximum(self._wilson(most, others)[1] - high, 0)
        value = self._best(fixed, is_fpr)
        # Short of the first mistake, the sample says only that the rate is no higher than there.
        high = np.where(expected < 1, np.maximum(high, self._wilson(value, others)[1]), high)
        low = np.select([expected < 1, fixed >= 1], [0.0, 1.0], low)
        return centre, np.minimum(low, value).clip(0, 1), np.maximum(high, value).clip(0, 1)

    def _passed(self, fixed: Array, is_fpr: bool) -> Array:
        """How many thresholds are passed at the best point that keeps to a fixed rate."""
        tally = self._tally
        if is_fpr:
            return _search(tally.fp, (fixed + _SLACK) * tally.negatives, "right")
        needed = (1 - fixed - _SLACK) * tally.positives
        return np.where(needed > 0, _search(tally.tp, needed, "left") + 1, 0).clip(max=len(tally))

    def _neighbours(self, fixed: Array, is_fpr: bool) -> Iterator[Ends]:
        """The fixed and the free rate at the best point, and then at the first beyond it."""
        tally, passed = self._tally, self._passed(fixed, is_fpr)
        for at in (passed, passed + (1 if is_fpr else -1)):
            tp, fp = tally.at(at.clip(0, len(tally)))
            recall, fpr = tp / tally.positives, fp / tally.negatives
            yield (fpr, recall) if is_fpr else (1 - recall, 1 - fpr)

    def _tied(self, fixed: Array, items: Array, is_fpr: bool) -> Array:
        """From 0 for distinct scores, to 1 where one tie spans the error of the fixed rate."""
        (reached, _), (beyond, _) = self._neighbours(fixed, is_fpr)
        spread = np.maximum(self.z * np.sqrt(items * fixed * (1 - fixed)), 1)
        return np.asarray(((beyond - reached) * items - 1) / spread).clip(0, 1)

    def _best(self, fixed: Array, is_fpr: bool) -> Array:
        (reached, free), (beyond, next_free) = self._neighbours(fixed, is_fpr)
        if self.interpolate:
            free += np.nan_to_num(divide(fixed - reached, beyond - reached)) * (next_free - free)
        return np.where(fixed < 0, 0.0, free)

    def _wilson(self, share: Array, items: Array) -> Ends:
        step = self.z**2 / items
        half = np.sqrt((step * share * (1 - share)).clip(0) + step**2 / 4)
        return (share + step / 2 - half) / (1 + step), (share + step / 2 + half) / (1 + step)

    def _evidence(self, passed: Array) -> _Evidence:
        predictions, tally = self.curve.decisions.predictions, self._tally
        sampling, index = sampling_of(predictions), self.curve.index
        assert index is not None
        totals = np.array([[tally.positives], [tally.negatives]])
        if sampling.is_simple:
            positives, negatives = totals * np.ones(len(passed))
            return _Evidence(positives, negatives, tally.total)
        cuts = np.where(passed > 0, tally.thresholds[passed - 1], np.inf)
        rates = np.array(tally.at(passed)) / totals
        squared = sampling.squared.class_tally(index)
        squares = np.array([[squared.positives], [squared.negatives]])
        above = np.array(squared.above(cuts))
        variances = (above * (1 - rates) ** 2 + (squares - above) * rates**2) / totals**2
        sizes = _sizes(rates, variances, totals**2 / squares)
        if (strata := sampling.strata) is not None and not strata.by_class:
            rows = predictions.need_rows()
            assert rows.sample_weight is not None
            # A heavy stratum may hold mistakes that the sample did not find.
            unseen = unseen_variances(
                strata, class_column(rows, index)[0], rows.sample_weight, cuts
            )
            unseen, right = unseen / totals**2, np.array([rates[0], 1 - rates[1]])
            spread = np.maximum(rates * (1 - rates), np.sqrt(unseen)).clip(min=1e-300)
            sizes = 1 / (1 / sizes + unseen * right**2 / spread)
        items = float(_sizes(totals[0] / tally.total, _share_variance(totals, squares), 1.0)[0])
        if sampling.is_independent:
            return _Evidence(sizes[0], sizes[1], items)
        return self._resampled(cuts, rates, _Evidence(sizes[0], sizes[1], items))

    def _resampled(self, cuts: Array, rates: Array, independent: _Evidence) -> _Evidence:
        """The same where rows come in groups, which never adds to a sample's size."""
        predictions, index = self.curve.decisions.predictions.need_rows(), self.curve.index or 0
        sampling, (scores, positive) = sampling_of(predictions), class_column(predictions, index)
        distinct, place = np.unique(-cuts, return_inverse=True)
        width = len(distinct) + 1
        cells = rank_of(-distinct, scores, strictly=True) + width * ~positive
        drawn = sampling.resample_rows(ResamplingPlan()).sums(cells, 2 * width)
        running = drawn.reshape(-1, 2, width).cumsum(axis=2)
        totals = running[..., -1:]
        kept = totals.all(axis=(1, 2))
        draws, totals = running[kept][..., place] / totals[kept], totals[kept, :, 0]
        units = np.array([[sampling.units_in(side)] for side in (positive, ~positive)])
        # A variance from few groups is too small, and uncertain: Bessel's and Student's factors.
        degrees = np.maximum(units - 1, 1)
        inflation = (1 + 1 / degrees) * (1 + (self.z**2 + 1) / (4 * degrees)) ** 2
        sizes = _sizes(rates, draws.var(axis=0) * inflation, units)
        shares = totals[:, 0] / totals.sum(axis=1)
        items = _sizes(shares.mean(), shares.var() * inflation.min(), independent.items)
        return _Evidence(
            np.minimum(sizes[0], independent.positives),
            np.minimum(sizes[1], independent.negatives),
            min(float(items), independent.items),
            np.array([contrasts.correlation_of(*pair) for pair in draws.T]),
        )


def _search(counts: Array, levels: Array, side: Literal["left", "right"]) -> Array:
    """With levels of another type, NumPy would first convert all of the counts."""
    if counts.dtype.kind != "f":
        whole = np.floor(levels) if side == "right" else np.ceil(levels)
        levels = whole.clip(-1, counts[-1]).astype(counts.dtype)
    return np.searchsorted(counts, levels, side)


def _sizes(rates: Array, variances: Array, otherwise: Array | float) -> Array:
    """The sizes of simple samples in which the rates would have these variances."""
    binomial = rates * (1 - rates)
    return np.where((binomial > _SLACK) & (variances > 0), divide(binomial, variances), otherwise)


def _share_variance(totals: Array, squares: Array) -> Array:
    """Of the positives' share, from each side's sums of weights and of their squares."""
    return np.asarray((squares * totals[::-1] ** 2).sum() / totals.sum() ** 4)


def _fixed(value: float, low: float, high: float) -> Estimate:
    return Estimate(float(value), "Woodruff", lambda z: (low, high))
