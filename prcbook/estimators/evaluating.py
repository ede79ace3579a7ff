"""The evaluation of a fitted model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from prcbook._utils.errors import InputError
from prcbook.api.entry import evaluate
from prcbook.api.evaluation import Evaluation
from prcbook.core.policy.decisions import Decisions, decisions_of
from prcbook.estimators.model_scores import model_outputs


def from_estimator(
    model: Any,
    X: Any,
    y: Any,
    *,
    labels: Sequence[Any] | None = None,
    pos_label: Any = None,
    sample_weight: Any = None,
    counts: Any = None,
    cv: Any = None,
    groups: Any = None,
    strata: Any = None,
) -> Evaluation:
    """Evaluate a fitted model with scikit-learn's interface on the items `X` and their truth `y`.

    Scores come from `predict_proba`, or else `decision_function`, and the decisions are those of
    `predict`. If `X` is a table, its columns are there for slices and listings. An outlier
    detector's classes are -1 for an outlier and 1 for a normal item.

    With `cv`, a number of folds or a scikit-learn splitter, copies of the model are fitted and the
    predictions are out of fold, with the column "fold" for slices. `groups` is as in `evaluate`,
    and a number of folds keeps each group whole. Weights, counts and `strata` play no part in
    fitting.

    >>> from sklearn.linear_model import LogisticRegression
    >>> X, y = [[0], [1], [2], [3]], [0, 0, 1, 1]
    >>> from_estimator(LogisticRegression().fit(X, y), X, y).metric("accuracy")
    1.0
    >>> len(from_estimator(LogisticRegression(), X * 5, y * 5, cv=2).by("fold").to_frame())
    2
    """
    if not any(hasattr(model, name) for name in ("predict", "predict_proba", "decision_function")):
        raise InputError(
            f"{type(model).__name__} has no predict, predict_proba or decision_function. Give a "
            "fitted classifier, or give its predictions to pb.evaluate()."
        )
    carried = {"sample_weight": sample_weight, "counts": counts, "groups": groups, "strata": strata}
    if cv is None:
        data = X if hasattr(X, "columns") else None
        outputs = model_outputs(model, X, y, labels)
        ev = evaluate(y, **outputs, data=data, pos_label=pos_label, **carried)
    else:
        from prcbook.estimators.cross_validation import out_of_fold

        folds = out_of_fold(model, X, y, cv, labels, carried)
        predictions = decisions_of(evaluate(**folds.arguments, pos_label=pos_label)).predictions
        ev = Evaluation(Decisions(replace(predictions, notes=(*predictions.notes, *folds.notes))))
    return ev if labels is not None else _without_given_order(ev)


def _without_given_order(ev: Evaluation) -> Evaluation:
    """A model lists its classes alphabetically, which must not pass for the order of grades."""
    predictions = decisions_of(ev).predictions
    options = {key: x for key, x in predictions.origin.options.items() if key != "labels"}
    origin = replace(predictions.origin, options=options)
    return Evaluation(Decisions(replace(predictions, origin=origin)))
