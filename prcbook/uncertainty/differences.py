"""The difference between two models' figures, with its interval and its p-value."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from prcbook._utils.types import Array
from prcbook.core.data.labels import code_type
from prcbook.core.data.multilabel import UNKNOWN
from prcbook.core.data.resampling import ResamplingPlan
from prcbook.core.data.sampling import DesignEffect, sampling_of
from prcbook.core.data.slicing import numbered
from prcbook.core.metrics.measure import item_terms, measure
from prcbook.core.metrics.query import Query
from prcbook.core.metrics.registry import METRICS
from prcbook.core.policy.decisions import Decisions
from prcbook.core.tally.counts import Counts, divide
from prcbook.uncertainty import bootstrap, estimates, influence
from prcbook.uncertainty.design_effects import area_effect, mass_of
from prcbook.uncertainty.estimates import Bounds, Estimate
from prcbook.uncertainty.intervals import Uncertainty, is_share_of_items, is_too_large_to_resample

Queries = tuple[Query, Query]


class Differences:
    """The second model's figures less the first's. Each model has its own query for a figure."""

    def __init__(
        self, first: Decisions, second: Decisions, paired: bool, plan: ResamplingPlan
    ) -> None:
        if paired:
            first, second = _with_groups_of(second, first), _with_groups_of(first, second)
        self._sides, self._paired, self._plan = (first, second), paired, plan
        self._sampling = sampling_of(first.predictions)
        self._alone = Uncertainty(first, plan), Uncertainty(second, plan)

    def of(self, queries: Queries) -> Estimate:
        if not self._paired:
            return self._unpaired(queries)
        one, other = queries
        if self._is_multilabel and one.index is not None and other.index is not None:
            members = self._sides[0].members[one.index], self._sides[1].members[other.index]
            whole = one.metric.kind in ("overall", "loss")
            inner = replace(one, index=None if whole else 1, label=None)
            return Differences(*members, True, self._plan).of((inner, inner))
        gap = measure(self._sides[1], other).value - measure(self._sides[0], one).value
        if math.isnan(gap):
            return estimates.unknown(gap, "the figure is undefined")
        if math.isinf(gap):
            return estimates.unknown(gap, "the figure is infinite")
        if (flips := self._flips(queries)) is not None:
            return replace(self._mcnemar(*flips), value=gap)
        estimate = self._estimated(gap, queries)
        low, high = estimate.bounds(2.0)
        if abs(gap) < 1e-12 and not high - low > 1e-12:
            return estimates.normal(0.0, 0.0, estimate.method)
        if not high - low > 1e-12:
            return self._unpaired(queries)
        lowest, highest = one.metric.range
        estimate = estimate.within(lowest - highest, highest - lowest)
        changed = self._changed_answers(one) if one.metric.is_of_decisions else self._units
        # However the figure weighs them, d changed units all fall one way with chance 2 / 2**d.
        return no_surer_than(estimate, min(1.0, 2 * 0.5**changed))

    @property
    def _is_multilabel(self) -> bool:
        return self._sides[0].predictions.task == "multilabel"

    @cached_property
    def _units(self) -> float:
        rows = len(self._sides[0].predictions.need_rows().truth)
        return self._sampling.units_in(np.ones(rows, bool))

    def _unpaired(self, queries: Queries) -> Estimate:
        return estimates.gap_between(*map(Uncertainty.if_known, self._alone, queries))

    def _estimated(self, gap: float, queries: Queries) -> Estimate:
        metric = queries[0].metric
        is_auc = metric.interval == "delong"
        if is_auc or is_too_large_to_resample(self._sides[0], queries[0]):
            first, second = zip((side.predictions for side in self._sides), queries, strict=True)
            method = "DeLong" if is_auc else "delta method"
            estimate = estimates.normal(gap, influence.gap_variance(first, second), method)
            return estimate.under(area_effect([(-1, *first), (1, *second)]))
        by_cell = metric.is_of_decisions and not self._is_multilabel
        draws = self._cell_draws if by_cell else self._row_draws
        gaps = draws[1].of(queries[1]) - draws[0].of(queries[0])
        estimate = estimates.from_draws(gap, gaps, "paired bootstrap")
        if self._sampling.is_independent:
            return estimate
        by_design = self._design_draws[1].of(queries[1]) - self._design_draws[0].of(queries[0])
        ratio = float(divide(estimates.variance_of(by_design), estimates.variance_of(gaps)))
        mass = mass_of(self._sides[0].predictions, queries[0])
        return estimate.under(self._sampling.resampled_effect(ratio, mass))

    @cached_property
    def _row_draws(self) -> list[bootstrap.RowDraws]:
        return bootstrap.row_draws(self._sides, self._sampling.independent, self._plan)

    @cached_property
    def _design_draws(self) -> list[bootstrap.RowDraws]:
        return bootstrap.row_draws(self._sides, self._sampling, self._plan)

    def _combinations(self) -> Array:
        """A number for each row's combination of truth and answers."""
        key = self._sides[0].predictions.need_rows().truth.astype(np.int64)
        for side in self._sides:
            size, answer = len(side.predictions.labels), side.given.astype(np.int64)
            if (side.confusion.withheld > 0).any():
                answer += (answer == size) * side.predictions.need_rows().decided  # type: ignore[union-attr]
            key = key * 2 * size + answer
        return key

    @cached_property
    def _cell_draws(self) -> list[bootstrap.RowDraws]:
        """Resamples of the combinations, with one row standing for each."""
        predictions = self._sides[0].predictions.need_rows()
        keys, cells = numbered(self._combinations())
        examples = np.empty(len(keys), np.intp)
        examples[cells] = np.arange(len(cells))
        plan = bootstrap.plan_for(len(predictions.labels), self._plan)
        resamples = self._sampling.resample_cells(*self._sampling.sums_by_cell(cells), plan)
        return [bootstrap.RowDraws(side, resamples, examples) for side in self._sides]

    def _flips(self, queries: Queries) -> tuple[Array, Array, Array] | None:
        """The rows lost, gained and counted, if the figure is a share of the same rows for both."""
        self._sides[0].predictions.need_rows()
        if self._sampling.is_weighted or not is_share_of_items(self._sides[0], queries[0]):
            return None
        one, other = map(_trials, self._sides, queries)
        if one is None or other is None or (one[1] != other[1]).any():
            return None
        return one[0] & ~other[0], other[0] & ~one[0], one[1]

    def _mcnemar(self, lost: Array, gained: Array, whole: Array) -> Estimate:
        """McNemar's test, on the effective numbers of items."""
        items = [self._sampling.independent.units_in(rows) for rows in (lost, gained, whole)]
        if self._sampling.is_independent:
            return mcnemar(*items)
        rows = np.flatnonzero(whole)
        change = gained[rows].astype(np.float64) - lost[rows]
        design = self._sampling.ratio_effect(change, np.ones(len(rows)), rows)
        estimate = mcnemar(*(count / design.factor for count in items))
        return estimate.under(DesignEffect(degrees=design.degrees))

    def _changed_answers(self, query: Query) -> float:
        """How many independent units got another answer that bears on the figure."""
        in_all, by_class = self._changes
        return float(in_all if query.index is None else by_class[query.index])

    @cached_property
    def _changes(self) -> tuple[float, Array]:
        first, second = self._sides
        labels, sampling = first.predictions.labels, self._sampling
        size, places = len(labels), {label: index for index, label in enumerate(labels)}
        if self._is_multilabel:
            order = [second.predictions.labels.index(label) for label in labels]
            known = first.predictions.need_rows().truth != UNKNOWN
            changed = np.asarray(((first.given != second.given[:, order]) & known).any(axis=1))
            return sampling.units_in(changed), np.zeros(0)
        codes = [*(places.get(label, size + 1) for label in second.predictions.labels), size]
        answers = first.given, np.array(codes, code_type(size + 1))[second.given]
        changed = answers[0] != answers[1]
        by_class = np.add(*(sampling.count_units(changed, answer, size + 2) for answer in answers))
        return sampling.units_in(changed), by_class[:size] + by_class[size]


def _with_groups_of(source: Decisions, side: Decisions) -> Decisions:
    """The same items are in the same groups, even if only one model's table says so."""
    rows, ids = side.predictions.need_rows(), source.predictions.need_rows().ids("groups")
    if ids is None or rows.ids("groups") is not None:
        return side
    return Decisions(replace(rows, carried={**rows.carried, "groups": ids}), side.policy)


def _trials(decisions: Decisions, query: Query) -> tuple[Array, Array] | None:
    """Whether each row is in the part and in the whole of a share."""
    metric, predictions = query.metric, decisions.predictions.need_rows()
    if metric.kind == "loss":
        return bootstrap.row_losses(decisions, query) > 0, np.ones(len(predictions.truth), bool)
    if metric.kind == "item":
        return item_terms(query, decisions.item_counts)
    answered = decisions.given != len(predictions.labels)
    if metric.kind == "overall" and metric.search == "ratio_of_sums" and query.index is None:
        right = decisions.given == predictions.truth
        part, whole = metric.function(Counts.of_answers(right, answered & ~right, ~answered))
        return part > 0, whole > 0
    if metric is METRICS["recall_overall"] and query.average == "micro":
        return decisions.given == predictions.truth, np.ones(len(answered), bool)
    if metric.kind != "class" or query.index is None:
        return None
    real, given = predictions.truth == query.index, decisions.given == query.index
    cleared = answered & ~given
    flags = Counts(real & given, ~real & given, real & cleared, ~real & cleared)
    part, whole = metric.function(replace(flags, unclassified_positives=real & ~answered))
    return part, whole


def mcnemar(lost: float, gained: float, items: float) -> Estimate:
    """McNemar's exact test of two shares of the same items, with Tango's score interval.

    >>> round(mcnemar(lost=1, gained=9, items=100).p_value(), 4)
    0.0215
    """
    from scipy.special import betainc

    def standard_errors_from(gap: float) -> float:
        slope = -gained - lost + (2 * items - gained + lost) * gap
        root = math.sqrt(max(slope**2 + 8 * items * lost * gap * (1 - gap), 0))
        variance = items * ((root - slope) / (2 * items) + gap * (1 - gap))
        return abs(gained - lost - items * gap) / math.sqrt(variance) if variance > 0 else math.inf

    def end(outside: float, z: float) -> float:
        inside = (gained - lost) / items
        for _ in range(50):
            middle = (inside + outside) / 2
            too_far = standard_errors_from(middle) > z
            inside, outside = (inside, middle) if too_far else (middle, outside)
        return inside

    fewer, more = sorted((lost, gained))
    p_value = min(1.0, 2 * float(betainc(more, fewer + 1, 0.5))) if more else 1.0
    tango = Estimate((gained - lost) / items, "McNemar", lambda z: (end(-1, z), end(1, z)))
    return replace(no_surer_than(tango, p_value), known_p_value=p_value)


def no_surer_than(estimate: Estimate, p_value: float) -> Estimate:
    """Stretch an interval to zero at the levels where an exact test cannot rule zero out."""

    def ends(z: float) -> Bounds:
        low, high = estimate.ends(z)
        return (min(low, 0), max(high, 0)) if estimates.two_tails(z) <= p_value else (low, high)

    return Estimate(estimate.value, estimate.method, ends)


def holm(p_values: Sequence[float]) -> Array:
    """P-values that allow for having made all these tests. NaN stays NaN and is no test.

    >>> holm([0.01, 0.04, 0.03]).round(2).tolist()
    [0.03, 0.06, 0.06]
    """
    adjusted = np.array(p_values, dtype=np.float64)
    order = np.argsort(adjusted)[: np.isfinite(adjusted).sum()]
    scaled = adjusted[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.maximum.accumulate(scaled).clip(max=1)
    return adjusted
