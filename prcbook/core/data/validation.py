"""Validate raw columns and build `Predictions`."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from prcbook._utils.errors import InputError, listing, quote
from prcbook._utils.types import Array, Label
from prcbook.core.data import classes, numbers
from prcbook.core.data.labels import Coded, code_type, factorize, recode, spelled_like
from prcbook.core.data.model_outputs import scores_of_two
from prcbook.core.data.origin import Origin
from prcbook.core.data.predictions import RowPredictions

_MOST_PAIRS = 8


def build_predictions(
    y_true: Any,
    y_score: Any = None,
    *,
    y_pred: Any = None,
    top_score: Any = None,
    score_names: Sequence[Any] | None = None,
    labels: Sequence[Any] | None = None,
    pos_label: Any = None,
    sample_weight: Any = None,
    counts: Any = None,
    data: Any = None,
    origin: Origin | None = None,
    notes: Sequence[str] = (),
) -> RowPredictions:
    """Validate a binary or multiclass task. `score_names` are the classes of the score columns.

    A missing value in `y_pred` is no answer. A `top_score` cannot rank those, so it is left out.

    >>> build_predictions(["no", "yes"], [0.2, 0.9]).pos_label
    'yes'
    """
    origin = origin or Origin()
    _check_roles(y_score, y_pred, top_score)
    truth = factorize(y_true, origin.what("truth"))
    rows = len(truth)
    if rows == 0:
        raise InputError(f"{origin.what('truth')} has no rows. Give at least one item.")
    scores = None if y_score is None else _as_scores(y_score, rows, origin)
    confirmed = labels is not None or (
        scores is not None and scores.ndim == 2 and len(truth.values) <= scores.shape[1]
    )
    classes.check_column(truth, "truth", origin, confirmed)
    pred = None if y_pred is None else _as_pred(y_pred, truth, origin, confirmed)
    seen = list(dict.fromkeys([*truth.values, *(pred.values if pred else ())]))

    listed = None if labels is None else classes.declared_labels(labels, seen, "`labels=`")
    named = None
    if score_names is not None:
        named = classes.declared_labels(score_names, seen, "The list of score columns")
        named = classes.match_case(named, listed or seen)
    sides = {"truth": truth} if pred is None else {"truth": truth, "pred": pred}
    locate = partial(classes.locate_rarest, sides, origin)
    remarks = [*notes, *classes.check_spellings(seen, listed or named or (), locate)]
    order = _class_order(seen, listed, named, scores, pos_label)
    truth_codes = _codes(truth, order, "truth", origin, listed is not None)
    pred_codes = None if pred is None else _codes(pred, order, "pred", origin, listed is not None)

    pos = (
        classes.infer_positive(order)
        if pos_label is None
        else classes.find_positive(pos_label, order)
    )
    score_class, is_probability, top = None, True, None
    if scores is not None:
        is_probability = numbers.are_probabilities(scores, "score", origin)
        if scores.ndim == 2:
            scores = _in_class_order(scores, order, named)
        else:
            score_class = _lone_score_class(order, named, pos, origin)
            pos = score_class if pos is None else pos
            if numbers.has_two_values(scores):
                remarks.append(
                    "The scores have two values only, so curves and areas say little. If they are "
                    "predicted classes, give them as such."
                )
    if top_score is not None and pred_codes is not None and pred_codes.max() < len(order):
        top = numbers.as_column(top_score, rows, "top_score", origin)
        is_probability = numbers.are_probabilities(top, "top_score", origin)
        if len(order) == 2 and is_probability:
            scores = scores_of_two(pred_codes, top)

    if data is not None:
        numbers.check_length(data, rows, "data", origin)
    weights, repeats = numbers.as_weights(sample_weight, counts, rows, origin)
    return RowPredictions(
        labels=tuple(order),
        pos=pos,
        truth=truth_codes,
        scores=scores,
        score_class=score_class,
        pred=pred_codes,
        top=top,
        is_probability=is_probability,
        sample_weight=weights,
        counts=repeats,
        data=data,
        origin=origin,
        notes=tuple(remarks),
    )


def _check_roles(y_score: Any, y_pred: Any, top_score: Any) -> None:
    if top_score is not None and y_pred is None:
        raise InputError("`top_score=` is the confidence in a predicted class. Give `y_pred=` too.")
    if y_score is None and y_pred is None:
        raise InputError("There is nothing to evaluate. Give `y_score=`, or classes as `y_pred=`.")
    if top_score is not None and y_score is not None:
        raise InputError(
            "Give `y_score=` or `top_score=`, not both: the scores hold the top score."
        )


def _as_scores(y_score: Any, rows: int, origin: Origin) -> Array:
    scores = numbers.as_numbers(y_score, "score", origin)
    numbers.check_length(scores, rows, "score", origin)
    return scores[:, 0] if scores.ndim == 2 and scores.shape[1] == 1 else scores


def _as_pred(y_pred: Any, truth: Coded, origin: Origin, confirmed: bool) -> Coded:
    pred = factorize(y_pred, origin.what("pred"))
    numbers.check_length(pred, len(truth), "pred", origin)
    answered = pred if pred.codes.min() >= 0 else Coded(pred.codes[pred.codes >= 0], pred.values)
    if len(answered):
        classes.check_column(answered, "pred", origin, confirmed)
    both = f"{origin.what('truth')} and {origin.what('pred')}"
    fix = "Convert them to one type, or use `rename_pred=` or `no_answer=`."
    classes.check_one_type([*truth.values, *pred.values], f"{both} mix", fix)
    if min(len(truth.values), len(pred.values)) > 1 and set(truth.values).isdisjoint(pred.values):
        classes.check_spellings([*truth.values, *pred.values], ())
        if not confirmed:
            raise InputError(
                f"{both} have no class in common: {listing(truth.values, 4)} against "
                f"{listing(pred.values, 4)}. {_renaming(truth.values, pred.values)}. If they are "
                "all different classes, list them in `labels=`."
            )
    return pred


def _renaming(true: Sequence[Label], given: Sequence[Label]) -> str:
    """Hugging Face calls class 0 LABEL_0, and fastText calls a class __label__<name>."""
    for own, other in ((given, true), (true, given)):
        pairs = {str(x): re.sub(r"(?i)^_*(label|class)_+", "", str(x)) for x in own}
        if len(pairs) <= _MOST_PAIRS and set(pairs.values()) & set(map(str, other)):
            renamed = {old: spelled_like(new, other) for old, new in sorted(pairs.items())}
            return f"If they are the same classes, give `rename={renamed}`"
    return "Map one side's names to the other's with `rename=`"


def _class_order(
    seen: list[Label],
    listed: list[Label] | None,
    named: list[Label] | None,
    scores: Array | None,
    pos_label: Any,
) -> list[Label]:
    if listed is not None:
        if len(listed) < 2:
            raise InputError(f"`labels=` has {len(listed)} class. List at least two.")
        return listed
    if named is not None and len(named) > 1:
        return named
    if len(seen) > 1:
        return classes.declared_labels(sorted(seen), seen, "The data")
    hint = pos_label if pos_label is not None else named[0] if named else None
    pair = classes.complete_pair(seen[0], None if hint is None else spelled_like(hint, seen))
    if scores is not None and scores.ndim == 2 and classes.infer_positive(pair) is None:
        raise InputError(
            f"Only the class {quote(seen[0])} occurs, so the score columns cannot be told apart. "
            "Name their classes, in order, in `labels=`."
        )
    return pair


def _codes(column: Coded, order: list[Label], role: str, origin: Origin, listed: bool) -> Array:
    places = {label: index for index, label in enumerate(order)}
    unknown = [code for code, label in enumerate(column.values) if label not in places]
    if unknown:
        row = int(np.isin(column.codes, unknown).argmax())
        fix = (
            f"is not in `labels=` ({listing(order)}). Add it there"
            if listed
            else f"has no score column (they are {listing(order)}). Add its column, name the "
            "columns' classes in `labels=`"
        )
        other = "`no_answer=` if it is no answer" if role == "pred" else "`ignore=` to leave it out"
        raise InputError(
            f"{origin.what(role)} has {quote(column.values[column.codes[row]])} at "
            f"{origin.where(row)}, which {fix}, correct the label, or name it in {other}."
        )
    mapping = [places[label] for label in column.values]
    if column.codes.min() < 0:
        return np.array([*mapping, len(order)], code_type(len(order)))[column.codes]
    return recode(column.codes, mapping, len(order))


def _in_class_order(scores: Array, order: list[Label], named: list[Label] | None) -> Array:
    if scores.shape[1] != len(order):
        raise InputError(
            f"There are {scores.shape[1]} score columns but {len(order)} classes: "
            f"{listing(order)}. List the class of each column, in order, in `labels=`."
        )
    if named is None or named == order:
        return scores
    if set(named) != set(order):
        raise InputError(
            f"The score columns are named {listing(named)}, but `labels=` has {listing(order)}. "
            "Use the same classes in both."
        )
    places = {label: index for index, label in enumerate(named)}
    return scores[:, [places[label] for label in order]]


def _lone_score_class(
    order: list[Label], named: list[Label] | None, pos: int | None, origin: Origin
) -> int:
    what = origin.what("score")
    if len(order) != 2:
        raise InputError(
            f"{what} is one score for each item, but there are {len(order):,} classes: "
            f"{listing(order)}. Give a score for each class, or predicted classes as `y_pred=` "
            "with their confidence as `top_score=`. Answers that are no class go in `no_answer=`."
        )
    if named:
        if named[0] not in order:
            raise InputError(
                f"{what} scores the class {quote(named[0])}, but the classes are "
                f"{listing(order)}. Rename the column or correct the labels."
            )
        return order.index(named[0])
    if pos is None:
        raise InputError(
            f"It is not clear which class {what} scores: {quote(order[0])} or {quote(order[1])}. "
            "Name it with `pos_label=`."
        )
    return pos
