"""An explorer as a notebook output that needs no kernel, for a report that is composed."""

from typing import Any

from prcbook._utils.errors import InputError
from prcbook.choosing.costs import Costs
from prcbook.core.policy.decisions import Decisions
from prcbook.explorers.fallback import still
from prcbook.explorers.outputs import FORMAT, MIME_TYPE
from prcbook.explorers.payload import Scene, kind_of
from prcbook.explorers.rules import anchor_of
from prcbook.explorers.state import State, opening_view


def can_explore(decisions: Decisions) -> bool:
    """False without scores, and for too many classes."""
    try:
        kind_of(decisions)
    except InputError:
        return False
    return True


def opening_state(decisions: Decisions, metrics: Any, costs: Costs | None) -> State:
    scene = Scene(decisions, metrics)
    if decisions.policy is None:
        policy = scene.opening_policy()
        decisions = Decisions(decisions.predictions, policy)
    return State(scene, decisions, opening_view(scene, costs))


def page_state(state: State, embed_rows: bool | int) -> dict[str, Any]:
    """The traits of the widget's model."""
    anchor = anchor_of(state.scene, state.decisions)
    return {
        "_data": state.scene.packed(state.decisions, embed_rows),
        "_anchor": anchor,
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
    fallback_html: str | None = None,
) -> dict[str, Any]:
    """The mime bundle of an explorer that comes alive in exported HTML.

    Elsewhere it shows `fallback_html`, or else the explorer's own still picture.
    """
    state = opening_state(decisions, metrics, costs)
    return {
        MIME_TYPE: {"format": FORMAT, "state": page_state(state, embed_rows)},
        "text/html": still(state) if fallback_html is None else fallback_html,
        "text/plain": f"Explorer({state.decisions.policy!r})",
    }
