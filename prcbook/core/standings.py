"""Where one class's own items stand among all items, by their scores for that class."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from prcbook.core.sorting import Columns
from prcbook.core.types import Array
from prcbook.core.work import BLOCK, blocks, count_type

# Sifting pays where there are this many scores, and this many for each of the class's own.
SIFT_FROM = 50_000
RARER_THAN = 24
_BUCKETS_FOR_EACH = 16


@dataclass(frozen=True, eq=False)
class Standings:
    """The class's `own` scores, ascending, among `size` scores in all.

    `ranked` has at least those scores, each one's equals, and the next higher score. `skipped`
    gives how many of the others lie below any of these.

    >>> standings = Standings.of(np.array([0.5, 0.2, 0.5]), np.array([0.5]))
    >>> standings.below(standings.own).tolist(), standings.corners()[2].tolist()
    ([1], [1, 2])
    """

    own: Array
    ranked: Array
    size: int
    lowest: Array
    skipped: Callable[[Array], Array] | None = None

    @classmethod
    def of(cls, scores: Array, own: Array) -> "Standings":
        """Both arrays may be sorted in place."""
        own.sort()
        is_rare = len(scores) >= max(SIFT_FROM, RARER_THAN * len(own))
        if is_rare and len(own) and own[0] >= 0 and own[-1] > 0:
            return cls._sifted(scores, own)
        scores.sort()
        return cls(own, scores, len(scores), scores[:1])

    @classmethod
    def _sifted(cls, scores: Array, own: Array) -> "Standings":
        """Count the scores in narrow buckets, and sort only the few buckets that matter."""
        bucket_of, buckets = _buckets(own)
        pieces = blocks(len(scores), times=buckets // BLOCK + 1)
        keys, sizes = np.empty(len(scores), count_type(buckets)), np.zeros(buckets, np.int64)
        for rows in pieces:
            keys[rows] = found = bucket_of(scores[rows])
            sizes += np.bincount(found, minlength=buckets)
        matters = np.zeros(buckets, bool)
        matters[bucket_of(own)] = True
        filled = np.flatnonzero(sizes)
        matters[filled[1:]] |= matters[filled[:-1]]
        ranked = np.concatenate(
            [scores[rows].compress(matters.take(keys[rows])) for rows in pieces]
        )
        ranked.sort()
        sizes[matters] = 0
        before = np.cumsum(sizes) - sizes
        lowest = scores.min(keepdims=True)
        return cls(own, ranked, len(scores), lowest, lambda cuts: before[bucket_of(cuts)])

    def below(self, cuts: Array, side: Literal["left", "right"] = "left") -> Array:
        """How many scores lie below each of some in `ranked`; for "right", or equal it."""
        places = np.searchsorted(self.ranked, cuts, side)
        return places if self.skipped is None else places + self.skipped(cuts)

    def corners(self) -> Columns:
        """The rows of `Tally.corners`."""
        own, ranked = self.own, self.ranked
        higher = np.searchsorted(ranked, own, side="right")
        cuts = np.unique(np.concatenate([self.lowest, own, ranked[higher[higher < len(ranked)]]]))
        tp = len(own) - np.searchsorted(own, cuts)
        fp = self.size - self.below(cuts) - tp
        kind = count_type(self.size)
        return (cuts + 0)[::-1], tp[::-1].astype(kind), fp[::-1].astype(kind)


def _buckets(own: Array) -> tuple[Callable[[Array], Array], int]:
    """A map from scores to buckets that keeps their order, and the number of buckets.

    Above zero, a float's bits rise with its logarithm, which spreads probabilities well.
    """
    kind = f"i{own.itemsize}"
    low, high = own[own > 0][[0, -1]].view(kind).tolist()
    shift = ((high - low) // (_BUCKETS_FOR_EACH * len(own))).bit_length()
    # All scores well below the class's own share the first bucket.
    low = max(low - (1 << shift), 0)

    def bucket_of(scores: Array) -> Array:
        bits = scores.view(kind).clip(low, high)
        bits -= low
        bits >>= shift
        return bits

    return bucket_of, ((high - low) >> shift) + 1
