"""Intervals for the difference or the ratio of two rates, recovered from the rates' own intervals.

This is the method of variance estimates recovery (MOVER): Newcombe's form for a difference, and
Donner and Zou's for a ratio. `correlation` is between the errors of the two rates.
"""

import math

import numpy as np

from prcbook._utils.types import Array
from prcbook.uncertainty.estimates import Bounds, Estimate, two_tails


def difference(first: Estimate, second: Estimate, correlation: float = 0.0) -> Estimate:
    """`first - second`.

    >>> from prcbook.uncertainty.estimates import wilson
    >>> [round(end, 4) for end in difference(wilson(56, 70), wilson(48, 80)).interval()]
    [0.0524, 0.3339]
    """
    value = first.value - second.value

    def ends(z: float) -> Bounds:
        (low, high), (other_low, other_high) = first.bounds(z), second.bounds(z)
        return (
            value - joint_error(first.value - low, other_high - second.value, correlation),
            value + joint_error(high - first.value, second.value - other_low, correlation),
        )

    return Estimate(value, "Newcombe", ends)


def ratio(first: Estimate, second: Estimate, correlation: float = 0.0) -> Estimate:
    """`first / second`, which has no upper end if the second may be 0."""

    def lowest(top: Estimate, bottom: Estimate, z: float) -> float:
        p, low, q, high = top.value, top.bounds(z)[0], bottom.value, bottom.bounds(z)[1]
        a, b = low * (2 * p - low), p * q - correlation * (p - low) * (high - q)
        # The smaller root of a quadratic, in the form that still holds where q is 0.
        return a and a / (b + math.sqrt(max(b * b - a * high * (2 * q - high), 0)))

    def ends(z: float) -> Bounds:
        inverse = lowest(second, first, z)
        return lowest(first, second, z), 1 / inverse if inverse else math.inf

    return Estimate(first.value / second.value if second.value else math.inf, "MOVER", ends)


def joint_error(first: float, second: float, correlation: float) -> float:
    """The error of a difference, from those of its two terms."""
    return math.sqrt(max(first**2 + second**2 - 2 * correlation * first * second, 0))


def correlation_of(first: Array, second: Array) -> float:
    """Between two figures in the same resamples, or 0 if either never varies."""
    both = np.array([first, second])[:, np.isfinite(first + second)]
    varies = both.shape[1] > 1 and np.ptp(both, axis=1).min() > 1e-12
    return float(np.corrcoef(both)[0, 1]) if varies else 0.0


def with_infinite_draws(estimate: Estimate, draws: Array) -> Estimate:
    """No upper end, if the figure is infinite in more resamples than a tail holds."""
    share = np.isposinf(draws).mean()

    def ends(z: float) -> Bounds:
        low, high = estimate.bounds(z)
        return low, math.inf if share > two_tails(z) / 2 else high

    return Estimate(estimate.value, estimate.method, ends)
