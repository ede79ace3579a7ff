"""Which columns a policy's SQL reads: those that the user names, or those it was chosen on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from prcbook._utils.errors import InputError, listing, quote
from prcbook.core.policy.base_policy import BasePolicy
from prcbook.core.policy.inputs import Inputs
from prcbook.core.policy.matching import is_multilabel, known_classes, model_classes

ScoreColumns = str | Sequence[str] | Mapping[Any, str]


@dataclass(frozen=True)
class SqlColumns:
    """Score columns, with their `classes` if known. `headings` are names that may imply them."""

    scores: tuple[str, ...]
    classes: Sequence[Any] | None = None
    headings: tuple[str, ...] = ()
    pred: str | None = None
    is_top: bool = False


def sql_columns(
    policy: BasePolicy,
    score: ScoreColumns | None = None,
    pred: str | None = None,
    top_score: str | None = None,
    labels: Sequence[Any] | None = None,
) -> SqlColumns:
    inputs = policy.inputs or Inputs()
    if score is not None and top_score is not None:
        raise InputError("Give `score=` or `top_score=`, not both.")
    is_own = score is None and top_score is None
    if is_own and inputs.score_role == "top_score":
        top_score = (inputs.score_columns or ("top_score",))[0]
    own_pred = inputs.columns.get("pred", ())
    if pred is None and (inputs.needs_pred or top_score or (is_own and policy.cuts_top_score)):
        pred = own_pred[0] if own_pred else None
        # One class against the rest gets its predicted classes from the scores of all classes.
        is_derived = len(model_classes(policy)) > len(known_classes(policy))
        if pred is None and is_own and ((inputs.needs_pred and not is_derived) or top_score):
            pred = "pred"
    if top_score is not None:
        if pred is None:
            raise InputError("`top_score=` is the confidence in a predicted class. Give `pred=`.")
        return SqlColumns((top_score,), labels, pred=pred, is_top=True)
    if score is None:
        score = _own_scores(policy, inputs, labels)
    if isinstance(score, Mapping):
        return SqlColumns(_distinct(list(score.values())), list(score), pred=pred)
    names = _distinct(list(score) if isinstance(score, list | tuple) else [score])
    return SqlColumns(names, labels, names, pred)


def _own_scores(policy: BasePolicy, inputs: Inputs, labels: Sequence[Any] | None) -> ScoreColumns:
    """The columns that the policy was chosen on, or else the names that `read` recognises."""
    own, classes = inputs.score_columns, labels or model_classes(policy)
    if len(own) == 1 and inputs.score_class is None and len(classes) > 1:
        raise InputError(
            f"The policy was chosen on {quote(own[0])}, which holds a list in each row. Put the "
            f"score of each of {listing(classes)} in its own column, and name those in `score=`."
        )
    if own:
        return own
    if inputs.score_class is not None:
        return "score"
    if policy.inputs is not None or len(classes) > 2 or is_multilabel(policy):
        return {label: f"score_{label}" for label in classes}
    return "score"


def _distinct(names: list[Any]) -> tuple[str, ...]:
    if not names or not all(isinstance(name, str) for name in names):
        raise InputError("`score=` takes a column's name, a list of them, or a dict by class.")
    if len({name.lower() for name in names}) < len(names):
        raise InputError(
            f"Two of the columns {listing(names)} are the same to SQL, which ignores case. Give "
            "each class its own column in `score=`."
        )
    return tuple(names)
