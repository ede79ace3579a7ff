"""The periods of a trend together, with the figures that are shown for each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from prcbook._utils.errors import MissingInputError
from prcbook._utils.types import Array, Label
from prcbook.core.data.multilabel import AnyPredictions
from prcbook.core.metrics.query import Query, resolve
from prcbook.core.policy.decisions import Decisions
from prcbook.uncertainty.trends import changes
from prcbook.uncertainty.trends.periods import MeasuredPeriod, Period, effective_size

_POOLED_PERIODS = 8


@dataclass(frozen=True, eq=False)
class History:
    """`like` has the task and the classes. `whole` is the table that was cut, if there was one."""

    periods: Sequence[Period]
    like: AnyPredictions
    chosen: Sequence[Query]
    confidence_level: float
    every: str | None = None
    notes: Sequence[str] = ()
    whole: Decisions | None = None
    # The rows of `whole` in each period, where groups of them are not independent.
    rows: Mapping[Any, Array] | None = None

    @property
    def noun(self) -> str:
        return self.every or "period"

    @cached_property
    def has_decisions(self) -> bool:
        return any(period.counts is not None for period in self.periods)

    @cached_property
    def figures(self) -> Sequence[Query]:
        """Those that were asked for, or else the usual ones that some period has."""
        if self.chosen:
            return self.chosen
        if self.like.task == "multilabel":
            names = ["precision_micro", "recall_micro", "f1_micro"]
        elif self.like.pos is not None:
            names = ["precision", "recall", "f1", "roc_auc"]
        else:
            names = ["accuracy", "balanced_accuracy", "f1_macro"]
        if not self.has_decisions:
            ending = "_macro" if self.like.pos is None else ""
            names = [f"roc_auc{ending}", f"average_precision{ending}"]
        usual = [resolve(self.like, name) for name in names]
        return [one for one in usual if one.metric.kind != "ranking" or self._has(one)] or usual

    def _has(self, figure: Query) -> bool:
        try:
            return any(not np.isnan(period.estimate(figure).value) for period in self.periods)
        except MissingInputError:
            return False

    @cached_property
    def labels(self) -> list[Label]:
        """The classes of every period, the most common first. A positive class stands alone."""
        if self.like.pos_label is not None:
            return [self.like.pos_label]
        found = dict.fromkeys(label for period in self.periods for label in period.support)
        return sorted(found, key=lambda x: -sum(one.support.get(x, 0) for one in self.periods))

    @cached_property
    def reviews(self) -> bool:
        return any(period.reviewed_share > 0 for period in self.periods)

    @cached_property
    def changes(self) -> changes.Changes:
        return changes.find_changes(self.periods, self.like, self.has_decisions)

    @cached_property
    def adjusted(self) -> tuple[Query, list[float]] | None:
        """The figure that moves most with the class shares, and its values if they had not."""
        if self.like.task == "multilabel" or not self.has_decisions:
            return None
        figure = resolve(self.like, "accuracy" if self.like.pos is None else "precision")
        return figure, changes.at_usual_shares(self.periods, self.like)

    @cached_property
    def targets(self) -> dict[str, float]:
        """The bounds that the latest policy was chosen for, by figure."""
        policy: Any = next((p.policy for p in reversed(self.periods) if p.labelled), None)
        found = {}
        for figure in self.figures:
            is_overall = self.like.pos is None and figure.key in ("accuracy", "precision_micro")
            name = "precision" if is_overall else figure.key
            bound = getattr(getattr(policy, "target", None), name, None)
            if isinstance(bound, float):
                found[figure.key] = bound
        return found

    def overlap(self, figure: Query) -> Array:
        """How far each period's effective size overstates what it adds to the periods before it.

        A group with rows in several periods counts in each. The sum of their sizes against the
        size of those periods pooled shows by how much. Later periods never change it.
        """
        ratios = np.ones(len(self.periods))
        if self.whole is None or self.rows is None:
            return ratios
        whole = self.whole.predictions.need_rows()
        sizes = [effective_size(period.estimate(figure)) for period in self.periods]
        for last in np.flatnonzero(sizes).tolist():
            places = [at for at in range(max(last + 1 - _POOLED_PERIODS, 0), last + 1) if sizes[at]]
            rows = whole.take(np.concatenate([self.rows[at] for at in places]))
            pooled = MeasuredPeriod(key=None, decisions=Decisions(rows, self.whole.policy))
            ratios[last] = sum(sizes[at] for at in places) / effective_size(pooled.estimate(figure))
        return np.maximum(ratios, 1)
