"""The best minimum score, shared by all classes or one for each predicted class."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from prcbook.choosing.band_search import evenly
from prcbook.choosing.costs import Costs
from prcbook.choosing.items import review_allowance
from prcbook.choosing.knapsack import Options, Packing, cheapest
from prcbook.choosing.ladders import Ladder, Ladders
from prcbook.choosing.targets import Standard
from prcbook.choosing.ties import best_of
from prcbook.core.counts import divide
from prcbook.core.measure import value_from_counts
from prcbook.core.query import Query
from prcbook.core.target import Target
from prcbook.core.types import Array
from prcbook.core.work import blocks

Aim = Literal["coverage", "accuracy"] | Costs | Query

# The most pairs of minimum score and class at which a metric of all classes is computed.
CELLS = 1_000_000
_SOMETHING = np.finfo(float).tiny


@dataclass(frozen=True)
class Found:
    """The shared rung, or that of each class, and how far the search may be from the best.

    `spacing` is the most items between two tried rungs, and `gap` is in the units of the aim.
    """

    rungs: list[int]
    spacing: float = 0.0
    gap: float = 0.0


def precise_rungs(ladder: Ladder, target: Target, standard: Standard) -> Array:
    """Which rungs keep enough items, and are precise enough."""
    if target.min_count > 1:
        allowed = ladder.where(lambda rungs: ladder.size(rungs, in_items=True) >= target.min_count)
    else:
        allowed = ladder.where(lambda rungs: ladder.size(rungs) > 0)
    if target.precision is not None:
        tally = ladder.tally
        allowed[1:] &= standard.precise(tally.tp, tally.fp, target.precision, tally.exact)
    return allowed


def affordable_rungs(ladder: Ladder, target: Target) -> Array:
    """Which rungs leave no more to review than the budget allows."""
    budget = target.max_review
    if budget is None:
        return np.ones(len(ladder), bool)
    most = review_allowance(budget, ladder.queue(0, budget))
    return ladder.where(lambda rungs: ladder.queue(rungs, budget) <= most)


def shared_rungs(ladders: Ladders, target: Target, standard: Standard) -> Array:
    """Which overall rungs meet every target."""
    allowed = affordable_rungs(ladders.overall, target)
    if not target.every_class:
        return np.asarray(allowed & precise_rungs(ladders.overall, target, standard))
    failing = [~precise_rungs(one, target, standard) for one in ladders.classes]
    # A class with no answers in the sample may have some in new data, so a guarantee needs it.
    silent = len(failing) * (standard.risk is not None)
    for rungs in failing:
        rungs[0] = silent > 0
    allowed[0] = False
    return np.asarray(allowed & (silent + ladders.add_up([f.astype(int) for f in failing]) == 0))


def find_shared(ladders: Ladders, target: Target, aim: Aim, standard: Standard) -> Found | None:
    """The best overall rung, or None if none meets the target."""
    ladder, allowed = ladders.overall, shared_rungs(ladders, target, standard)
    if isinstance(aim, Costs) and _may_keep_nothing(target):
        allowed[0] = affordable_rungs(ladder, target)[0]
    if not allowed.any():
        return None
    if isinstance(aim, Query):
        rungs = np.flatnonzero(allowed)
        tried, spacing = evenly(ladder.size(rungs), max(2, CELLS // len(ladders.classes)))
        values = value_from_counts(aim, ladders.counts(rungs[tried]))
        values = values if aim.metric.higher_is_better else -values
        return Found([_best_rung(ladder, rungs[tried], values)], spacing)
    merit = _merit(ladders, aim)
    pieces = (rows.start + np.flatnonzero(allowed[rows]) for rows in blocks(len(allowed)))
    winners = np.array([_best_rung(ladder, some, merit(some)) for some in pieces if len(some)])
    return Found([_best_rung(ladder, winners, merit(winners))])


def _merit(ladders: Ladders, aim: str | Costs) -> Callable[[Array], Array]:
    ladder = ladders.overall
    if isinstance(aim, Costs):
        cost = ladders.overall_costs(aim)
        return lambda rungs: -cost(rungs)
    if aim == "coverage":
        return ladder.size
    return lambda rungs: np.asarray(divide(ladder.outcomes(rungs)[0], ladder.size(rungs)))


def _best_rung(ladder: Ladder, rungs: Array, merit: Array) -> int:
    return int(rungs[best_of(merit, ladder.outcomes(rungs)[1])])


def find_per_class(ladders: Ladders, target: Target, aim: Aim, standard: Standard) -> Found | None:
    """The best rung of each class, 0 for one left unanswered; None if the target is not met."""
    classes = ladders.classes
    allowed = [np.r_[0, np.flatnonzero(precise_rungs(one, target, standard))] for one in classes]
    loads = [one.load(target.max_review) for one in classes]
    total = sum(load[-1] for load in loads)
    need = total - review_allowance(target.max_review, total)
    if not (isinstance(aim, Costs) and _may_keep_nothing(target)):
        need = max(need, _SOMETHING)
    if sum(load[rungs[-1]] for load, rungs in zip(loads, allowed, strict=True)) < need:
        return None
    if aim == "coverage":
        return Found([int(rungs[-1]) for rungs in allowed])

    def pack(costs: list[Array]) -> Packing:
        columns = zip(classes, loads, costs, allowed, strict=True)
        options = [Options(load, cost, one.wrong).take(rungs) for one, load, cost, rungs in columns]
        packing = cheapest(options, need)
        picks = [int(rungs[pick]) for rungs, pick in zip(allowed, packing.picks, strict=True)]
        return Packing(picks, packing.cost, packing.gap)

    if isinstance(aim, Costs):
        packing = pack(ladders.class_costs(aim))
        return Found(packing.picks, gap=packing.gap)

    # Dinkelbach's method, as for a band: charge for errors, and pay the best rate yet per item.
    best = [int(rungs[-1]) for rungs in allowed]
    while True:
        rate = _error_rate(classes, best)
        packing = pack([one.wrong - rate * one.kept for one in classes])
        if _error_rate(classes, packing.picks) <= rate * (1 + 1e-12):
            best = packing.picks
        if not _error_rate(classes, best) < rate:
            break
    if not packing.gap:
        return Found(best)
    fewest = pack([one.kept for one in classes])
    return Found(best, gap=(packing.gap - packing.cost) / max(fewest.cost - fewest.gap, _SOMETHING))


def _may_keep_nothing(target: Target) -> bool:
    return target.precision is None and (target.min_count == 1 or target.per_class)


def _error_rate(classes: list[Ladder], rungs: list[int]) -> float:
    pairs = list(zip(classes, rungs, strict=True))
    return float(sum(one.wrong[r] for one, r in pairs) / sum(one.kept[r] for one, r in pairs))
