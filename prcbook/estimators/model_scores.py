"""Asking a fitted model for its scores, and matching their columns to classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from prcbook._utils.errors import InputError, listing
from prcbook._utils.types import Array
from prcbook.core.data.labels import position, tidy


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
    if known is None and _detects_outliers(model, pred):
        known = [-1, 1]
        _check_signs(y, model)
    if known is None:
        return {"y_score": scores, "y_pred": pred, "labels": labels}
    classes: list[Any] = [tidy(label) for label in known]
    if scores is not None:
        scores = _of_each_class(scores)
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


def class_scores(model: Any, X: Any, method: str) -> Array:
    """A column for each class, from `predict_proba` or `decision_function`."""
    return _of_each_class(_scores(model, X, method))


def label_scores(model: Any, X: Any, method: str) -> Array:
    """A column for each label of a multilabel model."""
    scores = _scores(model, X, method)
    return np.asarray(
        _of_each_label(scores, model.classes_) if isinstance(scores, list) else scores
    )


def is_outlier_detector(model: Any) -> bool:
    while steps := getattr(model, "steps", None):
        model = steps[-1][1]
    return hasattr(model, "offset_") or hasattr(_last_step(model), "offset_")


def _of_each_class(scores: Any) -> Array:
    matrix: Array = np.asarray(scores)
    # A lone margin is for the second class, whichever class the caller calls positive.
    return np.column_stack([-matrix, matrix]) if matrix.ndim == 1 else matrix


def _scores(model: Any, X: Any, method: str = "predict_proba") -> Any:
    if method == "predict_proba" and hasattr(model, method):
        return model.predict_proba(X)
    if not hasattr(model, "decision_function"):
        return None
    scores, last = model.decision_function(X), _last_step(model)
    if getattr(last, "decision_function_shape", None) == "ovo" and np.ndim(scores) == 2:
        raise InputError(
            f"This {type(last).__name__} scores pairs of classes, not classes. Set its "
            "decision_function_shape='ovr'."
        )
    return scores


def _last_step(model: Any) -> Any:
    """The estimator that a pipeline, a search, a stack or another wrapper takes its scores from."""
    if steps := getattr(model, "steps", None):
        return _last_step(steps[-1][1])
    for name in ("best_estimator_", "final_estimator_", "estimator_"):
        if (inner := getattr(model, name, None)) is not None:
            return _last_step(inner)
    return model


def _detects_outliers(model: Any, pred: Any) -> bool:
    """Such a model has no `classes_`, answers -1 or 1, and scores normal items highest."""
    if pred is None or np.ndim(pred) != 1:
        return False
    given = set(np.asarray(pred).tolist())
    return given <= {-1, 1} and (-1 in given or is_outlier_detector(model))


def _check_signs(y: Any, model: Any) -> None:
    true = dict.fromkeys(map(tidy, np.ravel(y)))
    if not true.keys() <= {-1, 1, None}:
        raise InputError(
            f"y is coded {listing(true)}, but {type(_last_step(model)).__name__} answers -1 for "
            "an outlier and 1 for a normal item. Give y in that coding, as in "
            "np.where(is_outlier, -1, 1), with `pos_label=` -1."
        )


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
