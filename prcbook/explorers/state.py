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
from prcbook.explorers.formulas import of_positive
from prcbook.explorers.intervals import bounds_of, lacking, queries_of
from prcbook.explorers.payload import Payload
from prcbook.explorers.rules import policy_of, rule_of
from prcbook.explorers.subsets import Subset
from prcbook.explorers.tracing import to_json_number

View = dict[str, Any]


def opening_view(payload: Payload, costs: Costs | None) -> View:
    """The page's own settings, which js/state/session.js reads and changes."""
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
    """The counts to expect if each true class were so many times as common."""

    factors: tuple[float, ...] = (1.0, 1.0)

    @cached_property
    def confusion(self) -> Confusion:
        assert isinstance(self.predictions, Predictions)
        actual = self.predictions.confusion(self.policy)
        table = actual.table * np.array(self.factors)[:, None]
        return Confusion.of(actual.labels, table, actual.withheld)


@dataclass(frozen=True, eq=False)
class State:
    payload: Payload
    decisions: Decisions
    view: View

    @property
    def subset(self) -> Subset:
        """The slice that is picked, or all items."""
        return self.payload.subset(self.view.get("slice"))

    @cached_property
    def in_slice(self) -> Decisions:
        """The decisions on the items that are on show."""
        is_whole = self.subset is self.payload.whole
        return (
            self.decisions
            if is_whole
            else Decisions(self.subset.predictions, self.decisions.policy)
        )

    def for_each_subset(self) -> list["State"]:
        """This state with all items on show, and with each slice."""
        slices = (None, *range(len(self.payload.slices)))
        return [replace(self, view={**self.view, "slice": index}) for index in slices]

    @cached_property
    def member(self) -> Decisions | None:
        """The one class against the rest that is on show, if any is."""
        payload, label, prevalence = self.payload, self.view["label"], self.view["prevalence"]
        whole = self.in_slice
        if payload.kind == "binary" and prevalence is not None:
            support, positive = payload.predictions.support, payload.predictions.pos
            shares = np.where(np.arange(2) == positive, prevalence, 1 - prevalence)
            factors = tuple(shares * support.sum() / support)
            return _AtPrevalence(whole.predictions, whole.policy, factors)
        if payload.kind == "binary":
            return whole
        if payload.kind == "multilabel" or label is None:
            return None if label is None else whole.members[label]
        opening = {"kind": "threshold", "upper": payload.class_counts[label]["opening"]}
        return Decisions(self.subset.member(label), policy_of(self.view.get("side") or opening, ()))

    @property
    def costs(self) -> Costs | None:
        """The costs of what is on show."""
        is_aside = self.payload.kind == "multiclass" and self.member is not None
        return costs_of(self.view.get("sideCosts" if is_aside else "costs"), bool(self.member))

    def of_member(self, query: Query) -> Query:
        """A query about the positive class, wherever that stands among the member's labels."""
        assert self.member is not None
        return of_positive(query, self.member.predictions)

    def intervals(self) -> dict[str, Any]:
        """Those of the figures on show that the page can only approximate."""
        figures, predictions, found = self.payload.figures, self.payload.predictions, {}
        judged = {"all": self.in_slice} if self.payload.kind != "binary" else {}
        if self.member is not None and self.view["prevalence"] is None:
            judged["one"] = self.member
        for scope, decisions in judged.items():
            if keys := lacking(figures, scope, predictions):
                queries = queries_of(figures, scope, keys, decisions.predictions)
                found[scope] = bounds_of(decisions, queries)
        return found

    def computed(self) -> dict[str, Any]:
        """The figures that the page cannot compute, with the state that they belong to."""
        figures = self.payload.figures
        found = {
            "all": {key: measure(self.in_slice, q) for key, q in figures.untraced("all").items()}
        }
        if (member := self.member) is not None:
            one = figures.untraced("one")
            found["one"] = {key: measure(member, self.of_member(one[key])) for key in one}
        intervals = [own.intervals() for own in self.for_each_subset()]
        if not any([*found.values(), *intervals]):
            return {}
        assert self.decisions.policy is not None
        return {
            "rule": rule_of(self.decisions.policy, self.payload.labels),
            "view": {
                name: self.view.get(name) for name in ("label", "prevalence", "side", "slice")
            },
            "intervals": intervals,
            **{
                scope: {key: to_json_number(own.value) for key, own in measured.items()}
                for scope, measured in found.items()
            },
        }
