"""Figures that come from each row's scores and not from a tally."""

import numpy as np

from prcbook._utils.chunking import in_parallel
from prcbook._utils.limits import ROW_SUM_SLACK
from prcbook._utils.types import Array
from prcbook.core.data.model_outputs import ModelOutputs
from prcbook.core.tally.confusion import add_up
from prcbook.core.tally.counts import divide

# A true class scored exactly 0 costs 36.04, not infinity.
EPSILON = float(np.finfo(np.float64).eps)
NOT_PROBABILITIES = "the scores are not probabilities"
NOT_NORMALISED = "the scores of an item do not add up to 1"


def why_not_probabilities(outputs: ModelOutputs, weights: Array | None) -> str | None:
    """Why the scores are no probability distribution, or None if they are."""
    scores = _scores(outputs)
    if not outputs.is_probability:
        return NOT_PROBABILITIES
    if scores.ndim == 2:
        off = np.abs(scores.sum(axis=1, dtype=np.float64) - 1) > ROW_SUM_SLACK
        if (off if weights is None else off & (weights > 0)).any():
            return NOT_NORMALISED
    return None


def per_row(outputs: ModelOutputs, truth: Array, name: str, k: int, of: slice) -> Array:
    """The "log_loss", "brier" or "top_k_accuracy" of each row, or `of` some of them."""
    if name == "top_k_accuracy":
        return (_rank_of_truth(outputs, truth, of) < k).astype(np.float64)
    scores, truth = _scores(outputs)[of], truth[of]
    if scores.ndim == 2 and name == "brier":
        errors: Array = np.clip(scores, 0, 1, dtype=np.float64)
        errors[np.arange(len(truth)), truth] -= 1
        # Two classes share one error, so it is counted once.
        return np.asarray(np.einsum("ij,ij->i", errors, errors) / (1 + (errors.shape[1] == 2)))
    own = scores if scores.ndim == 1 else scores[np.arange(len(truth)), truth]
    own = np.clip(own, 0, 1, dtype=np.float64)
    if scores.ndim == 1:
        own = np.where(truth == outputs.score_class, own, 1 - own)
    return np.asarray(
        (1 - own) ** 2 if name == "brier" else -np.log(own.clip(EPSILON, 1 - EPSILON))
    )


def pairwise_auc(
    outputs: ModelOutputs, truth: Array, weights: Array | None, support: Array
) -> Array:
    """The AUC of each class's score against each other class alone."""

    def against_others(index: int) -> Array:
        scores = outputs.class_scores(index)
        own = np.flatnonzero(truth == index)
        own = own[np.argsort(scores[own])]
        below = np.cumsum(np.r_[0, np.ones(len(own)) if weights is None else weights[own]])
        lower, upper = (np.searchsorted(scores[own], scores, side) for side in ("left", "right"))
        beaten_by = below[-1] - (below[lower] + below[upper]) / 2
        wins = add_up(truth, len(support), beaten_by if weights is None else beaten_by * weights)
        areas: Array = divide(wins, support * float(support[index]))
        return areas

    classes = range(len(support))
    areas = np.array(in_parallel(against_others, classes, len(truth) * len(classes), "Class pairs"))
    np.fill_diagonal(areas, np.nan)
    return areas


def _scores(outputs: ModelOutputs) -> Array:
    return outputs.class_scores(0) if outputs.scores is None else outputs.scores


def _rank_of_truth(outputs: ModelOutputs, truth: Array, of: slice) -> Array:
    """How many classes come before the true one, with ties broken as decisions break them."""
    scores, truth = _scores(outputs)[of], truth[of]
    if outputs.task == "binary":
        own, other = outputs.scores_of(truth, of), outputs.scores_of(1 - truth, of)
        first = outputs.pos if outputs.pos is not None and outputs.is_probability else 0
        behind: Array = (other > own) | ((other == own) & (truth != first))
        return behind
    own = np.take_along_axis(scores, truth[:, None], axis=1)
    is_earlier = np.arange(scores.shape[1]) < truth[:, None]
    return np.asarray(((scores > own) | ((scores == own) & is_earlier)).sum(axis=1))
