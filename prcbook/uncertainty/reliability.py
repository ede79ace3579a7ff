"""Calibration with its uncertainty: an interval for each bin, and the error that luck gives."""

import math
from dataclasses import dataclass

import numpy as np

from prcbook._utils.types import Array, Label
from prcbook.core.data.multilabel import AnyPredictions
from prcbook.core.data.resampling import DRAWS, SEED
from prcbook.core.data.sampling import sampling_of
from prcbook.core.metrics.calibration import Bins, bin_edges, calibration_tallies, in_bins
from prcbook.core.tally.counts import divide
from prcbook.uncertainty.effective_size import weighted_share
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
    intervals = [
        weighted_share((hits, weight), (hit_squares, weight_squares)).bounds(z)
        for hits, weight, hit_squares, weight_squares in zip(
            sums.hits, sums.weight, squares.hits, squares.weight, strict=True
        )
    ]
    is_pooled = index is None and predictions.task == "multilabel"
    brier, of_top_score = sums.squared_error / sums.weight.sum(), index is None and not is_pooled
    whole_task = index is None or predictions.task == "binary"
    if whole_task and predictions.has_scores and not predictions.why_not_probabilities:
        brier, of_top_score = predictions.mean_loss("brier"), False
    lucky = _errors_by_luck(sums, squares)
    return Reliability(
        label=None if index is None else predictions.labels[index],
        is_pooled=is_pooled,
        bins=sums,
        intervals=np.array(intervals),
        confidence_level=level,
        brier=float(brier),
        brier_is_of_top_score=of_top_score,
        by_luck=float(lucky.mean()),
        p_value=(1 + np.count_nonzero(lucky >= sums.expected_error - 1e-12)) / (1 + len(lucky)),
    )


def _errors_by_luck(sums: Bins, squares: Bins) -> Array:
    """Calibration errors of samples in which each bin's hit rate is truly its mean score."""
    filled = sums.weight > 0
    items = np.rint(np.nan_to_num(divide(sums.weight**2, squares.weight))[filled]).clip(min=1)
    rates, shares = sums.mean_score[filled].clip(0, 1), sums.weight[filled] / math.fsum(sums.weight)
    hits = np.random.default_rng(SEED).binomial(items.astype(np.int64), rates, (DRAWS, len(rates)))
    errors: Array = np.abs(hits / items - rates) @ shares
    return errors
