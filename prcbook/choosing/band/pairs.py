"""The best band among some cuts, without trying every pair of cuts.

Cut `c` lies under the `c` highest distinct scores. A band is a pair `upper <= lower` of cuts:
what is above the first is positive, and what is below the second is negative. For each upper cut,
the targets leave one window of lower cuts. A cost is a term of one cut plus a term of the other,
so its best partner is the minimum of a window; a ratio of sums is a few such searches in a row.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from prcbook._utils.types import Array
from prcbook.choosing.band.windows import Windows
from prcbook.choosing.costs import Prices
from prcbook.choosing.cut_costs import CutCosts
from prcbook.choosing.items import allowance
from prcbook.choosing.objective import Objective
from prcbook.choosing.scanning import spread_over
from prcbook.choosing.ties import TOLERANCE, best_of, near_top
from prcbook.core.policy.target import Target
from prcbook.core.tally.counts import Counts
from prcbook.core.tally.tally import Tally

# A metric with no exact search is tried on at most this many cuts a side.
GRID = 1000
_ROUNDING = 1e-14


@dataclass(frozen=True)
class Pair:
    """A band's cuts. `spacing` is the most items between two tried cuts, if some were skipped."""

    upper: int
    lower: int
    spacing: float = 0.0


class BandSearch:
    """The bands that meet a target, given which cuts are precise enough for each side.

    Cuts that neither side may use are left out, and `cuts` maps the rest back to the tally's.
    """

    def __init__(
        self, tally: Tally, target: Target, may_be_upper: Array, may_be_lower: Array
    ) -> None:
        used = may_be_upper | may_be_lower
        used[[0, -1]] = True
        self.cuts = np.flatnonzero(used)
        rows = self.cuts[1:] - 1
        self.tp, self.fp = np.r_[0.0, tally.tp[rows]], np.r_[0.0, tally.fp[rows]]
        self.fn, self.tn = self.tp[-1] - self.tp, self.fp[-1] - self.fp
        self.load = self.tp + self.fp
        self.total, self.end = tally.total, len(rows)
        uppers, lowers = np.flatnonzero(may_be_upper[used]), np.flatnonzero(may_be_lower[used])
        first = uppers
        if target.recall is not None:
            uppers = uppers[self.tp[uppers] > 0]
            missable = self.tp[uppers] * (1 / max(target.recall - TOLERANCE, TOLERANCE) - 1)
            first = np.maximum(uppers, np.searchsorted(-self.fn, -missable))
        limit = self.load[uppers] + allowance(target.max_review, self.load[-1])
        # From here on, a window's ends are positions in `lowers`.
        first = np.searchsorted(lowers, first)
        last = np.searchsorted(self.load[lowers], limit, side="right") - 1
        is_open = first <= last
        self.uppers, self.lowers = uppers[is_open], lowers
        self.first, self.last = first[is_open], last[is_open]

    @property
    def is_possible(self) -> bool:
        return len(self.uppers) > 0

    def counts(self, upper: Any, lower: Any) -> Counts:
        """The outcomes of one or many bands."""
        positives = self.tp[lower] - self.tp[upper]
        between = positives + (self.fp[lower] - self.fp[upper])
        tp, fp, fn, tn = self.tp[upper], self.fp[upper], self.fn[lower], self.tn[lower]
        return Counts(*np.broadcast_arrays(tp, fp, fn, tn, between, positives))

    def best(self, objective: Objective) -> Pair:
        """The best band, where any is possible. Ties go to fewer errors, then to higher cuts."""
        if isinstance(objective.aim, Prices):
            return self._cheapest(objective.aim)
        if isinstance(costs := objective.aim, CutCosts):
            above, below = costs.above[self.cuts[self.uppers]], costs.below[self.cuts[self.lowers]]
            return self._least(
                self.uppers, Windows(self.first, self.last), above, below, costs.size
            )
        if objective.name == "coverage":
            upper, lower = self.uppers, self.lowers[self.first]
            return self._best_of(objective, upper, lower)
        if objective.is_ratio_of_sums:
            return self._best_ratio(objective)
        return self._best_on_grid(objective)

    def _best_of(self, objective: Objective, upper: Array, lower: Array) -> Pair:
        counts = self.counts(upper, lower)
        place = best_of(objective.objective_value(counts), counts.fp + counts.fn)
        return Pair(int(upper[place]), int(lower[place]))

    def _cheapest(self, prices: Prices) -> Pair:
        tp, fp = self.tp[self.uppers], self.fp[self.uppers]
        fn, tn = self.fn[self.lowers], self.tn[self.lowers]
        above = (prices.tp - prices.review) * tp + (prices.fp - prices.review) * fp
        below = (prices.fn - prices.review) * fn + (prices.tn - prices.review) * tn
        ordinary = max(abs(prices.review), abs(prices.tp), abs(prices.tn))
        windows = Windows(self.first, self.last)
        return self._least(self.uppers, windows, above, below, ordinary * self.total)

    def _least(
        self, uppers: Array, windows: Windows, above: Array, below: Array, size: float
    ) -> Pair:
        """The pair with the least `above + below`. Terms of about `size` may have cancelled."""
        partners = windows.minima(below)
        totals = above + partners
        least = totals.argmin()
        slack = _ROUNDING * (size + abs(above[least]) + abs(partners[least]))
        tied = np.flatnonzero(totals <= totals[least] + slack)
        # The lowest of an upper cut's best partners misses the fewest positives.
        lowest = self.lowers[windows.last_places(below, tied, partners[tied], slack)]
        place = tied[near_top(-(self.fp[uppers[tied]] + self.fn[lowest])).argmax()]
        window = slice(windows.first[place], windows.last[place] + 1)
        lowers = self.lowers[window][below[window] <= partners[place] + slack]
        return Pair(int(uppers[place]), int(lowers[near_top(-self.fn[lowers]).argmax()]))

    def _best_ratio(self, objective: Objective) -> Pair:
        """Dinkelbach's method: a ratio beats r exactly where part - r * whole is positive."""
        part_above, whole_above = objective.terms(self.counts(self.uppers, self.end))
        part_below, whole_below = objective.terms(self.counts(0, self.lowers))
        part_neither, whole_neither = objective.terms(self.counts(0, self.end))
        part_below, whole_below = part_below - part_neither, whole_below - whole_neither
        # A band whose ratio is undefined is at the far end of its window.
        defined = np.count_nonzero(whole_below > 0) - 1
        last = np.where(whole_above > 0, self.last, np.minimum(self.last, defined))
        kept = self.first <= last
        if not kept.any():
            return self._cheapest(Prices(0, 0, 0, 0, 0))
        uppers, windows = self.uppers[kept], Windows(self.first[kept], last[kept])
        part_above, whole_above = objective.sign * part_above[kept], whole_above[kept]
        part_below = objective.sign * part_below
        ends = windows.last
        ratio = np.max((part_above + part_below[ends]) / (whole_above + whole_below[ends]))
        while True:
            above, below = ratio * whole_above - part_above, ratio * whole_below - part_below
            place = (above + windows.minima(below)).argmin()
            start = windows.first[place]
            partner = start + below[start : windows.last[place] + 1].argmin()
            whole = whole_above[place] + whole_below[partner]
            better = (part_above[place] + part_below[partner]) / whole
            if not better > ratio:
                size = whole_above.max() + whole_below.max()
                return self._least(uppers, windows, above, below, size)
            ratio = better

    def _best_on_grid(self, objective: Objective) -> Pair:
        """Every pair of up to GRID cuts a side, then the best of each side in turn."""
        mass = self.tp + self.fp
        (rows, row_gap), (columns, column_gap) = (
            spread_over(np.ones(len(cuts), bool), mass[cuts].take, GRID)
            for cuts in (self.uppers, self.lowers)
        )
        places = columns.clip(self.first[rows, None], self.last[rows, None])
        fresh = np.diff(places, prepend=-1) > 0
        upper = np.broadcast_to(self.uppers[rows, None], places.shape)[fresh]
        pair = self._best_of(objective, upper, self.lowers[places[fresh]])
        if not (row_gap or column_gap):
            return pair
        place = np.searchsorted(self.uppers, pair.upper)
        lowers = self.lowers[self.first[place] : self.last[place] + 1]
        pair = self._best_of(objective, np.full(len(lowers), pair.upper), lowers)
        place = np.searchsorted(self.lowers, pair.lower)
        uppers = self.uppers[(self.first <= place) & (place <= self.last)]
        pair = self._best_of(objective, uppers, np.full(len(uppers), pair.lower))
        return Pair(pair.upper, pair.lower, max(row_gap, column_gap))
