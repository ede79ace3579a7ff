"""The thresholds that a slider can take, and the axis that it moves along."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from prcbook._utils.types import Array
from prcbook.core.tally.tally import Tally

FEW_ITEMS = 120
_BINS = 50
_FURTHEST = 25
_LOPSIDED, _FLAT = 4, 0.06
_MOST_DECADES = 8
_CROWDED_END, _CROWDED_SHARE = 0.01, 0.2


@dataclass(frozen=True)
class Stops:
    """Descending thresholds, of which those in `grid` are round numbers.

    `complete` says that every distinct score is among them, so they make every possible cut.
    """

    values: Array
    grid: Array
    complete: bool

    def described(self) -> dict[str, Any]:
        return {
            "stops": self.values.tolist(),
            "round": np.isin(self.values, self.grid).astype(int).tolist(),
            "complete": self.complete,
        }


def choose_stops(tally: Tally, is_probability: bool, most: int) -> Stops:
    """About `most` thresholds: a round grid for the hand, and the rest where the items are."""
    complete = tally.exact and len(tally) <= most
    steps = 100 if len(tally) <= FEW_ITEMS else most // 2
    grid = _round_numbers(*score_range(tally, is_probability), steps)
    if is_probability and _decades(tally):
        grid = np.r_[grid, _near_the_ends(tally, dense=most >= 1000)]
    if complete:
        spread = as_written(tally.thresholds)
    elif tally.exact:
        spread = _shortened(tally.thresholds[_by_rank(tally, most // 2)].astype(np.float64))
        spread = np.r_[spread, as_written(tally.thresholds[[0, -1]])]
    else:
        # Between a coarse tally's own thresholds the counts are not known.
        nearest = (tally.passing(grid) - 1).clip(min=0)
        grid = as_written(tally.thresholds[nearest])
        spread = as_written(tally.thresholds[_by_rank(tally, most // 2)])
    return Stops(np.unique(np.r_[grid, spread] + 0.0)[::-1], grid, complete)


def as_written(scores: Array) -> Array:
    """Scores as the float64 of their shortest spelling, so that float32 0.7 reads as 0.7."""
    return scores if scores.dtype == np.float64 else scores.astype(str).astype(np.float64)


def tidy(counts: Array) -> list[Any]:
    """Counts for JSON. Sums of weights lose the last digits, which hold only rounding error."""
    if counts.dtype.kind != "f" or (counts == np.rint(counts)).all():
        return [int(count) for count in counts.tolist()]
    return [float(f"{count:.13g}") if count else 0 for count in counts.tolist()]


def score_range(tally: Tally, is_probability: bool) -> tuple[float, float]:
    """The ends of the axis: 0 and 1, or round numbers just outside all but outlying scores."""
    if is_probability:
        return 0.0, 1.0
    size = len(tally)
    ranked = tally.thresholds[[0, size // 4, -1 - size // 4, -1]].astype(np.float64)
    high, upper, lower, low = ranked.clip(-1e300, 1e300).tolist()
    # A stand-in for minus infinity would squeeze all the other scores into one bar.
    reach = _FURTHEST * (upper - lower)
    low, high = max(low, lower - reach), min(high, upper + reach)
    # The margin keeps an axis for scores that are all equal, or nearly.
    step = _round_step(max(high - low, 1e-9 * abs(high)) if high > low else abs(high) or 1.0, 25)
    return math.floor(low / step) * step, (math.floor(high / step) + 1) * step


def axes_of(
    tally: Tally, is_probability: bool, one_scale: bool, part: Tally | None = None
) -> list[dict[str, Any]]:
    """A linear axis and, if scores crowd near 0 or 1, a logit one; each with its histogram.

    With `part`, the histogram is of those items alone, on the axes of all.
    """
    drawn = tally if part is None else part
    low, high = score_range(tally, is_probability)
    bins = _BINS if max(tally.total, len(tally)) > 1000 else _BINS // 2
    axes = {"linear": (np.linspace(low, high, bins + 1), _round_numbers(low, high, 10))}
    if is_probability and (decades := _decades(tally)):
        lows, highs = (10.0 ** -np.arange(1, count + 1) for count in decades)
        ticks = np.r_[lows[::-1], 0.5, 1 - highs].round(_MOST_DECADES)
        odds = np.geomspace(ticks[0] / (1 - ticks[0]), ticks[-1] / (1 - ticks[-1]), bins + 1)
        axes["logit"] = odds / (1 + odds), ticks
    described = []
    for kind, (rough, ticks) in axes.items():
        edges = nearest_decimals(rough)
        # The outer bins take in whatever lies beyond the axis.
        sizes = -np.diff(drawn.above(np.r_[-np.inf, edges[1:-1], np.inf]))
        heights, scale = bar_heights(sizes, one_scale)
        described.append(
            {
                "kind": kind,
                "range": edges[[0, -1]].tolist(),
                "ticks": ticks.tolist(),
                "heights": np.ceil(100 * heights).astype(int).tolist(),
                "scale": scale,
            }
        )
    return described


def bar_heights(sizes: Array, one_scale: bool) -> tuple[Array, str]:
    """Two rows of counts as heights up to 1, and what the reader must know of their scale."""
    tallest, remarks = sizes.max(axis=1, keepdims=True), []
    if one_scale or tallest.max() <= _LOPSIDED * tallest.min():
        tallest = tallest.max()
    else:
        remarks.append("each row to its own scale")
    heights = sizes / np.maximum(tallest, 1e-300)
    if (np.quantile(heights, 0.75, axis=1) < _FLAT).any() and sizes.any(axis=1).all():
        heights = np.sqrt(heights)
        remarks.insert(0, "square-root heights")
    return heights, ", ".join(remarks).capitalize()


def nearest_decimals(values: Array) -> Array:
    """Multiples of a step as the decimals that they stand for: 0.3 and not 0.30000000000000004."""
    return np.array([float(f"{value:.14g}") for value in values.tolist()])


def _round_step(span: float, most: int) -> float:
    power = 10.0 ** math.floor(math.log10(span / most))
    return next(size * power for size in (1, 2, 5, 10) if span / (size * power) <= most + 1e-6)


@lru_cache(maxsize=8)  # Each of many classes asks for the same ones.
def _round_numbers(low: float, high: float, most: int) -> Array:
    step = _round_step(high - low, most)
    first, last = math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6)
    return nearest_decimals(np.arange(first, last + 1) * step)


def _decades(tally: Tally) -> tuple[int, int] | None:
    """How many powers of ten the scores reach towards 0 and towards 1, if they crowd there."""
    above_low, above_high = np.add(*tally.above(np.array([_CROWDED_END, 1 - _CROWDED_END])))
    if len(tally) <= FEW_ITEMS or above_low - above_high > (1 - _CROWDED_SHARE) * tally.total:
        return None
    gaps = 10.0 ** -np.arange(1, _MOST_DECADES)
    beyond = (
        tally.total - np.add(*tally.above(gaps)),
        np.add(*tally.above(1 - gaps, strictly=True)),
    )
    low, high = (1 + int((counts > 0.005 * tally.total).sum()) for counts in beyond)
    return low, high


def _near_the_ends(tally: Tally, dense: bool) -> Array:
    leads = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8) if dense else (1, 3)
    lows, highs = (
        np.outer(10.0 ** -np.arange(2, count + 1), leads).ravel() for count in _decades(tally) or ()
    )
    return np.concatenate([lows, 1 - highs]).round(_MOST_DECADES + 1)


def _by_rank(tally: Tally, most: int) -> Array:
    """Positions that cut each class evenly, and more finely among the highest scores."""
    shares = np.linspace(0, 1, max(2, most * 2 // 5))
    positions = np.r_[
        np.searchsorted(tally.tp, (shares * tally.positives).astype(tally.tp.dtype)),
        np.searchsorted(tally.fp, (shares * tally.negatives).astype(tally.fp.dtype)),
        np.geomspace(1, len(tally), max(2, most // 5)).round().astype(int) - 1,
    ]
    return np.unique(positions.clip(max=len(tally) - 1))


def _shortened(descending: Array) -> Array:
    """Nearby numbers with as few digits as keep them apart."""
    gaps = -np.diff(descending.clip(-1e300, 1e300))
    room = np.minimum(np.r_[gaps, np.inf], np.r_[np.inf, gaps]).clip(1e-300, 1e300)
    digits = np.ceil(-np.log10(room)).astype(int)
    return np.array(
        [round(*pair) for pair in zip(descending.tolist(), digits.tolist(), strict=True)]
    )
