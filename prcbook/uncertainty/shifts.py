"""What changed between two sets of decisions: the classes' shares, and the matrix."""

import math
from dataclasses import dataclass

import numpy as np

from prcbook._utils.types import Array, Label
from prcbook.core.data.sampling import EVERY_ROW, sampling_of
from prcbook.core.metrics.measure import value_from_counts
from prcbook.core.metrics.query import Query
from prcbook.core.policy.decisions import Decisions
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
    shares = predictions.support / decisions.members[0].predictions.support.sum()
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
    before: Array
    after: Array
    row_sizes: Array
    in_shares: bool
    is_multilabel: bool

    @property
    def change(self) -> Array:
        change: Array = self.after - self.before
        return change

    @property
    def abstains(self) -> bool:
        return bool(np.nansum(self.before[:, -1] + self.after[:, -1]))

    def largest(self, most: int) -> list[tuple[int, int]]:
        """The cells of mistakes and abstentions that changed most.

        Shares are judged against their noise, or the smallest classes would always lead.
        """
        sizes = np.abs(self.change)
        if self.in_shares:
            sizes = divide(
                sizes * np.sqrt(self.row_sizes[:, None]), np.sqrt(self.before + self.after)
            )
        sizes = np.nan_to_num(sizes)
        if self.is_multilabel:
            sizes[:, [0, 3]] = 0
        else:
            np.fill_diagonal(sizes, 0)
        rows, columns = np.nonzero(sizes > 1e-12)
        order = np.argsort(-sizes[rows, columns], kind="stable")[:most]
        return [(int(rows[k]), int(columns[k])) for k in order]


LABEL_OUTCOMES = ("tp", "fn", "fp", "tn", "unclassified")


def matrix_change(first: Decisions, second: Decisions, paired: bool) -> MatrixChange:
    labels = list(dict.fromkeys([*first.predictions.labels, *second.predictions.labels]))
    places = {label: index for index, label in enumerate(labels)}
    is_multilabel = first.predictions.task == "multilabel"

    def table(side: Decisions) -> Array:
        order = [places[label] for label in side.predictions.labels]
        if is_multilabel:
            outcomes = np.column_stack([getattr(side.counts, name) for name in LABEL_OUTCOMES])
            cells = outcomes[np.argsort(order)]
        else:
            cells = np.zeros((len(labels), len(labels) + 1), side.confusion.table.dtype)
            cells[np.ix_(order, [*order, len(labels)])] = side.confusion.table
        return cells

    before, after = table(first), table(second)
    sizes = np.minimum(before.sum(axis=1), after.sum(axis=1))
    if not paired:
        before, after = (divide(side, side.sum(axis=1, keepdims=True)) for side in (before, after))
    return MatrixChange(labels, before, after, sizes, not paired, is_multilabel)
