"""A class's tally from the ranks of its own items, which is faster than counting at every score."""

import numpy as np

from prcbook._utils.chunking import count_type
from prcbook._utils.types import Array
from prcbook.core.tally.tally import Tally


def tally_from_ranks(scores: Array, own: Array) -> Tally:
    """`Tally.drop_intermediate` of unweighted scores. `own` holds the positives' scores.

    Both arrays are sorted in place.

    >>> tally_from_ranks(np.array([0.5, 0.2, 0.3, 0.5]), np.array([0.5])).fp.tolist()
    [1, 3]
    """
    scores.sort()
    own.sort()
    # The curve bends only at the lowest score, a positive's score, or the next one above that.
    is_kept = np.zeros(len(scores) + 1, bool)
    is_kept[0] = is_kept[np.searchsorted(scores, own)] = True
    is_kept[np.searchsorted(scores, own, side="right")] = True
    below = np.flatnonzero(is_kept[:-1])
    cuts = scores[below]
    tp = len(own) - np.searchsorted(own, cuts)
    fp = len(scores) - below - tp
    kind = count_type(len(scores))
    return Tally((cuts + 0)[::-1], tp[::-1].astype(kind), fp[::-1].astype(kind))
