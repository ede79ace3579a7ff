"""A hash of some scores, by which a policy recognises the data that it was chosen on.

It is made of whole-number sums and extremes, which do not depend on the order of rows or classes,
and which a database computes to the same bit as NumPy.
"""

from hashlib import sha256

import numpy as np

from prcbook._utils.chunking import blocks, in_parallel
from prcbook._utils.types import Array

GRAIN = 2.0**20
REACH = 2.0**10


def digest(support: Array, grains: int = 0, low: float = 0.0, high: float = 0.0) -> str:
    """`grains` is the sum of every score, clipped to ±REACH, times GRAIN, rounded down."""
    # Sums of weights differ in their last digits with the order of the rows.
    sizes = [f"{size:.8g}" for size in np.sort(support, axis=None).tolist()]
    parts = (sizes, int(grains), float(low) + 0.0, float(high) + 0.0)
    return sha256(repr(parts).encode()).hexdigest()[:16]


def fingerprint_of(scores: Array | None, support: Array) -> str:
    """The digest of scores that are in memory."""
    if scores is None or not scores.size:
        return digest(support)

    def summed(rows: slice) -> tuple[int, float, float]:
        block = scores[rows]
        low, high = block.min(), block.max()
        if low < -REACH or high > REACH:
            block = block.clip(-REACH, REACH)
        scaled = np.multiply(block, GRAIN, dtype=np.float64)
        return int(np.floor(scaled, out=scaled).sum()), low, high

    pieces = blocks(len(scores), scores[0].size, times=2)
    grains, lows, highs = zip(*in_parallel(summed, pieces, scores.size), strict=True)
    return digest(support, sum(grains), np.min(lows), np.max(highs))
