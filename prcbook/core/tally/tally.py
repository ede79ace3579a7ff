"""Counts at each distinct score: the one sort that curves, areas and searches all read."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from prcbook._utils import chunking
from prcbook._utils.chunking import blocks, in_parallel
from prcbook._utils.types import Array
from prcbook.core.tally import sorting
from prcbook.core.tally.counts import Counts


@dataclass(frozen=True, eq=False)
class Tally:
    """`tp[i]` positives and `fp[i]` negatives score `thresholds[i]` or more.

    Thresholds descend and keep the scores' float type. Counts are floats for weights, and else
    integers that may be too narrow to multiply; `at`, `gains` and `counts` give wide ones.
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
        """Tally finite scores against a boolean truth. Rows without weight are ignored."""
        # The scores are often made for this call alone, so they go before the counts come.
        if weights is None:
            keys, border = sorting.packed(scores, positive)
            del scores, positive
            return cls(*sorting.counted(keys, border))
        order, ranked = sorting.ordered(scores, weights)
        del scores
        return cls(*sorting.weighed(order, ranked, positive, weights))

    def __len__(self) -> int:
        return len(self.thresholds)

    @property
    def nbytes(self) -> int:
        return self.thresholds.nbytes + self.tp.nbytes + self.fp.nbytes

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

    def passing(self, cuts: Array | float, strictly: bool = False) -> Any:
        """How many of the thresholds reach each cut."""
        return rank_of(self._rising[::-1], cuts, strictly)

    def places(self, scores: Array) -> Array:
        """The first threshold that each of some unsorted scores passes, or else their number."""
        if len(self) <= chunking.BLOCK:
            return np.asarray(self.passing(scores, strictly=True))
        places, rising = np.empty(len(scores), np.intp), self._rising

        def look_up(rows: slice) -> None:
            # In order, each search finds the path of the last one still in the processor's cache.
            order = np.argsort(scores[rows])
            places[rows][order] = rank_of(rising[::-1], scores[rows][order], strictly=True)

        in_parallel(look_up, blocks(len(scores), 4), len(self))
        return places

    @cached_property
    def _rising(self) -> Array:
        return np.ascontiguousarray(self.thresholds[::-1])

    def at(self, passed: Array | int) -> tuple[Any, Any]:
        """The positives and the negatives once so many thresholds are passed, which may be 0."""
        wide = np.promote_types(self.tp.dtype, np.int64)
        if not len(self):
            return np.zeros_like(passed, wide), np.zeros_like(passed, wide)
        last, any_passed = passed - 1, np.asarray(passed > 0, wide)
        return self.tp[last] * any_passed, self.fp[last] * any_passed

    def above(self, cuts: Array | float, strictly: bool = False) -> tuple[Any, Any]:
        """The positives and the negatives at or above each cut."""
        return self.at(self.passing(cuts, strictly))

    def gains(self, rows: slice = slice(None)) -> tuple[Array, Array]:
        """The positives and the negatives that each of a run of thresholds lets in."""
        tp, fp = self.at(rows.start or 0)
        return np.diff(self.tp[rows], prepend=tp), np.diff(self.fp[rows], prepend=fp)

    def steps(self) -> Iterator[tuple[Array, Array, Array]]:
        """The thresholds with their `gains`, a block at a time."""
        return ((self.thresholds[rows], *self.gains(rows)) for rows in blocks(len(self)))

    def drop_intermediate(self) -> "Tally":
        """Without the inside of each run of negatives: the same areas and curves, but smaller."""
        keep = np.empty(len(self), bool)
        keep[:1] = self.tp[:1] > 0
        np.greater(self.tp[1:], self.tp[:-1], out=keep[1:])
        keep[:-1] |= keep[1:]
        keep[-1:] = True
        return self.take(keep)

    @property
    def areas(self) -> "Areas":
        return Areas(self.roc_auc, self.average_precision)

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
    """A class's areas, which can be kept when its tally is dropped from the cache."""

    roc_auc: float
    average_precision: float


def in_type_of(threshold: float | Array, scores: Array) -> Array:
    """A threshold in the scores' own float type, so that float32 0.7 passes a cut at 0.7."""
    with np.errstate(over="ignore"):
        return np.asarray(threshold).astype(scores.dtype)


def rank_of(descending: Array, cuts: Array | float, strictly: bool = False) -> Any:
    """How many of some descending scores reach each cut, compared in the scores' type."""
    side: Any = "right" if strictly else "left"
    return len(descending) - np.searchsorted(descending[::-1], in_type_of(cuts, descending), side)


def _with_previous(cumulative: Array, rows: slice) -> Array:
    values = np.empty(rows.stop - rows.start + 1)
    values[0] = cumulative[rows.start - 1] if rows.start else 0
    values[1:] = cumulative[rows]
    return values
