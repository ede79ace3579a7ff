"""Repeating the page's search with Python's choosers, which try every score."""

from typing import Any

from prcbook._utils.errors import InputError
from prcbook.choosing.choice import Choice
from prcbook.choosing.choosers import choose_band, choose_min_score, choose_threshold
from prcbook.core.policy.policies import Band, MinScore, Policy, Threshold
from prcbook.explorers.payload import goals_of
from prcbook.explorers.rules import Rule, rule_of
from prcbook.explorers.state import State, costs_of


def refined(state: State, rule: Rule) -> Policy | None:
    """The exact policy for the goal that js/goals.js attached to a rule; None if it has none."""
    payload, goal = state.payload, dict(rule["goal"])
    everywhere = goal.pop("everywhere", False)
    if payload.kind != "multilabel":
        return _chosen(state, payload.predictions, rule, goal)
    members: list[Any] = [member.policy for member in state.decisions.members]
    for index in range(payload.size) if everywhere else [state.view["label"]]:
        own = rule_of(members[index], ())
        members[index] = _chosen(state, payload.member(index), own, goal) or members[index]
    return _joined(members, payload.labels).bound_to(payload.predictions)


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


def _joined(members: list[Any], labels: Any) -> Policy:
    bands = [member for member in members if isinstance(member, Band)]

    def cuts(end: str) -> dict[Any, float | None]:
        own = (member.rule.get(end, member.rule.get("threshold")) for member in members)
        return dict(zip(labels, own, strict=True))

    if not bands:
        return Threshold(cuts("threshold"))
    return Band(cuts("lower"), cuts("upper"), any(band.include_lower for band in bands))
