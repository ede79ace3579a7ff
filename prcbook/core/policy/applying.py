"""Labelling items that have scores but no truth."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from prcbook._utils.errors import InputError, listing, quote
from prcbook._utils.types import Array, Label
from prcbook.core.data import classes, numbers
from prcbook.core.data.class_columns import classes_of_columns
from prcbook.core.data.labels import factorize, position, recode, rest_of
from prcbook.core.data.model_outputs import ModelOutputs, scores_of_two
from prcbook.core.data.multilabel import MultilabelPredictions
from prcbook.core.data.origin import Origin
from prcbook.core.policy.base_policy import BasePolicy
from prcbook.core.policy.inputs import are_named_after, in_sorted_order, is_rest_pair
from prcbook.core.policy.matching import (
    check_classes,
    is_multilabel,
    known_classes,
    lone_score_class,
    match,
    missing_columns,
    model_classes,
    singled_out,
)
from prcbook.core.policy.renaming import Renames, renamed_answers, renamed_columns


def apply_policy(
    policy: BasePolicy, y_score: Any, labels: Sequence[Any] | None, y_pred: Any
) -> Array:
    """The work behind `Policy.apply`."""
    y_score, y_pred = _own_columns(policy, y_score, y_pred)
    scores = numbers.as_numbers(y_score, "score", Origin())
    headings = numbers.headings(y_score)
    scored, is_top = meaning_of_scores(policy, scores, headings, labels, y_pred is not None)
    return decide(policy, scores, scored, y_pred, is_top)


def renames_in(policy: BasePolicy) -> Renames:
    return policy.inputs.renamed if policy.inputs else ()


def meaning_of_scores(
    policy: BasePolicy,
    scores: Array,
    headings: Sequence[Any],
    labels: Sequence[Any] | None,
    has_pred: bool,
) -> tuple[list[Label] | None, bool]:
    """The columns' classes, if anything names them, and whether they are a top score."""
    scored = _classes_by_heading(policy, list(headings), labels)
    if scored is None and labels is not None:
        scored = classes.declared_labels(labels, model_classes(policy), "`labels=`")
    own = policy.inputs.columns if policy.inputs else {}
    # Beside predicted classes a lone score is the confidence, unless the policy knows better.
    is_class_score = "pred" in own and lone_score_class(policy) is not None
    is_lone = scores.ndim == 1 or scores.shape[1] == 1
    is_top = has_pred and is_lone and len(scored or ()) != 1 and not is_class_score
    return scored, is_top


def decide(
    policy: BasePolicy, scores: Array, scored: Sequence[Label] | None, y_pred: Any, is_top: bool
) -> Array:
    """Each item's class or None. `scored` are the classes of the columns, if anything names them.

    With `is_top`, the scores are the confidence in `y_pred`.
    """
    return decide_with_classes(policy, scores, scored, y_pred, is_top)[0]


def decide_with_classes(
    policy: BasePolicy, scores: Array, scored: Sequence[Label] | None, y_pred: Any, is_top: bool
) -> tuple[Array, Sequence[Label]]:
    """What `decide` gives, and every answer that it could have given."""
    if is_multilabel(policy):
        matrix = scores[:, None] if scores.ndim == 1 else scores
        members = label_members(policy, matrix, scored, _are_probabilities(policy, scores))
        marks = np.column_stack([own.decide(member) for own, member in members])
        return np.array([False, True, None], dtype=object)[marks], (False, True)
    outputs, policy = match(policy, model_outputs(policy, scores, scored, y_pred, is_top))
    return np.array([*outputs.labels, None], dtype=object)[policy.decide(outputs)], outputs.labels


def model_outputs(
    policy: BasePolicy, scores: Array, scored: Sequence[Label] | None, y_pred: Any, is_top: bool
) -> ModelOutputs:
    """The arguments of `decide` as validated outputs, for a policy that gives one class."""
    if scores.ndim == 2 and scores.shape[1] == 1:
        scores = scores[:, 0]
    y_pred = renamed_answers(y_pred, renames_in(policy))
    is_probability = _are_probabilities(policy, scores)
    if scores.ndim == 2:
        names = list(scored or _classes_by_position(policy, scores.shape[1]))
        _check_width(scores, names)
        return _outputs(policy, names, y_pred, len(scores), is_probability, scores=scores)
    return (_from_top if is_top else _from_lone)(policy, scores, scored, y_pred, is_probability)


def _are_probabilities(policy: BasePolicy, scores: Array) -> bool:
    if len(scores):
        return numbers.are_probabilities(scores, "score", Origin())
    return policy.inputs is None or policy.inputs.probabilities


def _own_columns(policy: BasePolicy, y_score: Any, y_pred: Any) -> tuple[Any, Any]:
    """Of a whole table, the columns that the policy was chosen on."""
    inputs, found = policy.inputs, numbers.headings(y_score)
    if inputs is None or len(found) < 2:
        return y_score, y_pred
    wanted = [name for name in found if str(name) in inputs.score_columns]
    if not wanted or len(wanted) != len(inputs.score_columns):
        if inputs.named and not are_named_after(found, model_classes(policy)):
            raise missing_columns(inputs, found)
        return y_score, y_pred
    pred = [name for name in found if (str(name),) == inputs.columns.get("pred")]
    if y_pred is None and pred and not is_multilabel(policy):
        y_pred = np.asarray(y_score[pred[0]], dtype=object)
    if len(wanted) == 1 and lone_score_class(policy) is None and inputs.score_role == "score":
        return np.array([np.asarray(row) for row in np.asarray(y_score[wanted[0]])]), y_pred
    return (y_score.select(wanted) if hasattr(y_score, "select") else y_score[wanted]), y_pred


def _classes_by_heading(
    policy: BasePolicy, headings: list[Any], labels: Sequence[Any] | None
) -> list[Label] | None:
    if not headings:
        return None
    known = model_classes(policy)
    if labels is None and (found := renamed_columns(headings, renames_in(policy), known)):
        return found
    own = policy.inputs.score_columns if policy.inputs else ()
    names = [str(name) for name in headings]
    if labels is None and len(own) > 1 and set(own) == set(names):
        by_order = classes_of_columns(own, known, known) or known
        return [by_order[own.index(name)] for name in names]
    listed = None if labels is None else classes.declared_labels(labels, known, "`labels=`")
    if not (known or listed) and not all(isinstance(name, str) for name in headings):
        return classes.declared_labels(headings, (), "The list of score columns")
    found = classes_of_columns(headings, known, listed)
    if found is None:
        return None
    return classes.declared_labels(found, listed or known, "The list of score columns")


def _classes_by_position(policy: BasePolicy, width: int) -> Sequence[Label]:
    known, inputs = model_classes(policy), policy.inputs
    if inputs is not None:
        ordered = in_sorted_order(known)
        order = inputs.class_order
        if inputs.score_role == "top_score" or inputs.score_class is not None:
            order = tuple(known) if known == ordered else None
        if order is None and width == len(known):
            raise InputError(
                f"These scores have no names, and their order could be the policy's "
                f"({listing(known)}), that of its columns, or sorted ({listing(ordered)}). Give "
                "the class of each column in `labels=`."
            )
        return order or known
    if policy.labels is None and known:
        # A dict's order says nothing about columns, so they sort as in evaluate().
        return in_sorted_order(known)
    return known or _implied_pair(policy) or list(range(width))


def _implied_pair(policy: BasePolicy) -> list[Label] | None:
    positive = policy.pos_label
    return None if positive is None or positive in (0, 1) else [rest_of(positive), positive]


def _check_width(scores: Array, names: Sequence[Label]) -> None:
    if scores.shape[1] != len(names):
        raise InputError(
            f"There are {scores.shape[1]} score columns for the {len(names)} classes "
            f"{listing(names)}. Give a column for each class."
        )


def _outputs(
    policy: BasePolicy,
    names: list[Label],
    y_pred: Any,
    rows: int,
    is_probability: bool,
    **more: Any,
) -> ModelOutputs:
    if singled_out(policy, names) is None:
        check_classes(policy, names)
    if len(names) < 2:
        raise InputError(
            f"Only the class {listing(names)} is named. List every class in `labels=`."
        )
    pred = None
    if y_pred is not None:
        coded = factorize(y_pred, "y_pred")
        if len(coded) != rows:
            raise InputError("y_pred and y_score differ in length. Give one row for each item.")
        if rows:
            classes.check_column(coded, "pred", Origin(), declared=True)
        places = [position(value, names, "A predicted class") for value in coded.values]
        pred = recode(coded.codes, places, len(names))
    more.setdefault("pos", classes.infer_positive(names))
    return ModelOutputs(labels=tuple(names), pred=pred, is_probability=is_probability, **more)


def _from_top(
    policy: BasePolicy,
    top: Array,
    scored: Sequence[Label] | None,
    y_pred: Any,
    is_probability: bool,
) -> ModelOutputs:
    names = list(scored or model_classes(policy) or _implied_pair(policy) or (0, 1))
    outputs = _outputs(policy, names, y_pred, len(top), is_probability, top=top)
    assert outputs.pred is not None
    both = scores_of_two(outputs.pred, top) if len(names) == 2 and is_probability else None
    return ModelOutputs(**{**vars(outputs), "scores": both})


def _from_lone(
    policy: BasePolicy,
    score: Array,
    scored: Sequence[Label] | None,
    y_pred: Any,
    is_probability: bool,
) -> ModelOutputs:
    named = scored[0] if scored is not None and len(scored) == 1 else None
    listed = scored if named is None else None
    names = list(listed or known_classes(policy) or _implied_pair(policy) or (0, 1))
    if len(names) != 2:
        fix = ", or the predicted classes as `y_pred=`" if policy.cuts_top_score else ""
        raise InputError(
            f"One score cannot decide among {len(names)} classes. Give one for each{fix}."
        )
    if named is None:
        named = _class_of_unnamed(policy, names)
    index = position(named, names, "The score column")
    if y_pred is not None and is_rest_pair(names):
        coded = factorize(y_pred, "y_pred")
        own = np.array([label == names[1] for label in coded.values], int)
        y_pred = np.array(names, object)[own[coded.codes]]
    usual = classes.infer_positive(names)
    shared = {"scores": score, "score_class": index, "pos": index if usual is None else usual}
    return _outputs(policy, names, y_pred, len(score), is_probability, **shared)


def _class_of_unnamed(policy: BasePolicy, names: list[Label]) -> Label:
    if (own := lone_score_class(policy)) is not None:
        return own
    at = classes.infer_positive(names)
    usual, positive = None if at is None else names[at], policy.pos_label
    inputs = policy.inputs
    if inputs is not None and inputs.score_role == "top_score":
        raise InputError(
            "The policy was chosen on the confidence in a predicted class. Give that class too "
            "(`pred=` or `y_pred=`) or, if this is one class's score, name the class in `labels=`."
        )
    if inputs is not None and usual not in (None, positive) and positive is not None:
        raise InputError(
            f"This score could be for {quote(usual)}, as is usual, or for the policy's positive "
            f"class {quote(positive)}. Name its class in `labels=`, or give a column for each."
        )
    scored = usual if positive is None else positive
    if scored is None:
        raise InputError(
            f"It is not clear which of {listing(names)} the score is for. Give the policy a "
            "`pos_label=`, or give a column for each class."
        )
    return scored


def label_members(
    policy: BasePolicy, scores: Array, scored: Sequence[Label] | None, is_probability: bool
) -> list[tuple[BasePolicy, ModelOutputs]]:
    """The binary policy and the scores of each label of a multilabel task."""
    names = tuple(scored or _classes_by_position(policy, scores.shape[1]))
    check_classes(policy, names)
    _check_width(scores, names)
    unknown = np.broadcast_to(np.int8(0), scores.shape)
    given = MultilabelPredictions(
        labels=names, truth=unknown, scores=scores, is_probability=is_probability
    )
    matched, policy = match(policy, given)
    assert isinstance(matched, MultilabelPredictions)
    return list(zip(policy.for_each_label(names), matched.members, strict=True))
