"""The explorer as an ipywidgets widget."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Real
from typing import Any

import traitlets

from prcbook._utils.errors import InputError, quote
from prcbook.choosing.costs import Costs
from prcbook.choosing.saved_costs import saved_costs
from prcbook.core.data.labels import position
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.matching import match, reads_alike
from prcbook.core.policy.policies import Policy, load_policy
from prcbook.explorers import sources
from prcbook.explorers.bundle import (
    NOT_BY_ITEM,
    guaranteed_anchor,
    is_by_item,
    opening_state,
    page_state,
    with_classes,
)
from prcbook.explorers.fallback import fallback
from prcbook.explorers.goals import Refined, refined
from prcbook.explorers.live_widget import LiveWidget
from prcbook.explorers.payload import kind_of
from prcbook.explorers.restoring import restoring_line
from prcbook.explorers.rows import listed_rows
from prcbook.explorers.rules import policy_of
from prcbook.explorers.state import State, costs_of, prices_of


class Setting(traitlets.Any):
    """A trait that is shown in the page as soon as it is set, and refused if it cannot be.

    An observer would miss a policy that equals the last but has another positive class or target.
    """

    def set(self, obj: Any, value: Any) -> None:
        self.follow(obj, getattr(obj, f"_show_{self.name}")(value))

    def follow(self, obj: Any, value: Any) -> None:
        super().set(obj, value)


class Explorer(LiveWidget):
    """Thresholds to drag, with the matrix, the metrics and the curves that follow from them.

    `policy`, `label`, `prevalence` and `costs` can be read, set, observed and linked.

    >>> import prcbook as pb
    >>> explorer = pb.read(pb.datasets.toy_binary()).explore()
    >>> explorer.observe(lambda change: print(change["new"]), "policy")
    >>> explorer.policy = pb.Threshold(0.3)
    Threshold(0.3)
    """

    _css = sources.style_sheet()
    _brings_code = False
    _changing = frozenset({"_rule", "_view"})

    policy = Setting(help="The policy at which the handles stand.")
    label = Setting(help="The class that is open, or the label that is picked; or None.")
    prevalence = Setting(help="The share of positives to expect figures for, or None.")
    costs = Setting(help="The pb.Costs that were entered, or None.")

    _data = traitlets.Unicode().tag(sync=True)
    _anchor = traitlets.Dict().tag(sync=True)
    # What the user's code set, to which Reset returns.
    _home = traitlets.Dict().tag(sync=True)
    _rule = traitlets.Dict().tag(sync=True)
    _view = traitlets.Dict().tag(sync=True)
    _computed = traitlets.Dict().tag(sync=True)

    def __init__(
        self,
        decisions: Decisions,
        metrics: Any = None,
        costs: Costs | None = None,
        embed_rows: bool | int = False,
        terms: str = "standard",
        by: Any = None,
    ) -> None:
        if costs is None and decisions.policy is not None:
            costs = saved_costs(decisions.policy)
        self._is_showing = False
        self._metrics = list(metrics) if isinstance(metrics, Iterator) else metrics
        self._embed_rows, self._source = embed_rows, decisions.predictions
        self._state = opening_state(decisions, self._metrics, costs, terms, by)
        traits = page_state(self._state, embed_rows)
        # By their JSON, the policies that the page can return to with Undo or Reset.
        self._anchored = {traits["_anchor"]["json"]: self._state.decisions.policy}
        self._opening = restoring_line(self._state, traits["_home"]["view"], "")
        super().__init__(**traits)
        self._follow("policy", self._state.decisions.policy)
        self._follow("costs", None if is_by_item(costs) else costs)
        self._follow("label", self._label_in(self._view))
        self._seen = self._rule, self._anchor
        self.on_msg(self._answer)

    def __repr__(self) -> str:
        return f"Explorer({self._state.decisions.policy!r})"

    def _picture(self) -> str:
        return fallback(self._state)

    def _restoring(self, name: str) -> str | None:
        home = self._home["view"]
        is_changed = restoring_line(self._state, home, "") != self._opening
        return restoring_line(self._state, home, name) if is_changed else None

    def _watch(self) -> None:
        self._refresh()
        self.observe(self._moved, ["_rule", "_anchor", "_view", "_moving"])

    def _follow(self, name: str, value: Any) -> None:
        """Set a public trait to what the page already shows."""
        getattr(type(self), name).follow(self, value)

    # From Python to the page

    @contextmanager
    def _showing(self) -> Iterator[None]:
        self._is_showing = True
        try:
            with self.hold_sync():
                yield
                self._seen = self._rule, self._anchor
                self._computed = self._state.computed()
        finally:
            self._is_showing = False
        self._refresh()

    def _show_policy(self, policy: Policy, found: Refined | None = None) -> Policy:
        """`found` says that this is the exact answer to something typed in the page."""
        (predictions, policy), payload = match(policy, self._source), self._state.payload
        costs, policy = saved_costs(policy), with_classes(policy, predictions)
        same = reads_alike(predictions, payload.predictions)
        decisions = Decisions(payload.predictions if same else predictions, policy)
        if same and kind_of(decisions) == payload.kind:
            state, aim = (
                State(payload, decisions, self._view),
                found or Refined(policy, policy.target),
            )
            anchor = guaranteed_anchor(state, aim.target, aim.label)
            traits = {"_anchor": anchor, "_rule": anchor["rule"]}
            if found:
                anchor["refined"] = True
                if self._rule["goal"].keys() & {"cut", "typed"}:
                    # A typed cut is a move like any other, which leaves the target as it is.
                    anchor["guarantee"] = self._anchor["guarantee"]
            else:
                # Minimums that the page put aside would otherwise return over this policy.
                state = State(payload, decisions, {**self._view, "kept": None})
                traits |= {"_home": {**self._home, "anchor": anchor}, "_view": state.view}
        else:
            terms = payload.figures.wording.terms
            state = opening_state(decisions, self._metrics, None, terms, payload.by)
            traits = page_state(state, self._embed_rows)
        with self._showing():
            self._state, self._anchored[traits["_anchor"]["json"]] = state, policy
            for name, value in traits.items():
                setattr(self, name, value)
        if state.payload is not payload:
            for name in ("label", "prevalence", "costs"):
                self._follow(name, None)
        if costs is not None:
            self.costs = costs
        return policy

    def _show_view(self, **changes: Any) -> None:
        view = {**self._view, **changes}
        home = {name: changes.get(name, value) for name, value in self._home["view"].items()}
        with self._showing():
            self._state, self._view = State(self._state.payload, self._state.decisions, view), view
            self._home = {**self._home, "view": home}

    def _show_label(self, label: Any) -> Any:
        payload = self._state.payload
        if label is not None and (payload.kind == "binary" or not payload.size):
            raise InputError(
                "This explorer has no class to open: that needs more than two classes or labels, "
                "with a score for each. Leave `label` as None."
            )
        index = None
        if label is not None or payload.kind == "multilabel":
            index = position(label, payload.labels, "`label`")
        if index != self._view["label"]:
            self._show_view(label=index, side=None, cell=None)
        return self._label_in(self._view)

    def _show_prevalence(self, share: Any) -> float | None:
        payload = self._state.payload
        if share is not None:
            if payload.kind != "binary" or not payload.predictions.support.all():
                raise InputError(
                    "A prevalence needs a binary task with items of both classes. Use reweight() "
                    "for other class shares."
                )
            if not isinstance(share, Real) or not 0 < share < 1:  # type: ignore[operator]
                raise InputError(f"`prevalence` is {quote(share)}. Give a share between 0 and 1.")
            share = float(share)
        self._show_view(prevalence=share)
        return share  # type: ignore[no-any-return]

    def _show_costs(self, costs: Costs | None) -> Costs | None:
        if is_by_item(costs):
            raise InputError(f"{NOT_BY_ITEM} Price its policy with at(explorer.policy, costs=...).")
        self._show_view(costs=prices_of(self._state.payload, costs))
        return costs

    # From the page to Python

    def _moved(self, _: Any) -> None:
        """One message may change several traits, all of which are set before the first call."""
        if self._is_showing:
            return
        before, rule = self._state, self._rule
        has_moved, self._seen = (rule, self._anchor) != self._seen, (rule, self._anchor)
        decisions = self._decisions_at(rule) if has_moved else before.decisions
        self._state = State(before.payload, decisions, self._view)
        exact = refined(self._state, rule) if has_moved and "goal" in rule else None
        if exact is not None:
            self._follow("policy", self._show_policy(exact.policy, exact))
        elif has_moved:
            self._follow("policy", decisions.policy)
        if self._view != before.view:
            self._follow_view(before.view)
        if not self._moving:
            self._computed = self._state.computed()
            self._refresh()

    def _decisions_at(self, rule: dict[str, Any]) -> Decisions:
        payload = self._state.payload
        policy = policy_of(rule, payload.labels)
        if policy == policy_of(self._anchor["rule"], payload.labels):
            # The best guaranteed policy comes to the page as text alone.
            text = self._anchor["json"]
            known = self._anchored.get(text) or load_policy(json.loads(text))
            return Decisions(payload.predictions, known)
        return Decisions(payload.predictions, policy.bound_to(payload.predictions))

    def _follow_view(self, before: dict[str, Any]) -> None:
        view = self._view
        if view["costs"] != before["costs"]:
            self._follow("costs", costs_of(view["costs"], self._state.payload.kind != "multiclass"))
        self._follow("prevalence", view["prevalence"])
        self._follow("label", self._label_in(view))

    def _label_in(self, view: dict[str, Any]) -> Any:
        return None if view["label"] is None else self._state.payload.labels[view["label"]]

    def _answer(self, _: Any, question: dict[str, Any], buffers: Any) -> None:
        """List the rows of a cell. The question has its own rule, since it may overtake `_rule`."""
        payload, label, cell = self._state.payload, question["label"], question["cell"]
        subset = payload.subset(question.get("slice"))
        predictions = subset.predictions if label is None else subset.member(label)
        if label is not None and predictions.pos == 0:
            cell = [index if index == 2 else 1 - index for index in cell]
        decisions = Decisions(predictions, policy_of(question["rule"], payload.labels))
        rows = listed_rows(decisions, (cell[0], cell[1]), question["most"], label is None)
        self.send({"id": question["id"], **rows})
