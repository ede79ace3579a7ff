"""Counts at each distinct score: the one sort that curves, areas and searches all read."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from prcbook.core import sorting
from prcbook.core.counts import Counts
from prcbook.core.types import Array
from prcbook.core.work import blocks, in_parallel, waiting_if_long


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
        with waiting_if_long("Ranking scores", len(scores)):
            if weights is None:
                return cls(*sorting.counted(scores, positive))
            return cls(*sorting.weighed(scores, positive, weights))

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
        gains = np.empty(len(self), bool)
        gains[:1] = self.tp[:1] > 0
        np.greater(self.tp[1:], self.tp[:-1], out=gains[1:])
        keep = gains.copy()
        keep[:-1] |= gains[1:]
        keep[-1:] = True
        return self.take(keep)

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

        def part(rows: slice) -> float:
            kept = _with_previous(self.tp, rows) + _with_previous(self.fp, rows)
            return float((np.diff(kept) * (self.fp[rows] / kept[1:])).sum())

        return sum(map(part, blocks(len(self)))) / self.total if len(self) else np.nan

    @cached_property
    def _areas(self) -> tuple[float, float]:
        def part(rows: slice) -> tuple[float, float]:
            tp, fp = _with_previous(self.tp, rows), _with_previous(self.fp, rows)
            gained = tp[1:] - tp[:-1]
            outranked = np.einsum("i,i", gained, fp[1:] + fp[:-1])
            return outranked, np.einsum("i,i", gained, tp[1:] / (tp[1:] + fp[1:]))

        outranked, precision = np.sum(in_parallel(part, blocks(len(self)), len(self)), axis=0)
        return float(outranked), float(precision)


@dataclass(frozen=True)
class Areas:
    """A class's areas without its tally, which for a few classes would outweigh their scores."""

    roc_auc: float
    average_precision: float

    @classmethod
    def of(cls, ranked: Array, own: Array) -> "Areas":
        """From all scores and from the positives', both ascending.

        >>> Areas.of(np.array([0.2, 0.5, 0.5]), np.array([0.5]))
        Areas(roc_auc=0.75, average_precision=0.5)
        """
        positives, negatives = len(own), len(ranked) - len(own)

        def part(rows: slice) -> tuple[int, float]:
            below, up_to = (np.searchsorted(ranked, own[rows], side) for side in ("left", "right"))
            found = positives - np.searchsorted(own, own[rows])
            return int((below + up_to).sum()), float((found / (len(ranked) - below)).sum())

        parts = in_parallel(part, blocks(positives), positives)
        ranks, precision = sum(one for one, _ in parts), sum(one for _, one in parts)
        pairs = positives * negatives
        return cls(
            (ranks - positives**2) / (2 * pairs) if pairs else np.nan,
            precision / positives if positives else np.nan,
        )


def in_type_of(threshold: float | Array, scores: Array) -> Array:
    """A threshold in the scores' own float type, so that float32 0.7 passes a cut at 0.7."""
    with np.errstate(over="ignore"):
        return np.asarray(threshold).astype(scores.dtype)


def _with_previous(cumulative: Array, rows: slice) -> Array:
    values = np.empty(rows.stop - rows.start + 1)
    values[0] = cumulative[rows.start - 1] if rows.start else 0
    values[1:] = cumulative[rows]
    return values
