"""Seeded resamples of items. Every figure is a formula of sums, so only sums are drawn."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np

from prcbook._utils.errors import InputError, quote
from prcbook._utils.types import Array

DRAWS = 1000
SEED = 0
_FEW_UNITS, _FEW_ITEMS = 64, 1024
_MOST_DRAWS = 100_000
_MOST_PIECES = 32
_MOST_COINS = 2_000_000


@dataclass(frozen=True)
class ResamplingPlan:
    """How many resamples to draw, and from which seed."""

    draws: int = DRAWS
    seed: int = SEED

    def __post_init__(self) -> None:
        if not isinstance(self.draws, Integral) or not 100 <= self.draws <= _MOST_DRAWS:
            raise InputError(
                f"`draws=` is {quote(self.draws)}. Give a whole number from 100 to {_MOST_DRAWS:,}."
            )
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise InputError(f"`seed=` is {quote(self.seed)}. Give a whole number, 0 or more.")


class Resamples:
    """Resamples of units, where unit i stands for `counts[i]` like items of weight `weights[i]`.

    Few items or units are drawn with replacement. Many get the double-or-nothing bootstrap, in
    which a coin doubles or drops each item, with the coins read from a Hadamard matrix. All draws
    then cost one pass over the units and one small transform, in place of a pass for each draw.
    """

    def __init__(
        self, counts: Array, weights: Array | None, items: int, plan: ResamplingPlan
    ) -> None:
        self._draws = plan.draws
        self._weights = np.ones(1) if weights is None else weights
        self._times: Array | None = None
        random = np.random.default_rng(plan.seed)
        if len(counts) <= _FEW_UNITS or max(items, len(counts)) <= _FEW_ITEMS:
            self._times = _with_replacement(counts, items, plan.draws, random) * self._weights
            return
        self._unit = _pieces(counts)
        if not isinstance(self._unit, slice):
            counts = (counts / np.bincount(self._unit))[self._unit]
            self._weights = self._weights if weights is None else weights[self._unit]
        self._side = 1 << ((int(plan.draws) - 1).bit_length() + 1) // 2
        self._bucket = random.integers(self._side**2, size=len(counts), dtype=np.int32)
        signs = 2 * random.integers(2, size=len(counts), dtype=np.int8) - 1
        swing: Array = signs if (counts == 1).all() else np.sqrt(counts) * signs
        self._mass, self._swing = counts, swing
        if weights is not None:
            self._mass, self._swing = counts * self._weights, swing * self._weights
        # Rescaling each draw to the same number of items matters to figures that are totals.
        extra = self._toss(self._by_bucket(swing))
        extra += np.sqrt(max(items - counts.sum(), 0)) * random.standard_normal(extra.shape)
        self._scale = items / (items + extra)

    def sums(self, cells: Array, width: int) -> Array:
        """The weight in each of `width` cells in each draw, given each unit's cell."""
        if self._times is not None:
            members = np.zeros((len(cells), width))
            members[np.arange(len(cells)), cells] = 1
            drawn: Array = self._times @ members
            return drawn
        cells = cells[self._unit]
        totals = np.bincount(cells, self._mass, width)
        places = self._bucket.astype(np.intp) * width + cells
        swings = np.bincount(places, self._swing, self._side**2 * width)
        drawn = self._toss(swings.reshape(-1, width))
        drawn += totals
        drawn *= drawn > 1e-12 * totals  # Rounding error must not fill an empty cell.
        drawn *= self._scale
        return drawn

    def total(self, values: Array | float) -> Array:
        """The weighted sum of one value for each unit, in each draw."""
        if self._times is not None:
            drawn: Array = self._times @ np.broadcast_to(values, self._times.shape[1:])
            return drawn
        each = values[self._unit] if isinstance(values, np.ndarray) else values
        each = np.broadcast_to(each, len(self._bucket))
        swings = self._by_bucket(np.multiply(self._swing, each, dtype=np.float64))
        total = (self._mass * each).sum()
        return np.asarray((self._toss(swings) + total) * self._scale)[:, 0]

    def _by_bucket(self, values: Array) -> Array:
        """The sum of the coins' values in each row of the Hadamard matrix, as a column."""
        return np.bincount(self._bucket, values, self._side**2)[:, None]

    def _toss(self, swings: Array) -> Array:
        """Multiply by a Hadamard matrix, as the Kronecker product of two small ones."""
        side, signs = self._side, np.ones((1, 1))
        while len(signs) < side:
            signs = np.block([[signs, signs], [signs, -signs]])
        half = (signs @ swings.reshape(side, -1)).reshape(side, side, -1)
        tossed: Array = (signs @ half).reshape(side * side, -1)[: self._draws]
        return tossed


class GroupResamples(Resamples):
    """Resamples of whole groups, which take one value or cell for each row."""

    def __init__(self, groups: Array, weights: Array | None, plan: ResamplingPlan) -> None:
        count = int(groups.max()) + 1
        super().__init__(np.ones(count), None, count, plan)
        self._groups = groups
        self._mass = np.ones(len(groups)) if weights is None else weights.astype(np.float64)
        if self._times is None:
            # Every row follows its group's coin.
            self._bucket, self._swing = self._bucket[groups], self._swing[groups] * self._mass

    def sums(self, cells: Array, width: int) -> Array:
        if self._times is None:
            return super().sums(cells, width)
        places = self._groups.astype(np.intp) * width + cells
        table = np.bincount(places, self._mass, self._times.shape[1] * width)
        drawn: Array = self._times @ table.reshape(-1, width)
        return drawn

    def total(self, values: Array | float) -> Array:
        if self._times is None:
            return super().total(values)
        drawn: Array = self._times @ np.bincount(self._groups, self._mass * values)
        return drawn


class MaskedResamples(Resamples):
    """The same resamples, in which only the rows of a mask count."""

    def __init__(self, whole: Resamples, mask: Array) -> None:
        self._whole, self._mask = whole, mask

    def sums(self, cells: Array, width: int) -> Array:
        return self._whole.sums(np.where(self._mask, cells, np.intp(width)), width + 1)[:, :-1]

    def total(self, values: Array | float) -> Array:
        return self._whole.total(values * self._mask)


def among(resamples: Resamples, mask: Array | None) -> Resamples:
    """Resamples of the masked rows, or of all."""
    return resamples if mask is None else MaskedResamples(resamples, mask)


def _pieces(counts: Array) -> Array | slice:
    """The unit of each coin. One coin for a large unit would give it just two outcomes."""
    most = min(_MOST_PIECES, _MOST_COINS // len(counts))
    if most < 2 or counts.max() < 2:
        return slice(None)
    units: Array = np.repeat(np.arange(len(counts)), counts.clip(1, most).astype(np.intp))
    return units


def _with_replacement(counts: Array, items: int, draws: int, random: np.random.Generator) -> Array:
    units = len(counts)
    if items <= 16 * units and counts.sum() == items and (counts == np.rint(counts)).all():
        picks = np.repeat(np.arange(units), counts.astype(np.intp))
        picks = picks[random.integers(items, size=(draws, items))]
        picks += np.arange(draws)[:, None] * units
        times: Array = np.bincount(picks.ravel(), minlength=draws * units)
        return times.reshape(draws, units)
    # The last share is of the items that carry no weight.
    shares = np.append(counts, max(items - counts.sum(), 0))
    return random.multinomial(items, shares / shares.sum(), size=draws)[:, :-1]
