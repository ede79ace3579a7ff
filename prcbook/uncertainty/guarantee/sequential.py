"""Tests that allow for the search over thresholds. docs/guarantee.md has the proofs."""

import math
from bisect import bisect_left, bisect_right

import numpy as np

from prcbook._utils.chunking import by_blocks
from prcbook._utils.types import Array
from prcbook.uncertainty.guarantee.coin import Coin, first_stage, looks, passes, second_stage

# The share of the risk that pays for reading the coin's length from the number of right items.
_LENGTH_RISK = 0.01
# Lengths are rounded up to powers of this, so that few rules are ever worked out.
_LENGTH_STEP = 1.1
# Summing the coin's paths takes a step for each tail; longer coins get a closed form.
_MOST_TAILS = 2500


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


def proven_precise(
    right: Array,
    wrong: Array,
    level: float,
    risk: float,
    every_cut: bool = True,
    effort: float = 1.0,
) -> Array:
    """Which cuts of a ranking are proven to have a precision of at least `level`.

    `right` and `wrong` count the items above each cut, down to the last item. The chance that any
    of the proven cuts falls short in the population is at most `risk`. Without `every_cut`, the
    counts may skip some scores. An `effort` below 1 proves a little less of large samples, sooner.

    >>> right = np.arange(1, 47)
    >>> right[proven_precise(right, 0 * right, 0.95, 0.1)]
    array([45, 46])
    """
    if not len(right) or level >= 1 or risk <= 0:
        return np.zeros(len(right), bool)
    proven = np.ones(len(right), bool)
    for coin in possible_coins(int(right[-1]), int(right[-1] + wrong[-1]), level, risk):
        if coin.tails > effort * _MOST_TAILS:
            proven &= _outbets(coin, right, wrong)
        else:
            proven &= _passes_either_stage(coin, right, wrong, every_cut)
    return proven


def passes_anywhere(right: Array, wrong: Array, level: float, risk: float, effort: float) -> Array:
    """The first stage alone, for counts that need not be whole or grow from cut to cut."""
    if level >= 1 or not right.any():
        return np.zeros(len(right), bool)
    flips = max(min(right.max() / level, (right + wrong).max()), 1)
    coin = Coin(level, math.ceil(_LENGTH_STEP ** math.ceil(math.log(flips, _LENGTH_STEP))), risk)
    if coin.tails > effort * _MOST_TAILS:
        return _outbets(coin, right, wrong)
    heads = first_stage(coin)
    if not len(heads):
        return np.zeros(len(right), bool)
    return np.asarray(right >= np.interp(wrong, np.arange(len(heads)), heads, right=np.inf))


def possible_coins(right: int, items: int, level: float, risk: float) -> list[Coin]:
    """A coin for each length that could plausibly have given `right` heads."""
    from scipy.special import betainc

    if level**items > risk**2:
        return [Coin(level, items, risk)]

    def chance_of_at_least(heads: int, flips: int) -> float:
        if not 0 < heads <= flips:
            return float(heads <= 0)
        return float(betainc(heads, flips - heads + 1, level))

    slip, lengths = _LENGTH_RISK * risk / 2, range(items + 1)
    fewest = bisect_left(lengths, slip, key=lambda flips: chance_of_at_least(right, flips))
    most = bisect_right(lengths, 1 - slip, key=lambda n: chance_of_at_least(right + 1, n)) - 1
    first, last = (
        math.ceil(math.log(min(max(flips, 1), items), _LENGTH_STEP)) for flips in (fewest, most)
    )
    return [
        Coin(level, math.ceil(_LENGTH_STEP**power), risk - 2 * slip)
        for power in range(first, last + 1)
    ]


def _passes_either_stage(coin: Coin, right: Array, wrong: Array, every_cut: bool) -> Array:
    first = first_stage(coin)
    proven = np.zeros(len(right), bool)
    # Neither stage passes with more errors than the coin has tails.
    end = bisect_left(wrong, coin.tails)
    right, wrong = right[:end], wrong[:end]
    proven[:end] = passes(first, right, wrong)
    selected = right + wrong
    start = np.searchsorted(selected, coin.pivot)
    if every_cut and start < end:
        doubtful = selected[:start][~proven[:start]].max(initial=0)
        second = second_stage(coin, int(np.searchsorted(looks(first), doubtful, side="right")))
        proven[start:end] |= np.logical_and.accumulate(passes(second, right[start:], wrong[start:]))
    return proven


def _outbets(coin: Coin, right: Array, wrong: Array) -> Array:
    """Where bets on a better precision have multiplied their stake by 1 / risk (Ville)."""
    level = coin.level
    # Each bet doubles the last one's edge in log odds, from the least that the sample can show.
    least = min(1.0, 2.5 / math.sqrt(coin.flips * level * (1 - level)))
    edges = least * 2.0 ** np.arange(1 + math.floor(math.log2(3 / least)))
    if_right = -np.log(level + (1 - level) * np.exp(-edges))
    if_wrong = if_right - edges
    goal = math.log(len(edges) / coin.risk)

    def proven(rows: slice) -> Array:
        if not (right[rows] * (1 - level) > wrong[rows] * level).any():
            return np.zeros(len(right[rows]), bool)
        gains = np.outer(if_right, right[rows]) + np.outer(if_wrong, wrong[rows]) - goal
        return np.asarray(np.exp(gains.clip(-50, 1)).sum(axis=0) >= 1)

    return by_blocks(proven, len(right), len(edges))
