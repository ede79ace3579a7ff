"""A comparison's explorer as an ipywidgets widget."""

from collections.abc import Mapping, Sequence
from typing import Any

import traitlets

from prcbook._utils.errors import InputError, listing, quote
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.policies import Policy
from prcbook.explorers import sources
from prcbook.explorers.live_widget import LiveWidget
from prcbook.explorers.models.disagreements import disagreements
from prcbook.explorers.models.page import FREE, Page, carried, described
from prcbook.explorers.models.picture import Pictures
from prcbook.explorers.restoring import policy_call
from prcbook.explorers.widget import Setting


class ComparisonExplorer(LiveWidget):
    """Several models on shared curves, each with a handle. Read, set or observe `policies`.

    >>> import prcbook as pb
    >>> old, new = (pb.read(pb.datasets.payments(500, model=name)) for name in ("old", "new"))
    >>> explorer = pb.compare({"old": old, "new": new}).explore()
    >>> explorer.policies = {"new": pb.Threshold(0.3)}
    >>> explorer.policies
    {'old': Threshold(0.5), 'new': Threshold(0.3)}
    """

    _css = sources.style_sheet()
    _brings_code = False
    _changing = frozenset({"_rule", "_view"})

    policies = Setting(help="The policy at which each model's handle stands, by name.")

    _data = traitlets.Unicode().tag(sync=True)
    _anchor = traitlets.Dict().tag(sync=True)
    _home = traitlets.Dict().tag(sync=True)
    _rule = traitlets.Dict().tag(sync=True)
    _view = traitlets.Dict().tag(sync=True)
    _computed = traitlets.Dict().tag(sync=True)

    def __init__(self, page: Page) -> None:
        self._page, self._pictures, self._is_showing = page, Pictures(page), False
        self._policies, traits = page.opening, page.state()
        # By their JSON, the policies that the page can return to with Undo or Reset.
        self._anchored = dict(zip(traits["_anchor"]["each"], self._policies, strict=True))
        self._opening = self._line("")
        super().__init__(**traits)
        self._follow()
        self.on_msg(self._answer)

    def __repr__(self) -> str:
        return described(self._page, self._policies)

    def _picture(self) -> str:
        return self._pictures.html(self._policies)

    def _line(self, name: str) -> str:
        entries = (
            f"{one.name!r}: {policy_call(policy, carried(one))}"
            for one, policy in zip(self._page.rankings, self._policies, strict=True)
        )
        return f"{name}.policies = {{{', '.join(entries)}}}"

    def _restoring(self, name: str) -> str | None:
        return None if self._line("") == self._opening else self._line(name)

    def _watch(self) -> None:
        self._refresh()
        self.observe(self._moved, ["_rule", "_anchor", "_view", "_moving"])

    def _by_name(self) -> "_Policies":
        return _Policies(zip(self._page.keys, self._policies, strict=True))

    def _follow(self) -> None:
        Setting.follow(vars(ComparisonExplorer)["policies"], self, self._by_name())

    # From Python to the page

    def _show_policies(self, given: Any) -> "_Policies":
        names = [one.name for one in self._page.rankings]
        if not isinstance(given, Mapping):
            raise InputError(
                f"`policies` is {quote(given)}. Give a dict by model: {listing(names)}."
            )
        policies = list(self._policies)
        for name, policy in given.items():
            if str(name) not in names:
                raise InputError(f"There is no model {quote(name)}. Use one of {listing(names)}.")
            k = names.index(str(name))
            policies[k] = self._page.rankings[k].checked(policy)
        anchor = self._page.anchor(policies)
        self._show(
            policies, anchor, _home={"anchor": anchor, "view": FREE}, _view=self._view | FREE
        )
        return self._by_name()

    def _show(self, policies: list[Policy], anchor: dict[str, Any], **more: Any) -> None:
        self._policies, self._is_showing = policies, True
        self._anchored |= dict(zip(anchor["each"], policies, strict=True))
        try:
            with self.hold_sync():
                for name, value in {"_anchor": anchor, "_rule": anchor["rule"], **more}.items():
                    setattr(self, name, value)
        finally:
            self._is_showing = False
        self._refresh()

    # From the page to Python

    def _moved(self, _: Any) -> None:
        if self._is_showing:
            return
        if goal := self._rule.get("goal"):
            # The page has gone to the stop nearest to a typed cut, which only Python can count at.
            policies = self._policies_at(goal["typed"]["upper"])
            self._show(policies, self._page.anchor(policies) | {"refined": True})
        else:
            self._policies = self._policies_at(self._rule["upper"])
        self._follow()
        if not self._moving:
            self._refresh()

    def _policies_at(self, cuts: Sequence[Any]) -> list[Policy]:
        """A policy that has not moved keeps its target."""
        anchored = zip(self._anchor["rule"]["upper"], self._anchor["each"], strict=True)
        return [
            self._anchored[text] if float(cut) == float(known) else one.at(float(cut))
            for one, cut, (known, text) in zip(self._page.rankings, cuts, anchored, strict=True)
        ]

    def _answer(self, _: Any, question: dict[str, Any], buffers: Any) -> None:
        """List the disagreements. The question has its own rule, since it may overtake `_rule`."""
        models = {
            one.name: Decisions(one.predictions, one.kind(float(cut)))
            for one, cut in zip(self._page.rankings, question["rule"]["upper"], strict=True)
        }
        rows = disagreements(models, question["right"], question["most"])
        self.send({"id": question["id"], **rows})


class _Policies(dict[Any, Policy]):
    """A change to one entry would not reach the page, so it is refused."""

    def __setitem__(self, name: Any, policy: Policy) -> None:
        raise InputError(f"Set the whole trait, as in explorer.policies = {{{name!r}: policy}}.")
