"""What each possible minimum score keeps, overall and within each predicted class."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from prcbook.choosing.costs import Costs
from prcbook.choosing.items import as_items
from prcbook.core.counts import Counts, divide
from prcbook.core.predictions import Predictions
from prcbook.core.slicing import positions_by_code
from prcbook.core.tally import Tally
from prcbook.core.types import Array
from prcbook.core.work import blocks


class Ladder:
    """Rung `r` keeps the `r` highest distinct top scores, so rung 0 keeps nothing.

    The whole columns outweigh the tally, so the common searches read some rungs at a time.
    """

    def __init__(self, tally: Tally, items: Tally) -> None:
        self.tally, self._items = tally, items

    def __len__(self) -> int:
        return len(self.tally) + 1

    def outcomes(self, rungs: Array | int) -> tuple[Any, Any]:
        """The weight of right and of wrong answers at some rungs."""
        return _at(self.tally.tp, rungs), _at(self.tally.fp, rungs)

    def size(self, rungs: Array | int, in_items: bool = False) -> Any:
        """The weight, or the number of items, that some rungs keep."""
        tally = self._items if in_items else self.tally
        return _at(tally.tp, rungs) + _at(tally.fp, rungs)

    def queue(self, rungs: Array | int, max_review: float | int | None) -> Any:
        """What some rungs leave to review, in the units of a budget."""
        in_items = isinstance(max_review, int)
        return self.size(len(self) - 1, in_items) - self.size(rungs, in_items)

    def where(self, holds: Callable[[Array], Array]) -> Array:
        """Which rungs pass a test."""
        pieces = (np.arange(rows.start, rows.stop) for rows in blocks(len(self)))
        return np.concatenate([holds(rungs) for rungs in pieces])

    @cached_property
    def right(self) -> Array:
        return np.asarray(np.r_[0.0, self.tally.tp])

    @cached_property
    def wrong(self) -> Array:
        return np.asarray(np.r_[0.0, self.tally.fp])

    @cached_property
    def kept(self) -> Array:
        return self.right + self.wrong

    @cached_property
    def precision(self) -> Array:
        return np.asarray(divide(self.right, self.kept))

    def score(self, rung: int) -> float | None:
        """The minimum score of a rung."""
        return float(self.tally.thresholds[rung - 1]) if rung else None

    def load(self, max_review: float | int | None) -> Array:
        """What is kept, in the units of a review budget."""
        tally = self._items if isinstance(max_review, int) else self.tally
        return np.asarray(np.r_[0.0, tally.tp + tally.fp])

    def rungs_keeping(self, scores: Array) -> Array:
        """The first rung that keeps each of some scores."""
        return np.searchsorted(self._negated, -scores) + 1

    @cached_property
    def _negated(self) -> Array:
        return -self.tally.thresholds


def _at(running: Array, rungs: Array | int) -> Any:
    if not len(running):
        return 0.0 * rungs
    return running[rungs - 1] * (1.0 * (rungs > 0))


@dataclass(frozen=True, eq=False)
class Ladders:
    """The ladders of some predictions, each built when it is first read.

    Items are counted apart from weights only with `count_items`. `thin` keeps about that many
    rungs of each ladder, for estimates. `is_grid` says that the rows stand for cells of scores.
    """

    predictions: Predictions
    count_items: bool = False
    thin: int | None = None
    is_grid: bool = False

    def with_true_classes(self) -> "Ladders":
        """Ladders that know what each mistake truly was, which the tallies do not record.

        A table on an engine gives that for the cells of a grid, and these stand in for its rows.
        """
        source: Any = self.predictions
        if source.has_rows or len(source.labels) == 2:
            return self
        if self.count_items and source.sample_weight is not None:
            source.need_rows("Counting items beside `sample_weight=`")
        truth, decided, top, sizes = source.top_groups()
        cells = Predictions(labels=source.labels, truth=truth, pred=decided, top=top, counts=sizes)
        return Ladders(cells, is_grid=True)

    @cached_property
    def _items(self) -> Predictions:
        return as_items(self.predictions) if self.count_items else self.predictions

    def _ladder(self, tally: Tally, items: Tally) -> Ladder:
        if self.is_grid:
            tally = items = replace(tally, exact=False)
        if self.thin:
            tally = items = thinned(tally, self.thin)
        return Ladder(tally, items)

    @cached_property
    def overall(self) -> Ladder:
        return self._ladder(self.predictions.top_tally, self._items.top_tally)

    @cached_property
    def classes(self) -> list[Ladder]:
        return list(map(self._ladder, self.predictions.top_tallies, self._items.top_tallies))

    @cached_property
    def places(self) -> list[Array]:
        """For each class, the overall rung at which each of its own rungs from 1 is reached."""
        return [self.overall.rungs_keeping(one.tally.thresholds) for one in self.classes]

    def add_up(self, by_class: list[Array]) -> Array:
        """The sum over classes, at each overall rung, of a figure of each class's rungs."""
        steps = np.concatenate([np.diff(values) for values in by_class])
        size = len(self.overall)
        return np.cumsum(np.bincount(np.concatenate(self.places), steps, minlength=size))

    def class_rungs(self, rung: int) -> list[int]:
        """Each class's own rung under a shared minimum score."""
        return [int(np.searchsorted(places, rung, side="right")) for places in self.places]

    def class_costs(self, costs: Costs) -> list[Array]:
        """What each rung of each class costs, beyond sending the whole class to review."""
        table = costs.table(self.predictions) - costs.review
        found = []
        for k, ladder in enumerate(self.classes):
            mistakes = np.delete(table[:, k], k)
            if np.ptp(mistakes) == 0:
                found.append(table[k, k] * ladder.right + mistakes[0] * ladder.wrong)
            else:
                rows = self._rows_of_class[k]
                prices = table[self.predictions.truth[rows], k] * self._weights(rows)
                rungs = ladder.rungs_keeping(self.predictions.top_score[rows])
                size = len(ladder.kept)
                found.append(np.cumsum(np.bincount(rungs, prices, minlength=size)[:size]))
        return found

    def overall_costs(self, costs: Costs) -> Callable[[Array], Array]:
        """What some overall rungs cost, beyond sending everything to review."""
        table = costs.table(self.predictions) - costs.review
        right, wrong = table.diagonal(), table[~np.eye(len(table), dtype=bool)]
        if np.ptp(right) == np.ptp(wrong) == 0:
            return lambda rungs: np.dot([right[0], wrong[0]], self.overall.outcomes(rungs))
        return self.add_up(self.class_costs(costs)).take

    def counts(self, rungs: Array) -> Counts:
        """The outcomes of each class (last axis) at some rising overall rungs."""
        own = [np.searchsorted(places, rungs, side="right") for places in self.places]
        pairs = list(zip(self.classes, own, strict=True))
        right = np.column_stack([one.right[at] for one, at in pairs])
        wrong = np.column_stack([one.wrong[at] for one, at in pairs])
        actual = right + wrong[:, ::-1] if len(own) == 2 else self._true_classes(rungs)
        withheld = np.array([one.kept[-1] for one in self.classes]) - right - wrong
        unclassified = self.predictions.support - actual
        return Counts.of_classes(right, actual, right + wrong, unclassified, withheld)

    def _true_classes(self, rungs: Array) -> Array:
        predictions, size = self.predictions, len(self.classes)
        first = np.searchsorted(-self.overall.tally.thresholds[rungs - 1], -predictions.top_score)
        cells = np.bincount(
            first * size + predictions.truth, predictions.weights, (len(rungs) + 1) * size
        )
        return np.cumsum(cells.reshape(-1, size)[:-1], axis=0)

    @cached_property
    def _rows_of_class(self) -> list[Array]:
        return positions_by_code(self.predictions.decided, len(self.classes))

    def _weights(self, rows: Array) -> Array | float:
        weights = self.predictions.weights
        return 1.0 if weights is None else weights[rows]


def thinned(tally: Tally, most: int) -> Tally:
    """About `most` of a tally's thresholds, with all those near either end."""
    if len(tally) <= most:
        return tally
    last = len(tally) - 1
    near_end = np.geomspace(1, last, most // 4).astype(int) - 1
    spread = np.linspace(0, last, most // 2).astype(int)
    return tally.take(np.unique(np.concatenate([near_end, spread, last - near_end])))
