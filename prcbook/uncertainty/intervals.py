"""An interval for every figure, each by the method that suits it."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from prcbook._utils.errors import MissingInputError
from prcbook._utils.types import Array
from prcbook.core.data.items import ItemRows, PerRow
from prcbook.core.data.multilabel import known_in
from prcbook.core.data.predictions import CountsOnly
from prcbook.core.data.resampling import DRAWS, SEED, ResamplingPlan
from prcbook.core.data.sampling import DesignEffect, sampling_of
from prcbook.core.metrics.measure import measure, value_from_counts, within_label
from prcbook.core.metrics.metric import Contrast
from prcbook.core.metrics.query import Query
from prcbook.core.metrics.registry import METRICS
from prcbook.core.policy.decisions import Decisions
from prcbook.core.tally.counts import Counts
from prcbook.uncertainty import bootstrap, contrasts, estimates, influence, scarcity
from prcbook.uncertainty.binned_bootstrap import BinnedBootstrap
from prcbook.uncertainty.design_effects import DesignEffects
from prcbook.uncertainty.effective_size import EffectiveSize, tally_behind
from prcbook.uncertainty.estimates import Bounds, Estimate
from prcbook.uncertainty.stratified import StratifiedPosterior

# With 30 items, a 95% interval of a rate near one half still spans 34 points.
FEWEST_ITEMS = 30
_MOST_RESAMPLED_SCORES = 500_000
_MOST_RESAMPLED_CLASSES = 200


def interval(
    decisions: Decisions,
    query: Query,
    confidence_level: float = 0.95,
    *,
    draws: int = DRAWS,
    seed: int = SEED,
) -> Bounds:
    """The interval of one figure; both ends are NaN if the figure is undefined."""
    z = estimates.z_of(confidence_level)
    return Uncertainty(decisions, ResamplingPlan(draws, seed)).of(query).bounds(z)


def intervals(
    decisions: Decisions,
    queries: Iterable[Query],
    confidence_level: float = 0.95,
    *,
    draws: int = DRAWS,
    seed: int = SEED,
) -> list[Bounds]:
    """The same as `interval` for each query, with shared draws, and NaN for what needs rows."""
    z = estimates.z_of(confidence_level)
    uncertainty = Uncertainty(decisions, ResamplingPlan(draws, seed))
    return [uncertainty.if_known(query).bounds(z) for query in queries]


def mean_of(values: Array, rows: ItemRows, highest: float, plan: ResamplingPlan) -> Estimate:
    """The mean of one value for each row, each from 0 to `highest`."""
    mean = rows.mean(values.__getitem__)
    method, variance = _variance_of_mean(values.__getitem__, mean, rows, plan)
    if variance > (1e-12 * mean) ** 2:
        estimate = estimates.skewed(mean, variance, method, highest)
        if math.isinf(highest):
            return estimate
        return scarcity.with_unseen_mistake(estimate, variance, highest / rows.n, highest)
    if math.isinf(highest):
        return estimates.unknown(mean, "it is the same in every resample")
    return estimates.wilson(mean * rows.n, rows.n)


def _variance_of_mean(
    per_row: PerRow, mean: float, rows: ItemRows, plan: ResamplingPlan
) -> tuple[str, float]:
    """By the bootstrap or, for many rows, by the formula that it converges to."""
    if len(rows.truth) <= _MOST_RESAMPLED_SCORES:
        draws = bootstrap.mean_draws(per_row(slice(None)), rows, plan)
        return "bootstrap", estimates.variance_of(draws)
    squares = sampling_of(rows).squared.total(lambda some: (per_row(some) - mean) ** 2)
    return "normal", squares / rows.total_weight**2


def too_small(decisions: Decisions) -> Array:
    """For each class or label, whether it has too few true items to judge."""
    try:
        return sampling_of(decisions.predictions).effective_sizes() < FEWEST_ITEMS
    except MissingInputError:
        return np.zeros(len(decisions.predictions.labels), dtype=bool)


def is_share_of_items(decisions: Decisions, query: Query) -> bool:
    """Whether a figure is a proportion to which each item adds at most one trial."""
    metric = query.metric
    if metric.interval not in ("wilson", "class_wilson"):
        return False
    if decisions.predictions.task == "multilabel":
        return query.index is not None or metric.kind == "item"
    pooled = metric.interval == "wilson"
    return query.average is None or (query.average == "micro" and pooled)


def is_too_large_to_resample(decisions: Decisions, query: Query) -> bool:
    """Whether an average of areas is better served by the normal limit of its bootstrap."""
    if query.metric.kind != "ranking" or query.index is not None:
        return False
    predictions = decisions.predictions
    classes = len(predictions.labels)
    return (
        not predictions.has_rows
        or classes > _MOST_RESAMPLED_CLASSES
        or classes * len(predictions.need_rows().truth) > _MOST_RESAMPLED_SCORES
    )


class Uncertainty:
    """Estimates of the figures of one set of decisions. Draws are made once and shared."""

    def __init__(self, decisions: Decisions, plan: ResamplingPlan | None = None) -> None:
        self._decisions, self._plan = decisions, plan or ResamplingPlan()
        self._sizes, self._effects = EffectiveSize(decisions), DesignEffects(decisions, self._plan)
        self._posterior = StratifiedPosterior(decisions, self._plan)

    def if_known(self, query: Query) -> Estimate:
        """As `of`, but with no interval in place of an error where it would take the rows."""
        value = measure(self._decisions, query).value
        try:
            return self._around(value, query)
        except MissingInputError:
            return estimates.unknown(value, "it needs the rows")

    def of(self, query: Query) -> Estimate:
        return self._around(measure(self._decisions, query).value, query)

    def _around(self, value: float, query: Query) -> Estimate:
        member, inner = within_label(self._decisions, query)
        if member is not self._decisions:
            return Uncertainty(member, self._plan)._around(value, inner)  # noqa: SLF001
        if query.index is not None and known_in(member.predictions, query.index) is not None:
            own = Uncertainty(member.members[query.index], self._plan)
            return own._around(value, replace(query, index=1))
        if math.isnan(value):
            return estimates.unknown(value, "the figure is undefined")
        is_share = is_share_of_items(self._decisions, query)
        if (stratified := self._posterior.of(value, query)) is not None:
            effects = self._effects
            return stratified.under(
                effects.of_share(query) if is_share else effects.of(query, self._draws)
            )
        if is_share:
            return self._share(query)
        if isinstance(query.metric.interval, Contrast) and query.index is not None:
            return replace(self._of_two_rates(query, query.metric.interval), value=value)
        if math.isinf(value):
            return estimates.unknown(value, "the figure is infinite")
        is_f1 = query.metric.interval == "jaccard"
        if is_f1 and query.index is not None:
            # F1 rises with the Jaccard index, which is a proportion.
            overlap = self._share(replace(query, metric=METRICS["jaccard"]))
            return overlap.through(lambda share: 2 * share / (1 + share), value)
        if is_f1 and query.average == "micro" and not self._is_multilabel:
            return self._share(replace(query, metric=METRICS["precision"]))
        design = self._effects.of(query, self._draws)
        estimate = self._estimated(value, query, design)
        low, high = estimate.bounds(2.0)
        if high - low <= 1e-12 * abs(value):
            return self._without_variation(value, query).under(design)
        return estimate.within(*query.metric.range)

    def _share(self, query: Query) -> Estimate:
        return self._sizes.share(query).under(self._effects.of_share(query))

    @property
    def _is_multilabel(self) -> bool:
        return self._decisions.predictions.task == "multilabel"

    def _of_two_rates(self, query: Query, contrast: Contrast) -> Estimate:
        rates = [replace(query, metric=METRICS[name]) for name in (contrast.first, contrast.second)]
        correlation = self._effects.correlation(*rates)
        join = contrasts.ratio if contrast.operation == "/" else contrasts.difference
        return join(self.of(rates[0]), self.of(rates[1]), correlation)

    def _estimated(self, value: float, query: Query, design: DesignEffect) -> Estimate:
        predictions, metric = self._decisions.predictions, query.metric
        if metric.kind not in ("ranking", "top", "loss"):
            return self._of_counts(value, query).under(design)
        if metric.interval == "delong":
            method, variance = "DeLong", influence.area_variance(predictions, query)
        elif is_too_large_to_resample(self._decisions, query):
            method, variance = "delta method", influence.area_variance(predictions, query)
        elif metric.kind == "loss" and isinstance(predictions, CountsOnly):
            method, variance = "normal", predictions.loss_variance(metric.name)
        elif metric.kind == "loss":
            losses = partial(bootstrap.row_losses, self._decisions, query)
            method, variance = _variance_of_mean(losses, value, predictions.need_rows(), self._plan)
        else:
            method, variance = "bootstrap", estimates.variance_of(self._draws(query))
        highest, variance = metric.range_in(predictions.task)[1], variance * design.factor
        estimate = estimates.skewed(value, variance, method, highest).under(
            replace(design, factor=1.0)
        )
        if math.isfinite(highest) and not (variance > 1e-24 and 0 < value < highest):
            return self._without_variation(value, query).under(design)
        mistake = scarcity.one_mistake(predictions, query) * design.factor
        estimate = scarcity.with_unseen_mistake(estimate, variance, mistake, highest)
        if metric.interval == "debiased_bootstrap":
            return scarcity.without_own_hits(estimate, predictions, query, design.factor)
        return estimate

    def _of_counts(self, value: float, query: Query) -> Estimate:
        metric, draws = query.metric, self._draws(query)
        estimate = estimates.from_draws(value, draws)
        if metric.interval == "bootstrap":
            return estimate
        if metric.interval == "fisher_bootstrap":
            return scarcity.of_agreement(value, draws, self._decisions.predictions)
        if isinstance(metric.interval, Contrast):
            if metric.interval.operation == "/":
                on_log = estimates.skewed(value, estimates.variance_of(draws), "bootstrap", np.inf)
                return contrasts.with_infinite_draws(on_log, draws)
            # A small class's own rate is the less certain of the two.
            query = replace(query, metric=METRICS[metric.interval.first])
        if query.average == "macro" or metric.interval == "recalls_bootstrap":
            return scarcity.with_small_classes(estimate, draws, self._sizes, query)
        if metric.interval == "cells_bootstrap" and not self._is_multilabel:
            return scarcity.with_empty_cells(estimate, self._sizes, query)
        return estimate

    def _draws(self, query: Query) -> Array:
        predictions, kind = self._decisions.predictions, query.metric.kind
        if kind == "top" or (kind == "ranking" and query.index is not None):
            steps = BinnedBootstrap.of(tally_behind(predictions, query), is_aurc=kind == "top")
            return steps.resampled(predictions, query, self._plan)
        if kind == "ordinal":
            return np.asarray(query.metric.compute(bootstrap.grade_draws(self._sizes, self._plan)))
        if kind == "class" and query.index is not None:
            counts = bootstrap.class_draws(self._sizes, query.index, self._plan)
            return np.asarray(query.metric.compute(counts, **query.parameters))
        if kind == "ranking" or self._is_multilabel:
            return self._row_draws.of(query)
        ignores_absent = kind == "overall" or query.average in ("macro", "weighted")
        if ignores_absent and self._decisions.counts.occurs.mean() < 0.5:
            return np.asarray(value_from_counts(query, self._occurring_draws))
        return np.asarray(value_from_counts(query, self._matrix_draws))

    @cached_property
    def _occurring_draws(self) -> Counts:
        return bootstrap.matrix_draws(self._sizes, self._plan, occurring=True)

    @cached_property
    def _matrix_draws(self) -> Counts:
        return bootstrap.matrix_draws(self._sizes, self._plan)

    @cached_property
    def _row_draws(self) -> bootstrap.RowDraws:
        return bootstrap.row_draws([self._decisions], self._sizes.sampling.independent, self._plan)[
            0
        ]

    def _without_variation(self, value: float, query: Query) -> Estimate:
        """A flawless or constant sample is not certainty: treat the figure as a proportion."""
        lowest, highest = query.metric.range_in(self._decisions.predictions.task)
        if math.isinf(highest - lowest):
            return estimates.unknown(value, "it is the same in every resample")
        items = scarcity.items_behind(self._decisions.predictions, query)
        span = highest - lowest
        share = estimates.wilson(items * (value - lowest) / span, items)
        return share.through(lambda part: lowest + span * part, value)
