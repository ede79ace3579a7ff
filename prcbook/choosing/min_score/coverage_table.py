"""What each possible minimum score keeps, overall and within each predicted class."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from prcbook._utils.chunking import blocks, by_blocks
from prcbook._utils.types import Array
from prcbook.choosing.costs import Costs, RowCosts
from prcbook.choosing.items import as_items
from prcbook.choosing.scanning import AtCuts
from prcbook.core.data.predictions import Predictions
from prcbook.core.data.slicing import positions_by_code
from prcbook.core.tally.counts import Counts, divide
from prcbook.core.tally.tally import Tally, rank_of
from prcbook.uncertainty.guarantee.approximate import RankedRows


class CoverageTable:
    """Index `i` keeps the items with the `i` highest distinct top scores; 0 keeps nothing.

    A value for every index would take more memory than the tally, so searches read blocks.
    """

    def __init__(self, tally: Tally, items: Tally, rows: RankedRows | None = None) -> None:
        self.tally, self._items, self.rows = tally, items, rows

    def __len__(self) -> int:
        return len(self.tally) + 1

    def outcomes(self, indices: Array | int) -> tuple[Any, Any]:
        """The weight of right and of wrong answers at some indices."""
        right, wrong = self.tally.at(indices)
        return 1.0 * right, 1.0 * wrong

    def size(self, indices: Array | int, in_items: bool = False) -> Any:
        """The weight, or the number of items, that some indices keep."""
        return np.add(*(self._items if in_items else self.tally).at(indices), dtype=np.float64)

    def precision(self, indices: Array | int) -> Any:
        right, wrong = self.outcomes(indices)
        return divide(right, right + wrong)

    def cost(self, if_right: float, if_wrong: float, indices: Array) -> Array:
        right, wrong = self.outcomes(indices)
        return np.asarray(if_right * right + if_wrong * wrong)

    def queue(self, indices: Array | int) -> Any:
        """The weight that some indices leave to review."""
        return self.size(len(self) - 1) - self.size(indices)

    def where(self, holds: Callable[[Array], Array]) -> Array:
        """Which indices pass a test."""
        return by_blocks(lambda rows: holds(np.arange(rows.start, rows.stop)), len(self))

    def score(self, index: int) -> float | None:
        """The minimum score of an index."""
        return float(self.tally.thresholds[index - 1]) if index else None

    def scores(self, indices: Array) -> Array:
        """The minimum scores of some ascending indices, with infinity for index 0."""
        lowest_first = np.flip(indices)  # In memory, as a tally's thresholds are.
        return np.flip(np.where(lowest_first > 0, self.tally.thresholds[lowest_first - 1], np.inf))

    def steps_between(self, scores: Array) -> tuple[Array, Array]:
        """The indices at some descending scores, and where each but the first one starts."""
        first, last = self.tally.passing(scores[[0, -1]])
        if 4 * (last - first) > len(scores):
            return self.tally.passing(scores), np.arange(1, len(scores))
        # With many classes, few of these scores are this class's own, so look up only those.
        places = rank_of(scores, self.tally.thresholds[first:last], strictly=True)
        is_last = np.diff(places, append=len(scores)) > 0
        return np.r_[first, first + 1 + np.flatnonzero(is_last)], places[is_last]


@dataclass(frozen=True, eq=False)
class CoverageTables:
    """The coverage tables, overall and by predicted class, each built on first use.

    Items are counted apart from weights only with `count_items`. `thin` keeps about that many
    entries of each table, for estimates. `is_grid` says that the rows stand for cells of scores.
    `pools` lists the classes that share a minimum score.
    """

    predictions: Predictions
    count_items: bool = False
    thin: int | None = None
    is_grid: bool = False
    pools: list[list[int]] | None = None

    def with_true_classes(self) -> "CoverageTables":
        """Tables that know the true class of each mistake, which the tallies do not record.

        A table on an engine gives that for the cells of a grid, and these stand in for its rows.
        """
        return self if len(self.predictions.labels) == 2 else self.on_one_grid()

    def on_one_grid(self) -> "CoverageTables":
        """Tables that can be added up. On an engine, each class has a grid of its own."""
        source = self.predictions
        if source.has_rows:
            return self
        if self.count_items and source.is_weighted:
            source.need_rows("Counting items beside `sample_weight=`")
        return CoverageTables(source.top_rows(), is_grid=True, pools=self.pools)

    @cached_property
    def _items(self) -> Predictions:
        return as_items(self.predictions) if self.count_items else self.predictions

    def _coverage_table(
        self, tally: Tally, items: Tally, classes: list[int] | None = None
    ) -> CoverageTable:
        if self.is_grid:
            tally = items = replace(tally, exact=False)
        if self.thin:
            tally = items = thinned(tally, self.thin)
        return CoverageTable(tally, items, RankedRows.of_answers(self.predictions, classes))

    @cached_property
    def overall(self) -> CoverageTable:
        return self._coverage_table(self.predictions.top_tally, self._items.top_tally)

    @cached_property
    def classes(self) -> list[CoverageTable]:
        tallies = zip(self.predictions.top_tallies, self._items.top_tallies, strict=True)
        return [self._coverage_table(*pair, [k]) for k, pair in enumerate(tallies)]

    @cached_property
    def units(self) -> list[CoverageTable]:
        """The table of each pool or, without pools, of each class: what a target applies to."""
        if self.pools is None:
            return self.classes
        tallies = _pooled(self.predictions.top_tallies, self.pools)
        is_same = self._items is self.predictions
        items = tallies if is_same else _pooled(self._items.top_tallies, self.pools)
        return list(map(self._coverage_table, tallies, items, self.pools))

    def indices_in(self, parts: list[CoverageTable], indices: Any) -> list[Any]:
        """Each part's own indices under one shared minimum score, or under each of several."""
        scores = self.overall.scores(indices)
        return [one.tally.passing(scores) for one in parts]

    def add_up(self, parts: list[CoverageTable], by_class: list[AtCuts], indices: Array) -> Array:
        """The sum over parts of a value of each part's index, at ascending overall indices."""
        scores, steps = self.overall.scores(indices), np.zeros(len(indices))
        for coverage_table, figure in zip(parts, by_class, strict=True):
            own, places = coverage_table.steps_between(scores)
            values = figure(own)
            steps[0] += values[0]
            steps[places] += np.diff(values)
        return np.cumsum(steps)

    def unit_costs(self, costs: Costs) -> list[AtCuts]:
        """What some indices of each of the `units` cost, beyond sending all of it to review."""
        flat_prices = costs.flat_prices(self.predictions)
        price = cache(partial(costs.row_costs, self.predictions))
        pools = self.pools or [[k] for k in range(len(self.predictions.labels))]
        found: list[AtCuts] = []
        for unit, own in zip(self.units, pools, strict=True):
            if flat := flat_prices(own):
                found.append(partial(unit.cost, *flat))
            else:
                found.append(self._summed(unit, own, price()).take)
        return found

    def _summed(self, table: CoverageTable, classes: list[int], price: RowCosts) -> Array:
        """What each index costs, from the rows that were given these classes."""
        predictions, steps = self.predictions.need_rows(), np.zeros(len(table) + 1)
        review = len(predictions.labels)
        for given in classes:
            rows = self._rows_of_class[given]
            for some in (rows[block] for block in blocks(len(rows))):
                indices = table.tally.places(predictions.top_scores(some)) + 1
                np.add.at(steps, indices, price(some, given) - price(some, review))
        return np.cumsum(steps, out=steps)

    def overall_costs(self, costs: Costs) -> AtCuts:
        """What some ascending overall indices cost, beyond sending everything to review."""
        classes = list(range(len(self.predictions.labels)))
        if costs.by_item:
            return self._summed(self.overall, classes, costs.row_costs(self.predictions)).take
        if flat := costs.flat_prices(self.predictions)(classes):
            return partial(self.overall.cost, *flat)
        return partial(self.add_up, self.units, self.unit_costs(costs))

    def counts(self, indices: Array) -> Counts:
        """The outcomes of each class (last axis) at some ascending overall indices."""
        made = np.array([one.tally.total for one in self.classes])
        outcomes = map(CoverageTable.outcomes, self.classes, self.indices_in(self.classes, indices))
        right, wrong = map(np.column_stack, zip(*outcomes, strict=True))
        actual = self._true_classes(indices) if len(self.classes) > 2 else right + wrong[:, ::-1]
        unclassified = self.predictions.support - actual
        return Counts.of_classes(right, actual, right + wrong, unclassified, made - right - wrong)

    def _true_classes(self, indices: Array) -> Array:
        predictions, size = self.predictions.need_rows(), len(self.classes)
        first = rank_of(self.overall.scores(indices), predictions.top_score, strictly=True)
        cells = np.bincount(
            first * size + predictions.truth, predictions.weights, (len(indices) + 1) * size
        )
        return np.cumsum(cells.reshape(-1, size)[:-1], axis=0)

    @cached_property
    def _rows_of_class(self) -> list[Array]:
        return positions_by_code(self.predictions.need_rows().decided, len(self.predictions.labels))


def _pooled(tallies: list[Tally], pools: list[list[int]]) -> list[Tally]:
    """The sum of the tallies in each pool."""

    def merged(own: list[Tally]) -> Tally:
        if len(own) == 1:
            return own[0]
        # Each tally is one sorted run, which a stable sort merges quickly.
        scores = np.concatenate([one.thresholds for one in own])
        order = np.argsort(-scores, kind="stable")
        scores = scores[order]
        last_of_tie = np.diff(scores, append=-np.inf) < 0
        gains = zip(*(one.gains() for one in own), strict=True)
        tp, fp = (np.cumsum(np.concatenate(side)[order])[last_of_tie] for side in gains)
        return Tally(scores[last_of_tie], tp, fp)

    return [merged([tallies[k] for k in members]) for members in pools]


def thinned(tally: Tally, most: int) -> Tally:
    """About `most` of a tally's thresholds, with all those near either end."""
    if len(tally) <= most:
        return tally
    last = len(tally) - 1
    near_end = np.geomspace(1, last, most // 4).astype(int) - 1
    spread = np.linspace(0, last, most // 2).astype(int)
    return tally.take(np.unique(np.concatenate([near_end, spread, last - near_end])))
