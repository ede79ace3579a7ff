"""A class's tally from the ranks of its own items, which is faster than counting at every score."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from prcbook._utils.chunking import count_type
from prcbook._utils.types import Array
from prcbook.core.tally.tally import Tally, rank_of

_SAMPLED_RANKS = 4096


@dataclass(frozen=True, eq=False, kw_only=True)
class SampledTally(Tally):
    """Some of a class's thresholds, beside all its sorted scores.

    The areas are exact, and so is `above` at any cut. It suits no search, which needs every one.
    """

    scores: Array
    own: Array

    def above(self, cuts: Array | float, strictly: bool = False) -> tuple[Any, Any]:
        tp = rank_of(self.own[::-1], cuts, strictly)
        return tp, rank_of(self.scores[::-1], cuts, strictly) - tp


def sampled_tally(scores: Array, own: Array) -> SampledTally:
    """The bends of the curve, the highest scores and an even sample. Both arrays get sorted."""
    is_kept, size = _bends(scores, own), len(scores)
    ranks = np.r_[0 : size : max(size // _SAMPLED_RANKS, 1), max(size - _SAMPLED_RANKS, 0) : size]
    is_kept[np.searchsorted(scores, scores[ranks])] = True
    return SampledTally(*_counted(scores, own, is_kept), scores=scores, own=own)


def tally_from_ranks(scores: Array, own: Array) -> Tally:
    """`Tally.drop_intermediate` of unweighted scores. `own` holds the positives' scores.

    Both arrays are sorted in place.

    >>> tally_from_ranks(np.array([0.5, 0.2, 0.3, 0.5]), np.array([0.5])).fp.tolist()
    [1, 3]
    """
    return Tally(*_counted(scores, own, _bends(scores, own)))


def _bends(scores: Array, own: Array) -> Array:
    scores.sort()
    own.sort()
    # The curve bends only at the lowest score, a positive's score, or the next one above that.
    is_kept = np.zeros(len(scores) + 1, bool)
    is_kept[0] = is_kept[np.searchsorted(scores, own)] = True
    is_kept[np.searchsorted(scores, own, side="right")] = True
    return is_kept


def _counted(scores: Array, own: Array, is_kept: Array) -> tuple[Array, Array, Array]:
    below = np.flatnonzero(is_kept[:-1])
    cuts = scores[below]
    tp = len(own) - np.searchsorted(own, cuts)
    fp = len(scores) - below - tp
    kind = count_type(len(scores))
    return (cuts + 0)[::-1], tp[::-1].astype(kind), fp[::-1].astype(kind)
