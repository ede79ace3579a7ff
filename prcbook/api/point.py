"""`OperatingPoint`: a policy applied to labelled items."""

from typing import Any, Self, cast

from prcbook.api import overview
from prcbook.api.base import BaseEvaluation
from prcbook.api.sections import Section
from prcbook.choosing import judging
from prcbook.choosing.choice import money_sentence
from prcbook.choosing.costs import Costs, money
from prcbook.core.metrics.scorecard import can_rank
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.policies import Policy
from prcbook.display.blocks import Code, Lead, Note, Row, Table, Text, View
from prcbook.display.views import rules, sentences, serving

Call = tuple[str, dict[str, Any]]


class OperatingPoint(BaseEvaluation):
    """What `at` and the choosers return. Rates are over the classified items.

    >>> import prcbook as pb
    >>> point = pb.read(pb.datasets.toy_multiclass()).choose_min_score(precision=0.95)
    >>> point.policy, point.coverage, point.met
    (MinScore(0.7), 0.5, True)
    """

    def __init__(
        self,
        decisions: Decisions,
        source: BaseEvaluation,
        explanation: str | None = None,
        costs: Costs | None = None,
        call: Call | None = None,
    ) -> None:
        super().__init__(decisions)
        if isinstance(costs, Costs):
            costs.check(decisions.predictions)
        # `call` is the chooser and its arguments, so that a report can repeat the choice.
        self._explanation, self._costs, self._call = explanation, costs, call
        # The evaluation that the policy was applied to. Its positive class may be another.
        self._source = source

    def _like(self, decisions: Decisions) -> Self:
        source = self._source._like(Decisions(decisions.predictions))
        if decisions.policy is None:
            # Thresholds for each label are no rule for their parents: only the answers carry over.
            return cast("Self", source)
        costs = self._costs and self._costs.for_part(decisions.predictions, self._predictions)
        return type(self)(decisions, source, costs=costs)

    @property
    def policy(self) -> Policy:
        assert self._decisions.policy is not None
        return self._decisions.policy

    @property
    def coverage(self) -> float:
        """The share of all items that get an answer."""
        return self.metric("coverage")

    @property
    def met(self) -> bool | None:
        """Whether the policy's target holds on these items, or None if it has no target."""
        return judging.met(self._decisions)

    @property
    def cost(self) -> float | None:
        """The total cost of these decisions, if costs were given."""
        return None if self._costs is None else self._costs.total(self._decisions)

    @property
    def money(self) -> dict[str, float] | None:
        """The money "caught", "missed" and "in_review", if the cost `fn` differs by item.

        >>> import prcbook as pb
        >>> ev = pb.evaluate([1, 0, 1], [0.9, 0.6, 0.3])
        >>> ev.at(pb.Threshold(0.5), costs=pb.Costs(fn=[80, 10, 20])).money
        {'caught': 80.0, 'missed': 20.0, 'in_review': 0.0}
        """
        return None if self._costs is None else self._costs.money(self._decisions)

    def to_dict(self) -> dict[str, Any]:
        """As for an evaluation, with `cost` and `money` where there are any."""
        priced = {"cost": self.cost, "money": self.money}
        return super().to_dict() | {key: x for key, x in priced.items() if x is not None}

    @property
    def explanation(self) -> str:
        """Why this point was chosen or, for a given policy, what it does here."""
        verdict = judging.verdict(self._decisions)
        described = " ".join(filter(None, [sentences.point_sentence(self._decisions), verdict]))
        return self._explanation or described

    def serving(self) -> Section:
        """The code that puts this policy to work: on files, around a model and in SQL.

        >>> import prcbook as pb
        >>> point = pb.read(pb.datasets.toy_binary()).choose_threshold(precision=0.9)
        >>> point.serving().to_frame()["code"].tolist()[2]
        'policy.wrap(model).predict(X)'
        """
        steps = serving.steps(self._decisions)
        view: View = [
            part for text, code in steps for part in (Text(text), Code(code)) if part.text
        ]
        return Section(view, ["step", "code"], steps)

    def rationale(self) -> Section:
        """The rule in words, why it was chosen, and what it costs: all but the figures.

        >>> import prcbook as pb
        >>> pb.read(pb.datasets.toy_binary()).at(pb.Threshold(0.3)).rationale()
        An item is “1” if its score is at least 0.30, and “0” otherwise.
        """
        decisions = self._decisions
        rule = rules.in_words(decisions)
        # The findings of a task with a positive class have this picture already.
        pictured = can_rank(decisions) and self.pos_label is None
        pictures = [overview.ranked_picture(decisions)] if pictured else []
        view: View = [Lead(rule), *rules.unrounded(self.policy), *self._status()]
        view += [Row([*pictures, *self._cost_table()]), *rules.cuts_by_class(decisions)]
        return Section(view, ["part", "text"], [("rule", rule), ("explanation", self.explanation)])

    def _status(self) -> View:
        """Whether the target holds, and how far to trust that."""
        view: View = []
        if said := self._explanation or judging.verdict(self._decisions):
            titles = {True: "✓ Target met.", False: "✗ Target not met.", None: ""}
            title = titles[self.met] if self._explanation else titles[self.met][:1]
            said = overview.for_readers(said)
            view.append(Note(said, "wrong" if self.met is False else "right", title))
        if self._decisions.optimistic and "optimistic" not in (said or ""):
            view.append(Text(sentences.OPTIMISTIC, muted=True))
        return view

    def _cost_table(self) -> View:
        if self._costs is None:
            return []
        own = self._costs.total(self._decisions)
        rows = [["This policy", money(own), ""]] + [
            [name.capitalize(), money(total), money(total - own)]
            for name, total in self._costs.baselines(self._decisions).items()
        ]
        # A chosen point's explanation has this sentence already.
        said = None if self._explanation else money_sentence(self._costs, self._decisions)
        table = Table(["Decisions", "Total cost", "This policy saves"], rows)
        return [table, Text(said)] if said else [table]

    def _view(self) -> View:
        decisions = self._decisions
        return [
            Lead(sentences.point_sentence(decisions)),
            overview.context(decisions),
            *self._status(),
            overview.glance(decisions),
            *overview.details(decisions),
            *rules.cuts_by_class(decisions),
            *self._cost_table(),
            *self._hierarchy_view(),
        ]
