"""The best minimum score, shared by all classes or one for each predicted class."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from prcbook._utils.types import Array
from prcbook.choosing.costs import Costs
from prcbook.choosing.items import allowance
from prcbook.choosing.min_score.coverage_table import CoverageTable, CoverageTables
from prcbook.choosing.min_score.knapsack import Options, Packing, cheapest, shortlist
from prcbook.choosing.scanning import AtCuts, last_allowed, spread_over, winner
from prcbook.choosing.targets import TargetTest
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
    """The shared index into the coverage table, or one for each class, with error bounds.

    `spacing` is the most items between two tried indices, and `gap` is in the units of the aim.
    """

    indices: list[int]
    spacing: float = 0.0
    gap: float = 0.0


def precise_indices(table: CoverageTable, target: Target, target_test: TargetTest) -> Array:
    """Which indices keep enough items, and are precise enough."""
    if target.min_count > 1:
        allowed = table.where(
            lambda indices: table.size(indices, in_items=True) >= target.min_count
        )
    else:
        allowed = table.where(lambda indices: table.size(indices) > 0)
    if target.precision is not None:
        tally = table.tally
        allowed[1:] &= target_test.on(table.rows).precise(
            tally.tp, tally.fp, target.precision, tally.exact
        )
    return allowed


def unit_targets(tables: CoverageTables, target: Target) -> list[Target]:
    """The target of each class or pool."""
    return target.for_each(list(target.pools(tables.predictions.labels)))


def _precise_in_each(
    tables: CoverageTables, target: Target, target_test: TargetTest
) -> list[Array]:
    pairs = zip(tables.units, unit_targets(tables, target), strict=True)
    return [precise_indices(table, own, target_test) for table, own in pairs]


def affordable_indices(table: CoverageTable, target: Target) -> Array:
    """Which indices leave no more to review than the budget allows."""
    budget = target.max_review
    if budget is None:
        return np.ones(len(table), bool)
    most = allowance(budget, table.queue(0))
    return table.where(lambda indices: table.queue(indices) <= most)


def shared_indices(tables: CoverageTables, target: Target, target_test: TargetTest) -> Array:
    """Which overall indices meet every target."""
    overall = tables.overall
    if not target.every_class:
        return np.asarray(
            affordable_indices(overall, target) & precise_indices(overall, target, target_test)
        )
    meeting = _precise_in_each(tables, target, target_test)
    for indices in meeting:
        # A class with no answers in the sample may have some in new data, so a guarantee needs it.
        indices[0] = target_test.risk is None
    allowed = _in_every_class(tables, meeting)
    del meeting
    allowed &= affordable_indices(overall, target)
    allowed[0] = False
    return allowed


def _in_every_class(tables: CoverageTables, allowed: list[Array]) -> Array:
    """At which overall indices each class is at one of its own allowed indices."""

    def counted(own: Array) -> AtCuts:
        return lambda indices: own[indices].astype(np.float64)

    figures = list(map(counted, allowed))
    return tables.overall.where(
        lambda indices: tables.add_up(tables.units, figures, indices) == len(figures)
    )


def find_shared(
    tables: CoverageTables, target: Target, aim: Aim, target_test: TargetTest
) -> Found | None:
    """The best overall index, or None if none meets the target."""
    table, allowed = tables.overall, shared_indices(tables, target, target_test)
    if isinstance(aim, Costs) and _may_keep_nothing(target):
        allowed[0] = affordable_indices(table, target)[0]
    if not allowed.any():
        return None
    if isinstance(aim, Query):
        tried, spacing = spread_over(allowed, table.size, max(2, CELLS // len(tables.classes)))
        values = value_from_counts(aim, tables.counts(tried))
        values = values if aim.metric.higher_is_better else -values
        return Found([int(tried[best_of(values, table.outcomes(tried)[1])])], spacing)
    objective_value = _objective_values(tables, aim)

    def best(indices: Array) -> int:
        return best_of(objective_value(indices), table.outcomes(indices)[1])

    return Found([winner(allowed, best)])


def _objective_values(tables: CoverageTables, aim: str | Costs) -> AtCuts:
    if isinstance(aim, Costs):
        cost = tables.overall_costs(aim)
        return lambda indices: -cost(indices)
    return tables.overall.size if aim == "coverage" else tables.overall.precision


def find_per_class(
    tables: CoverageTables, target: Target, aim: Aim, target_test: TargetTest
) -> Found | None:
    """The best index of each class, 0 for one left unanswered; None if the target is not met."""
    classes, budget = tables.units, target.max_review
    allowed = _precise_in_each(tables, target, target_test)
    for indices in allowed:
        indices[0] = True
    total = sum(one.queue(0) for one in classes)
    need = total - allowance(budget, total)
    if not (isinstance(aim, Costs) and _may_keep_nothing(target)):
        need = max(need, _SOMETHING)
    best = list(map(last_allowed, allowed))
    if sum(one.size(index) for one, index in zip(classes, best, strict=True)) < need:
        return None
    if aim == "coverage":
        return Found(best)

    def pack(costs: Sequence[AtCuts]) -> Packing:
        def options(k: int, indices: Array) -> Options:
            one = classes[k]
            return Options(one.size(indices), costs[k](indices), one.outcomes(indices)[1])

        listed = shortlist(allowed, options, need)
        packing = cheapest([options(k, indices) for k, indices in enumerate(listed)], need)
        picks = [int(indices[pick]) for indices, pick in zip(listed, packing.picks, strict=True)]
        return Packing(picks, packing.cost, packing.gap)

    if isinstance(aim, Costs):
        packing = pack(tables.unit_costs(aim))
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


def _error_rate(classes: list[CoverageTable], indices: list[int]) -> float:
    right, wrong = np.sum(list(map(CoverageTable.outcomes, classes, indices)), axis=0)
    return float(wrong / (right + wrong))
