"""One curve of a set of decisions, with its area, its chance level and its operating point."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from prcbook._utils.types import Array, Label
from prcbook.core.data.direction import as_given, sign_of
from prcbook.core.data.predictions import Predictions
from prcbook.core.metrics.measure import top_tally_of
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.policies import Band, MinScore, Threshold, spread
from prcbook.core.tally.counts import divide
from prcbook.core.tally.curves import CurveKind, curve_columns
from prcbook.core.tally.tally import Tally


@dataclass(frozen=True, eq=False)
class CurveData:
    """The curve of the class at `index`, or with None that of all classes together."""

    kind: CurveKind
    decisions: Decisions
    index: int | None

    @property
    def label(self) -> Label | None:
        return None if self.index is None else self.decisions.predictions.labels[self.index]

    @property
    def tally(self) -> Tally:
        predictions = self.decisions.predictions
        if self.kind == "coverage" or self.index is None:
            return self.outline
        return predictions.class_tally(self.index)

    @property
    def outline(self) -> Tally:
        """The cheapest tally that draws the same curve."""
        predictions = self.decisions.predictions
        if self.kind == "coverage":
            assert isinstance(predictions, Predictions)
            return top_tally_of(predictions, self.index)
        if self.index is None:
            return predictions.pooled_tally
        return predictions.area_tally(self.index)

    @property
    def columns(self) -> dict[str, Array]:
        return self.in_given_units(curve_columns(self.kind, self.tally))

    def in_given_units(self, values: dict[str, Any]) -> dict[str, Any]:
        """Points of the curve, with their thresholds on the scale of the user's scores."""
        sign = 1 if self.index is None else sign_of(self.decisions.predictions, self.index)
        return values | {"threshold": as_given(values["threshold"], sign)}

    @property
    def area_name(self) -> str:
        return {"pr": "average_precision", "roc": "roc_auc", "coverage": "aurc"}[self.kind]

    @cached_property
    def area(self) -> float:
        return float(getattr(self.outline, self.area_name))

    @cached_property
    def base_rate(self) -> float:
        """The precision of picking items at random."""
        return float(divide(self.outline.positives, self.outline.total))

    @cached_property
    def operating_point(self) -> dict[str, float] | None:
        """Where the decisions are, measured against all items as the curve is."""
        if not self.decisions.exist:
            return None
        counts = self.decisions.counts
        if self.index is None:
            counts = counts.map(lambda part: part.sum(axis=-1))
        else:
            counts = counts.of_class(self.index)
        tally = self.outline
        return {
            "precision": float(divide(counts.tp, counts.predicted)),
            "recall": float(divide(counts.tp, tally.positives)),
            "fpr": float(divide(counts.fp, tally.negatives)),
            "coverage": float(divide(counts.predicted, tally.total)),
        }

    @property
    def cuts(self) -> list[float]:
        """The policy's thresholds on this curve's own scale of scores."""
        decisions, index = self.decisions, self.index
        if decisions.predictions.task == "multilabel" and index is not None:
            decisions, index = decisions.members[index], 1
        policy, predictions = decisions.policy, decisions.predictions
        cuts: list[object] = []
        if self.kind == "coverage":
            if isinstance(policy, MinScore):
                own = spread(policy.min_score, predictions.labels)
                cuts = [policy.min_score if index is None else own[index]]
        elif index == predictions.pos:
            if isinstance(policy, Band):
                cuts = [policy.lower, policy.upper]
            elif isinstance(policy, Threshold):
                cuts = [policy.threshold]
            elif policy is None:
                cuts = [predictions.default_threshold]
        return [cut for cut in cuts if isinstance(cut, float) and math.isfinite(cut)]
