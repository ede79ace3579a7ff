"""Reading a table for a saved policy: from the columns that it was chosen on."""

from collections.abc import Sequence
from dataclasses import replace

from prcbook.core.data.classes import infer_positive
from prcbook.core.data.spelling import fold
from prcbook.core.policy.inputs import are_named_after, is_rest_pair
from prcbook.core.policy.matching import lone_score_class, missing_columns, model_classes
from prcbook.reading.columns.roles import Roles
from prcbook.reading.request import Request


def with_policy_columns(request: Request, columns: Sequence[str]) -> Request:
    """The request with the columns of its policy, unless the caller named others."""
    policy = request.policy
    inputs = None if policy is None else policy.inputs
    if inputs is not None and inputs.renamed and not (request.rename or request.rename_pred):
        request = replace(request, rename_pred=dict(inputs.renamed))
    if policy is None or inputs is None or request.names("score") or request.names("top_score"):
        return request
    present = set(map(fold, columns))

    def has(names: Sequence[str]) -> bool:
        return bool(names) and present >= set(map(fold, names))

    own = inputs.score_columns
    if not has(own):
        if inputs.named:
            raise missing_columns(inputs, columns)
        return request
    named = {**request.named, inputs.score_role: tuple(own)}
    pred = inputs.columns.get("pred", ())
    if not request.names("pred") and has(pred) and not set(pred) & set(request.names("truth")):
        named["pred"] = tuple(pred)
    classes = model_classes(policy)
    has_every_class = inputs.score_role == "score" and inputs.score_class is None
    if has_every_class and request.labels is None and not are_named_after(own, classes):
        request = replace(request, labels=tuple(classes))
    return replace(request, named=named)


def with_policy_class(request: Request, roles: Roles) -> Request:
    """The request with the class of a lone score, where only its policy can say."""
    policy = request.policy
    is_lone = len(roles.score) == 1 and not (roles.score_is_vector or roles.multilabel)
    if policy is None or request.pos_label is not None or not is_lone or roles.score_classes:
        return request
    scored = lone_score_class(policy)
    if scored is None and (
        is_rest_pair(policy.labels) or infer_positive(policy.labels or ()) is None
    ):
        scored = policy.pos_label if policy.labels or policy.pos_label not in (0, 1) else None
    return replace(request, pos_label=scored)
