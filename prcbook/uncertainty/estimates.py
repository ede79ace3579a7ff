"""A figure with its sampling error, in a form that gives an interval at any level."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from statistics import NormalDist

import numpy as np

from prcbook._utils.errors import InputError, quote
from prcbook._utils.types import Array
from prcbook.core.data.sampling import DesignEffect

Bounds = tuple[float, float]

_NORMAL = NormalDist()
_LARGEST_Z, _LARGEST_T = 37.0, 1e4
_FEWEST_IN_A_TAIL = 2


def z_of(confidence_level: float) -> float:
    """The number of standard errors on each side of a normal interval."""
    if not isinstance(confidence_level, Real) or not 1e-9 < confidence_level < 1 - 1e-12:
        raise InputError(
            f"`confidence_level=` is {quote(confidence_level)}. Give a number between 0 and 1, "
            "such as 0.95."
        )
    return _NORMAL.inv_cdf((1 + float(confidence_level)) / 2)


def two_tails(z: float) -> float:
    """The chance that a normal variable falls more than `z` standard errors from its mean."""
    return math.erfc(abs(z) / math.sqrt(2))


@dataclass(frozen=True)
class Estimate:
    """A figure and its uncertainty. `ends` gives the interval at z standard errors."""

    value: float
    method: str
    ends: Callable[[float], Bounds]
    known_p_value: float | None = None

    def bounds(self, z: float) -> Bounds:
        """The ends, which always hold the value itself."""
        low, high = self.ends(z)
        if math.isnan(low + high + self.value):
            return math.nan, math.nan
        return float(min(low, self.value)), float(max(high, self.value))

    def interval(self, confidence_level: float = 0.95) -> Bounds:
        return self.bounds(z_of(confidence_level))

    def p_value(self) -> float:
        """The two-sided p-value against zero: one less the level whose interval just holds it."""
        if self.known_p_value is not None:
            return self.known_p_value
        if math.isnan(self.bounds(1.0)[0]):
            return math.nan
        if self.value == 0:
            return 1.0
        short, enough = 0.0, _LARGEST_Z
        for _ in range(45):
            z = (short + enough) / 2
            low, high = self.bounds(z)
            short, enough = (short, z) if low <= 0 <= high else (z, enough)
        return two_tails(enough)

    def within(self, lowest: float, highest: float) -> "Estimate":
        """Cut off at the ends of the figure's range."""

        def ends(z: float) -> Bounds:
            low, high = self.ends(z)
            return max(low, lowest), min(high, highest)

        return Estimate(self.value, self.method, ends, self.known_p_value)

    def under(self, design: DesignEffect) -> "Estimate":
        """Stretch an interval of independent rows by a design effect, with Student's t for z.

        For a proportion, this gives Wilson's interval at the effective sample size.
        """
        if design == DesignEffect():
            return self
        from scipy.special import stdtrit

        def ends(z: float) -> Bounds:
            t = -float(stdtrit(design.degrees, max(two_tails(z) / 2, 1e-100)))
            return self.ends(min(max(t, z), _LARGEST_T) * math.sqrt(design.factor))

        return Estimate(self.value, f"{self.method} with design effect", ends)

    def through(self, rising: Callable[[float], float], value: float) -> "Estimate":
        """The estimate of `value`, which is a rising function of this figure."""

        def ends(z: float) -> Bounds:
            low, high = self.bounds(z)
            return rising(low), rising(high)

        return Estimate(value, self.method, ends)


def unknown(value: float, why: str) -> Estimate:
    """A figure without an interval."""
    return Estimate(value, why, lambda z: (math.nan, math.nan), math.nan)


def wilson(part: float, whole: float) -> Estimate:
    """Wilson's score interval of a proportion.

    >>> [round(end, 2) for end in wilson(3, 3).interval()]
    [0.44, 1.0]
    """
    if not whole > 0:
        return unknown(math.nan, "there are no items")

    def ends(z: float) -> Bounds:
        centre = part + z * z / 2
        half = z * math.sqrt(max(part * (whole - part), 0) / whole + z * z / 4)
        low, high = (centre - half) / (whole + z * z), (centre + half) / (whole + z * z)
        return low if part > 0 else 0.0, high if part < whole else 1.0

    return Estimate(part / whole, "Wilson", ends)


def normal(value: float, variance: float, method: str) -> Estimate:
    """The symmetric normal interval."""
    error = math.sqrt(max(variance, 0))
    return Estimate(value, method, lambda z: (value - z * error, value + z * error))


def skewed(value: float, variance: float, method: str, highest: float = 1.0) -> Estimate:
    """Normal in the log odds of a figure from 0 to `highest`, or in the log if it has no top.

    The interval is shorter towards the nearer end of the range, as the figure's errors are.
    """
    if not 0 < value < highest * (1 - 1e-12):
        return normal(value, 0, method)
    if math.isinf(highest):
        on_log = normal(math.log(value), variance / value / value, method)
        return on_log.through(lambda log: math.exp(min(log, 700)), value)
    slope = highest / (value * (highest - value))
    on_logit = normal(math.log(value / (highest - value)), variance * slope * slope, method)
    return on_logit.through(lambda logit: highest * (1 + math.tanh(logit / 2)) / 2, value)


def variance_of(draws: Array) -> float:
    """The variance of the draws in which the figure is defined."""
    defined = draws[np.isfinite(draws)]
    return float(defined.var(ddof=1)) if len(defined) > 1 else 0.0


def from_draws(value: float, draws: Array, method: str = "bootstrap") -> Estimate:
    """Percentiles of the draws, after moving their mean onto the value.

    Plain percentiles would count the bias of a figure such as macro F1 twice.
    """
    gaps = np.sort(draws[np.isfinite(draws)])
    if len(gaps) < 10:
        return unknown(value, "it is undefined in almost every resample")
    gaps -= gaps.mean()
    places = (np.arange(len(gaps)) + 1) / (len(gaps) + 1)
    furthest = -_NORMAL.inv_cdf(_FEWEST_IN_A_TAIL / len(gaps))
    error = float(gaps.std())

    def ends(z: float) -> Bounds:
        # Past what the draws resolve, the tails go on as a normal's would.
        tail, beyond = two_tails(min(z, furthest)) / 2, max(z - furthest, 0) * error
        low, high = np.interp([tail, 1 - tail], places, gaps)
        return value + low - beyond, value + high + beyond

    return Estimate(value, method, ends)


def gap_between(first: Estimate, second: Estimate) -> Estimate:
    """`second - first` for independent samples, by Newcombe's way of joining two intervals."""
    gap = second.value - first.value

    def ends(z: float) -> Bounds:
        (low, high), (other_low, other_high) = first.bounds(z), second.bounds(z)
        return (
            gap - math.hypot(second.value - other_low, high - first.value),
            gap + math.hypot(other_high - second.value, first.value - low),
        )

    return Estimate(gap, f"unpaired {first.method}", ends)
