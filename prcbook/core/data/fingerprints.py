"""A hash of some scores, by which a policy recognises the data that it was chosen on.

It is made of whole-number sums and extremes, which do not depend on the order of rows or classes,
and which a database computes to the same bit as NumPy.
"""

from hashlib import sha256

import numpy as np

from prcbook._utils.chunking import by_blocks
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

    def grains(rows: slice) -> list[int]:
        scaled = np.multiply(scores[rows].clip(-REACH, REACH), GRAIN, dtype=np.float64)
        return [int(np.floor(scaled, out=scaled).sum())]

    total = by_blocks(grains, len(scores), scores[0].size).sum()
    return digest(support, total, scores.min(), scores.max())
