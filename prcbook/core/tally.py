"""Counts at each distinct score: the one sort that curves, areas and searches all read."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from prcbook.core.counts import Counts
from prcbook.core.types import Array
from prcbook.core.work import blocks, in_parallel

_SPLIT_SORT_FROM = 1_000_000


@dataclass(frozen=True, eq=False)
class Tally:
    """`tp[i]` positives and `fp[i]` negatives score `thresholds[i]` or more.

    Thresholds descend and keep the scores' float type. Counts are int64, or float64 for weights.
    `exact` is False where the thresholds are a grid and not every distinct score.

    >>> tally = Tally.of(np.array([0.2, 0.5, 0.5]), np.array([False, True, False]))
    >>> tally.thresholds.tolist(), tally.tp.tolist(), tally.fp.tolist()
    ([0.5, 0.2], [1, 1], [1, 2])
    """

    thresholds: Array
    tp: Array
    fp: Array
    exact: bool = True

    @classmethod
    def of(cls, scores: Array, positive: Array, weights: Array | None = None) -> "Tally":
        """Tally finite scores against a boolean truth. Rows without weight leave no trace."""
        if weights is not None:
            return _weighted(scores, positive, weights)
        if len(scores) == 0:
            return cls(scores, np.zeros(0, np.int64), np.zeros(0, np.int64))
        return _unweighted(scores, positive)

    def __len__(self) -> int:
        return len(self.thresholds)

    @property
    def positives(self) -> float:
        return float(self.tp[-1]) if len(self) else 0.0

    @property
    def negatives(self) -> float:
        return float(self.fp[-1]) if len(self) else 0.0

    @property
    def total(self) -> float:
        return self.positives + self.negatives

    def take(self, index: Array | slice) -> "Tally":
        """Some of the thresholds. Keep the last, since it holds the totals."""
        return Tally(self.thresholds[index], self.tp[index], self.fp[index], self.exact)

    def counts(self, index: Array | slice | int = slice(None)) -> Counts:
        """The four outcomes at some or all thresholds."""
        tp, fp = self.tp[index].astype(np.float64), self.fp[index].astype(np.float64)
        return Counts(tp=tp, fp=fp, fn=self.positives - tp, tn=self.negatives - fp)

    def above(self, threshold: float, strictly: bool = False) -> tuple[float, float]:
        """Positives and negatives at or above any threshold, compared in the scores' type."""
        # searchsorted would copy the descending thresholds to reverse them.
        search = bisect_left if strictly else bisect_right
        passed = search(self.thresholds, -in_type_of(threshold, self.thresholds), key=np.negative)
        return (self.tp[passed - 1].item(), self.fp[passed - 1].item()) if passed else (0, 0)

    def corners(self) -> "Tally":
        """Without the inside of each run of negatives: the same areas and curves, but smaller."""
        gains = np.diff(self.tp, prepend=0) > 0
        keep = gains.copy()
        keep[:-1] |= gains[1:]
        keep[-1:] = True
        return self.take(np.flatnonzero(keep))

    @cached_property
    def roc_auc(self) -> float:
        """The chance that a positive outscores a negative, with ties as half."""
        if not (self.positives and self.negatives):
            return np.nan
        return 1 - self._areas[0] / (2 * self.positives * self.negatives)

    @cached_property
    def average_precision(self) -> float:
        """Precision at each positive, averaged: a step sum, never a trapezoid."""
        return self._areas[1] / self.positives if self.positives else np.nan

    @cached_property
    def aurc(self) -> float:
        """The share of negatives among the kept items, averaged over coverage."""
        kept = self.tp + self.fp
        return (
            float((np.diff(kept, prepend=0) * (self.fp / kept)).sum() / self.total)
            if len(self)
            else np.nan
        )

    @cached_property
    def _areas(self) -> tuple[float, float]:
        def part(rows: slice) -> tuple[float, float]:
            tp, fp = _with_previous(self.tp, rows), _with_previous(self.fp, rows)
            gained = tp[1:] - tp[:-1]
            outranked = np.einsum("i,i", gained, fp[1:] + fp[:-1])
            return outranked, np.einsum("i,i", gained, tp[1:] / (tp[1:] + fp[1:]))

        outranked, precision = np.sum(in_parallel(part, blocks(len(self)), len(self)), axis=0)
        return float(outranked), float(precision)


def in_type_of(threshold: float | Array, scores: Array) -> Array:
    """A threshold in the scores' own float type, so that float32 0.7 passes a cut at 0.7."""
    with np.errstate(over="ignore"):
        return np.asarray(threshold).astype(scores.dtype)


def _with_previous(cumulative: Array, rows: slice) -> Array:
    values = np.empty(rows.stop - rows.start + 1)
    values[0] = cumulative[rows.start - 1] if rows.start else 0
    values[1:] = cumulative[rows]
    return values


def _weighted(scores: Array, positive: Array, weights: Array) -> Tally:
    if not weights.all():
        kept = weights > 0
        scores, positive, weights = scores[kept], positive[kept], weights[kept]
    order = np.argsort(scores)[::-1]
    scores, positive, weights = scores[order], positive[order], weights[order]
    del order
    tp = weights * positive
    weights -= tp
    return _merge_ties(scores, np.cumsum(tp, out=tp), np.cumsum(weights, out=weights))


def _unweighted(scores: Array, positive: Array) -> Tally:
    below_zero = scores < 0
    if not below_zero.any():
        ranked, hits = _sort_by_size(scores, positive, descending=True)
    else:
        upper = _sort_by_size(scores[~below_zero], positive[~below_zero], descending=True)
        lower = _sort_by_size(scores[below_zero], positive[below_zero], descending=False)
        ranked = np.concatenate([upper[0], np.negative(lower[0], out=lower[0])])
        hits = np.concatenate([upper[1], lower[1]])
        del upper, lower
    tp = hits.astype(np.int64)
    np.cumsum(tp, out=tp)
    fp = np.arange(1, len(tp) + 1)
    fp -= tp
    return _merge_ties(ranked, tp, fp)


def _sort_by_size(scores: Array, positive: Array, descending: bool) -> tuple[Array, Array]:
    """Sort absolute values with the truth packed in, which is far faster than argsort.

    The bits of a float without its sign sort as the float does, and dropping the sign frees one
    bit for the truth.
    """
    keys = scores.view(f"u{scores.itemsize}") << 1
    keys |= positive
    if descending:
        np.invert(keys, out=keys)
    if len(keys) < _SPLIT_SORT_FROM:
        keys.sort()
    else:
        middle = len(keys) // 2
        keys.partition(middle)
        in_parallel(np.ndarray.sort, [keys[:middle], keys[middle:]], len(keys))
    if descending:
        np.invert(keys, out=keys)
    hits = keys.astype(np.uint8)
    hits &= 1
    keys >>= 1
    return keys.view(scores.dtype), hits


def _merge_ties(ranked: Array, tp: Array, fp: Array) -> Tally:
    last_of_tie = np.ones(len(ranked), dtype=bool)
    np.not_equal(ranked[:-1], ranked[1:], out=last_of_tie[:-1])
    if last_of_tie.all():
        return Tally(ranked, tp, fp)
    ranked, tp, fp = (_squeeze(column, last_of_tie) for column in (ranked, tp, fp))
    return Tally(ranked, tp, fp)


def _squeeze(column: Array, keep: Array) -> Array:
    """`column[keep]`, in place while most of it stays, to hold the peak memory down."""
    if 4 * np.count_nonzero(keep) < len(keep):
        squeezed: Array = column[keep]
        return squeezed
    filled = 0
    for rows in blocks(len(column)):
        part = column[rows][keep[rows]]
        column[filled : filled + len(part)] = part
        filled += len(part)
    return column[:filled]
