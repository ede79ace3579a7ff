"""Counts within ranges of scores, and the tally that they make."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from prcbook._utils.types import Array
from prcbook.core.tally.tally import Tally, in_type_of


@dataclass(frozen=True, eq=False)
class Cells:
    """Disjoint ranges from `low` to `high`, highest first, with the weight of each kind in them.

    Both ends are observed scores, so a range of one distinct score has equal ends.

    >>> ends, ones = np.array([0.1, 0.7, 0.7]), np.ones(3, int)
    >>> cells = Cells.of(ends, np.array([0.2, 0.7, 0.7]), ones, ones)
    >>> cells.tally.tp.tolist(), cells.above(0.5), cells.above(0.15)
    ([2, 3], (2, 2), None)
    """

    low: Array
    high: Array
    positives: Array
    negatives: Array

    @classmethod
    def of(cls, low: Array, high: Array, positives: Array, negatives: Array) -> "Cells":
        """Sort any ranges and join those that overlap, so that no rounding can misplace a row."""
        if not len(low):
            return cls(low, high, positives, negatives)
        order = np.argsort(low)
        low, reach = low[order], np.maximum.accumulate(high[order])
        starts = np.flatnonzero(np.r_[True, low[1:] > reach[:-1]])
        sums = (np.add.reduceat(weight[order], starts) for weight in (positives, negatives))
        columns = (low[starts], np.maximum.reduceat(reach, starts), *sums)
        return cls(*(column[::-1].copy() for column in columns))

    @classmethod
    def pooled(cls, curves: Sequence["Cells"]) -> "Cells":
        """Several curves' items ranked together."""
        names = [field.name for field in fields(cls)]
        return cls.of(*(np.concatenate([getattr(one, name) for one in curves]) for name in names))

    @classmethod
    def empty(cls, scores: np.dtype[Any], weights: np.dtype[Any]) -> "Cells":
        return cls(*(np.zeros(0, kind) for kind in (scores, scores, weights, weights)))

    def of_other_class(self, is_probability: bool) -> "Cells":
        """What a lone score says about the other class: 1 - s, or -s."""
        whole = 1 if is_probability else 0
        return self.of(whole - self.high, whole - self.low, self.negatives, self.positives)

    @cached_property
    def tally(self) -> Tally:
        exact = bool((self.low == self.high).all())
        return Tally(self.low, np.cumsum(self.positives), np.cumsum(self.negatives), exact)

    def above(self, cut: float, strictly: bool = False) -> tuple[float, float] | None:
        """Positives and negatives at or above a cut; None if the cut falls inside a range."""
        passes = np.greater if strictly else np.greater_equal
        whole, partly = (passes(end, in_type_of(cut, end)) for end in (self.low, self.high))
        tp, fp = self.tally.above(cut, strictly)
        return (tp.item(), fp.item()) if (whole == partly).all() else None

    @cached_property
    def auc_error(self) -> float:
        """The most by which the tally's ROC AUC can be off: it counts a range's pairs as ties."""
        pairs = self.tally.positives * self.tally.negatives
        mixed = self.low < self.high
        unordered = (self.positives[mixed].astype(np.float64) * self.negatives[mixed]).sum()
        return float(unordered / (2 * pairs)) if pairs else 0.0

    @cached_property
    def average_precision_error(self) -> float:
        """The same for average precision, from the best and worst order within each range."""
        mixed = (self.low < self.high) & (self.positives > 0)
        if not mixed.any():
            return 0.0
        tp, fp, gained = self.tally.tp[mixed], self.tally.fp[mixed], self.positives[mixed]
        best = tp / (tp + fp - self.negatives[mixed])
        worst = (tp - gained) / np.maximum(tp - gained + fp, np.finfo(float).tiny)
        worst[fp == 0] = 1
        return float((gained * (best - worst)).sum() / self.tally.positives)
