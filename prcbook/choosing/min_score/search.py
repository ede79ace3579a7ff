"""The best minimum score, shared by all classes or one for each predicted class."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from prcbook._utils.types import Array
from prcbook.choosing.costs import Costs
from prcbook.choosing.items import review_allowance
from prcbook.choosing.min_score.coverage_table import Ladder, Ladders
from prcbook.choosing.min_score.knapsack import Options, Packing, cheapest, shortlist
from prcbook.choosing.scanning import AtCuts, last_allowed, spread_over, winner
from prcbook.choosing.targets import Standard
from prcbook.choosing.ties import best_of
from prcbook.core.metrics.measure import value_from_counts
from prcbook.core.metrics.query import Query
from prcbook.core.policy.target import Target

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
    most = review_allowance(budget, ladder.queue(0))
    return ladder.where(lambda rungs: ladder.queue(rungs) <= most)


def shared_rungs(ladders: Ladders, target: Target, standard: Standard) -> Array:
    """Which overall rungs meet every target."""
    overall = ladders.overall
    if not target.every_class:
        return np.asarray(
            affordable_rungs(overall, target) & precise_rungs(overall, target, standard)
        )
    meeting = [precise_rungs(one, target, standard) for one in ladders.classes]
    for rungs in meeting:
        # A class with no answers in the sample may have some in new data, so a guarantee needs it.
        rungs[0] = standard.risk is None
    allowed = _in_every_class(ladders, meeting)
    del meeting
    allowed &= affordable_rungs(overall, target)
    allowed[0] = False
    return allowed


def _in_every_class(ladders: Ladders, allowed: list[Array]) -> Array:
    """At which overall rungs each class is on one of its own allowed rungs."""

    def counted(own: Array) -> AtCuts:
        return lambda rungs: own[rungs].astype(np.float64)

    figures = list(map(counted, allowed))
    return ladders.overall.where(lambda rungs: ladders.add_up(figures, rungs) == len(figures))


def find_shared(ladders: Ladders, target: Target, aim: Aim, standard: Standard) -> Found | None:
    """The best overall rung, or None if none meets the target."""
    ladder, allowed = ladders.overall, shared_rungs(ladders, target, standard)
    if isinstance(aim, Costs) and _may_keep_nothing(target):
        allowed[0] = affordable_rungs(ladder, target)[0]
    if not allowed.any():
        return None
    if isinstance(aim, Query):
        tried, spacing = spread_over(allowed, ladder.size, max(2, CELLS // len(ladders.classes)))
        values = value_from_counts(aim, ladders.counts(tried))
        values = values if aim.metric.higher_is_better else -values
        return Found([int(tried[best_of(values, ladder.outcomes(tried)[1])])], spacing)
    merit = _merit(ladders, aim)

    def best(rungs: Array) -> int:
        return best_of(merit(rungs), ladder.outcomes(rungs)[1])

    return Found([winner(allowed, best)])


def _merit(ladders: Ladders, aim: str | Costs) -> AtCuts:
    if isinstance(aim, Costs):
        cost = ladders.overall_costs(aim)
        return lambda rungs: -cost(rungs)
    return ladders.overall.size if aim == "coverage" else ladders.overall.precision


def find_per_class(ladders: Ladders, target: Target, aim: Aim, standard: Standard) -> Found | None:
    """The best rung of each class, 0 for one left unanswered; None if the target is not met."""
    classes, budget = ladders.classes, target.max_review
    allowed = [precise_rungs(one, target, standard) for one in classes]
    for rungs in allowed:
        rungs[0] = True
    total = sum(one.queue(0) for one in classes)
    need = total - review_allowance(budget, total)
    if not (isinstance(aim, Costs) and _may_keep_nothing(target)):
        need = max(need, _SOMETHING)
    best = list(map(last_allowed, allowed))
    if sum(one.size(rung) for one, rung in zip(classes, best, strict=True)) < need:
        return None
    if aim == "coverage":
        return Found(best)

    def pack(costs: Sequence[AtCuts]) -> Packing:
        def options(k: int, rungs: Array) -> Options:
            one = classes[k]
            return Options(one.size(rungs), costs[k](rungs), one.outcomes(rungs)[1])

        listed = shortlist(allowed, options, need)
        packing = cheapest([options(k, rungs) for k, rungs in enumerate(listed)], need)
        picks = [int(rungs[pick]) for rungs, pick in zip(listed, packing.picks, strict=True)]
        return Packing(picks, packing.cost, packing.gap)

    if isinstance(aim, Costs):
        packing = pack(ladders.class_costs(aim))
        return Found(packing.picks, gap=packing.gap)

    # Dinkelbach's method, as for a band: charge for errors, and pay the best rate yet per item.
    while True:
        rate = _error_rate(classes, best)
        packing = pack([partial(one.cost, -rate, 1 - rate) for one in classes])
        if _error_rate(classes, packing.picks) <= rate * (1 + 1e-12):
            best = packing.picks
        if not _error_rate(classes, best) < rate:
            break
    if not packing.gap:
        return Found(best)
    # A budget is itself a floor under the weight kept, and spares a search full of ties.
    fewest = need
    if need == _SOMETHING:
        lightest = pack([one.size for one in classes])
        fewest = max(lightest.cost - lightest.gap, _SOMETHING)
    return Found(best, gap=(packing.gap - packing.cost) / fewest)


def _may_keep_nothing(target: Target) -> bool:
    return target.precision is None and (target.min_count == 1 or target.per_class)


def _error_rate(classes: list[Ladder], rungs: list[int]) -> float:
    right, wrong = np.sum(list(map(Ladder.outcomes, classes, rungs)), axis=0)
    return float(wrong / (right + wrong))
