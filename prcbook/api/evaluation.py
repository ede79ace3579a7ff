"""A model's predictions beside the truth."""

from typing import Any

from prcbook.api import overview
from prcbook.api.choosers import Choosers
from prcbook.api.exploring import Exploring
from prcbook.api.point import OperatingPoint
from prcbook.api.points import PointTable
from prcbook.api.sections import Sections
from prcbook.choosing.costs import Costs
from prcbook.choosing.menu import menu
from prcbook.core.decisions import Decisions
from prcbook.core.errors import InputError
from prcbook.core.policies import Policy
from prcbook.display import sentences
from prcbook.display.blocks import Bullets, Lead, View


class Evaluation(Choosers, Sections, Exploring):
    """What `evaluate`, `read` and `from_estimator` return. Its decisions are the model's own.

    >>> import prcbook as pb
    >>> ev = pb.evaluate([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.2])
    >>> ev.task, ev.labels, ev.pos_label, ev.n
    ('binary', [0, 1], 1, 4)
    """

    def at(self, policy: Policy, *, costs: Costs | None = None) -> OperatingPoint:
        """The decisions of a policy on these items. Classes are matched by name.

        >>> import prcbook as pb
        >>> pb.read(pb.datasets.toy_binary()).at(pb.Band(0.1, 0.7)).coverage
        0.375
        """
        if policy is None:
            raise InputError("at() needs a policy, such as pb.Threshold(0.5).")
        decisions = Decisions.at(self._predictions, policy)
        _ = decisions.counts  # A policy that does not fit is refused now, and not when shown.
        point = OperatingPoint(decisions, costs=costs)
        point._given = self._predictions
        return point

    def one_vs_rest(self, label: Any) -> "Evaluation":
        """One class against all the others, as a binary task.

        >>> import prcbook as pb
        >>> pb.read(pb.datasets.toy_multiclass()).one_vs_rest(3).labels
        ['not 3', 3]
        """
        return Evaluation(Decisions(self._predictions.one_vs_rest(self._index(label))))

    def menu(self) -> PointTable:
        """A few sensible operating points, for when there is no target yet.

        See `PointTable` for an example.
        """
        offers = menu(self._predictions)
        points = {offer.name: self.at(offer.policy) for offer in offers}
        return PointTable(points, {offer.name: offer.purpose for offer in offers})

    def _view(self) -> View:
        decisions = self._decisions
        return [
            Lead(sentences.headline(decisions)),
            overview.context(decisions),
            overview.glance(decisions),
            *overview.evidence(decisions),
            *self._hierarchy_view(),
            *([Bullets(self.notes, muted=True)] if self.notes else []),
        ]
