"""Policies as js/state/rule.js holds them, and the counts at cuts between the stops."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from prcbook._utils.types import Label
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.policies import Abstain, Band, Cut, MinScore, Policy, Threshold, spread
from prcbook.core.policy.policy_files import policy_to_json
from prcbook.explorers.payload import Payload
from prcbook.explorers.stops import tidy
from prcbook.explorers.subsets import Subset
from prcbook.explorers.tracing import to_json_number

Rule = dict[str, Any]


def rule_of(policy: Policy, labels: Sequence[Label]) -> Rule:
    """A policy with each dict as a list in the order of the labels.

    >>> rule_of(MinScore({"b": None, "a": 0.7}), "ab")
    {'kind': 'min_score', 'upper': [0.7, None]}
    """

    def end(cut: Cut) -> Any:
        if not isinstance(cut, Mapping):
            return to_json_number(cut)
        return [None if own is None else to_json_number(own) for own in spread(cut, labels)]

    policy = policy.oriented
    if isinstance(policy, Band):
        ends = {"upper": end(policy.upper), "lower": end(policy.lower)}
        return {"kind": "band", **ends, "closed": policy.include_lower}
    if isinstance(policy, Threshold):
        return {"kind": "threshold", "upper": end(policy.threshold)}
    if isinstance(policy, MinScore):
        return {"kind": "min_score", "upper": end(policy.min_score)}
    return {"kind": "abstain"}


def policy_of(rule: Rule, labels: Sequence[Label]) -> Policy:
    """The reverse of `rule_of`."""

    def cut(end: Any) -> Cut:
        if not isinstance(end, list):
            return float(end)
        return dict(zip(labels, (None if own is None else float(own) for own in end), strict=True))

    if rule["kind"] == "band":
        return Band(cut(rule["lower"]), cut(rule["upper"]), rule["closed"])
    if rule["kind"] == "abstain":
        return Abstain()
    return (Threshold if rule["kind"] == "threshold" else MinScore)(cut(rule["upper"]))


def joined(members: Sequence[Any], labels: Sequence[Label]) -> Policy:
    """One policy from that of each label. It is a band if any of theirs is."""
    bands = [member for member in members if isinstance(member, Band)]

    def cuts(end: str) -> dict[Any, float | None]:
        own = (member.rule.get(end, member.rule.get("threshold")) for member in members)
        return dict(zip(labels, own, strict=True))

    if not bands:
        return Threshold(cuts("threshold"))
    return Band(cuts("lower"), cuts("upper"), any(band.include_lower for band in bands))


def anchor_of(payload: Payload, decisions: Decisions) -> dict[str, Any]:
    """A policy from Python with all that the page needs to show it exactly where it is."""
    policy = decisions.policy
    assert policy is not None

    def pinned(subset: Subset) -> dict[str, Any]:
        own = decisions if subset is payload.whole else Decisions(subset.predictions, policy)
        if payload.kind == "multiclass":
            pins = _column_pins(payload, own)
        else:
            members = enumerate(own.members)
            pins = [pin for k, member in members for pin in _pins(payload, subset, k, member)]
        return {"pins": pins, **({"squared": pinned(subset.squared)} if subset.squared else {})}

    slices = {"slices": [pinned(subset) for subset in payload.slices]} if payload.slices else {}
    rule, text = rule_of(policy, payload.labels), policy_to_json(policy)
    return {"rule": rule, **pinned(payload.whole), **slices, "json": text}


def _pins(payload: Payload, subset: Subset, index: int, member: Decisions) -> list[dict[str, Any]]:
    assert member.policy is not None
    counted, rule = payload.class_counts[index], rule_of(member.policy, ())
    ends = {end: float(rule[end]) for end in ("upper", "lower") if end in rule}
    ends = {end: cut for end, cut in ends.items() if math.isfinite(cut)}
    if counted["exceeding"] is None:
        if ends.get("lower") == ends.get("upper"):
            ends.pop("lower", None)
        return [_from_matrix(member, end, cut, rule) for end, cut in ends.items()]
    cuts = np.array([cut for cut in ends.values() if cut not in counted["stops"]])
    if not len(cuts):
        return []
    tally = subset.tally(index)
    own = subset.own_answers(index, tally)
    pins = []
    for strictly in (False, True):
        tp, fp = map(tidy, tally.above(cuts, strictly))
        given = [None] * len(cuts) if own is None else tidy(own.above(cuts, strictly)[0])
        pins += [
            {"ladder": index, "cut": cut, "strictly": strictly, "tp": a, "fp": b, "given": c}
            for cut, a, b, c in zip(cuts.tolist(), tp, fp, given, strict=True)
        ]
    return pins


def _from_matrix(member: Decisions, end: str, cut: float, rule: Rule) -> dict[str, Any]:
    """Between the thresholds of a coarse tally, only the engine knows the counts."""
    table, positive = member.confusion.table, member.predictions.pos
    assert positive is not None
    passing = table[:, positive] + (table[:, 2] if end == "lower" else 0)
    tp, fp = tidy(passing[[positive, 1 - positive]])
    strictly = end == "lower" and rule["closed"]
    return {"ladder": 0, "cut": cut, "strictly": strictly, "tp": tp, "fp": fp}


def _column_pins(payload: Payload, decisions: Decisions) -> list[dict[str, Any]]:
    if not isinstance(decisions.policy, MinScore):
        return []
    known = {*payload.top[0].values.tolist(), None, math.inf, -math.inf}
    pins = []
    for given, cut in enumerate(spread(decisions.policy.min_score, payload.labels)):
        if cut not in known:
            column = decisions.confusion.table[:, given]
            truths = np.flatnonzero(column)
            counts = tidy(column[truths])
            pins.append({"given": given, "cut": cut, "truths": truths.tolist(), "counts": counts})
    return pins
