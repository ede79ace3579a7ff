"""Calibration with its uncertainty: an interval for each bin, and the error that luck gives."""

import math
from dataclasses import dataclass

import numpy as np

from prcbook._utils.types import Array, Label
from prcbook.core.data.multilabel import AnyPredictions, known_in
from prcbook.core.data.predictions import Predictions
from prcbook.core.data.resampling import DRAWS, SEED, ResamplingPlan, among
from prcbook.core.data.sampling import DesignEffect, sampling_of
from prcbook.core.data.slicing import positions_by_code
from prcbook.core.metrics.calibration import Bins, bin_edges, calibration_tallies, in_bins
from prcbook.core.tally.counts import divide
from prcbook.uncertainty.effective_size import class_column, weighted_share
from prcbook.uncertainty.estimates import z_of


@dataclass(frozen=True, eq=False)
class Reliability:
    """`by_luck` is the mean error of perfect probabilities on a sample like this one.

    `label` is None where the top scores, or all labels of a multilabel task, are judged.
    """

    label: Label | None
    is_pooled: bool
    bins: Bins
    intervals: Array
    confidence_level: float
    brier: float
    brier_is_of_top_score: bool
    by_luck: float
    p_value: float

    @property
    def is_off(self) -> bool:
        """Whether the error is more than noise."""
        return self.p_value < 1 - self.confidence_level


def reliability(
    predictions: AnyPredictions, index: int | None, bins: int, strategy: str, level: float
) -> Reliability:
    """Judge one class's probabilities or, for None, the top scores or all labels together."""
    z = z_of(level)
    tallies = calibration_tallies(predictions, index)
    sums = squares = in_bins(predictions, index, tallies, bin_edges(tallies, bins, strategy))
    sampling = sampling_of(predictions)
    if sampling.is_weighted:
        del tallies  # The squared weights take as much memory again.
        squared = sampling.squared
        squares = in_bins(squared, index, calibration_tallies(squared, index), sums.edges)
    designs, shared = _design_effects(predictions, index, sums)
    intervals = [
        weighted_share((sums.hits[k], sums.weight[k]), (squares.hits[k], squares.weight[k]))
        .under(design)
        .bounds(z)
        for k, design in enumerate(designs)
    ]
    is_tested = sampling.is_independent or predictions.has_rows
    is_pooled = index is None and predictions.task == "multilabel"
    brier, of_top_score = sums.squared_error / sums.weight.sum(), index is None and not is_pooled
    whole_task = index is None or predictions.task == "binary"
    if whole_task and predictions.has_scores and not predictions.why_not_probabilities:
        brier, of_top_score = predictions.mean_loss("brier"), False
    lucky = _errors_by_luck(sums, squares, designs, shared)
    p_value = (1 + np.count_nonzero(lucky >= sums.expected_error - 1e-12)) / (1 + len(lucky))
    return Reliability(
        label=None if index is None else predictions.labels[index],
        is_pooled=is_pooled,
        bins=sums,
        intervals=np.where(is_tested, intervals, np.nan),
        confidence_level=level,
        brier=float(brier),
        brier_is_of_top_score=of_top_score,
        by_luck=float(lucky.mean()) if is_tested else math.nan,
        p_value=p_value if is_tested else math.nan,
    )


def _design_effects(
    predictions: AnyPredictions, index: int | None, sums: Bins
) -> tuple[list[DesignEffect], Array | None]:
    """Each bin's design effect and, unless rows are independent, resamples of the bins' errors."""
    sampling, size = sampling_of(predictions), len(sums.weight)
    if sampling.is_independent or not predictions.has_rows:
        return [DesignEffect()] * size, None
    rows = predictions.need_rows()
    if index is None and isinstance(rows, Predictions):
        columns = [(rows.top_score, rows.decided == rows.truth)]
        masks: list[Array | None] = [None]
    else:
        classes = range(len(rows.labels)) if index is None else [index]
        columns = [class_column(rows, k) for k in classes]
        masks = [known_in(rows, k) for k in classes]
    scores, hits = map(np.concatenate, zip(*columns, strict=True))
    places = np.searchsorted(sums.edges[1:-1].astype(scores.dtype), scores)
    known = np.concatenate([np.ones(len(rows.truth), bool) if x is None else x for x in masks])
    designs = [
        sampling.ratio_effect(hits[own], np.ones(len(own)), own % len(rows.truth))
        for own in (each[known[each]] for each in positions_by_code(places, size))
    ]
    resamples = sampling.resample_rows(ResamplingPlan())
    cells = np.split(places + size * hits, len(columns))
    drawn = (among(resamples, x).sums(one, 2 * size) for one, x in zip(cells, masks, strict=True))
    missed, found = np.split(np.asarray(sum(drawn)), 2, 1)
    return designs, found - np.nan_to_num(sums.observed) * (missed + found)


def _errors_by_luck(
    sums: Bins, squares: Bins, designs: list[DesignEffect], together: Array | None
) -> Array:
    """Calibration errors of samples in which each bin's hit rate is truly its mean score."""
    filled = sums.weight > 0
    sizes = np.nan_to_num(divide(sums.weight**2, squares.weight)) / [one.factor for one in designs]
    items = np.rint(sizes[filled]).clip(min=1)
    rates, shares = sums.mean_score[filled].clip(0, 1), sums.weight[filled] / math.fsum(sums.weight)
    hits = np.random.default_rng(SEED).binomial(items.astype(np.int64), rates, (DRAWS, len(rates)))
    if together is not None:
        # One group can move several bins, so the draws take the rank order of the resamples.
        ranks = together[:, filled].argsort(axis=0).argsort(axis=0)
        hits = np.take_along_axis(np.sort(hits, axis=0), ranks, axis=0)
    errors: Array = np.abs(hits / items - rates) @ shares
    return errors
