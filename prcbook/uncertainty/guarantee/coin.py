"""Pass rules for a coin whose chance of heads is exactly the target, and how often it passes them.

A rule is an array `heads`: with `e` tails, it passes from `heads[e]` heads on. The array never
falls, so fewer tails never make passing harder. Every probability here is summed, not simulated.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from prcbook._utils.types import Array

# The share of the flips at which the second stage starts.
PIVOT = 0.25
_KNOTS = 300
_CALIBRATIONS = 10
_NEGLIGIBLE = 1e-30


@dataclass(frozen=True)
class Coin:
    """At most `flips` flips, each heads with chance `level`, that may pass with chance `risk`."""

    level: float
    flips: int
    risk: float

    @property
    def pivot(self) -> int:
        return math.ceil(PIVOT * self.flips)

    @property
    def tails(self) -> int:
        """How many different numbers of tails a rule can pass at."""
        from scipy.special import ndtri

        mean = self.flips * (1 - self.level)
        return min(self.flips, int(mean + max(0, ndtri(self.risk)) * math.sqrt(mean)) + 2)

    def tails_in(self, flips: int) -> Array:
        """The chance of each number of tails in some flips, as far as any rule cares."""
        return _binomial(flips, 1 - self.level, min(flips + 1, self.tails))


def passes(heads: Array, right: Array, wrong: Array) -> Array:
    """Which counts pass a rule."""
    needed = np.r_[heads, np.inf][np.minimum(wrong, len(heads)).astype(np.intp)]
    return np.asarray(right >= needed)


def chance_of_passing(coin: Coin, heads: Array) -> float:
    """The chance that the coin ever passes a rule."""
    return _walk(coin, heads)[0]


@lru_cache(maxsize=512)
def first_stage(coin: Coin) -> Array:
    """A binomial test at every flip, at a level so low that the coin seldom passes any."""
    best, safe, unsafe, guess = np.zeros(0), 0.0, coin.risk, coin.risk
    for _ in range(_CALIBRATIONS):
        heads = _binomial_rule(coin, guess)
        chance = chance_of_passing(coin, heads)
        if chance <= coin.risk:
            best, safe = heads, guess
        else:
            unsafe = guess
        if safe > 0.99 * unsafe or 0.99 * coin.risk < chance <= coin.risk:
            break
        # The chance grows a little more slowly than the level does.
        guess *= (0.995 * coin.risk / chance) ** 1.15 if chance else math.inf
        if not safe < guess < unsafe:
            guess = (safe + unsafe) / 2
    return best


@lru_cache(maxsize=2048)
def second_stage(coin: Coin, early: int) -> Array:
    """An easier rule for one look at or after the pivot, when no look comes just before it.

    Whichever flip that look is at, the coin passes there, or passes the first stage with fewer
    than `early` tails, or passes it from that flip on, with a chance of at most the risk.
    """
    first = first_stage(coin)
    knots = np.unique(np.linspace(coin.pivot, coin.flips, _KNOTS).astype(int))
    spent, flips, alive = _walk(coin, first[:early])
    most_tails = []
    for knot, later in zip(knots, _chances_from(coin, first, knots), strict=True):
        alive = np.convolve(alive, coin.tails_in(knot - flips))[: coin.tails]
        flips = knot
        later = later[: len(alive)]
        total = spent + alive @ later + np.cumsum(alive * (1 - later))
        most_tails.append(np.count_nonzero(total <= coin.risk) - 1)
    from_here_on = np.minimum.accumulate(most_tails[::-1])[::-1]
    tails = np.arange(max(len(first), from_here_on[-1] + 1))
    heads = np.r_[knots, np.inf][np.searchsorted(from_here_on, tails)] - tails
    heads[: len(first)] = np.minimum(heads[: len(first)], first)
    return np.maximum.accumulate(heads)


def looks(heads: Array) -> Array:
    """The flip at which each number of tails first passes. No other flip can be the first pass."""
    return (heads + np.arange(len(heads))).astype(np.int64)


def _binomial_rule(coin: Coin, level: float) -> Array:
    from scipy.special import bdtrin

    tails = np.arange(coin.tails)
    flips = np.nan_to_num(bdtrin(tails, level, 1 - coin.level), nan=np.inf)
    heads = np.maximum.accumulate(np.maximum(np.ceil(flips - 1e-9) - tails, 1))
    return np.asarray(heads[heads + tails <= coin.flips])


def _walk(coin: Coin, heads: Array) -> tuple[float, int, Array]:
    """The chance of passing, the last look, and the chance of each count of tails that did not."""
    passed, flips, alive = 0.0, 0, np.ones(1)
    steps: dict[int, Array] = {}
    size = coin.tails
    for tails, look in enumerate(looks(heads).tolist()):
        if look - flips not in steps:
            steps[look - flips] = coin.tails_in(look - flips)
        # `alive` starts at `tails`, since every path with fewer has passed.
        alive = np.convolve(alive, steps[look - flips])[: size - tails]
        passed, flips, alive = passed + alive[0], look, alive[1:]
        if not len(alive):
            alive = np.zeros(1)
        if tails % 8 == 0:
            alive = alive[: 1 + np.flatnonzero(alive > _NEGLIGIBLE).max(initial=0)]
    return float(passed), flips, np.r_[np.zeros(len(heads)), alive]


def _chances_from(coin: Coin, heads: Array, knots: Array) -> list[Array]:
    """At each knot, by the tails so far, the chance of passing a rule then or later."""
    at = looks(heads)
    wanted, size = set(knots.tolist()), coin.tails
    chance, flips, found = np.zeros(size), coin.flips, []
    steps: dict[int, Array] = {}
    for time in np.union1d(at[at >= knots[0]], knots)[::-1].tolist():
        if flips - time not in steps:
            steps[flips - time] = coin.tails_in(flips - time)[::-1]
        chance = np.convolve(chance, steps[flips - time])[-size:]
        chance[: np.searchsorted(at, time, side="right")] = 1
        flips = time
        if time in wanted:
            found.append(chance)
    return found[::-1]


@lru_cache(maxsize=1024)
def _binomial(flips: int, chance: float, outcomes: int) -> Array:
    from scipy.special import betaln

    hits = np.arange(outcomes)
    ways = -math.log1p(flips) - betaln(flips - hits + 1, hits + 1)
    terms = np.exp(ways + hits * math.log(chance) + (flips - hits) * math.log1p(-chance))
    return np.asarray(terms[: 1 + np.flatnonzero(terms > _NEGLIGIBLE).max(initial=0)])
