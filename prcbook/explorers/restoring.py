"""The line of Python that sets a new explorer as an earlier one was left."""

import math
from collections.abc import Mapping
from typing import Any

from prcbook.core.policy.policies import Band, Policy
from prcbook.explorers.state import State, View, costs_of


def restoring_line(state: State, home: View, name: str) -> str:
    """`home` is the view that the user's code set. js/panels/notice.js has the same."""
    policy, view = state.decisions.policy, state.view
    assert policy is not None
    settings = [f"policy = {policy_call(policy, state.payload.carried(state.payload.predictions))}"]
    if view["costs"] or home["costs"]:
        costs = costs_of(view["costs"], state.payload.kind != "multiclass")
        settings.append(f"costs = {costs and f'pb.{costs!r}'}")
    if view["prevalence"] or home["prevalence"]:
        settings.append(f"prevalence = {view['prevalence']}")
    return "; ".join(f"{name}.{setting}" for setting in settings)


def policy_call(policy: Policy, carried: Mapping[str, Any]) -> str:
    given = [
        f"{name}={_spelled(value)}" if isinstance(policy, Band) else _spelled(value)
        for name, value in policy.rule.items()
        if value is not False
    ]
    return f"pb.{type(policy).__name__}({', '.join(filter(None, [*given, carried['python']]))})"


def _spelled(value: Any) -> str:
    if isinstance(value, Mapping):
        return f"{{{', '.join(f'{label!r}: {_spelled(cut)}' for label, cut in value.items())}}}"
    return f'float("{value}")' if value in (math.inf, -math.inf) else repr(value)
