"""Average precision and AURC in resamples, from a tally cut down to about a hundred steps."""

from dataclasses import dataclass

import numpy as np

from prcbook._utils.types import Array
from prcbook.core.data.multilabel import AnyPredictions
from prcbook.core.data.resampling import ResamplingPlan
from prcbook.core.data.sampling import sampling_of
from prcbook.core.metrics.query import Query
from prcbook.core.tally.counts import divide
from prcbook.core.tally.tally import Tally, rank_of
from prcbook.uncertainty.effective_size import squared_weights, tally_behind

STEPS = 128
_MOST_SCANNED = 1 << 15


@dataclass(frozen=True, eq=False)
class BinnedBootstrap:
    """The thresholds at which an area gains, with neighbours merged where there are too many.

    Merging shifts all draws alike, and they are centred on the exact figure afterwards.
    `middle` is how far into each step its precision is read: at the end, unless it was merged.
    """

    thresholds: Array
    middle: Array
    is_aurc: bool

    @classmethod
    def of(cls, tally: Tally, is_aurc: bool, most: int = STEPS) -> "BinnedBootstrap":
        tally = tally.take(_every_rank(tally) if is_aurc else _every_gain(tally))
        ends = np.arange(len(tally))
        if len(tally) > most:
            # Steps stay short in both recall and the log of rank, which is what precision follows.
            kept = tally.tp + tally.fp
            gained = kept if is_aurc else tally.tp
            by_rank = np.searchsorted(kept, np.geomspace(kept[0], kept[-1], most // 2))
            by_gain = np.searchsorted(gained, np.linspace(0, gained[-1], most // 2))
            ends = np.unique(np.r_[by_rank, by_gain, ends[-1]].clip(max=ends[-1]))
        merged = np.diff(ends, prepend=-1)
        return cls(tally.thresholds[ends], (merged + 1) / (2 * merged), is_aurc)

    @property
    def width(self) -> int:
        """Positives at each step and below the last, then the same for negatives."""
        return 2 * (len(self.thresholds) + 1)

    def cells(self, scores: Array, positive: Array) -> Array:
        """Each row's cell."""
        cells: Array = rank_of(self.thresholds, scores, strictly=True).astype(np.int16)
        cells[~positive] += self.width // 2
        return cells

    def resampled(self, predictions: AnyPredictions, query: Query, plan: ResamplingPlan) -> Array:
        """The area in resamples of the counts at each step."""
        above = tally_behind(predictions, query).above(np.append(self.thresholds, -np.inf))
        sums = powers = np.diff(above, prepend=0).ravel()
        sampling = sampling_of(predictions)
        if sampling.is_weighted:
            powers = np.zeros(self.width)
            for scores, positive, squares in squared_weights(predictions, query):
                powers += np.bincount(self.cells(scores, positive), squares, self.width)
        resamples = sampling.resample_cells(sums, powers, plan)
        return self.area(resamples.sums(np.arange(self.width), self.width))

    def area(self, sums: Array) -> Array:
        """The area in each draw, from its weight in each cell."""
        found, alarms = (half[:, :-1] for half in np.split(sums, 2, axis=1))
        entered = found + alarms
        tp, kept = (part.cumsum(axis=1) - (1 - self.middle) * part for part in (found, entered))
        precision = np.divide(tp, kept, out=tp, where=kept > 0)
        gains = entered if self.is_aurc else found
        mean: Array = divide(np.einsum("ij,ij->i", gains, precision), gains.sum(axis=1))
        return 1 - mean if self.is_aurc else mean


def _every_rank(tally: Tally) -> Array:
    """Every row of a tally, or enough of them to choose the steps from."""
    if len(tally) <= 2 * _MOST_SCANNED:
        return np.arange(len(tally))
    return np.unique(np.rint(_marks(1, len(tally))).astype(np.intp)) - 1


def _every_gain(tally: Tally) -> Array:
    """The same of the rows that add positives."""
    tp = tally.tp
    gains = np.r_[tp[:1] > 0, tp[1:] > tp[:-1]]
    if np.count_nonzero(gains) <= 2 * _MOST_SCANNED:
        return np.flatnonzero(gains)
    return np.unique(np.searchsorted(tp, _marks(tp[gains.argmax()], tp[-1]).astype(tp.dtype)))


def _marks(first: float, last: float) -> Array:
    spaces = (np.geomspace, np.linspace)
    return np.concatenate([space(first, last, _MOST_SCANNED) for space in spaces]).clip(first, last)
