"""Calibration: how often items with a given predicted probability are positive."""

from bisect import bisect_left
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from prcbook._utils.errors import InputError, MissingInputError, quote
from prcbook._utils.types import Array
from prcbook.core.data.multilabel import AnyPredictions
from prcbook.core.data.predictions import CountsOnly, Predictions
from prcbook.core.tally.counts import divide
from prcbook.core.tally.tally import Tally

MOST_BINS = 1_000


@dataclass(frozen=True, eq=False)
class Bins:
    """Sums over the items in each range of scores. A range holds its upper edge."""

    edges: Array
    weight: Array
    hits: Array
    scores: Array
    squared_error: float

    @property
    def mean_score(self) -> Array:
        return np.asarray(divide(self.scores, self.weight))

    @property
    def observed(self) -> Array:
        return np.asarray(divide(self.hits, self.weight))

    @property
    def expected_error(self) -> float:
        """The gap between score and hit rate, averaged over the items."""
        return float(np.abs(self.hits - self.scores).sum() / self.weight.sum())


def calibration_tallies(predictions: AnyPredictions, index: int | None) -> list[Tally]:
    """One class's scores or, for None, the top scores or all labels' scores together."""
    if not (predictions.has_scores or predictions.has_top_score):
        raise MissingInputError(
            "Calibration needs probabilities, but these predictions have classes only. Give the "
            "scores as well."
        )
    if not predictions.is_probability:
        raise MissingInputError(
            "Calibration needs probabilities, but these scores are not between 0 and 1. Convert "
            "them first, for example with scikit-learn's CalibratedClassifierCV."
        )
    if not isinstance(predictions, Predictions):
        indices = range(len(predictions.labels)) if index is None else [index]
        return [predictions.class_tally(k) for k in indices]
    if index is None:
        return [predictions.top_tally]
    return [predictions.class_tally(index)]


def bin_edges(tallies: list[Tally], bins: int, strategy: str) -> Array:
    """Edges from 0 to 1, evenly spaced or with about equal weight between them."""
    if isinstance(bins, bool) or not isinstance(bins, Integral) or not 1 <= bins <= MOST_BINS:
        raise InputError(f"`bins=` is {quote(bins)}. Give a whole number from 1 to {MOST_BINS:,}.")
    if strategy not in ("uniform", "quantile"):
        raise InputError(f"`strategy=` is {quote(strategy)}. Give 'uniform' or 'quantile'.")
    even = np.arange(bins + 1) / bins
    if strategy == "uniform":
        return even
    if len(tallies) == 1:
        inner = np.unique([_quantile(tallies[0], share) for share in even[1:-1]])
    else:
        scores = np.concatenate([tally.thresholds for tally in tallies]).astype(np.float64)
        sizes = np.concatenate([np.add(*tally.gains()) for tally in tallies])
        inner = np.unique(np.quantile(scores, even[1:-1], weights=sizes, method="inverted_cdf"))
    return np.concatenate([[0.0], inner[inner < 1].clip(min=0), [1.0]])


def _quantile(tally: Tally, share: float) -> float:
    """The lowest score that, with all those below it, makes up a share of the weight."""

    def falls_short(place: int) -> bool:
        return bool((tally.total - sum(tally.at(place))) / tally.total < share)

    return float(tally.thresholds[bisect_left(range(len(tally)), True, key=falls_short) - 1])


def in_bins(
    predictions: AnyPredictions, index: int | None, tallies: list[Tally], edges: Array
) -> Bins:
    """Add up some tallies between edges, compared in the scores' own float type."""
    sums, error = np.zeros((3, len(edges) - 1)), 0.0
    for thresholds, hits, misses in (step for tally in tallies for step in tally.steps()):
        place = np.searchsorted(edges[1:-1].astype(thresholds.dtype), thresholds)
        score = thresholds.astype(np.float64).clip(0, 1)
        for row, values in enumerate((hits + misses, hits, (hits + misses) * score)):
            sums[row] += np.bincount(place, values, len(edges) - 1)
        error += float((hits * (1 - score) ** 2).sum() + (misses * score**2).sum())
    weight, found, scores = sums
    if isinstance(predictions, CountsOnly) and not tallies[0].exact:
        # A grid blurs the scores, so ask the table's engine. Its bins hold their lower edge.
        own = edges.astype(tallies[0].thresholds.dtype)
        above = np.nextafter(own, own + 1).astype(np.float64)
        weight, found, scores = predictions.calibration_sums(index, above)
    return Bins(edges, weight, found, scores, error)
