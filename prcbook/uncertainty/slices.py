"""Slices side by side: their figures, which is worst, and whether that is more than noise."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from prcbook.core.decisions import Decisions
from prcbook.core.measure import measure
from prcbook.core.query import Query, resolve
from prcbook.core.scorecard import Entry, may_abstain
from prcbook.uncertainty.evidence import effective_items
from prcbook.uncertainty.intervals import FEWEST_ITEMS, Uncertainty, intervals
from prcbook.uncertainty.spreads import gap_between

FEWEST_POSITIVES = 10


def slice_queries(decisions: Decisions) -> list[Query]:
    """The usual columns. The first decides which slice is worst."""
    predictions = decisions.predictions
    if predictions.task == "multilabel":
        names = ["f1_micro", "precision_micro", "recall_micro", "exact_match"]
    elif predictions.pos is not None:
        names = ["f1", "precision", "recall", *(["roc_auc"] if predictions.has_scores else [])]
    else:
        names = ["accuracy", "balanced_accuracy", "f1_macro"]
    if not decisions.exist:
        ending = "_macro" if predictions.pos is None else ""
        names = [f"roc_auc{ending}", f"average_precision{ending}"]
    elif may_abstain(decisions):
        names[3:] = ["coverage"]
    return [resolve(predictions, name) for name in names]


@dataclass(frozen=True)
class Weakest:
    """The worst slice that is large enough to judge, beside the other items or all of them."""

    key: Any
    entry: Entry
    reference: float
    against_others: bool
    beyond_noise: bool


class SliceReview:
    """Figures are measured for all slices, and intervals only for those that are looked at."""

    def __init__(
        self, whole: Decisions, parts: dict[Any, Decisions], queries: Sequence[Query], level: float
    ) -> None:
        self.whole, self.queries, self.level = whole, list(queries), level
        sign = 1 if queries[0].metric.higher_is_better else -1
        merits = np.array([sign * measure(part, queries[0]).value for part in parts.values()])
        keys = list(parts)
        self.parts = {keys[k]: parts[keys[k]] for k in np.argsort(merits, kind="stable")}
        self._entries: dict[int, list[Entry]] = {}

    def entries(self, part: Decisions) -> list[Entry]:
        if id(part) not in self._entries:
            bounds = intervals(part, self.queries, self.level)
            self._entries[id(part)] = [
                Entry(measure(part, query), ends, math.nan)
                for query, ends in zip(self.queries, bounds, strict=True)
            ]
        return self._entries[id(part)]

    def is_too_small(self, part: Decisions) -> bool:
        sizes, positive = effective_items(part.members[0].predictions), part.predictions.pos
        few_positives = positive is not None and sizes[positive] < FEWEST_POSITIVES
        return bool(sizes.sum() < FEWEST_ITEMS or few_positives)

    @cached_property
    def ranked(self) -> list[Any]:
        """The slices whose first figure is defined, worst first."""
        first = self.queries[0]
        return [key for key, part in self.parts.items() if not measure(part, first).reason]

    @cached_property
    def weakest(self) -> Weakest | None:
        if len(self.ranked) < 2:
            return None
        large = [key for key in self.ranked if not self.is_too_small(self.parts[key])]
        key, query = (large if len(large) > 1 else self.ranked)[0], self.queries[0]
        part, others = self.parts[key], self._without(self.parts[key])
        spreads = [Uncertainty(side).if_known(query) for side in (others, part)]
        gap = gap_between(*spreads)
        is_worse = gap.value < 0 if query.metric.higher_is_better else gap.value > 0
        # Some slice is always the worst, so the bar rises with their number.
        beyond_noise = is_worse and gap.p_value() * (len(self.ranked) - 1) < 1 - self.level
        entry = self.entries(part)[0]
        return Weakest(key, entry, spreads[0].value, others is not self.whole, beyond_noise)

    def _without(self, part: Decisions) -> Decisions:
        """The other items or, where there are no rows to pick them from, all items."""
        whole = self.whole.predictions
        if not whole.has_rows:
            return self.whole
        own = part.predictions.data_rows
        assert own is not None
        if whole.data_rows is not None:
            own = np.searchsorted(whole.data_rows, own)
        others = np.delete(np.arange(len(whole.truth), dtype=own.dtype), own)
        return Decisions(whole.take(others), self.whole.policy)
