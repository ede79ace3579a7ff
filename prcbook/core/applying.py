"""Matching a policy to data by class name, and labelling items that have no truth."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from prcbook.core import classes, numbers
from prcbook.core.errors import InputError, listing
from prcbook.core.labels import factorize, position, recode, rest_of, spelled_like
from prcbook.core.multilabel import AnyPredictions, MultilabelPredictions
from prcbook.core.origin import Origin
from prcbook.core.outputs import Outputs
from prcbook.core.policies import Band, Cuts, MinScore, Policy, Threshold
from prcbook.core.types import Array, Label


def fit_to(policy: Policy, predictions: AnyPredictions) -> AnyPredictions:
    """The predictions as the policy sees them: with its positive class, and checked by name."""
    if not isinstance(policy, Policy):
        raise InputError(
            f"A policy is needed, not {type(policy).__name__}. Use pb.Threshold(0.5), pb.Band, "
            "pb.MinScore, pb.load_policy() or a chosen point's .policy."
        )
    single = _singled_out(policy, predictions.labels)
    if single is not None:
        return predictions.one_vs_rest(single)
    check_classes(policy, predictions.labels)
    if isinstance(predictions, MultilabelPredictions) or policy.pos_label is None:
        return predictions
    return predictions.with_positive(classes.find_positive(policy.pos_label, predictions.labels))


def check_classes(policy: Policy, labels: Sequence[Label]) -> None:
    """Refuse data whose classes are not the policy's."""
    if policy.labels is not None and {spelled_like(x, labels) for x in policy.labels} != set(
        labels
    ):
        raise InputError(
            f"The policy is for the classes {listing(policy.labels)}, but the data has "
            f"{listing(labels)}. Use the policy's own model or, if some class merely does not "
            "occur, list every class in `labels=`."
        )


def is_multilabel(policy: Policy) -> bool:
    """Whether a policy says by itself that it is for many labels."""
    if isinstance(policy, Threshold | Band):
        by_label = any(isinstance(cut, Cuts) for cut in policy.rule.values())
        return by_label or (policy.labels is not None and policy.pos_label is None)
    return False


def known_classes(policy: Policy) -> list[Label]:
    """The classes that a policy names, as its labels or in its rule."""
    by_class = next((cut for cut in policy.rule.values() if isinstance(cut, Cuts)), None)
    return list(policy.labels or by_class or ())


def apply_policy(policy: Policy, y_score: Any, labels: Sequence[Any] | None, y_pred: Any) -> Array:
    """The work behind `Policy.apply`."""
    scores = numbers.as_numbers(y_score, "score", Origin())
    is_probability = not len(scores) or numbers.are_probabilities(scores, "score", Origin())
    names = _column_classes(policy, y_score, scores, labels)
    if is_multilabel(policy):
        return _apply_to_labels(policy, scores, names)
    single = _singled_out(policy, names)
    if single is not None and scores.ndim == 2 and policy.labels is not None:
        _check_width(scores, names)
        scores, names = scores[:, single], list(policy.labels)
    outputs = _outputs(policy, scores, names, y_pred, is_probability)
    answers: Array = np.array([*outputs.labels, None], dtype=object)[policy.decide(outputs)]
    return answers


def _singled_out(policy: Policy, labels: Sequence[Label]) -> int | None:
    """The class that a one-against-the-rest policy is about, if the data is not yet binary."""
    own = policy.pos_label
    if own is None or policy.labels != (rest_of(own), own) or rest_of(own) in labels:
        return None
    label = spelled_like(own, labels)
    return labels.index(label) if label in labels else None


def _column_classes(
    policy: Policy, y_score: Any, scores: Array, labels: Sequence[Any] | None
) -> list[Label]:
    known = known_classes(policy)
    columns = list(getattr(y_score, "column_names", getattr(y_score, "columns", ())))
    if columns and columns != list(range(len(columns))):
        wanted = known if labels is None else classes.declared_labels(labels, known, "`labels=`")
        named = _classes_of_columns(columns, wanted)
        if len(named) > 1 or named[0] in wanted:
            return named
    if labels is not None:
        return classes.declared_labels(labels, known, "`labels=`")
    if policy.labels is None and known and scores.ndim == 2:
        # A dict's order says nothing about columns, so they sort as in evaluate().
        return sorted(known, key=lambda label: (isinstance(label, str), label))
    if not known and policy.pos_label not in (None, 0, 1):
        return [rest_of(policy.pos_label), policy.pos_label]
    return known or list(range(max(2, scores.shape[1] if scores.ndim == 2 else 2)))


def _classes_of_columns(columns: Sequence[Any], known: Sequence[Label]) -> list[Label]:
    """Column names as classes, without a prefix such as "score_" that all of them have."""
    names = [str(column) for column in columns]
    for prefix in ("", "score_", "prob_", "proba_", "p_", ".pred_", "prob."):
        if known and all(name.casefold().startswith(prefix) and name != prefix for name in names):
            cut = [spelled_like(name[len(prefix) :], known) for name in names]
            if set(cut := classes.match_case(cut, known)) <= set(known):
                return classes.declared_labels(cut, known, "The list of score columns")
    return classes.declared_labels(columns, known, "The list of score columns")


def _check_width(scores: Array, names: Sequence[Label]) -> None:
    width = 1 if scores.ndim == 1 else scores.shape[1]
    if width != len(names):
        raise InputError(
            f"There are {width} score columns for the {len(names)} classes {listing(names)}. "
            "Give a column for each class."
        )


def _outputs(
    policy: Policy, scores: Array, names: list[Label], y_pred: Any, is_probability: bool
) -> Outputs:
    lone = scores.ndim == 1 or scores.shape[1] == 1
    order = list(policy.labels or names)
    scored = names[0] if lone and len(names) == 1 else None
    if scored is None:
        check_classes(policy, names)
    if len(order) < 2:
        raise InputError(
            f"Only the class {listing(order)} is named. List every class in `labels=`."
        )
    pos = classes.infer_positive(order)
    if policy.pos_label is not None:
        pos = classes.find_positive(policy.pos_label, order)
    pred = None
    if y_pred is not None:
        coded = factorize(y_pred, "y_pred")
        classes.check_column(coded, "pred", Origin(), declared=True)
        if len(coded) != len(scores):
            raise InputError("y_pred and y_score differ in length. Give one row for each item.")
        places = [position(value, order, "A predicted class") for value in coded.values]
        pred = recode(coded.codes, places, len(order))
    shared: dict[str, Any] = {
        "labels": tuple(order),
        "pred": pred,
        "is_probability": is_probability,
    }
    if not lone:
        _check_width(scores, names)
        if names != order:
            scores = scores[:, [position(label, names) for label in order]]
        return Outputs(scores=scores, pos=pos, **shared)
    scores = scores.reshape(-1)
    if pred is not None and scored is None:
        both = None
        if len(order) == 2 and is_probability:
            both = np.where(pred[:, None] == np.arange(2), scores[:, None], 1 - scores[:, None])
        return Outputs(scores=both, top=scores, pos=pos, **shared)
    if len(order) != 2:
        fix = ", or the predicted classes as `y_pred=`" if isinstance(policy, MinScore) else ""
        raise InputError(
            f"One score cannot decide among {len(order)} classes. Give one for each{fix}."
        )
    score_class = pos if scored is None else position(scored, order, "The score column")
    if score_class is None:
        raise InputError(
            f"It is not clear which of {listing(order)} the score is for. Give the policy a "
            "`pos_label=`, or give a column for each class."
        )
    return Outputs(
        scores=scores, score_class=score_class, pos=score_class if pos is None else pos, **shared
    )


def _apply_to_labels(policy: Policy, scores: Array, names: list[Label]) -> Array:
    check_classes(policy, names)
    _check_width(scores, names)
    scores = scores.reshape(len(scores), len(names))
    given = [
        member.decide(Outputs(labels=(False, True), pos=1, scores=scores[:, index], score_class=1))
        for index, member in enumerate(policy.for_each_label(names))
    ]
    answers: Array = np.array([False, True, None], dtype=object)[np.column_stack(given)]
    return answers
