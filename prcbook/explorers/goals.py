"""Repeating the page's search with Python's choosers, which try every score."""

from typing import Any, NamedTuple

from prcbook._utils.errors import InputError
from prcbook.choosing.choice import Choice
from prcbook.choosing.choosers import choose_band, choose_min_score, choose_threshold
from prcbook.core.policy.policies import MinScore, Policy, Threshold
from prcbook.core.policy.target import Target
from prcbook.explorers.payload import goals_of
from prcbook.explorers.rules import Rule, joined, policy_of, rule_of
from prcbook.explorers.state import State, costs_of


class Refined(NamedTuple):
    """A policy, and the target that it was found for: that of one `label`, or of the whole."""

    policy: Policy
    target: Target | None = None
    label: int | None = None


def refined(state: State, rule: Rule) -> Refined | None:
    """The exact policy for the goal that the page attached to a rule; None if it has none."""
    payload, goal = state.payload, dict(rule["goal"])
    if "typed" in goal:
        return Refined(policy_of(goal["typed"], payload.labels).bound_to(payload.predictions))
    everywhere = goal.pop("everywhere", False)
    if payload.kind != "multilabel":
        policy = _chosen(state, payload.predictions, rule, goal)
        return None if policy is None else Refined(policy, policy.target)
    members: list[Any] = [member.policy for member in state.decisions.members]
    target, label = None, None if everywhere else state.view["label"]
    for index in range(payload.size) if label is None else [label]:
        if own := _chosen(state, payload.member(index), rule_of(members[index], ()), goal):
            members[index], target = own, own.target
    return Refined(joined(members, payload.labels).bound_to(payload.predictions), target, label)


def _chosen(state: State, predictions: Any, rule: Rule, goal: dict[str, Any]) -> Policy | None:
    is_minimum = rule["kind"] == "min_score"
    if "cut" in goal:
        return (MinScore if is_minimum else Threshold)(goal["cut"]).bound_to(predictions)
    keywords = dict(goal)
    for key, name in goals_of(rule["kind"]).items():
        if key != name and (budget := keywords.pop(key, None)):
            keywords[name] = (float if budget["isShare"] else int)(budget["level"])
    if (aim := keywords.pop("aim", None)) == "cost":
        keywords["costs"] = costs_of(state.view["costs"], not is_minimum)
    elif aim is not None:
        figures = state.payload.figures
        query = (figures.all if is_minimum else figures.one).get(aim)
        if query is None:
            return None
        keywords["maximize"] = query.key if query.average and not is_minimum else query.metric
        if is_minimum:
            keywords["average"] = query.average
    choose: Any = choose_band if rule["kind"] == "band" else choose_threshold
    if is_minimum:
        choose, keywords["per_class"] = choose_min_score, isinstance(rule["upper"], list)
    try:
        choice: Choice = choose(predictions, **keywords)
    except InputError:
        return None  # The choosers have no such search, so the page's own answer stands.
    return choice.policy if choice.reached else None
