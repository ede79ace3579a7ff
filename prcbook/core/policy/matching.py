"""Matching a policy to data. Every route by which a policy meets scores goes through `match`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from prcbook._utils.errors import InputError, listing, quote
from prcbook._utils.types import Label
from prcbook.core.data import classes
from prcbook.core.data.direction import sign_of, with_lower_positive
from prcbook.core.data.items import ItemRows, Items
from prcbook.core.data.labels import position, spelled_like
from prcbook.core.data.model_outputs import ModelOutputs, OutputSpec
from prcbook.core.data.multilabel import AnyPredictions, MultilabelPredictions
from prcbook.core.data.names import SCORED_CLASS, key
from prcbook.core.data.origin import Origin
from prcbook.core.policy.base_policy import AnyPolicy, BasePolicy
from prcbook.core.policy.inputs import Inputs, are_named_after, is_rest_pair

Data = TypeVar("Data", ModelOutputs, AnyPredictions)

# Scores of another scale are told from probabilities once chance could not put them all in [0, 1].
_FEWEST_TO_TELL = 30
_MOST_INSIDE = 0.5
_LOWER_POLICY = "A policy for which lower is positive"


def match(policy: AnyPolicy, data: Data) -> tuple[Data, AnyPolicy]:
    """The data as the policy saw its own when it was chosen, or a refusal.

    The policy comes back as it is, unless the data is too coarse to hold its cuts.
    """
    if not isinstance(policy, BasePolicy):
        raise InputError(
            f"A policy is needed, not {type(policy).__name__}. Use pb.Threshold(0.5), pb.Band, "
            "pb.MinScore, pb.load_policy() or a chosen point's .policy."
        )
    single = singled_out(policy, data.labels)
    if single is None:
        check_classes(policy, data.labels)
    seen: Any = data
    if changes := _tie_order(policy, seen, single) | _scale(policy, seen):
        seen = seen.reinterpreted(**changes)
    if policy.lower_is_positive and (single is not None or isinstance(seen, MultilabelPredictions)):
        with_lower_positive(None, _LOWER_POLICY)
    if single is not None:
        return seen.one_vs_rest(single), policy
    if isinstance(seen, MultilabelPredictions):
        return seen, policy  # type: ignore[return-value]
    if policy.pos_label is not None:
        seen = seen.with_positive(classes.find_positive(policy.pos_label, seen.labels))
    if policy.inputs is not None and policy.inputs.needs_pred and not seen.has_pred:
        raise InputError(
            "The policy was chosen beside predicted classes that the scores alone do not give. "
            "Give them as well, with `pred=` for a table or `y_pred=` for arrays."
        )
    seen, policy = _with_one_direction(policy, seen)
    return seen, _for_coarser(policy, seen)


def _with_one_direction(policy: AnyPolicy, data: Any) -> tuple[Any, AnyPolicy]:
    """If either says that lower is positive, both do. A typed cut is in the scores' own units."""
    is_reversed = sign_of(data) < 0
    if policy.lower_is_positive and not is_reversed:
        return with_lower_positive(data, _LOWER_POLICY), policy
    if not is_reversed or policy.lower_is_positive or not policy.cuts_class_score:
        return data, policy
    if policy.inputs is not None:
        raise InputError(
            "The policy was chosen on scores where higher is positive. Leave out "
            "`lower_is_positive=`, or choose a policy on these scores."
        )
    return data, replace(policy, lower_is_positive=True)


def reads_alike(first: AnyPredictions, second: AnyPredictions) -> bool:
    """Whether two results of `match` on the same data are the same predictions."""
    parts = ["labels", "pos", "score_class", "tie_order", "is_probability", "score_type"]
    parts.append("lower_is_positive")
    return all(getattr(first, name, None) == getattr(second, name, None) for name in parts)


def check_classes(policy: BasePolicy, labels: Sequence[Label]) -> None:
    """Refuse data whose classes are not the policy's."""
    own = policy.labels
    if own is not None and {spelled_like(label, labels) for label in own} != set(labels):
        raise InputError(
            f"The policy is for the classes {listing(own)}, but the data has "
            f"{listing(labels)}. Use the policy's own model or, if some class merely does not "
            "occur, list every class in `labels=`."
        )


def is_multilabel(policy: BasePolicy) -> bool:
    """Whether a policy says by itself that it is for many labels."""
    if policy.inputs is not None:
        return not policy.inputs.tie_order
    if policy.cuts_class_score:
        by_label = any(isinstance(cut, Mapping) for cut in policy.rule.values())
        return by_label or (policy.labels is not None and policy.pos_label is None)
    return False


def known_classes(policy: BasePolicy) -> list[Label]:
    """The classes that a policy names, as its labels or in its rule."""
    by_class = next((cut for cut in policy.rule.values() if isinstance(cut, Mapping)), None)
    return list(policy.labels or by_class or ())


def model_classes(policy: BasePolicy) -> list[Label]:
    """The classes that the model scores: more than the policy's, for one against the rest."""
    ties = policy.inputs.tie_order if policy.inputs else ()
    return list(ties) if len(ties) > 2 else known_classes(policy)


def lone_score_class(policy: BasePolicy) -> Label | None:
    """The class of a score whose name and reader do not say, if the policy was chosen on one."""
    return None if policy.inputs is None else policy.inputs.score_class


def singled_out(policy: BasePolicy, labels: Sequence[Label]) -> int | None:
    """The class that a one-against-the-rest policy is about, if the data is not yet binary."""
    own = policy.labels
    if own is None or not is_rest_pair(own) or policy.pos_label != own[1] or own[0] in labels:
        return None
    label = spelled_like(own[1], labels)
    return labels.index(label) if label in labels else None


def missing_columns(inputs: Inputs, found: Sequence[str]) -> InputError:
    """The refusal of a table that lacks the columns that the user named for a policy."""
    may_be_long = len(inputs.score_columns) > 1 and SCORED_CLASS & set(map(key, map(str, found)))
    hint = " For a row for each item and class, give `scored_class=`." if may_be_long else ""
    return InputError(
        f"The policy was chosen on {listing(inputs.score_columns)}, but the columns are "
        f"{listing(found, 20)}. If the same model's scores go by another name here, give it as "
        f"`{inputs.score_role}=`.{hint}"
    )


def _tie_order(policy: BasePolicy, data: Any, single: int | None) -> dict[str, Any]:
    if not isinstance(data, OutputSpec) or data.has_pred:
        return {}
    if data.task == "binary" and not policy.cuts_top_score:
        return {}
    own: Sequence[Label] = policy.inputs.tie_order if policy.inputs else ()
    if not own and single is None and policy.pos_label is None and data.pos is None:
        own = policy.labels or ()
    order = tuple(spelled_like(label, data.labels) for label in own)
    if set(order) != set(data.labels):
        return {}
    # A binary task's own order moves with its positive class, which the policy may change.
    stays = data.task != "binary" or policy.pos_label in (None, data.pos_label)
    is_same = stays and order == tuple(data.labels[at] for at in data.ties)
    return {} if is_same else {"tie_order": order}


def _scale(policy: BasePolicy, data: Any) -> dict[str, Any]:
    """What must change for the data's numbers to mean what the policy's do."""
    inputs = policy.inputs
    if inputs is None or data.score_type is None:
        return {}
    changes: dict[str, Any] = {}
    if isinstance(data, Items):
        changes |= _columns(policy, inputs, data)
    is_lowered = getattr(data, "lower_is_positive", False)  # refused later, with that cause
    if inputs.probabilities and not data.is_probability and not is_lowered:
        low, high = data.score_range
        raise InputError(
            f"The policy was chosen on probabilities, but these scores run from {low:g} to "
            f"{high:g}. Give the model's probabilities, or choose a policy on these scores."
        )
    if data.is_probability and not inputs.probabilities:
        rows = data.n if isinstance(data, Items) else data.length
        inside = 1.0 if inputs.share_0_to_1 is None else inputs.share_0_to_1
        if rows >= _FEWEST_TO_TELL and inside <= _MOST_INSIDE:
            low, high = inputs.range
            raise InputError(
                f"The policy was chosen on scores from {low:g} to {high:g}, but these all lie "
                "between 0 and 1, as probabilities do. Give the scores on the policy's scale, or "
                "choose a policy on these."
            )
        changes["is_probability"] = False
    if np.dtype(inputs.dtype).itemsize < data.score_type.itemsize:
        changes["score_type"] = np.dtype(inputs.dtype)
    return changes


def _columns(policy: BasePolicy, inputs: Inputs, data: Any) -> dict[str, Any]:
    """Check the columns that were guessed, and settle the class of an unnamed lone score."""
    origin: Origin = data.origin
    role = "top_score" if origin.columns("top_score") is not None else "score"
    used, wanted = origin.columns(role) or (), inputs.score_columns
    if hasattr(data, "tree"):
        return {}
    if wanted and not set(wanted) <= set(used) and origin.was_guessed(role):
        table = data.data if isinstance(data, ItemRows) else None
        is_there = table is not None and set(wanted) <= set(map(str, table.columns))
        if inputs.named or is_there:
            raise InputError(
                f"The policy was chosen on {listing(wanted)}, but the scores here were read from "
                f"{listing(used)}. Name the model's own columns with `{inputs.score_role}=`."
            )
    if inputs.score_class is None or not isinstance(data, OutputSpec) or data.score_class is None:
        return {}
    if data.score_ndim != 1 or len(used) > 1 or data.lower_is_positive:
        return {}
    scored = position(inputs.score_class, data.labels)
    if scored == data.score_class or "pos_label" in origin.options:
        return {}
    if are_named_after(used, data.labels):
        return {}
    if are_named_after(wanted, data.labels):
        raise InputError(
            f"The policy was chosen on a score for {quote(inputs.score_class)}, and nothing says "
            "which class this one is for. Name that class with `pos_label=`."
        )
    return {"score_class": scored}


def _for_coarser(policy: AnyPolicy, data: OutputSpec) -> AnyPolicy:
    """With cuts that 1 - score still reaches, when it is worked out in a narrower float type."""
    inputs, dtype = policy.inputs, data.score_type
    if inputs is None or dtype is None or dtype.itemsize >= np.dtype(inputs.dtype).itemsize:
        return policy
    if data.task != "binary" or not data.is_probability:
        return policy
    is_direct = data.score_class == data.pos and not policy.cuts_top_score
    if not data.has_top and (data.score_class is None or is_direct):
        return policy

    def moved(cut: Any, pick: Any) -> Any:
        if isinstance(cut, Mapping):
            return {label: moved(own, pick) for label, own in cut.items()}
        if cut is None or not 0 < cut < 1:
            return cut
        rounded, by_complement = dtype.type(cut), 1 - dtype.type(1 - cut)
        return cut if pick(rounded, by_complement) == rounded else float(by_complement)

    rule = policy.rule
    closed = rule.pop("include_lower", False)
    cuts = {
        name: moved(cut, max if closed and name == "lower" else min) for name, cut in rule.items()
    }
    if "lower" in cuts:
        cuts["lower"] = min(cuts["lower"], cuts["upper"])
    return policy if cuts == rule else replace(policy, **cuts)
