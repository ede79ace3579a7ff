"""A figure in each resample: of a matrix's cells where that is enough, or else of the rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from prcbook._utils.types import Array
from prcbook.core.data.items import ItemRows
from prcbook.core.data.multilabel import AnyPredictions, MultilabelPredictions, known_in
from prcbook.core.data.predictions import Predictions
from prcbook.core.data.resampling import Resamples, ResamplingPlan, among
from prcbook.core.data.sampling import Sampling, sampling_of
from prcbook.core.data.slicing import numbered
from prcbook.core.metrics.measure import average_areas, item_terms, value_from_counts, within_label
from prcbook.core.metrics.ordinal import Grades, need_places
from prcbook.core.metrics.query import Query
from prcbook.core.policy.decisions import Decisions
from prcbook.core.tally.counts import Counts, divide, stack
from prcbook.uncertainty.binned_bootstrap import BinnedBootstrap
from prcbook.uncertainty.effective_size import EffectiveSize, class_column, tally_behind

_STEPS_IN_AN_AVERAGE = 48
_MOST_DRAWN_COUNTS = 2_000_000
_FEWEST_DRAWS = 250
# No resample holds a kind of mistake that the sample lacks, so an empty cell gets half an item.
_UNSEEN = 0.5


def plan_for(classes: int, plan: ResamplingPlan) -> ResamplingPlan:
    """Fewer draws for thousands of classes, to bound the memory."""
    return replace(plan, draws=min(plan.draws, max(_MOST_DRAWN_COUNTS // classes, _FEWEST_DRAWS)))


def row_draws(
    models: Sequence[Decisions], sampling: Sampling[AnyPredictions], plan: ResamplingPlan
) -> list["RowDraws"]:
    """Some models of the same items, in the same resamples of their rows."""
    predictions = models[0].predictions.need_rows("This interval")
    resamples = sampling.resample_rows(plan_for(len(predictions.labels), plan))
    return [RowDraws(model, resamples) for model in models]


def matrix_draws(sizes: EffectiveSize, plan: ResamplingPlan, occurring: bool = False) -> Counts:
    """Every class's counts in resamples of a confusion matrix's cells.

    The classes that are `occurring` are enough for most figures, and are few in a small slice.
    """
    confusion = sizes.decisions.confusion
    size = len(confusion.labels)
    if size == 2:
        return class_draws(sizes, 1, plan).both_classes()
    cells = confusion.cells
    squares = sizes.squared.confusion.cells.at(cells.rows, cells.columns)
    resamples = sizes.sampling.resample_cells(cells.values, squares, plan_for(size, plan))
    kept = np.flatnonzero(confusion.per_class.occurs) if occurring else np.arange(size)
    true, given = np.searchsorted(kept, cells.rows), np.searchsorted(kept, cells.columns)
    return _counts(resamples, true, given, len(kept), confusion.withheld[kept])


def grade_draws(sizes: EffectiveSize, plan: ResamplingPlan) -> Grades:
    """The answers on their scale, in resamples of a confusion matrix's cells."""
    matrix = sizes.decisions.confusion.classified
    grades = Grades.of(need_places(sizes.decisions.predictions), matrix)
    squares = sizes.squared.confusion.cells.at(grades.true, grades.given)
    cells = len(squares)
    resamples = sizes.sampling.resample_cells(grades.weights, squares, plan_for(cells, plan))
    return replace(grades, weights=resamples.sums(np.arange(cells), cells))


def class_draws(sizes: EffectiveSize, index: int, plan: ResamplingPlan) -> Counts:
    """One class's counts in resamples of its six outcomes against the rest."""
    one, squared = (side.counts.of_class(index) for side in (sizes.decisions, sizes.squared))
    sums, squares = (
        np.array(
            [
                [c.tp, c.fn, c.unclassified_positives],
                [c.fp, c.tn, max(c.unclassified - c.unclassified_positives, 0)],
            ]
        )
        for c in (one, squared)
    )
    weight = np.nan_to_num(divide(squares.sum(axis=1), sums.sum(axis=1)))[:, None]
    unseen = _UNSEEN * ((sums == 0) & [True, True, False])
    sums, squares = sums + unseen * weight, squares + unseen * weight**2
    drawn = sizes.sampling.resample_cells(sums.ravel(), squares.ravel(), plan).sums(np.arange(6), 6)
    tp, fn, held, fp, tn, other_held = drawn.T
    return Counts(tp, fp, fn, tn, held + other_held, held, one.withheld)


def mean_draws(per_row: Array, rows: ItemRows, plan: ResamplingPlan) -> Array:
    """The mean of one value for each row, in resamples of the distinct values."""
    values, cells = np.unique(per_row, return_inverse=True)
    sampling = sampling_of(rows)
    resamples = sampling.resample_cells(*sampling.sums_by_cell(cells), plan)
    means: Array = divide(resamples.total(values), resamples.total(1.0))
    return means


def row_losses(decisions: Decisions, query: Query, rows: slice = slice(None)) -> Array:
    """Each row's loss; in a multilabel task, its mean over the labels."""

    def of(member: Decisions) -> Array:
        predictions = member.predictions.need_rows()
        assert isinstance(predictions, Predictions)
        return predictions.row_losses(query.metric.name, of=rows, **query.parameters)

    if known_in(decisions.predictions, 0) is not None:
        return _partly_known_losses(decisions, query.metric.name, of, rows)
    total = of(decisions.members[0])
    for member in decisions.members[1:]:
        total += of(member)
    total /= len(decisions.members)
    return total


def _partly_known_losses(
    decisions: Decisions, name: str, of: Callable[[Decisions], Array], rows: slice
) -> Array:
    """Values with the mean, and to first order the variance, of a mean of each label's own mean."""
    predictions, terms = decisions.predictions, []
    assert isinstance(predictions, MultilabelPredictions) and predictions.known is not None  # noqa: PT018
    for member, known in zip(decisions.members, predictions.known.T, strict=True):
        if weight := member.predictions.total_weight:
            mean, scale = member.predictions.mean_loss(name), predictions.total_weight / weight
            terms.append(mean + known[rows] * (of(member) - mean) * scale)
    return np.asarray(np.mean(terms, axis=0))


@dataclass(frozen=True, eq=False)
class RowDraws:
    """Figures in resamples of whole rows. Two models that share `resamples` are paired.

    For figures of counts, the units may be sets of like rows, and `units` one row of each.
    """

    decisions: Decisions
    resamples: Resamples
    units: Array | None = None

    def of(self, query: Query) -> Array:
        """Any figure but ROC AUC, in each draw."""
        member, inner = within_label(self.decisions, query)
        if member is not self.decisions:
            return RowDraws(member, self._among(query.index or 0)).of(inner)
        kind = query.metric.kind
        if kind == "item" or query.average == "samples":
            return self._ratio(*item_terms(query, self.decisions.item_counts))
        if kind == "ordinal":
            return np.asarray(query.metric.compute(self._grades))
        if kind == "loss":
            return self._ratio(row_losses(self.decisions, query), 1.0)
        if kind in ("ranking", "top"):
            return self._top_area(query) if kind == "top" else self._area(query)
        return np.asarray(value_from_counts(query, self.counts))

    @cached_property
    def counts(self) -> Counts:
        decisions, predictions = self.decisions, self.decisions.predictions.need_rows()
        if not isinstance(predictions, Predictions):
            each = (RowDraws(one, self._among(at)) for at, one in enumerate(decisions.members))
            return stack([draws.counts.of_class(1) for draws in each])
        size, withheld = len(predictions.labels), decisions.confusion.withheld
        rows = slice(None) if self.units is None else self.units
        given = decisions.given[rows]
        if (withheld > 0).any():
            would_be = np.where(given == size, predictions.decided[rows], size)
            withheld = self.resamples.sums(would_be, size + 1)[:, :-1]
        return _counts(self.resamples, predictions.truth[rows], given, size, withheld)

    @cached_property
    def _grades(self) -> Grades:
        predictions = self.decisions.predictions.need_rows()
        rows, size = slice(None) if self.units is None else self.units, len(predictions.labels)
        truth, given = predictions.truth[rows].astype(np.int64), self.decisions.given[rows]
        pairs, cells = numbered(truth * (size + 1) + given)
        true, given = np.divmod(pairs, size + 1)
        weights, answered = self.resamples.sums(cells, len(pairs)), given < size
        places = need_places(predictions)
        return Grades(places, true[answered], given[answered], weights[:, answered])

    def _among(self, index: int) -> Resamples:
        return among(self.resamples, known_in(self.decisions.predictions, index))

    def _ratio(self, part: Array, whole: Array | float) -> Array:
        ratios: Array = divide(self.resamples.total(part), self.resamples.total(whole))
        return ratios

    def _top_area(self, query: Query) -> Array:
        predictions = self.decisions.predictions.need_rows()
        assert isinstance(predictions, Predictions)
        steps = BinnedBootstrap.of(tally_behind(predictions, query), is_aurc=True)
        scores = predictions.top_score
        if query.index is not None:
            scores = np.where(predictions.decided == query.index, scores, -np.inf)
        cells = steps.cells(scores, predictions.decided == predictions.truth)
        return steps.area(self.resamples.sums(cells, steps.width))

    def _area(self, query: Query) -> Array:
        predictions = self.decisions.predictions.need_rows()
        classes = range(len(predictions.labels))

        def sums(steps: BinnedBootstrap, index: int) -> Array:
            cells = steps.cells(*class_column(predictions, index))
            return self._among(index).sums(cells, steps.width)

        if query.average in (None, "micro"):
            steps = BinnedBootstrap.of(tally_behind(predictions, query), is_aurc=False)
            pooled = classes if query.index is None else [query.index]
            return steps.area(np.asarray(sum(sums(steps, index) for index in pooled)))
        areas, support = [], []
        predictions.rank_classes()
        for index in map(int, np.flatnonzero(predictions.support)):
            steps = BinnedBootstrap.of(predictions.area_tally(index), False, _STEPS_IN_AN_AVERAGE)
            drawn = sums(steps, index)
            areas.append(steps.area(drawn))
            support.append(drawn[:, : steps.width // 2].sum(axis=1))
        return np.asarray(average_areas(query, np.column_stack(areas), np.column_stack(support)))


def _counts(resamples: Resamples, truth: Array, given: Array, size: int, withheld: Array) -> Counts:
    outcome = (given != truth).astype(np.intp) + (given == size)
    right, missed, held = np.split(resamples.sums(outcome * size + truth, 3 * size), 3, axis=1)
    alarms = resamples.sums(np.where(outcome == 1, given, size), size + 1)[:, :-1]
    return Counts.of_classes(right, right + missed, right + alarms, held, withheld)
