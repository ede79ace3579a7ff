"""Counting scores into cells: one for each distinct score within a budget, and a grid past it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import narwhals as nw
import numpy as np

from prcbook._utils.types import Array
from prcbook.engines.opening import Engine, Frame

Groups = dict[str, Array]
Sums = dict[str, nw.Expr]

# The most distinct scores that one query collects, over all its classes and slices.
BUDGET = 1_000_000
CELLS = 65_536
FEWEST_CELLS = 256
# The grid is refined where it leaves an AUC less certain than this.
TOLERANCE = 5e-5
_REFINEMENTS = 3
_MOST_REFINED = 2_000
_FINEST = 2.0**52
_TAIL = 8.0


def grouped(
    engine: Engine,
    frame: Frame,
    keys: Sequence[str],
    sums: Sums,
    what: str,
    most: int | None = None,
) -> Groups:
    """One scan: NumPy columns of the keys, the aggregates, and the number of rows in each group."""
    query = frame.group_by(*keys).agg(rows=nw.len(), **sums)
    table = engine.collect(query if most is None else query.head(most), what)
    return {name: table[name].to_numpy() for name in table.column_names}


@dataclass(frozen=True)
class Scale:
    """The range of some scores, and a rising function of them on which a grid is even.

    Probabilities go by their log odds, so cells shrink towards 0 and 1, and 0.5 is an edge.
    Tails are drawn in, so that a few extreme scores do not use up the cells.
    """

    low: float
    high: float
    is_probability: bool

    def placed(self, frame: Frame) -> Frame:
        """Add the column "place", between -8 and 8."""
        score, place = nw.col("score"), nw.col("place")
        if self.is_probability:
            frame = frame.with_columns(place=score.clip(1e-300, 1 - 2.0**-53))
            frame = frame.with_columns(place=place / (1.0 - place)).with_columns(place.log())
        else:
            size = (score.abs().clip(upper_bound=1e300) + 1.0).log()
            frame = frame.with_columns(place=nw.when(score < 0).then(0.0 - size).otherwise(size))
        return frame.with_columns(place / (1.0 + place.abs() * (1 / _TAIL)))

    def steps(self, cells: int) -> float:
        """How many cells to a unit of "place" spread this many over the range."""
        span = self._place(self.high) - self._place(self.low)
        return min(cells / span, _FINEST / _TAIL) if span > 0 else 1.0

    def _place(self, score: float) -> float:
        if self.is_probability:
            score = min(max(score, 1e-300), 1 - 2.0**-53)
            place = math.log(score / (1 - score))
        else:
            place = math.copysign(math.log1p(min(abs(score), 1e300)), score)
        return place / (1 + abs(place) / _TAIL)


@dataclass(frozen=True)
class Ranking:
    """A query for some curves: `values` rows with a "score", and `keys` that tell curves apart.

    The groups that it gives have the keys, the `sums`, and their lowest and highest score.
    """

    engine: Engine
    frame: Frame
    keys: Sequence[str]
    sums: Sums
    scale: Scale
    values: int
    curves: int
    what: str

    def counted(self, doubt: Callable[[Groups], Array] | None = None, cells: int = 0) -> Groups:
        """Exact groups if they fit the budget. `doubt` is each cell's part of an AUC's error."""
        exact = self._exact() if self._may_fit() else None
        if exact is not None:
            return exact
        share = max(BUDGET // (2 * self.curves), FEWEST_CELLS)
        steps = self.scale.steps(min(cells or CELLS, share))
        groups = self._on_grid(self.scale.placed(self.frame), steps)
        return groups if doubt is None else self._refined(groups, steps, doubt)

    def _may_fit(self) -> bool:
        """Look at some rows first: grouping by 300 million distinct scores would be ruinous."""
        for rows in (2 * BUDGET, 16 * BUDGET):
            if 2 * rows > self.values:
                break
            some = self.engine.some(self.frame.select(*self.keys, "score"), rows, self.values)
            distinct = self.engine.collect(some.unique().select(nw.len()), self.what)
            if distinct[0][0].as_py() > BUDGET:
                return False
        return True

    def _exact(self) -> Groups | None:
        keys = [*self.keys, "score"]
        groups = grouped(self.engine, self.frame, keys, self.sums, self.what, BUDGET + 1)
        scores = groups.pop("score")
        return {**groups, "low": scores, "high": scores} if len(scores) <= BUDGET else None

    def _on_grid(self, placed: Frame, steps: float) -> Groups:
        ends = {"low": nw.col("score").min(), "high": nw.col("score").max()}
        frame = placed.with_columns(cell=_cell(steps))
        return grouped(self.engine, frame, [*self.keys, "cell"], self.sums | ends, self.what)

    def _refined(self, groups: Groups, steps: float, doubt: Callable[[Groups], Array]) -> Groups:
        """Split the cells where scores crowd. Powers of two keep new cells inside the old."""
        newest = np.ones(len(groups["cell"]), bool)
        for _ in range(_REFINEMENTS):
            curve = curve_numbers(groups, self.keys)
            crowded = _crowded(groups["cell"][newest], curve[newest], doubt(groups)[newest])
            split = newest & np.isin(groups["cell"], crowded)
            if not split.any():
                break
            room = (BUDGET - len(split)) / 2 / np.count_nonzero(split)
            pieces = min(room, CELLS, _FINEST / _TAIL / steps)
            if pieces < 2:
                break
            within = self.scale.placed(self.frame).filter(_cell(steps).is_in(crowded.tolist()))
            steps *= 2 ** int(math.log2(pieces))
            finer = self._on_grid(within, steps)
            groups = {name: np.r_[column[~split], finer[name]] for name, column in groups.items()}
            newest = np.arange(len(groups["cell"])) >= np.count_nonzero(~split)
        return groups


def curve_numbers(groups: Groups, keys: Sequence[str]) -> Array:
    """A small number for each combination of keys."""
    numbers = np.zeros(len(groups["rows"]), np.int64)
    for key in keys:
        found, codes = np.unique(groups[key], return_inverse=True)
        numbers = numbers * len(found) + codes
    return numbers


def _cell(steps: float) -> nw.Expr:
    return (nw.col("place") * steps).floor().cast(nw.Int64)


def _crowded(cells: Array, curve: Array, doubt: Array) -> Array:
    """The cells that add most to the error of the curves whose error is too large."""
    uncertain = (np.bincount(curve, doubt) > TOLERANCE)[curve]
    found, which = np.unique(cells[uncertain], return_inverse=True)
    harm = np.bincount(which, doubt[uncertain], len(found))
    order = np.argsort(-harm)
    left = np.cumsum(harm[order][::-1])[::-1]
    worst: Array = found[order][left > TOLERANCE / 4][:_MOST_REFINED]
    return worst
