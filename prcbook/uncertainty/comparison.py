"""Models against the first of them: every difference, and whether it is more than noise."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from prcbook._utils.errors import InputError, quote
from prcbook.core.data.resampling import ResamplingPlan
from prcbook.core.metrics.measure import measure
from prcbook.core.metrics.query import Query, resolve
from prcbook.core.metrics.registry import METRICS
from prcbook.core.metrics.scorecard import may_abstain
from prcbook.core.policy.decisions import Decisions
from prcbook.uncertainty.differences import Differences, holm
from prcbook.uncertainty.estimates import Bounds, Estimate
from prcbook.uncertainty.shifts import Shift, grows_with_items, moves_with_shares, share_shifts

# With several models, how the risk of any false verdict is shared between three sets of tests.
_FIRST_FIGURE, _LATER_FIGURES, _CLASSES = 0.6, 0.2, 0.2


@dataclass(frozen=True)
class Difference:
    """One model's figure against the first model's."""

    query: Query
    before: float
    after: float
    interval: Bounds
    p_value: float
    method: str
    beyond_noise: bool

    @property
    def difference(self) -> float:
        return self.after - self.before

    @property
    def gain(self) -> float:
        """The difference, signed so that more is better."""
        return self.difference if self.query.metric.higher_is_better else -self.difference

    @property
    def verdict(self) -> str:
        if math.isnan(self.difference):
            return "undefined"
        if abs(self.difference) < 1e-12:
            return "the same"
        if math.isnan(self.p_value):
            return "untested"
        if not self.beyond_noise:
            return "within noise"
        if self.query.metric.better is None:
            return "higher" if self.difference > 0 else "lower"
        return "better" if self.gain > 0 else "worse"


class ModelComparison:
    """Queries are those of the first model. Classes are matched to the others' by name."""

    def __init__(
        self, models: Mapping[str, Decisions], paired: bool, level: float, chosen: Sequence[Query]
    ) -> None:
        self.models, self.paired, self.level = dict(models), paired, level
        self.first, *self.others = models
        self._chosen = list(chosen)
        self._differences: dict[tuple[str, ResamplingPlan], Differences] = {}
        self._class_gaps: dict[str, list[Difference]] = {}

    @property
    def baseline(self) -> Decisions:
        return self.models[self.first]

    @property
    def all_decide(self) -> bool:
        return all(side.exist for side in self.models.values())

    def query_for(self, name: str, query: Query) -> Query:
        if query.index is None:
            return query
        label = self.baseline.predictions.labels[query.index]
        labels = self.models[name].predictions.labels
        if label not in labels:
            raise InputError(
                f"{quote(name)} has no class {quote(label)}. List it in its `labels=`."
            )
        return replace(query, index=labels.index(label))

    def value(self, name: str, query: Query) -> float:
        return measure(self.models[name], self.query_for(name, query)).value

    def spread(self, name: str, query: Query, plan: ResamplingPlan | None = None) -> Estimate:
        key = name, plan or ResamplingPlan()
        if key not in self._differences:
            self._differences[key] = Differences(
                self.baseline, self.models[name], self.paired, key[1]
            )
        return self._differences[key].of((query, self.query_for(name, query)))

    def gap(self, name: str, query: Query) -> Difference:
        spread = self.spread(name, query)
        p_value, bounds = spread.p_value(), spread.interval(self.level)
        before, after = self.value(self.first, query), self.value(name, query)
        return Difference(
            query, before, after, bounds, p_value, spread.method, p_value < 1 - self.level
        )

    @cached_property
    def shifts(self) -> dict[str, list[Shift]]:
        """The classes whose share differs from the first model's. The same items have none."""
        return {
            name: [] if self.paired else share_shifts(self.baseline, self.models[name])
            for name in self.others
        }

    def is_comparable(self, name: str, query: Query) -> bool:
        sizes = [self.models[side].predictions.n for side in (self.first, name)]
        if sizes[0] != sizes[1] and grows_with_items(self.baseline, query):
            return False
        return not (self.shifts[name] and moves_with_shares(query))

    @cached_property
    def queries(self) -> list[Query]:
        """The figures to show. The first gives the verdict."""
        if self._chosen:
            return self._chosen
        usual = [resolve(self.baseline.predictions, name) for name in self._usual_names()]
        if not usual:
            raise InputError(
                "These models have no figure in common: one has classes only, and another has "
                "scores that need a threshold. Give it one with at(pb.Threshold(...))."
            )
        fair = [q for q in usual if all(self.is_comparable(name, q) for name in self.others)]
        # Recall alone would call a model better for flagging everything.
        lead = next((q for q in fair if q.metric is not METRICS["recall"]), (fair or usual)[0])
        return [lead, *(query for query in usual if query is not lead)]

    def _usual_names(self) -> list[str]:
        sides, predictions = list(self.models.values()), self.baseline.predictions
        shifted, ending = any(self.shifts.values()), "_macro"
        if predictions.task == "multilabel":
            decided = ["f1_macro", "precision_macro", "recall_macro", "f1_micro", "exact_match"]
        elif predictions.pos is not None:
            decided = ["f1", "precision", "recall", "balanced_accuracy" if shifted else "accuracy"]
            ending = ""
        else:
            decided = ["accuracy", "balanced_accuracy", "precision_macro", "f1_macro"]
        decided += ["coverage"] if any(map(may_abstain, sides)) else []
        declines = any(side.policy is None and side.predictions.abstains for side in sides)
        if declines and predictions.task != "multilabel":
            # A figure of the answers alone would favour a model that declines the hard items.
            decided.insert(0, "recall_overall_micro")
        at_policies = any(side.policy is not None for side in sides)
        one_model = all(side.predictions is predictions for side in sides) and at_policies
        scored = [f"roc_auc{ending}", f"average_precision{ending}"]
        if not all(side.predictions.has_scores for side in sides) or (
            one_model and self.all_decide
        ):
            scored = []
        elif not any(side.predictions.why_not_probabilities for side in sides):
            scored.append("log_loss")
        decided = decided if self.all_decide else []
        return decided + scored if at_policies or ending else scored[:2] + decided + scored[2:]

    @cached_property
    def gaps(self) -> dict[str, list[Difference]]:
        """With several models, the p-values and verdicts allow for all of them."""
        found = {name: [self.gap(name, query) for query in self.queries] for name in self.others}
        if len(found) == 1:
            return found
        first = self._allowing_for_all([gaps[0] for gaps in found.values()], _FIRST_FIGURE)
        rest = [gap for gaps in found.values() for gap in gaps[1:]]
        later = iter(self._allowing_for_all(rest, _LATER_FIGURES))
        return {
            name: [lead, *islice(later, len(self.queries) - 1)]
            for name, lead in zip(found, first, strict=True)
        }

    def other_findings(self, name: str) -> list[Difference]:
        """The later figures that differ beyond noise, allowing for how many were tried."""
        gaps = [gap for gap in self.gaps[name][1:] if self.is_comparable(name, gap.query)]
        gaps = self._allowing_for_all(gaps) if len(self.others) == 1 else gaps
        return [gap for gap in gaps if gap.beyond_noise]

    def class_gaps(self, name: str) -> list[Difference]:
        """Each class's F1, or its recall where shares differ, the largest fall first."""
        if name not in self._class_gaps:
            metric = METRICS["recall" if self.shifts[name] else "f1"]
            shared = set(self.models[name].predictions.labels)
            gaps = [
                self.gap(name, Query(metric, index, label))
                for index, label in enumerate(self.baseline.predictions.labels)
                if label in shared
            ]
            share = 1.0 if len(self.others) == 1 else _CLASSES / len(self.others)
            self._class_gaps[name] = sorted(
                self._allowing_for_all(gaps, share),
                key=lambda gap: (math.isnan(gap.gain), gap.gain),
            )
        return self._class_gaps[name]

    def _allowing_for_all(self, gaps: list[Difference], share: float = 1.0) -> list[Difference]:
        """Holm's method, on a share of the risk."""
        p_values = (holm([gap.p_value for gap in gaps]) / share).clip(max=1)
        return [
            replace(gap, p_value=float(p_value), beyond_noise=bool(p_value < 1 - self.level))
            for gap, p_value in zip(gaps, p_values, strict=True)
        ]
