"""The best band of a tally: which cuts each side may use, and which of them can matter."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from prcbook._utils.chunking import by_blocks
from prcbook._utils.types import Array
from prcbook.choosing.band.pairs import BandSearch
from prcbook.choosing.costs import Prices
from prcbook.choosing.cut_costs import CutCosts
from prcbook.choosing.items import allowance
from prcbook.choosing.objective import Objective
from prcbook.choosing.scanning import spread_over, winner
from prcbook.choosing.targets import TargetTest
from prcbook.choosing.threshold.search import most_flagging
from prcbook.choosing.ties import near_top, reaches
from prcbook.core.policy.target import Target
from prcbook.core.tally.counts import Counts
from prcbook.core.tally.tally import Tally

# A long tally is first searched at the ends of this many stretches, which rules most of them out.
STRETCHES = 1000
NARROW_FROM = 50_000
# A metric with no exact search is searched at this many cuts a side, then around the best.
THINNED = 50_000
_MARGIN = 1e-9
_COVERAGE = Prices(0, 0, 0, 0, 1)


@dataclass(frozen=True)
class FoundBand:
    """The cuts of a band, its outcomes, and its review load."""

    upper: int
    lower: int
    counts: Counts
    queue: float
    spacing: float


def allowed_ends(tally: Tally, target: Target, target_test: TargetTest) -> tuple[Array, Array]:
    """Which upper and lower ends meet their targets, by the number of scores above each."""
    uppers, lowers = np.ones((2, len(tally) + 1), bool)
    if target.precision is not None:
        uppers[0] = False
        uppers[1:] = target_test.precise(tally.tp, tally.fp, target.precision, tally.exact)
    if target.npv is not None:
        lowers[-1] = False
        lowers[-2::-1] = target_test.precise(
            _from_below(tally.fp), _from_below(tally.tp), target.npv, tally.exact, "cleared"
        )
    uppers[most_flagging(tally, target) + 1 :] = False
    return uppers, lowers


def find_band(
    tally: Tally, target: Target, objective: Objective, target_test: TargetTest
) -> FoundBand | None:
    """The best band that meets the target, or None."""
    uppers, lowers = allowed_ends(tally, target, target_test)
    if not (uppers.any() and lowers.any()):
        return None
    has_structure = objective.is_ratio_of_sums or objective.is_cost
    if not has_structure and len(tally) > 4 * THINNED:
        return _search_thinned(tally, target, objective, uppers, lowers)
    if has_structure and len(tally) > NARROW_FROM:
        if objective.name == "coverage":
            _narrow_to_no_review(tally, target, uppers, lowers)
        _narrow(tally, target, objective, uppers, lowers)
    return _search(tally, target, objective, uppers, lowers)


def _search(
    tally: Tally, target: Target, objective: Objective, uppers: Array, lowers: Array
) -> FoundBand | None:
    search = BandSearch(tally, target, uppers, lowers)
    if not search.is_possible:
        return None
    pair = search.best(objective)
    return FoundBand(
        int(search.cuts[pair.upper]),
        int(search.cuts[pair.lower]),
        search.counts(pair.upper, pair.lower).map(float),
        float(search.load[pair.lower] - search.load[pair.upper]),
        pair.spacing,
    )


def _search_thinned(
    tally: Tally, target: Target, objective: Objective, uppers: Array, lowers: Array
) -> FoundBand | None:
    """Search an even sample of the cuts, and then every cut around the best band."""
    chosen, spacing = np.zeros((2, len(uppers)), bool), 0.0
    for side, allowed in zip(chosen, (uppers, lowers), strict=True):
        cuts, step = spread_over(allowed, lambda cuts: np.add(*tally.at(cuts)), THINNED)
        side[cuts], spacing = True, max(spacing, step)
    rough = _search(tally, target, objective, *chosen)
    if rough is None:
        # The few bands that meet the target may all lie between the sampled cuts.
        chosen[0], chosen[1], widest = uppers, lowers, replace(objective, aim=_COVERAGE)
        _narrow(tally, target, widest, *chosen)
        if (rough := _search(tally, target, widest, *chosen)) is None:
            return None
    chosen[:] = False
    for side, allowed, cut in zip(
        chosen, (uppers, lowers), (rough.upper, rough.lower), strict=True
    ):
        around = slice(max(cut - THINNED // 2, 0), cut + THINNED // 2 + 1)
        side[around] = allowed[around]
    fine = _search(tally, target, objective, *chosen) or rough
    best = (
        rough
        if objective.objective_value(rough.counts) > objective.objective_value(fine.counts)
        else fine
    )
    return replace(best, spacing=spacing + max(rough.spacing, fine.spacing))


def _from_below(running: Array) -> Array:
    """The running counts from the lowest score up."""
    return np.asarray(running[-1:] - np.append(running[-2::-1], running[:1] * 0))


def _narrow_to_no_review(tally: Tally, target: Target, uppers: Array, lowers: Array) -> None:
    """If single cuts meet the target, they all tie on coverage: leave only the best of them."""
    meeting = uppers & lowers
    if target.recall is not None:
        meeting[0] = False
        meeting[1:] &= (tally.tp > 0) & reaches(tally.tp, tally.positives, target.recall)

    def fewest_errors(cuts: Array) -> int:
        tp, fp = tally.at(cuts)
        return int(near_top(tp - tally.positives - fp).argmax())

    if meeting.any():
        cut = winner(meeting, fewest_errors)
        uppers[:] = lowers[:] = False
        uppers[cut] = lowers[cut] = True


def _narrow(
    tally: Tally, target: Target, objective: Objective, uppers: Array, lowers: Array
) -> None:
    """Branch and bound: drop each stretch of cuts whose bound loses to a band already found."""
    upper_ends, lower_ends = _stretch_ends(uppers), _stretch_ends(lowers)
    sampled = np.zeros((2, len(uppers)), bool)
    sampled[0, upper_ends] = sampled[1, lower_ends] = True
    coarse = BandSearch(tally, target, *sampled)
    to_beat = -np.inf
    if coarse.is_possible:
        pair = coarse.best(objective)
        cuts = coarse.cuts[[pair.upper, pair.lower]]
        to_beat = objective.at(coarse.counts(pair.upper, pair.lower), *cuts)
    above, below = (np.searchsorted(coarse.cuts, ends) for ends in (upper_ends, lower_ends))
    size, costs = 0.0, objective.aim
    if isinstance(costs, CutCosts):
        size = costs.size
        flagging, clearing = _minima(costs.above, upper_ends), _minima(costs.below, lower_ends)
    elif isinstance(costs, Prices):
        size = abs(costs.review) * coarse.total

    def may_win(rows: slice) -> Array:
        some = above[:, rows, None]
        if isinstance(costs, CutCosts):
            bound = -(flagging[rows, None] + clearing + costs.review)
        else:
            bound = _best_case(coarse, some, below, objective)
        loses = bound < to_beat - _MARGIN * (1 + size + abs(to_beat))
        return np.asarray(~loses & _may_meet(coarse, some, below, target))

    useful = by_blocks(may_win, above.shape[1], below.shape[1])
    for allowed, ends, kept in (
        (uppers, upper_ends, useful.any(axis=1)),
        (lowers, lower_ends, useful.any(axis=0)),
    ):
        for first, last in ends.T[~kept]:
            allowed[first : last + 1] = False


def _stretch_ends(allowed: Array) -> Array:
    """The first (row 0) and last (row 1) allowed cut of each stretch that has one."""
    edges = np.linspace(0, len(allowed), STRETCHES + 1).astype(int)
    found = ((start, np.flatnonzero(allowed[start:stop])) for start, stop in pairwise(edges))
    return np.array([start + cuts[[0, -1]] for start, cuts in found if len(cuts)]).T


def _minima(values: Array, ends: Array) -> Array:
    return np.array([values[first : last + 1].min() for first, last in ends.T])


def _best_case(search: BandSearch, above: Array, below: Array, objective: Objective) -> Any:
    """For each pair of stretches, a bound on the objective value of any band between them."""
    prices = objective.aim
    if not isinstance(prices, Prices):
        prices = _COVERAGE if objective.name == "coverage" else Prices(-1, 1, 1, -1, 0)
    # Take each outcome from the end of its stretch that suits the objective.
    tp = search.tp[above[int(prices.tp < prices.review)]]
    fp = search.fp[above[int(prices.fp < prices.review)]]
    fn = search.fn[below[int(prices.fn > prices.review)]]
    tn = search.tn[below[int(prices.tn > prices.review)]]
    between = search.total - tp - fp - fn - tn
    best_case = Counts(*np.broadcast_arrays(tp, fp, fn, tn, between, search.tp[-1] - tp - fn))
    return objective.objective_value(best_case)


def _may_meet(search: BandSearch, above: Array, below: Array, target: Target) -> Array:
    """For each pair of stretches, whether some band between them might meet the target."""
    most = allowance(target.max_review, search.load[-1])
    hopeless = (above[0] > below[1]) | (search.load[below[0]] > search.load[above[1]] + most)
    if target.recall is not None:
        found = search.tp[above[1]]
        hopeless |= ~reaches(found, found + search.fn[below[1]], target.recall - _MARGIN)
    return np.asarray(~hopeless)
