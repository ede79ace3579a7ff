"""An explorer's state: its policy and the user's other settings, read as decisions."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from prcbook._utils.errors import InputError, quote
from prcbook.choosing.costs import Costs
from prcbook.core.data.predictions import Predictions
from prcbook.core.metrics.measure import measure
from prcbook.core.metrics.query import Query
from prcbook.core.policy.decisions import Decisions
from prcbook.core.tally.confusion import Confusion
from prcbook.explorers.payload import Payload
from prcbook.explorers.rules import policy_of, rule_of
from prcbook.explorers.tracing import to_json_number

View = dict[str, Any]


def opening_view(payload: Payload, costs: Costs | None) -> View:
    """The page's own settings, which js/session.js reads and changes."""
    label = 0 if payload.kind == "multilabel" else None
    return {"label": label, "prevalence": None, "cell": None, "costs": prices_of(payload, costs)}


def prices_of(payload: Payload, costs: Costs | None) -> dict[str, Any] | None:
    """Costs as the fields of the page."""
    if costs is None:
        return None
    if not isinstance(costs, Costs):
        raise InputError(f"`costs=` is {quote(costs)}. Give pb.Costs(fp=..., fn=...).")
    if costs.by_item:
        return None
    if payload.kind != "multiclass":
        return {
            name: float(price) for name, price in vars(costs.by_outcome(payload.member(0))).items()
        }
    assert isinstance(payload.predictions, Predictions)
    table = costs.table(payload.predictions).astype(float)
    right, wrong = float(table[0, 0]), float(table[0, 1])
    if (table == np.where(np.eye(len(table), dtype=bool), right, wrong)).all():
        return {"tp": right, "fp": wrong, "review": costs.review}
    return {"matrix": table.tolist(), "review": costs.review}


def costs_of(prices: dict[str, Any] | None, by_outcome: bool) -> Costs | None:
    """The reverse of `prices_of`. Unless `by_outcome`, any wrong answer has the price `fp`."""
    if not prices or not any(prices.values()):
        return None
    if by_outcome or "matrix" in prices:
        return Costs(**prices)
    return Costs(**prices, fn=prices.get("fp", 0), tn=prices.get("tp", 0))


@dataclass(frozen=True, eq=False, repr=False)
class _AtPrevalence(Decisions):
    """The counts to expect from as many items, if a given share of them were positive."""

    prevalence: float = 0.5

    @cached_property
    def confusion(self) -> Confusion:
        assert isinstance(self.predictions, Predictions)
        actual = self.predictions.confusion(self.policy)
        support = actual.table.sum(axis=1)
        shares = np.where(
            np.arange(2) == self.predictions.pos, self.prevalence, 1 - self.prevalence
        )
        table = actual.table * (shares * support.sum() / support)[:, None]
        return Confusion.of(actual.labels, table, actual.withheld)


@dataclass(frozen=True, eq=False)
class State:
    payload: Payload
    decisions: Decisions
    view: View

    @cached_property
    def member(self) -> Decisions | None:
        """The one class against the rest that is on show, if any is."""
        payload, label, prevalence = self.payload, self.view["label"], self.view["prevalence"]
        whole = self.decisions
        if payload.kind == "binary":
            is_actual = prevalence is None
            return (
                whole if is_actual else _AtPrevalence(whole.predictions, whole.policy, prevalence)
            )
        if payload.kind == "multilabel" or label is None:
            return None if label is None else whole.members[label]
        opening = {"kind": "threshold", "upper": payload.class_counts[label]["opening"]}
        return Decisions(payload.member(label), policy_of(self.view.get("side") or opening, ()))

    @property
    def costs(self) -> Costs | None:
        """The costs of what is on show."""
        is_aside = self.payload.kind == "multiclass" and self.member is not None
        return costs_of(self.view.get("sideCosts" if is_aside else "costs"), bool(self.member))

    def of_member(self, query: Query) -> Query:
        """A query about the positive class, wherever that stands among the member's labels."""
        assert self.member is not None
        return query if query.index is None else replace(query, index=self.member.predictions.pos)

    def computed(self) -> dict[str, Any]:
        """The figures that the page cannot compute, with the state that they belong to."""
        figures = self.payload.figures
        found = {
            "all": {key: measure(self.decisions, q) for key, q in figures.untraced("all").items()}
        }
        if (member := self.member) is not None:
            one = figures.untraced("one")
            found["one"] = {key: measure(member, self.of_member(one[key])) for key in one}
        if not any(found.values()):
            return {}
        assert self.decisions.policy is not None
        return {
            "rule": rule_of(self.decisions.policy, self.payload.labels),
            "view": {name: self.view.get(name) for name in ("label", "prevalence", "side")},
            **{
                scope: {key: to_json_number(own.value) for key, own in measured.items()}
                for scope, measured in found.items()
            },
        }
