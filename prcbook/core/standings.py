"""A class's tally from the ranks of its own items, which is faster than counting at every score."""

import numpy as np

from prcbook.core.tally import Tally
from prcbook.core.types import Array
from prcbook.core.work import count_type


def corners_from_ranks(scores: Array, own: Array) -> Tally:
    """`Tally.corners` of unweighted scores, given the positives' `own`. Sorts both in place.

    >>> corners_from_ranks(np.array([0.5, 0.2, 0.3, 0.5]), np.array([0.5])).fp.tolist()
    [1, 3]
    """
    scores.sort()
    own.sort()
    higher = np.searchsorted(scores, own, side="right")
    cuts = np.unique(np.concatenate([scores[:1], own, scores[higher[higher < len(scores)]]]))
    tp = len(own) - np.searchsorted(own, cuts)
    fp = len(scores) - np.searchsorted(scores, cuts) - tp
    kind = count_type(len(scores))
    return Tally((cuts + 0)[::-1], tp[::-1].astype(kind), fp[::-1].astype(kind))
