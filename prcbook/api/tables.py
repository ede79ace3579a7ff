"""The metric table and the per-class table."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from prcbook._utils import formatting
from prcbook._utils.errors import InputError
from prcbook._utils.types import Array
from prcbook.api.displayable import Displayable
from prcbook.api.storing import number
from prcbook.core.metrics.chance import chance_level
from prcbook.core.metrics.measure import measure, of_every_class
from prcbook.core.metrics.metric import Metric
from prcbook.core.metrics.query import Query, resolve
from prcbook.core.metrics.registry import definition_of
from prcbook.core.metrics.scorecard import Entry
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.target import check_share
from prcbook.display.blocks import Lead, Text, View
from prcbook.display.views import sentences, tables

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_MOST_ROWS, _WEAKEST_ROWS = 120, 40
_NONE = (math.nan, math.nan)


def score_entries(
    decisions: Decisions,
    queries: Sequence[Query],
    confidence_level: float | None,
    with_chance: bool = True,
) -> list[Entry]:
    """Measure some figures, with their intervals unless `confidence_level` is None."""
    found = [measure(decisions, query) for query in queries]
    bounds = [_NONE] * len(found)
    if confidence_level is not None:
        from prcbook.uncertainty.intervals import intervals

        bounds = intervals(decisions, queries, confidence_level)
    return [
        Entry(one, ends, chance_level(decisions, one.query) if with_chance else math.nan)
        for one, ends in zip(found, bounds, strict=True)
    ]


def _checked(level: float | None) -> float | None:
    return None if level is None else check_share(level, "confidence_level")


class MetricTable(Displayable):
    """Figures with their fractions, intervals, chance levels and meanings.

    >>> import prcbook as pb
    >>> table = pb.evaluate([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.2]).metrics()
    >>> table["roc_auc"], float(table.to_frame().loc["recall", "whole"])
    (0.75, 2.0)
    """

    def __init__(
        self, decisions: Decisions, queries: Sequence[Query], confidence_level: float | None
    ) -> None:
        self._decisions, self._level = decisions, _checked(confidence_level)
        self._queries = {query.key: query for query in queries}

    @cached_property
    def _entries(self) -> list[Entry]:
        return score_entries(self._decisions, list(self._queries.values()), self._level)

    def __getitem__(self, key: str) -> float:
        return measure(self._decisions, self._queries[key]).value

    def keys(self) -> list[str]:
        """The names of the figures; `dict(table)` maps them to their values."""
        return list(self._queries)

    def __contains__(self, key: object) -> bool:
        return key in self._queries

    def __iter__(self) -> Any:
        return iter(self._queries)

    def to_frame(self) -> pd.DataFrame:
        """A row for each figure: value, part, whole, low, high, chance, meaning and reason."""
        import pandas as pd

        rows = [
            [
                entry.value,
                *(entry.measurement.fraction or _NONE),
                *entry.interval,
                entry.chance,
                tables.meaning(entry),
                entry.measurement.reason,
            ]
            for entry in self._entries
        ]
        columns = ["value", "part", "whole", "low", "high", "chance", "meaning", "reason"]
        return pd.DataFrame(rows, pd.Index(self.keys(), name="metric"), columns)

    def _view(self) -> View:
        view = tables.metric_table(self._entries, self._level)
        if self._decisions.optimistic:
            view.append(Text(sentences.OPTIMISTIC, muted=True))
        return view


class ClassTable(Displayable):
    """Each class against the rest, or each label of a multilabel task.

    >>> import prcbook as pb
    >>> pb.evaluate(list("aab"), y_pred=list("abb")).per_class().to_frame()["recall"].to_dict()
    {'a': 0.5, 'b': 1.0}
    """

    def __init__(
        self, decisions: Decisions, metrics: Sequence[str | Metric], confidence_level: float | None
    ) -> None:
        self._decisions, self._level = decisions, _checked(confidence_level)
        self._predictions = predictions = decisions.predictions
        self._columns = [resolve(predictions, name, predictions.labels[0]) for name in metrics]
        if not self._columns:
            raise InputError("There is no figure to show for each class. Name a metric.")

    def _rows(
        self, classes: Sequence[int], columns: list[Query], level: float | None
    ) -> list[list[Entry]]:
        decisions, labels = self._decisions, self._predictions.labels
        if any(column.metric.kind == "ranking" for column in columns):
            self._predictions.rank_classes()
        # Resampling an area for each of many classes would hold up the whole table.
        slow = definition_of("average_precision") if len(classes) > _MOST_ROWS else None

        def entries(column: Query, some: Sequence[int]) -> list[Entry]:
            queries = [Query(column.metric, k, labels[k], None, column.parameters) for k in some]
            own = None if column.metric is slow else level
            return score_entries(decisions, queries, own, with_chance=False)

        # Of two classes with many rows, only one has its tally at a time.
        batches = [[k] for k in classes] if len(labels) == 2 else [classes]
        return [
            list(row)
            for some in batches
            for row in zip(*(entries(column, some) for column in columns), strict=True)
        ]

    @cached_property
    def _all_rows(self) -> list[list[Entry]]:
        return self._rows(range(len(self._predictions.labels)), self._columns, self._level)

    @cached_property
    def _too_small(self) -> Array:
        from prcbook.uncertainty.intervals import too_small

        return too_small(self._decisions)

    def _values(self) -> dict[str, list[float]]:
        """Each column without its intervals."""
        counted = [column for column in self._columns if column.metric.kind == "class"]
        others = [column for column in self._columns if column.metric.kind != "class"]
        found = {x.metric.name: of_every_class(x, self._decisions.counts).tolist() for x in counted}
        rows = self._rows(range(len(self._predictions.labels)), others, None)
        for entries in zip(*rows, strict=True):
            found[entries[0].query.metric.name] = [entry.value for entry in entries]
        return {column.metric.name: found[column.metric.name] for column in self._columns}

    def to_list(self) -> list[dict[str, Any]]:
        """The `per_class` of a JSON report."""
        predictions = self._predictions
        columns: dict[str, Sequence[Any]] = {
            "label": predictions.labels,
            "support": predictions.support.tolist(),
            **{name: [*map(number, values)] for name, values in self._values().items()},
        }
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def to_frame(self) -> pd.DataFrame:
        """A row for each class. A figure's interval is in `<name>_low` and `<name>_high`."""
        import pandas as pd

        index = pd.Index(self._predictions.labels, name="label")
        columns: dict[str, Any] = {"support": self._predictions.support}
        if self._level is None:
            return pd.DataFrame(columns | self._values(), index)
        ends: dict[str, Any] = {}
        for entries in zip(*self._all_rows, strict=True):
            name = entries[0].query.metric.name
            columns[name] = [entry.value for entry in entries]
            ends[f"{name}_low"], ends[f"{name}_high"] = np.array([e.interval for e in entries]).T
        return pd.DataFrame({**columns, **ends, "too_small": self._too_small}, index)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Precision beside recall for each class, the weakest on top."""
        from prcbook.display.plots.class_plots import plot_classes

        return plot_classes(self._predictions.labels, self._decisions.counts, ax)

    def _shown(self) -> tuple[list[int], list[list[Entry]]]:
        size = len(self._predictions.labels)
        if size <= _MOST_ROWS:
            return list(range(size)), self._all_rows
        order = np.argsort(-self._predictions.support, kind="stable")
        if self._decisions.exist:
            counts = self._decisions.counts
            order = np.argsort(definition_of("f1").compute(counts), kind="stable")
        classes = order[:_WEAKEST_ROWS].tolist()
        return classes, self._rows(classes, self._columns, self._level)

    def _view(self) -> View:
        from prcbook.uncertainty.intervals import FEWEST_ITEMS

        predictions, (classes, rows) = self._predictions, self._shown()
        labels, multilabel = predictions.labels, predictions.task == "multilabel"
        small = [labels[k] for k in classes if self._too_small[k]]
        by_label = {
            labels[k]: (float(predictions.support[k]), row)
            for k, row in zip(classes, rows, strict=True)
        }
        view: View = [tables.class_table(by_label, small, "Label" if multilabel else "Class")]
        if len(classes) < len(labels):
            which = "with the lowest F1" if self._decisions.exist else "that are largest"
            shown = f"The {len(classes)} of {len(labels):,} classes {which}."
            view.insert(0, Lead(shown))
        remarks = [
            self._level and f"Below each figure is its {formatting.percent(self._level)} interval.",
            small and f"{tables.TOO_SMALL} Fewer than {FEWEST_ITEMS} items: too few to judge.",
            any(column.metric.of_class for column in self._columns)
            and not multilabel
            and "Coverage is that of the items predicted as the class.",
            self._decisions.optimistic and sentences.OPTIMISTIC,
        ]
        footnote = " ".join(remark for remark in remarks if remark)
        return [*view, Text(footnote, muted=True)] if footnote else view
