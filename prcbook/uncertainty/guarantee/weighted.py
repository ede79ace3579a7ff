"""What a guarantee makes of rows that were sampled at different rates."""

import numpy as np

from prcbook._utils.types import Array

# Effective counts are matched to the bound of a weighted sum at this many standard errors.
_Z = 2.0
# Effective counts fall where heavier rows begin, which gives a search a fresh chance to be lucky.
# So a test of precision spends only this share of the risk that it would for groups.
SPENT = 0.5


def at_sample_odds(level: float, right_weight: float, wrong_weight: float) -> float:
    """The share of sampled rows that must be right for a share `level` of the population to be.

    >>> round(at_sample_odds(0.5, 1, 9), 6)
    0.9
    """
    return level * wrong_weight / (level * wrong_weight + (1 - level) * right_weight)


def item_weights(right: Array, wrong: Array, heaviest: Array | float) -> Array:
    """What one effective item weighs, given the sums of weights and of their squares on each side.

    The variance alone would forget a heavy stratum in which the sample found no mistake. So the
    bound on the mistakes has room for one more of the `heaviest` weight, as Fay and Feuer's has.

    >>> item_weights(np.array([[90.0], [90.0]]), np.array([[0.0], [0.0]]), 50.0).round(6)
    array([50.])
    """
    (kept, kept_squares), (missed, missed_squares) = right, wrong
    rate = (missed + heaviest) / (kept + missed + heaviest)
    usual = rate * kept_squares / kept.clip(min=1e-300) + (1 - rate) * np.where(
        missed > 0, missed_squares / missed.clip(min=1e-300), heaviest
    )
    # A lucky run of heavy rows must not hide that mistakes could be as heavy (Kish's weight).
    usual = np.maximum(usual, (kept_squares + missed_squares) / (kept + missed).clip(min=1e-300))
    room = heaviest + _Z * np.sqrt(usual * missed + heaviest**2)
    # The weight e at which equal items leave that room: e + z * sqrt(e * (missed + e)) = room.
    slope = _Z**2 * missed + 2 * room
    matched = 2 * room**2 / (slope + np.sqrt(slope**2 + 4 * (_Z**2 - 1) * room**2))
    return np.asarray(np.maximum(matched, usual))
