"""Slices side by side: their figures, which is worst, and whether that is more than noise."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from prcbook._utils.types import Array
from prcbook.core.data.multilabel import every_item
from prcbook.core.data.sampling import sampling_of
from prcbook.core.metrics.measure import Measurement, measure
from prcbook.core.metrics.query import Query, resolve
from prcbook.core.metrics.scorecard import Entry, may_abstain
from prcbook.core.policy.decisions import Decisions
from prcbook.uncertainty.estimates import gap_between
from prcbook.uncertainty.intervals import FEWEST_ITEMS, Uncertainty, intervals
from prcbook.uncertainty.ranges import joined, positions, weakest_range

FEWEST_POSITIVES = 10
_OF_SCORES = ("ranking", "top", "loss")
_NO_ROWS, _NOWHERE = "it needs the rows", (math.nan, math.nan)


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
    if decisions.exist and predictions.pos is not None:
        names.append("selection_rate")
    return [resolve(predictions, name) for name in names]


@dataclass(frozen=True)
class Weakest:
    """The worst slice that is large enough to judge, beside the other items or all of them.

    `key` may be a `Range` of slices. `p_value` is multiplied by the number that were tried.
    """

    key: Any
    part: Decisions
    entry: Entry
    reference: float
    against_others: bool
    beyond_noise: bool
    p_value: float


class SliceReview:
    """Figures are measured for all slices, and intervals only for those that are looked at."""

    def __init__(
        self, whole: Decisions, parts: dict[Any, Decisions], queries: Sequence[Query], level: float
    ) -> None:
        self.whole, self.queries, self.level = whole, list(queries), level
        # A figure that has no direction is listed highest first.
        sign = 1 if queries[0].metric.better == "higher" else -1
        values = np.array([sign * measure(part, queries[0]).value for part in parts.values()])
        keys = list(parts)
        self.parts = {keys[k]: parts[keys[k]] for k in np.argsort(values, kind="stable")}
        self._entries: dict[Decisions, list[Entry]] = {}

    def entries(self, part: Decisions) -> list[Entry]:
        if part not in self._entries:
            # A range of a table without rows has decisions only.
            is_bare = part.predictions.has_rows and not self.whole.predictions.has_rows
            known = [q for q in self.queries if not is_bare or q.metric.kind not in _OF_SCORES]
            bounds = iter(intervals(part, known, self.level))
            found = [
                Entry(measure(part, query), next(bounds), math.nan)
                if query in known
                else Entry(Measurement(query, math.nan, reason=_NO_ROWS), _NOWHERE, math.nan)
                for query in self.queries
            ]
            self._entries[part] = found
        return self._entries[part]

    @property
    def needed_class(self) -> int | None:
        """The class of which a slice needs some items to be judged. Being flagged needs none."""
        return self.whole.predictions.pos if self.queries[0].metric.better else None

    def is_too_small(self, part: Decisions) -> bool:
        return not self._is_enough(sampling_of(every_item(part.predictions)).effective_sizes())

    def _is_enough(self, sizes: Array) -> Array:
        """From the effective items of each class, on the last axis."""
        enough, positive = sizes.sum(axis=-1) >= FEWEST_ITEMS, self.needed_class
        return np.asarray(
            enough if positive is None else enough & (sizes[..., positive] >= FEWEST_POSITIVES)
        )

    @cached_property
    def ranked(self) -> list[Any]:
        """The slices whose first figure is defined, worst first."""
        first = self.queries[0]
        return [key for key, part in self.parts.items() if not measure(part, first).reason]

    @cached_property
    def large(self) -> list[Any]:
        """Those of `ranked` that are large enough to judge."""
        return [key for key in self.ranked if not self.is_too_small(self.parts[key])]

    @cached_property
    def weakest(self) -> Weakest | None:
        """None if no slice or range can be judged."""
        if len(self.ranked) < 2 or self.queries[0].metric.better is None:
            return None
        span = weakest_range(self.whole, self.parts, self.queries[0], self._is_enough)
        found = []
        # Some slice is always the worst, so the bar rises with their number. Where both single
        # slices and ranges are tried, they share the risk.
        shares = 2 if span and self.large else 1
        if self.large:
            part, tries = self.parts[self.large[0]], min(len(self.large), len(self.ranked) - 1)
            found.append(self._judged(self.large[0], part, self._without(part), tries * shares))
        if span:
            inside = [self.parts[key] for key in span.keys]
            outside = [part for key, part in self.parts.items() if key not in span.keys]
            sides = joined(self.whole, inside), joined(self.whole, outside)
            found.append(self._judged(span, *sides, span.tries * shares))
        # Where both are beyond doubt, the range says more.
        return min(reversed(found), key=lambda one: max(one.p_value, 1e-9), default=None)

    @cached_property
    def extremes_differ(self) -> bool:
        """Whether the first and the last of the `large` slices differ by more than noise."""
        ends = (Uncertainty(self.parts[self.large[at]]) for at in (0, -1))
        gap = gap_between(*(end.if_known(self.queries[0]) for end in ends))
        return gap.p_value() * math.comb(len(self.large), 2) < 1 - self.level

    def _judged(self, key: Any, part: Decisions, others: Decisions, tries: int) -> Weakest:
        query = self.queries[0]
        sides = [Uncertainty(side).if_known(query) for side in (others, part)]
        gap = gap_between(*sides)
        is_worse = gap.value < 0 if query.metric.higher_is_better else gap.value > 0
        p_value = gap.p_value() * tries if is_worse else math.inf
        return Weakest(
            key,
            part,
            self.entries(part)[0],
            sides[0].value,
            others is not self.whole,
            p_value < 1 - self.level,
            math.inf if math.isnan(p_value) else p_value,
        )

    def _without(self, part: Decisions) -> Decisions:
        """The other items or, where there are no rows to pick them from, all items."""
        whole = self.whole.predictions
        if not whole.has_rows:
            return self.whole
        whole, own = whole.need_rows(), positions(self.whole, part)
        others = np.delete(np.arange(len(whole.truth), dtype=own.dtype), own)
        return Decisions(whole.take(others), self.whole.policy)
