"""What a search optimises: a metric, or the total cost."""

from dataclasses import dataclass
from typing import Any

from prcbook._utils.errors import InputError
from prcbook.choosing.costs import Prices
from prcbook.choosing.cut_costs import CutCosts
from prcbook.core.data.predictions import Predictions
from prcbook.core.metrics.measure import value_from_counts
from prcbook.core.metrics.metric import Metric
from prcbook.core.metrics.query import Query, resolve
from prcbook.core.tally.counts import Counts


@dataclass(frozen=True)
class Objective:
    """The aim of a binary search. `positive` is the positive class's place in the labels."""

    aim: Query | Prices | CutCosts
    positive: int = 1

    @classmethod
    def named(cls, predictions: Predictions, name: str) -> "Objective":
        """A built-in metric of the positive class."""
        return cls(resolve(predictions, name), predictions.positive())

    @property
    def name(self) -> str | None:
        """The name of a built-in metric that is not an average, else None."""
        if not isinstance(self.aim, Query) or self.aim.metric.is_custom or self.aim.average:
            return None
        return self.aim.metric.name

    @property
    def _search(self) -> str | None:
        return (
            self.aim.metric.search if isinstance(self.aim, Query) and not self.aim.average else None
        )

    @property
    def is_cost(self) -> bool:
        return not isinstance(self.aim, Query)

    @property
    def is_monotone(self) -> bool:
        return self._search is not None

    @property
    def is_ratio_of_sums(self) -> bool:
        return self._search == "ratio_of_sums"

    @property
    def sign(self) -> int:
        """1 if more is better, else -1."""
        return 1 if isinstance(self.aim, Query) and self.aim.metric.higher_is_better else -1

    def value(self, counts: Counts) -> Any:
        """The metric or cost at one or many operating points."""
        assert not isinstance(self.aim, CutCosts)
        if isinstance(self.aim, Prices):
            return self.aim.of(counts)
        if self.aim.metric.kind == "class" and not self.aim.average:
            return self.aim.metric.compute(counts, **self.aim.parameters)
        return value_from_counts(self.aim, counts.both_classes(self.positive))

    def objective_value(self, counts: Counts) -> Any:
        """The value, signed so that more is better."""
        return self.sign * self.value(counts)

    def at(self, counts: Counts, upper: Any, lower: Any) -> Any:
        """`objective_value` at some cuts. Costs that differ by item do not follow from counts."""
        if isinstance(self.aim, CutCosts):
            return -self.aim.total(upper, lower)
        return self.objective_value(counts)

    def terms(self, counts: Counts) -> tuple[Any, Any]:
        """The numerator and denominator of a ratio of sums."""
        assert isinstance(self.aim, Query)
        if self.aim.metric.kind == "overall":
            right, wrong = counts.tp + counts.tn, counts.fp + counts.fn
            counts = Counts.of_answers(right, wrong, counts.unclassified)
        part, whole = self.aim.metric.function(counts, **self.aim.parameters)
        return part, whole


def query_to_maximize(
    predictions: Predictions,
    metric: str | Metric,
    beta: float | None,
    label: Any = None,
    average: str | None = None,
) -> Query:
    """Check that a metric is one that a policy can change."""
    query = resolve(predictions, metric, label, average, **({} if beta is None else {"beta": beta}))
    if query.metric.better is None or query.metric.kind == "ordinal":
        why = "has no search" if query.metric.better else "is neither better nor worse when higher"
        raise InputError(
            f"{query.metric.name} {why}. Give `maximize=` another metric, such as 'f1' or 'kappa'."
        )
    if query.metric.kind not in ("class", "overall"):
        raise InputError(
            f"{query.metric.name} comes from the scores alone, so no policy changes it. Give "
            "`maximize=` a metric of decisions, such as 'f1', 'mcc' or 'balanced_accuracy'."
        )
    return query
