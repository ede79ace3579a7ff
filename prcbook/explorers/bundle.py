"""An explorer as a notebook output that needs no kernel, for a report that is composed."""

from dataclasses import replace
from typing import Any

from prcbook._utils.errors import InputError
from prcbook.choosing.costs import Costs
from prcbook.choosing.saved_costs import saved_costs
from prcbook.core.data.multilabel import AnyPredictions
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.policies import Policy
from prcbook.core.policy.target import Target
from prcbook.explorers.fallback import fallback
from prcbook.explorers.guarantees import guarantee_of
from prcbook.explorers.outputs import FORMAT, MIME_TYPE
from prcbook.explorers.payload import Payload, kind_of
from prcbook.explorers.rules import anchor_of
from prcbook.explorers.state import State, opening_view

NOT_BY_ITEM = "These costs differ by item. An explorer holds counts, so it cannot price by item."


def is_by_item(costs: Costs | None) -> bool:
    return isinstance(costs, Costs) and bool(costs.by_item)


def can_explore(decisions: Decisions) -> bool:
    """False without scores, and for too many classes."""
    try:
        kind_of(decisions)
    except InputError:
        return False
    return True


def with_classes(policy: Policy, predictions: AnyPredictions) -> Policy:
    """A bare rule leaves the explorer with the meaning that it has there."""
    # The explorer's costs are a setting of their own, which may change while the policy stays.
    policy = policy if policy.costs is None else replace(policy, costs=None)
    return policy.made_for(predictions) if policy.labels is None else policy


def opening_state(
    decisions: Decisions,
    metrics: Any,
    costs: Costs | None,
    terms: str = "standard",
    by: Any = None,
) -> State:
    payload = Payload(decisions, metrics, terms, by)
    if costs is None and decisions.policy is not None:
        costs = saved_costs(decisions.policy)
    if is_by_item(costs):
        payload.cautions.append(f"{NOT_BY_ITEM} Type one price for each outcome to see a total.")
    policy = with_classes(decisions.policy or payload.opening_policy(), decisions.predictions)
    if policy is not decisions.policy:
        decisions = Decisions(decisions.predictions, policy)
    return State(payload, decisions, opening_view(payload, costs))


def guaranteed_anchor(
    state: State, target: Target | None, label: int | None = None
) -> dict[str, Any]:
    """The anchor of a policy, with the cuts that guarantee a target."""
    guarantee = guarantee_of(state.payload, state.decisions, target, label)
    return {**anchor_of(state.payload, state.decisions), "guarantee": guarantee}


def page_state(state: State, embed_rows: bool | int) -> dict[str, Any]:
    """The traits of the widget's model."""
    assert state.decisions.policy is not None
    anchor = guaranteed_anchor(state, state.decisions.policy.target)
    # The first anchor is sent four times, so the bulk of it goes with the data, which is packed.
    anchors = anchor, (anchor["guarantee"] or {}).get("best")
    pinned = [own.pop("slices") for own in anchors if own and state.payload.slices]
    return {
        "_data": state.payload.packed(state.decisions, embed_rows, pinned),
        "_anchor": anchor,
        "_home": {"anchor": anchor, "view": {"costs": state.view["costs"], "prevalence": None}},
        "_rule": anchor["rule"],
        "_view": state.view,
        "_computed": state.computed(),
        "_moving": False,
    }


def static_bundle(
    decisions: Decisions,
    *,
    metrics: Any = None,
    costs: Costs | None = None,
    embed_rows: bool | int = False,
    terms: str = "standard",
    fallback_html: str | None = None,
    by: Any = None,
) -> dict[str, Any]:
    """The mime bundle of an explorer that comes alive in exported HTML.

    Elsewhere it shows `fallback_html`, or else the explorer's own still picture.
    """
    state = opening_state(decisions, metrics, costs, terms, by)
    return {
        MIME_TYPE: {"format": FORMAT, "state": page_state(state, embed_rows)},
        "text/html": fallback(state) if fallback_html is None else fallback_html,
        "text/plain": f"Explorer({state.decisions.policy!r})",
    }
