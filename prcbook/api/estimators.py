"""Asking a fitted model for its scores, and matching their columns to classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from prcbook.core.errors import InputError
from prcbook.core.labels import position, tidy


def model_outputs(model: Any, X: Any, y: Any, labels: Sequence[Any] | None) -> dict[str, Any]:
    """The `y_score`, `y_pred` and `labels` for `evaluate`."""
    try:
        scores = _scores(model, X)
        pred = model.predict(X) if hasattr(model, "predict") else None
    except AttributeError as error:
        if "Fitted" not in type(error).__name__:
            raise
        raise InputError(f"{type(model).__name__} is not fitted. Call its fit() first.") from error
    if np.ndim(y) == 2 and np.shape(y)[1] > 1:
        if isinstance(scores, list):
            scores = _of_each_label(scores, model.classes_)
        return {"y_score": scores, "y_pred": pred, "labels": labels}
    known = getattr(model, "classes_", None)
    if known is None:
        return {"y_score": scores, "y_pred": pred, "labels": labels}
    classes: list[Any] = [tidy(label) for label in known]
    if scores is not None:
        scores = np.asarray(scores)
        if scores.ndim == 1:
            # A lone margin is for the second class, whichever class the caller calls positive.
            scores = np.column_stack([-scores, scores])
        if labels is not None and len(labels) == len(classes):
            scores = scores[
                :, [position(label, classes, "A class in `labels=`") for label in labels]
            ]
        elif labels is not None:
            raise InputError(
                f"`labels=` has {len(labels)} classes but the model scores {len(classes)}. List "
                "the model's own classes, in any order."
            )
    return {
        "y_score": scores,
        "y_pred": None if _follows_the_scores(pred, scores, labels or classes) else pred,
        "labels": classes if labels is None and scores is not None else labels,
    }


def _scores(model: Any, X: Any) -> Any:
    if hasattr(model, "predict_proba"):
        return model.predict_proba(X)
    if not hasattr(model, "decision_function"):
        return None
    if getattr(model, "decision_function_shape", None) == "ovo" and len(model.classes_) > 2:
        raise InputError(
            "This model scores pairs of classes, not classes. Set decision_function_shape='ovr'."
        )
    return model.decision_function(X)


def _of_each_label(scores: list[Any], classes: list[Any]) -> Any:
    """A multi-output model gives a matrix for each label, over the values that it saw."""
    columns = [
        own[:, np.asarray(seen) == 1].sum(axis=1) for own, seen in zip(scores, classes, strict=True)
    ]
    return np.column_stack(columns)


def _follows_the_scores(pred: Any, scores: Any, classes: Sequence[Any]) -> bool:
    """Whether `predict` is the plain top class, so that displays can show the default cut."""
    if pred is None or scores is None or scores.shape[1] != len(classes):
        return False
    if len(classes) == 2 and (scores[:, 0] == scores[:, 1]).any():
        return False
    is_distribution = scores.min() >= 0 and np.allclose(scores.sum(axis=1), 1)
    top = np.array(classes, dtype=object)[scores.argmax(axis=1)]
    return bool(is_distribution and (top == np.asarray(pred, dtype=object)).all())
