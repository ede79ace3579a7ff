"""Cross-entropy against a truth that is itself a probability, such as a share of votes."""

from typing import Any

import numpy as np

from prcbook._utils.errors import InputError, listing
from prcbook._utils.limits import ROW_SUM_SLACK
from prcbook._utils.types import Array
from prcbook.core.data import numbers
from prcbook.core.data.losses import EPSILON
from prcbook.core.data.origin import Origin


def soft_losses(y_true: Any, y_score: Any, multilabel: bool) -> tuple[Array, Array]:
    """Each row's cross-entropy, and its entropy: the least that any model could get.

    >>> soft_losses([0.5], [0.25], False)[0].round(4)
    array([0.837])
    """
    truth = _probabilities(y_true, "truth")
    scores = _probabilities(_in_order_of(y_true, y_score), "score")
    if truth.shape != scores.shape:
        raise InputError(
            f"y_true has shape {truth.shape} but y_score has {scores.shape}. Give both a "
            "probability for each item and class. For true classes, use metric('log_loss')."
        )
    if multilabel or truth.shape[1] == 1:
        truth, scores = (np.hstack([side, 1 - side]) for side in (truth, scores))
        labels = truth.shape[1] // 2
    else:
        _check_sums(truth, "y_true")
        _check_sums(scores, "y_score")
        labels = 1

    def against(guess: Array) -> Array:
        losses: Array = -(truth * np.log(guess.clip(EPSILON, 1))).sum(axis=1) / labels
        return losses + 0.0

    return against(scores), against(truth)


def _in_order_of(y_true: Any, y_score: Any) -> Any:
    """Two tables' columns are matched by name."""
    if not (hasattr(y_true, "columns") and hasattr(y_score, "columns")):
        return y_score
    ours, theirs = list(y_true.columns), list(y_score.columns)
    if ours != theirs and (set(ours) != set(theirs) or len(set(ours)) != len(ours)):
        raise InputError(
            f"y_true has the columns {listing(ours)} but y_score has {listing(theirs)}. Name them "
            "alike, or give arrays to match them by position."
        )
    return y_score if ours == theirs else y_score[ours]


def _probabilities(values: Any, role: str) -> Array:
    origin = Origin()
    array = numbers.as_numbers(values, role, origin)
    if not numbers.are_probabilities(array, role, origin):
        fix = "Divide votes by their total." if role == "truth" else "Apply a softmax to logits."
        raise InputError(
            f"{origin.what(role)} runs from {array.min():g} to {array.max():g}, but cross-entropy "
            f"needs probabilities. {fix}"
        )
    return array.astype(np.float64).clip(0, 1).reshape(len(array), -1)


def _check_sums(rows: Array, what: str) -> None:
    sums = rows.sum(axis=1)
    if (off := np.abs(sums - 1) > ROW_SUM_SLACK).any():
        row = int(off.argmax())
        raise InputError(
            f"{what} adds up to {sums[row]:.4g} at {Origin().where(row)}. Make each row add up to "
            "1 or, if an item can have many labels, give `multilabel=True`."
        )
