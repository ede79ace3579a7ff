"""Tests that allow for the search over thresholds. docs/guarantee.md has the proofs."""

from bisect import bisect_right

import numpy as np

from prcbook.core.types import Array


def most_misses(total: int, level: float, risk: float) -> int:
    """The most misses among `total` items that prove a share of `level`; -1 if none does.

    >>> most_misses(44, 0.95, 0.1), most_misses(45, 0.95, 0.1), most_misses(1000, 0.95, 0.1)
    (-1, 0, 40)
    """
    from scipy.special import betainc

    if level <= 0:
        return total if total else -1

    def chance_of_so_few(misses: int) -> float:
        return float(betainc(total - misses, misses + 1, level))

    return bisect_right(range(total), risk, key=chance_of_so_few) - 1


def proven_precise(right: Array, wrong: Array, level: float, risk: float) -> Array:
    """Which of some growing selections are proven to have a precision of `level`."""
    if level >= 1:
        return np.zeros(len(right), bool)
    ratio = np.zeros(len(right))
    for factor in (0.1, 0.25, 0.4, 0.55, 0.7, 0.85):
        gain = np.log((1 - factor * (1 - level)) / level)
        ratio += np.exp(np.minimum(right * gain + wrong * np.log(factor), 50)) / 6
    return ratio >= 1 / risk
