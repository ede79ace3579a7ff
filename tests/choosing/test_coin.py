"""The sums behind the guarantee, against a walk that takes one flip at a time."""

from itertools import product

import numpy as np
import pytest
from scipy.stats import binom

from prcbook.uncertainty.guarantee import sequential
from prcbook.uncertainty.guarantee.coin import (
    Coin,
    chance_of_passing,
    first_stage,
    looks,
    passes,
    second_stage,
)

COINS = [
    Coin(0.95, 700, 0.1),
    Coin(0.8, 120, 0.05),
    Coin(0.5, 60, 0.2),
    Coin(0.1, 90, 0.01),
    Coin(0.9, 80, 0.7),
]


def chance_by_flips(coin, passing):
    """`passing(flips, tails)` says which counts of tails pass after so many flips."""
    alive, passed = np.ones(1), 0.0
    for flips in range(1, coin.flips + 1):
        alive = np.convolve(alive, [coin.level, 1 - coin.level])
        leaving = passing(flips, np.arange(flips + 1))
        passed += alive[leaving].sum()
        alive[leaving] = 0
    return passed


@pytest.mark.parametrize("coin", COINS)
def test_the_first_stage_spends_nearly_all_its_risk_and_no_more(coin):
    heads = first_stage(coin)
    chance = chance_by_flips(coin, lambda flips, tails: passes(heads, flips - tails, tails))
    assert chance_of_passing(coin, heads) == pytest.approx(chance, rel=1e-9)
    assert 0.85 * coin.risk < chance <= coin.risk
    assert (np.diff(heads) >= 0).all()


@pytest.mark.parametrize("coin", COINS)
def test_both_stages_together_hold_wherever_the_bad_cuts_lie(coin):
    first = first_stage(coin)
    ends = np.linspace(0, coin.pivot - 1, 4).astype(int)
    restarts = np.linspace(coin.pivot, coin.flips, 9).astype(int)
    chances = []
    for end, restart in product(ends, restarts):
        second = second_stage(coin, np.count_nonzero(looks(first) <= end))
        assert (np.diff(second[np.isfinite(second)]) >= 0).all()

        def passing(flips, tails, end=end, restart=restart, second=second):
            is_bad = flips <= end or flips >= restart
            return is_bad & passes(second if flips == restart else first, flips - tails, tails)

        chances.append(chance_by_flips(coin, passing))
    assert 0.9 * coin.risk < max(chances) <= coin.risk


@pytest.mark.parametrize("coin", COINS)
def test_more_doubt_before_the_pivot_never_eases_the_second_stage(coin):
    grid = np.indices((coin.flips, coin.tails))
    most = np.count_nonzero(looks(first_stage(coin)) < coin.pivot)
    passing = np.array([passes(second_stage(coin, early), *grid) for early in range(most + 1)])
    assert (passing[1:] <= passing[:-1]).all()


@pytest.mark.parametrize("coin", [Coin(0.95, 1500, 0.1), Coin(0.3, 500, 0.05)])
def test_the_bets_for_long_coins_hold(coin):
    chance = chance_by_flips(coin, lambda flips, e: sequential._outbets(coin, flips - e, e))
    assert 0.3 * coin.risk < chance <= coin.risk


@pytest.mark.parametrize(("level", "flips"), [(0.95, 40), (0.95, 700), (0.5, 300), (0.1, 900)])
def test_the_true_length_is_nearly_always_among_the_possible_ones(level, flips):
    items, risk = 1000, 0.1
    true = sequential._LENGTH_STEP ** np.ceil(np.log(flips) / np.log(sequential._LENGTH_STEP))
    missed = 0.0
    for heads in range(flips + 1):
        coins = sequential.possible_coins(heads, items, level, risk)
        if np.ceil(true) not in [coin.flips for coin in coins]:
            missed += binom.pmf(heads, flips, level)
    assert missed + coins[0].risk <= risk


@pytest.mark.parametrize(
    ("total", "level", "risk"),
    [(0, 0.5, 0.1), (1, 0.05, 0.1), (45, 0.95, 0.1), (999, 0.9, 0.01), (999, 0.5, 0.6)],
)
def test_most_misses_is_the_binomial_quantile(total, level, risk):
    passing = binom.cdf(np.arange(total), total, 1 - level) <= risk
    assert sequential.most_misses(total, level, risk) == passing.sum() - 1
