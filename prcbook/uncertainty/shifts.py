"""What changed between two sets of decisions: the classes' shares, and the matrix."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from prcbook._utils.types import Array, Label
from prcbook.core.data.multilabel import class_shares, known_in
from prcbook.core.data.sampling import EVERY_ROW, sampling_of
from prcbook.core.metrics.measure import value_from_counts
from prcbook.core.metrics.query import Query
from prcbook.core.policy.decisions import Decisions
from prcbook.core.tally.confusion import SparseTable
from prcbook.core.tally.counts import divide
from prcbook.uncertainty.estimates import z_of

# Odds that change by a fifth move a precision near one half by five points.
_MATERIAL_ODDS = 1.2
_PLAINLY_LARGE = 0.1
_FALSE_ALARMS = 0.01


@dataclass(frozen=True)
class Shift:
    """A class whose share changed. `adjusted` is its new precision at the old shares."""

    label: Label
    before: float
    after: float
    precision: float
    adjusted: float


def share_shifts(first: Decisions, second: Decisions) -> list[Shift]:
    """The classes whose share moved enough to move precision, the largest move first."""
    labels = list(dict.fromkeys([*first.predictions.labels, *second.predictions.labels]))
    before, after = (_shares(side, labels) for side in (first, second))
    sizes = [_sample_sizes(side, labels) for side in (first, second)]
    pooled = (before * sizes[0] + after * sizes[1]) / sum(sizes)
    error = np.sqrt(pooled * (1 - pooled) * (1 / sizes[0] + 1 / sizes[1]))
    tests = 1 if first.predictions.task == "binary" else len(labels)
    gaps, odds = np.abs(after - before), (after * (1 - before), before * (1 - after))
    is_real = gaps > z_of(1 - _FALSE_ALARMS / tests) * error
    is_material = np.maximum(*odds) >= _MATERIAL_ODDS * np.minimum(*odds)
    moved = np.flatnonzero((is_real & is_material) | (gaps >= _PLAINLY_LARGE - 1e-12))
    moved = moved[np.argsort(-gaps[moved], kind="stable")]
    if first.predictions.task == "binary" and len(labels) == 2:
        moved = (
            moved[:1] if first.predictions.pos is None else moved[moved == first.predictions.pos]
        )
    return [_shift(second, labels[k], float(before[k]), float(after[k])) for k in moved]


def _sample_sizes(decisions: Decisions, labels: list[Label]) -> Array:
    """The effective sample size behind each class's share."""
    predictions = decisions.predictions
    if known_in(predictions, 0) is not None:
        each = zip(predictions.labels, decisions.members, strict=True)
        found = {x: _sample_sizes(one, list(one.predictions.labels))[1] for x, one in each}
        return np.array([max(found.get(label, 1), 1) for label in labels])
    sampling = sampling_of(decisions.members[0].predictions)
    sizes = np.full(len(labels), sampling.independent.effective_sizes().sum())
    if not sampling.is_independent and not predictions.has_rows:
        return np.ones(len(labels))  # Nothing is known of the noise, so only a large move counts.
    if not sampling.is_independent:
        truth = predictions.need_rows().truth
        for index, label in enumerate(predictions.labels):
            own = truth == index if truth.ndim == 1 else truth[:, index] == 1
            design = sampling.ratio_effect(own, np.ones(len(own)), EVERY_ROW)
            sizes[labels.index(label)] /= design.factor
    return sizes


def _shares(decisions: Decisions, labels: list[Label]) -> Array:
    predictions = decisions.predictions
    shares = class_shares(predictions)
    own = dict(zip(predictions.labels, shares, strict=True))
    return np.array([own.get(label, 0.0) for label in labels])


def _shift(second: Decisions, label: Label, before: float, after: float) -> Shift:
    if not (second.exist and 0 < after < 1):
        return Shift(label, before, after, math.nan, math.nan)
    counts = second.counts.of_class(second.predictions.labels.index(label))
    tp, fp = counts.tp * before / after, counts.fp * (1 - before) / (1 - after)
    precision, adjusted = divide(counts.tp, counts.predicted), divide(tp, tp + fp)
    return Shift(label, before, after, float(precision), float(adjusted))


def moves_with_shares(query: Query) -> bool:
    """Whether a figure changes when only the classes' shares do."""
    return query.metric.moves_with_prevalence or query.average in ("micro", "weighted", "samples")


def grows_with_items(decisions: Decisions, query: Query) -> bool:
    """Whether a user's own metric is a total, which twice the items would change."""
    if not query.metric.is_custom or query.average == "samples":
        return False
    counts = decisions.counts
    once, twice = (value_from_counts(query, c) for c in (counts, counts.map(lambda part: 2 * part)))
    return not np.isclose(once, twice, equal_nan=True)


@dataclass(frozen=True, eq=False)
class MatrixChange:
    """Two matrices over the same classes, with a last column for "unable to classify".

    For different items, the cells are shares of each true class. A multilabel task has a row
    for each label, with the columns of `LABEL_OUTCOMES`.
    """

    labels: list[Label]
    before: SparseTable
    after: SparseTable
    in_shares: bool
    is_multilabel: bool

    @cached_property
    def _row_sizes(self) -> list[Array]:
        return [self.before.row_sums(), self.after.row_sums()]

    def at(self, rows: Any, columns: Any) -> tuple[Array, Array]:
        """Some cells before and after. A class without items has no shares."""
        before, after = self.before.at(rows, columns), self.after.at(rows, columns)
        if not self.in_shares:
            return before, after
        return divide(before, self._row_sizes[0][rows]), divide(after, self._row_sizes[1][rows])

    @property
    def change(self) -> Array:
        """Every cell."""
        change: Array = self._dense(1) - self._dense(0)
        return change

    def _dense(self, side: int) -> Array:
        table = (self.before, self.after)[side].dense()
        return divide(table, self._row_sizes[side][:, None]) if self.in_shares else table

    @property
    def abstains(self) -> bool:
        before, after = self.at(np.arange(len(self.labels)), self.before.shape[1] - 1)
        return bool(np.nansum(before + after))

    def largest(self, most: int) -> list[tuple[int, int]]:
        """The cells of mistakes and abstentions that changed most.

        Shares are judged against their noise, or the smallest classes would always lead.
        """
        either = SparseTable.sum([self.before, self.after])
        rows, columns = either.rows, either.columns
        before, after = self.at(rows, columns)
        sizes = np.abs(after - before)
        if self.in_shares:
            items = np.minimum(*self._row_sizes)[rows]
            sizes = divide(sizes * np.sqrt(items), np.sqrt(before + after))
        is_right = np.isin(columns, [0, 3]) if self.is_multilabel else rows == columns
        changed = np.flatnonzero((sizes > 1e-12) & ~is_right)
        order = changed[np.argsort(-sizes[changed], kind="stable")[:most]]
        return [(int(rows[k]), int(columns[k])) for k in order]


LABEL_OUTCOMES = ("tp", "fn", "fp", "tn", "unclassified")


def matrix_change(first: Decisions, second: Decisions, paired: bool) -> MatrixChange:
    labels = list(dict.fromkeys([*first.predictions.labels, *second.predictions.labels]))
    places = {label: index for index, label in enumerate(labels)}
    is_multilabel = first.predictions.task == "multilabel"

    def table(side: Decisions) -> SparseTable:
        order, size = np.array([places[label] for label in side.predictions.labels]), len(labels)
        if is_multilabel:
            outcomes = np.column_stack([getattr(side.counts, name) for name in LABEL_OUTCOMES])
            return SparseTable.of(outcomes[np.argsort(order)])
        return side.confusion.cells.regrouped(order, np.append(order, size), (size, size + 1))

    return MatrixChange(labels, table(first), table(second), not paired, is_multilabel)
