"""`Evaluation`: a model's predictions with the true labels."""

import warnings
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, ParamSpec

from prcbook._utils.errors import InputError, TargetWarning
from prcbook.api import overview
from prcbook.api.base import BaseEvaluation
from prcbook.api.point import OperatingPoint
from prcbook.api.points import PointTable
from prcbook.choosing import choosers
from prcbook.choosing.choice import Choice
from prcbook.choosing.costs import Costs
from prcbook.choosing.judging import met, verdict
from prcbook.choosing.menu import menu
from prcbook.choosing.saved_costs import saved_costs
from prcbook.core.metrics.metric import Metric
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.policies import Policy
from prcbook.core.policy.target import TARGETS
from prcbook.display.blocks import Bullets, Lead, View
from prcbook.display.views import sentences

P = ParamSpec("P")


def _own_targets_only(method: Callable[P, OperatingPoint]) -> Callable[P, OperatingPoint]:
    """Answer another chooser's target with that chooser's name, and not with a TypeError."""

    @wraps(method)
    def checked(*arguments: P.args, **keywords: P.kwargs) -> OperatingPoint:
        policy = method.__name__.removeprefix("choose_")
        for name in keywords:
            if name in TARGETS and policy not in TARGETS[name].policies:
                others = " or ".join(f"choose_{kind}()" for kind in TARGETS[name].policies)
                hint = ", on one_vs_rest() for one of many classes" * (policy == "min_score")
                raise InputError(
                    f"`{name}=` is no target of {method.__name__}(). Use {others}{hint}."
                )
        return method(*arguments, **keywords)

    return checked


class Evaluation(BaseEvaluation):
    """What `evaluate`, `read` and `from_estimator` return. Its decisions are the model's own.

    The choosers search every cut. Targets are inclusive, and all of them must hold.

    A target out of reach gives a `TargetWarning` and a point whose policy is `pb.Abstain()`; its
    `explanation` has the best that can be reached. There is the same warning where a policy for
    each label or class leaves some of them never answered.

    >>> import prcbook as pb
    >>> ev = pb.evaluate([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.2])
    >>> ev.task, ev.labels, ev.pos_label, ev.n
    ('binary', [0, 1], 1, 4)
    """

    def at(self, policy: Policy, *, costs: Costs | None = None) -> OperatingPoint:
        """The decisions of a policy on these items. Classes are matched by name.

        Without `costs`, they are priced by those in the policy's file, if it has any.

        >>> import prcbook as pb
        >>> pb.read(pb.datasets.toy_binary()).at(pb.Band(0.1, 0.7)).coverage
        0.375
        """
        if policy is None:
            raise InputError("at() needs a policy, such as pb.Threshold(0.5).")
        decisions = Decisions.at(self._predictions, policy)
        _ = decisions.counts  # A policy that does not fit is refused now, and not when shown.
        return OperatingPoint(
            decisions, self, costs=saved_costs(policy) if costs is None else costs
        )

    def one_vs_rest(self, label: Any) -> "Evaluation":
        """One class against all the others, as a binary task.

        >>> import prcbook as pb
        >>> pb.read(pb.datasets.toy_multiclass()).one_vs_rest(3).labels
        ['not 3', 3]
        """
        return Evaluation(Decisions(self._predictions.one_vs_rest(self._index(label))))

    @_own_targets_only
    def choose_threshold(
        self,
        *,
        precision: float | Mapping[Any, float] | None = None,
        recall: float | None = None,
        fpr: float | None = None,
        specificity: float | None = None,
        max_flagged: float | int | None = None,
        maximize: str | Metric | None = None,
        beta: float | None = None,
        costs: Costs | None = None,
        confidence_level: float | None = None,
        jointly: bool = True,
    ) -> OperatingPoint:
        """The best threshold of a binary task, or one for each label of a multilabel task.

        It has the most recall under `precision`, `specificity` or `fpr`, and the most precision
        under `recall` alone. To aim at something else, give `costs`, or `maximize` a metric's name
        or a `pb.Metric` (with `beta` for "fbeta").

        `max_flagged` caps the alerts, as a share of all items (a float) or a number of items (an
        int); given alone, it gives the most recall. For labels, `precision` may be a dict.

        With `confidence_level`, the targets hold on new data with at least that probability: for
        all labels at once, or with `jointly=False` for each on its own.

        >>> import prcbook as pb
        >>> ev = pb.read(pb.datasets.toy_binary())
        >>> ev.choose_threshold(precision=0.9).policy
        Threshold(0.7)
        >>> ev.choose_threshold(maximize="f1").policy
        Threshold(0.3)
        """
        return self._choose(choosers.choose_threshold, locals())

    @_own_targets_only
    def choose_band(
        self,
        *,
        precision: float | Mapping[Any, float] | None = None,
        recall: float | None = None,
        npv: float | None = None,
        max_flagged: float | int | None = None,
        max_review: float | int | None = None,
        maximize: str | Metric | None = None,
        beta: float | None = None,
        costs: Costs | None = None,
        confidence_level: float | None = None,
        jointly: bool = True,
    ) -> OperatingPoint:
        """The best two thresholds, between which items go to review; one pair for each label.

        It has the most coverage under `precision` with `npv` or `recall`, which are over the
        classified items. `max_review` caps the queue, as a share of all items (a float) or a
        number of items (an int); given alone, it gives the most accuracy. The other arguments are
        as in `choose_threshold`, but recall has no guarantee.

        >>> import prcbook as pb
        >>> point = pb.read(pb.datasets.toy_binary()).choose_band(precision=0.9, npv=0.75)
        >>> point.policy, point.coverage
        (Band(lower=0.2, upper=0.7, include_lower=True), 0.75)
        """
        return self._choose(choosers.choose_band, locals())

    @_own_targets_only
    def choose_min_score(
        self,
        *,
        precision: float | Mapping[Any, float] | None = None,
        per_class: bool = False,
        every_class: bool = False,
        pool: Mapping[Any, Any] | None = None,
        min_count: int = 1,
        max_review: float | int | None = None,
        maximize: str | Metric | None = None,
        beta: float | None = None,
        label: Any = None,
        average: str | None = None,
        costs: Costs | None = None,
        confidence_level: float | None = None,
        jointly: bool = True,
    ) -> OperatingPoint:
        """The best minimum score for the predicted class; items below it go to review.

        It has the most coverage at which a share `precision` of the answers are right. With
        `per_class`, each predicted class gets its own minimum and must reach the precision; one
        that cannot is never answered. With `every_class`, they share one minimum and each class
        that it answers must reach the precision. `min_count` is the fewest items to keep: in
        each such class, or else in all.

        With either, `precision` may be a dict by class, in which "*" stands for the others. `pool`
        maps each class to a pool, which then takes the place of its classes: they share one
        minimum, and the precision holds for them together.

        `max_review`, `costs`, `maximize` (with `beta`, `label` or `average`, as in `metric`),
        `confidence_level` and `jointly` are as in `choose_band`.

        >>> import prcbook as pb
        >>> ev = pb.read(pb.datasets.toy_multiclass())
        >>> ev.choose_min_score(precision=0.95).policy
        MinScore(0.7)
        >>> ev.choose_min_score(precision=0.5, per_class=True).policy
        MinScore({1: 0.5, 2: 0.55, 3: 0.4})
        """
        return self._choose(choosers.choose_min_score, locals())

    def _choose(self, chooser: Callable[..., Choice], arguments: dict[str, Any]) -> OperatingPoint:
        """Run a chooser with the arguments of the method of the same name."""
        # A Series becomes a dict, which a report can write as code.
        keywords = {
            name: dict(value.items()) if hasattr(value, "items") else value
            for name, value in arguments.items()
            if name != "self"
        }
        chosen = chooser(self._predictions, **keywords)
        decisions, explanation = Decisions(self._predictions, chosen.policy), chosen.explanation
        falls_short = chosen.reached and self._predictions.dropped and met(decisions) is False
        if falls_short:
            explanation = f"{verdict(decisions)} Among the other items: {explanation}"
        if falls_short or chosen.partial or not chosen.reached:
            warnings.warn(explanation, TargetWarning, stacklevel=4)
        defaults = getattr(Evaluation, chooser.__name__).__wrapped__.__kwdefaults__
        given = {name: value for name, value in keywords.items() if value != defaults[name]}
        return OperatingPoint(decisions, self, explanation, chosen.costs, (chooser.__name__, given))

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
            *overview.details(decisions),
            *self._hierarchy_view(),
            *([Bullets(self.notes, muted=True)] if self.notes else []),
        ]
