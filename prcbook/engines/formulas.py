"""Decisions and losses as Narwhals expressions, each the twin of a NumPy one in the core.

They read the columns truth, pred, top and s0, s1 and so on, and those that `with_decisions` adds.
Scores are float64 here; float32 ones are rounded back wherever NumPy would round them.
"""

import math
from collections.abc import Sequence
from typing import Any

import narwhals as nw
import numpy as np

from prcbook._utils.errors import MissingInputError
from prcbook._utils.limits import ROW_SUM_SLACK
from prcbook.core.data.losses import EPSILON
from prcbook.core.data.model_outputs import DEFAULT_THRESHOLD, Decider, OutputSpec
from prcbook.core.policy.policies import Abstain, Band, MinScore, Threshold, spread
from prcbook.core.tally.tally import in_type_of
from prcbook.engines.opening import Frame, fenced, lookup

TRUTH, DECIDED, TOP = nw.col("truth"), nw.col("decided"), nw.col("top")
_FEW_COLUMNS = 8


def code(index: int) -> nw.Expr:
    return nw.lit(index, nw.Int32)


def score_columns(model: OutputSpec) -> list[str]:
    """The columns that hold scores: none, one, or one for each class."""
    if not model.has_scores:
        return []
    return [f"s{k}" for k in range(len(model.labels) if model.score_ndim == 2 else 1)]


def total(terms: Sequence[nw.Expr]) -> nw.Expr:
    """A sum as a balanced tree, since engines limit how deep an expression may nest."""
    half = len(terms) // 2
    return total(terms[:half]) + total(terms[half:]) if half else terms[0]


def any_of(terms: Sequence[nw.Expr]) -> nw.Expr:
    """Whether any holds, as a balanced tree too."""
    half = len(terms) // 2
    return any_of(terms[:half]) | any_of(terms[half:]) if half else terms[0]


def passed(value: nw.Expr, edges: Sequence[float]) -> nw.Expr:
    """How many of some edges a value reaches."""
    return total([code(0), *((value >= edge).cast(nw.Int32) for edge in edges)])


def row_extremes(columns: Sequence[str]) -> dict[str, nw.Expr]:
    """The lowest and the highest value of some columns in each row."""
    twice = [*columns, columns[0]]  # Spark's least and greatest refuse a lone column.
    return {"low": nw.min_horizontal(*twice), "high": nw.max_horizontal(*twice)}


def complement(probability: nw.Expr, dtype: np.dtype[Any] | None) -> nw.Expr:
    """1 - p, rounded as the scores' own type would round it."""
    rest = 1.0 - probability
    return rest.cast(nw.Float32).cast(nw.Float64) if dtype == np.float32 else rest


def rounded(frame: Frame, model: OutputSpec) -> Frame:
    """With the scores rounded to float32."""
    names = score_columns(model) if not model.has_top else ["top"]
    frame = frame.with_columns(nw.col(*names).cast(nw.Float32).cast(nw.Float64))
    return frame if not model.has_top or not model.has_scores else with_both(frame, np.float32)


def with_both(frame: Frame, dtype: Any) -> Frame:
    """Add both classes' probabilities, from the predicted class and the confidence in it."""
    rest = complement(TOP, np.dtype(dtype))
    pair = {f"s{k}": nw.when(nw.col("pred") == k).then(TOP).otherwise(rest) for k in (0, 1)}
    return frame.with_columns(**pair)


def class_score(model: OutputSpec, index: int) -> nw.Expr:
    if model.score_ndim == 2:
        return nw.col(f"s{index}")
    lone = nw.col("s0")
    if index == model.score_class:
        return lone
    return complement(lone, model.score_type) if model.is_probability else 0.0 - lone


def score_of(model: OutputSpec, classes: nw.Expr) -> nw.Expr:
    """Each row's score for a class of its own."""
    last = len(model.labels) - 1
    found = [nw.when(classes == k).then(class_score(model, k)) for k in range(last)]
    return nw.coalesce(*found, class_score(model, last))


def with_weights(frame: Frame, importance: nw.Expr) -> Frame:
    """Add what each row adds to a sum (weight) and to a variance (squared)."""
    weight = importance * nw.col("items")
    return frame.with_columns(importance=importance, weight=weight, squared=weight * importance)


def with_decisions(frame: Frame, model: OutputSpec) -> Frame:
    """Add the model's own class, -1 if it has none, and its confidence if it has one."""
    if not model.has_decisions:
        return frame.with_columns(decided=code(-1))
    frame = _for_all_scores(frame, model)
    if model.abstains and model.has_top_score:
        frame = with_decisions(frame, model.without_pred())
        is_blank = nw.col("pred") == len(model.labels)
        frame = frame.with_columns(
            decided=nw.when(is_blank).then(DECIDED).otherwise(nw.col("pred"))
        )
    elif model.has_pred:
        frame = frame.with_columns(decided=nw.col("pred"))
    elif model.pos is not None and model.is_probability:
        first, second = model.ties
        flagged = class_score(model, first) >= DEFAULT_THRESHOLD
        frame = frame.with_columns(decided=_either(flagged, first, second))
    else:
        columns = score_columns(model)
        firsts = [nw.when(nw.col(columns[k]) == TOP).then(code(k)) for k in model.ties]
        frame = frame.with_columns(top=nw.max_horizontal(*columns))
        return frame.with_columns(decided=nw.coalesce(*firsts))
    if not model.has_top and model.has_top_score:
        return frame.with_columns(top=score_of(model, DECIDED))
    return frame


def may_be_overruled(model: OutputSpec) -> bool:
    """Whether a predicted class was given beside scores that could decide otherwise."""
    return model.has_pred and not model.has_top and model.has_top_score


def given(frame: Frame, model: OutputSpec, policy: Decider) -> nw.Expr:
    """Each row's class under a policy, or the number of classes for no answer."""
    unanswered = len(model.labels)
    if type(policy) is Abstain:
        return code(unanswered)
    if type(policy) is MinScore:
        cuts = spread(policy.min_score, model.labels)
        lowest = {k: _cut(model, cut) for k, cut in enumerate(cuts) if cut is not None}
        shared = len(lowest) == len(cuts) and len(set(lowest.values())) == 1
        bar = lowest[0] if shared else lookup(frame, "decided", lowest, math.inf)
        return nw.when(bar <= TOP).then(DECIDED).otherwise(code(unanswered))
    if type(policy) is not Threshold and type(policy) is not Band:
        raise MissingInputError(f"The policy {type(policy).__name__} needs the rows.")
    positive, policy = model.positive(), policy.oriented
    score = class_score(model, positive)
    if isinstance(policy, Threshold):
        return _either(score >= _cut(model, policy.threshold), positive, 1 - positive)
    lower, upper = _cut(model, policy.lower), _cut(model, policy.upper)
    below = score <= lower if policy.include_lower else score < lower
    otherwise = _either(below, 1 - positive, unanswered)
    return nw.when(score >= upper).then(code(positive)).otherwise(otherwise)


def with_losses(frame: Frame, model: OutputSpec, overshoot: bool) -> Frame:
    """Add each row's log_loss and brier, and whether its scores fail to add up to 1 (off).

    `overshoot` says that some scores lie just outside [0, 1].
    """
    columns = score_columns(model)
    scores, own = [nw.col(name) for name in columns], nw.col("own")
    off = (total(scores) - 1.0).abs() > ROW_SUM_SLACK
    frame = frame.with_columns(off=off if len(columns) > 1 else nw.lit(False))
    if overshoot:
        frame = frame.with_columns(*(score.clip(0.0, 1.0) for score in scores))
    brier = _square(1.0 - own)
    if len(columns) == 1:
        is_scored = is_truly(model.score_class)
        frame = frame.with_columns(
            own=nw.when(is_scored).then(scores[0]).otherwise(1.0 - scores[0])
        )
    else:
        frame = frame.with_columns(own=score_of(model, TRUTH))
        others = total([_square(score) for score in scores]) - _square(own)
        # Two classes share one error, so it is counted once.
        brier = (brier + others) * (0.5 if len(columns) == 2 else 1.0)
    return frame.with_columns(log_loss=0.0 - own.clip(EPSILON, 1 - EPSILON).log(), brier=brier)


def with_rank(frame: Frame, model: OutputSpec) -> Frame:
    """Add how many classes come before the true one, with ties broken as decisions break them."""
    order = list(range(len(model.labels)))
    if model.pos == 1 and model.is_probability:
        order.reverse()
    place = TRUTH if order[0] == 0 else 1 - TRUTH
    own = nw.col("own")
    ahead = [
        ((class_score(model, k) > own) | ((class_score(model, k) == own) & (place > at)))
        for at, k in enumerate(order)
    ]
    frame = _for_all_scores(frame, model).with_columns(own=score_of(model, TRUTH))
    return frame.with_columns(rank=total([one.cast(nw.Int32) for one in ahead]))


def _for_all_scores(frame: Frame, model: OutputSpec) -> Frame:
    return fenced(frame) if len(score_columns(model)) > _FEW_COLUMNS else frame


def _either(condition: nw.Expr, then: int, otherwise: int) -> nw.Expr:
    return nw.when(condition).then(code(then)).otherwise(code(otherwise))


def is_truly(index: int | None) -> nw.Expr:
    """Whether a row's true class is the one at this position."""
    return TRUTH == index  # noqa: SIM300 (with the number first, the type would be bool)


def _square(value: nw.Expr) -> nw.Expr:
    return value * value


def _cut(model: OutputSpec, cut: object) -> float:
    assert isinstance(cut, float)
    return float(in_type_of(cut, np.empty(0, model.score_type)))
