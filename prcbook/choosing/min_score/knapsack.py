"""One option from each class, as cheap as can be while together they keep enough items.

This is a multiple-choice knapsack. Putting a price on each kept item splits it by class and gives
a floor under the best total. Only options that come close to their class's best at that price can
be in the answer, and those few are combined exactly.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from prcbook._utils.types import Array
from prcbook.choosing.scanning import positions, spread_over
from prcbook.choosing.ties import best_of, ranks

# The most partial answers that one pass over the classes may build.
WORK = 1_000_000
# A class with more options than this is first searched at a sample, which rules most of them out.
NARROW_FROM = 200_000
SAMPLE = 4096
_ROUNDING = 1e-13
_MARGIN = 1e-10


@dataclass(frozen=True)
class Options:
    """What each option of one class keeps, costs and gets wrong. `load` rises."""

    load: Array
    cost: Array
    errors: Array

    def take(self, index: Array) -> "Options":
        return Options(self.load[index], self.cost[index], self.errors[index])


@dataclass(frozen=True)
class Packing:
    """An option for each class. The cheapest total is at most `gap` below `cost`."""

    picks: list[int]
    cost: float
    gap: float = 0.0


def shortlist(
    allowed: list[Array], options: Callable[[int, Array], Options], need: float
) -> list[Array]:
    """The allowed positions of each class that could be in the cheapest picks.

    `options` gives those of one class at some positions, and is asked a block at a time.
    """
    if max(map(len, allowed)) <= NARROW_FROM:
        return list(map(np.flatnonzero, allowed))
    sample = [options(k, spread_over(own, np.asarray, SAMPLE)[0]) for k, own in enumerate(allowed)]
    to_beat, price = cheapest(sample, need).cost, _fair_price(sample, need)[0]

    def priced(k: int, some: Array) -> Array:
        one = options(k, some)
        return np.asarray(one.cost - price * one.load)

    lows = [[priced(k, some).min() for some in positions(own)] for k, own in enumerate(allowed)]
    size = price * abs(need) + sum(abs(one.cost).max() + one.errors[-1] for one in sample)
    allowance = to_beat - price * need - sum(map(min, lows)) + _MARGIN * size

    def close(k: int) -> Array:
        most = min(lows[k]) + allowance
        pieces = (
            some for some, low in zip(positions(allowed[k]), lows[k], strict=True) if low <= most
        )
        return np.concatenate([some[priced(k, some) <= most] for some in pieces])

    return list(map(close, range(len(allowed))))


def cheapest(classes: list[Options], need: float) -> Packing:
    """The cheapest picks that keep `need`, which the last options together must do.

    Ties go to fewer errors, then to the earlier option in the earlier class.
    """
    free = [best_of(-one.cost, one.errors) for one in classes]
    if _sums(classes, free)[0] >= need:
        return Packing(free, _sums(classes, free)[1])
    useful = [_worth_its_cost(one) for one in classes]
    packing = _close_gap([one.take(kept) for one, kept in zip(classes, useful, strict=True)], need)
    picks = [int(kept[pick]) for kept, pick in zip(useful, packing.picks, strict=True)]
    return Packing(picks, packing.cost, packing.gap)


def _worth_its_cost(one: Options) -> Array:
    """The options that no later one, which keeps more, undercuts."""
    cheapest_from = np.minimum.accumulate(one.cost[::-1])[::-1]
    return np.flatnonzero(one.cost <= cheapest_from + _ROUNDING * (abs(one.cost) + one.errors[-1]))


def _sums(classes: list[Options], picks: list[int]) -> tuple[float, float]:
    pairs = list(zip(classes, picks, strict=True))
    return sum(one.load[k] for one, k in pairs), sum(one.cost[k] for one, k in pairs)


def _fair_price(classes: list[Options], need: float) -> tuple[float, list[int]]:
    """The price of an item at which the classes, each on its own, just keep enough."""
    short, enough = [0] * len(classes), [len(one.load) - 1 for one in classes]
    if _sums(classes, short)[0] >= need:
        return 0.0, short
    while True:
        (low, low_cost), (high, high_cost) = _sums(classes, short), _sums(classes, enough)
        price = max(0.0, (high_cost - low_cost) / (high - low))
        picks = [int((one.cost - price * one.load).argmin()) for one in classes]
        load, cost = _sums(classes, picks)
        if cost - price * load >= low_cost - price * low or not low < load < high:
            return price, enough
        short, enough = (short, picks) if load >= need else (picks, enough)


def _close_gap(classes: list[Options], need: float) -> Packing:
    price, picks = _fair_price(classes, need)
    sizes = (
        abs(one.cost[: k + 1]).max() + one.errors[k] for one, k in zip(classes, picks, strict=True)
    )
    slack = _ROUNDING * (price * need + sum(sizes))
    priced = [one.cost - price * one.load for one in classes]
    floor = price * need + sum(values.min() for values in priced)
    regrets = [values - values.min() for values in priced]
    cost = _sums(classes, picks)[1]
    # The answer is usually just above the floor, where there is little to search.
    for part in (1 / 256, 1 / 16, 1):
        allowance = part * (cost - floor) + slack
        found, complete = _combine(classes, regrets, need, price, allowance, slack)
        if found is not None and _sums(classes, found)[1] <= cost + slack:
            picks, cost = found, _sums(classes, found)[1]
        if cost - floor <= (allowance if complete and found is not None else 0):
            return Packing(picks, cost)
    return Packing(picks, cost, 0.0 if complete or cost - floor <= slack else cost - floor)


def _combine(
    classes: list[Options],
    regrets: list[Array],
    need: float,
    price: float,
    allowance: float,
    slack: float,
) -> tuple[list[int] | None, bool]:
    """The best picks within `allowance` of the floor, and whether all of them were tried."""
    near = [np.flatnonzero(regret <= allowance) for regret in regrets]
    ends = np.array([one.load[kept[[0, -1]]] for one, kept in zip(classes, near, strict=True)])
    to_come = np.cumsum(ends[::-1], axis=0)[::-1] - ends
    work = max(WORK // len(classes), 1024)
    states = np.zeros((4, 1))
    trail, complete = [], True
    for one, regret, kept, (least, most) in zip(classes, regrets, near, to_come, strict=True):
        room = max(work // states.shape[1], 16)
        if len(kept) > room:
            kept, complete = kept[_lowest_in_strips(regret[kept], room)], False
        steps = np.stack([one.load[kept], one.cost[kept], one.errors[kept], regret[kept]])
        states = (states[:, :, None] + steps[:, None, :]).reshape(4, -1)
        load, spent = states[0], states[3]
        surplus = price * np.maximum(load + least - need, 0)
        alive = np.flatnonzero((load + most >= need) & (spent + surplus <= allowance))
        if not len(alive):
            return None, complete
        alive = alive[
            _undominated(np.minimum(load[alive], need), states[1, alive], states[2, alive], slack)
        ]
        if len(alive) > work // 16:
            by_load = alive[np.argsort(load[alive])]
            alive, complete = np.sort(by_load[_lowest_in_strips(spent[by_load], work // 16)]), False
        states = states[:, alive]
        trail.append((alive // len(kept), kept[alive % len(kept)]))
    state, picks = 0, []
    for parents, options in reversed(trail):
        picks.append(int(options[state]))
        state = parents[state]
    return picks[::-1], complete


def _undominated(load: Array, cost: Array, errors: Array, slack: float) -> Array:
    """The partial answers that keep more than every better one does, in their own order."""
    order = np.lexsort((ranks(errors, slack), ranks(cost, slack)))
    record = np.maximum.accumulate(load[order])
    return np.sort(order[np.diff(record, prepend=-1) > 0])


def _lowest_in_strips(values: Array, strips: int) -> Array:
    width = -(-len(values) // strips)
    padded = np.pad(values, (0, -len(values) % width), constant_values=np.inf).reshape(-1, width)
    places: Array = padded.argmin(axis=1) + width * np.arange(len(padded))
    return places
