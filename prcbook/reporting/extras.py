"""What a report adds for its `terms` and for the metrics that it was asked to show."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from prcbook._utils.errors import InputError
from prcbook.core.metrics import scorecard
from prcbook.core.metrics.query import Query
from prcbook.core.metrics.registry import definition_of
from prcbook.core.metrics.requirements import parse_figure
from prcbook.core.policy.decisions import Decisions
from prcbook.display.terms import CLINICAL_RATES

_USUAL_SPECIFICITIES = (0.9, 0.95)


@dataclass(frozen=True)
class Extras:
    """`named` are the names that were asked for, as in "quadratic_kappa" or "lr+"."""

    decisions: Decisions
    named: tuple[str, ...]
    is_clinical: bool

    @cached_property
    def _figures(self) -> dict[str, Query | None]:
        """Each extra name's query, or None for a metric that is shown class by class."""
        predictions, found = self.decisions.predictions, {}
        usual = [*CLINICAL_RATES, *scorecard.DIAGNOSTIC] * self.is_clinical * self.decisions.exist
        for name in [*usual, *self.named]:
            try:
                found[name] = parse_figure(name, predictions)
            except InputError as error:
                if error.argument != "label" or predictions.pos is not None:
                    raise
                found[definition_of(name).name] = None  # type: ignore[assignment]
        return dict(found)

    @property
    def rows(self) -> list[str]:
        """For the metric table."""
        shown = {query.key for query in scorecard.table_queries(self.decisions)}
        keys = dict.fromkeys(query.key for query in self._figures.values() if query)
        return [key for key in keys if key not in shown]

    @property
    def columns(self) -> list[str]:
        """For the per-class table."""
        shown = scorecard.class_metrics(self.decisions)
        return [name for name, query in self._figures.items() if not query and name not in shown]

    @property
    def explained(self) -> list[str]:
        """For the glossary."""
        shown = [query.metric for query in scorecard.table_queries(self.decisions)]
        own = (q.metric.name for q in self._figures.values() if q and q.metric not in shown)
        return [*dict.fromkeys(own), *self.columns]

    @property
    def _leading(self) -> list[str]:
        binary = self.decisions.predictions.pos is not None and self.decisions.exist
        if not (self.is_clinical and binary):
            return []
        return [*CLINICAL_RATES, *["coverage"] * scorecard.may_abstain(self.decisions)]

    @property
    def cards(self) -> dict[str, Any]:
        """The keyword of `findings`."""
        queued = ["recall_overall"] * ("coverage" in self._leading)
        return {"metrics": [*self._leading, *queued]} if self._leading else {}

    @property
    def by_slice(self) -> dict[str, Any]:
        """The keyword of `by`."""
        return {"metrics": [*self._leading, "selection_rate"]} if self._leading else {}

    @property
    def specificities(self) -> list[float]:
        """Where to read sensitivity off the ROC curve: at the target, and at the usual places."""
        predictions, policy = self.decisions.predictions, self.decisions.policy
        if predictions.pos is None or not predictions.has_scores or not predictions.support.all():
            return []
        rates = policy.target.rates if policy and policy.target else {}
        aimed = [rates.get("specificity"), "fpr" in rates and round(1 - rates["fpr"], 15)]
        return sorted({*filter(None, aimed), *_USUAL_SPECIFICITIES * self.is_clinical})
