"""Figures that are a mean over queries or items, and need no evaluation."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from prcbook._utils import formatting
from prcbook._utils.types import Array
from prcbook.api.storing import FORMAT, number
from prcbook.core.data.items import ItemRows
from prcbook.core.data.numbers import as_weights
from prcbook.core.data.origin import Origin
from prcbook.core.data.resampling import DRAWS, SEED, ResamplingPlan
from prcbook.core.metrics.ranking import DENOMINATORS, Rankings, judge_rankings
from prcbook.core.metrics.soft_labels import soft_losses
from prcbook.display.blocks import Lead, Text, View
from prcbook.uncertainty.intervals import mean_of

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class _Terms:
    """What a mean was taken of. The last of `columns` holds the values."""

    title: str
    columns: dict[str, Array]
    rows: ItemRows
    noun: tuple[str, str]
    rule: str
    highest: float = 1.0
    names: list[Any] | None = None

    @property
    def key(self) -> str:
        return next(reversed(self.columns))


class Mean(float):
    """A plain number that also knows its terms, its rule and its interval.

    >>> import prcbook as pb
    >>> found = pb.recall_at_k([["a"], ["b"]], [["a"], ["a"]], k=1)
    >>> found, found.to_frame()["recall"].tolist()
    (0.5, [1.0, 0.0])
    """

    _terms: _Terms

    @classmethod
    def _of(cls, terms: _Terms) -> Self:
        mean = cls(terms.rows.mean(terms.columns[terms.key].__getitem__))
        mean._terms = terms
        return mean

    def __reduce__(self) -> tuple[type[float], tuple[float]]:
        return float, (float(self),)

    def interval(
        self, confidence_level: float = 0.95, *, draws: int = DRAWS, seed: int = SEED
    ) -> tuple[float, float]:
        """The range that the mean probably has on new queries or items."""
        terms = self._terms
        spread = mean_of(
            terms.columns[terms.key], terms.rows, terms.highest, ResamplingPlan(draws, seed)
        )
        return spread.interval(confidence_level)

    @property
    def summary(self) -> str:
        """The figure in a sentence."""
        terms, (low, high) = self._terms, self.interval()
        ends = f" (95% interval {formatting.decimal(low)} to {formatting.decimal(high)})"
        over = formatting.counted(terms.rows.n, *terms.noun)
        ends = "" if np.isnan(low) else ends
        return f"{terms.title} is {formatting.decimal(self)} over {over}{ends}."

    def to_frame(self) -> pd.DataFrame:
        """A row for each query or item."""
        import pandas as pd

        return pd.DataFrame(self._terms.columns, self._terms.names)

    def to_dict(self) -> dict[str, Any]:
        """The figure as JSON holds it."""
        return {
            "format": FORMAT,
            "summary": self.summary,
            "value": float(self),
            "interval": [*map(number, self.interval())],
            "n": self._terms.rows.n,
            "rule": self._terms.rule,
        }

    def _view(self) -> View:
        return [Lead(self.summary), Text(self._terms.rule, muted=True)]

    def _repr_html_(self) -> str:
        from prcbook.display.html import to_html

        return to_html(self._view())


def _weighted(values: Array, sample_weight: Any, counts: Any) -> ItemRows:
    weights, repeats = as_weights(sample_weight, counts, len(values), Origin())
    return ItemRows(truth=values, sample_weight=weights, counts=repeats)


def _over_queries(
    title: str, found: Rankings, name: str, values: Array, rule: str, *weights: Any
) -> Mean:
    if empty := int((found.relevant == 0).sum()):
        rule += f" With nothing relevant, {formatting.counted(empty, 'query', 'queries')} scored 0."
    columns = {"relevant": found.relevant, "hits": found.hits, name: values}
    rows = _weighted(values, *weights)
    return Mean._of(_Terms(title, columns, rows, ("query", "queries"), rule, names=found.names))


def map_at_k(
    relevant: Any,
    ranked: Any,
    k: int = 10,
    *,
    denominator: str = "min",
    sample_weight: Any = None,
    counts: Any = None,
) -> Mean:
    """Mean average precision of the first `k` places, given two lists of items for each query.

    A query's precisions at its hits are summed and divided by min(relevant items, k), or with
    `denominator` by "relevant" or "k" alone. A repeated item is a hit only once.

    >>> round(map_at_k([{"a", "b", "c", "d", "e"}], [["a", "x", "b"]], k=3), 4)
    0.5556
    """
    found = judge_rankings(relevant, ranked, k)
    values = found.average_precision(denominator)
    whole = DENOMINATORS[denominator]
    rule = f"Each query's precisions at its hits are summed and divided by {whole}."
    return _over_queries(
        f"MAP@{k}", found, "average_precision", values, rule, sample_weight, counts
    )


def precision_at_k(
    relevant: Any, ranked: Any, k: int = 10, *, sample_weight: Any = None, counts: Any = None
) -> Mean:
    """The share of the first `k` places that hold a relevant item, averaged over queries.

    >>> precision_at_k([{"a", "b"}], [["a", "x", "y", "z"]], k=4)
    0.25
    """
    found = judge_rankings(relevant, ranked, k)
    rule = "Each query's hits are divided by k, even where its ranking is shorter."
    title = f"Precision at {k}"
    return _over_queries(title, found, "precision", found.precision(), rule, sample_weight, counts)


def recall_at_k(
    relevant: Any, ranked: Any, k: int = 10, *, sample_weight: Any = None, counts: Any = None
) -> Mean:
    """The share of the relevant items that are in the first `k` places, averaged over queries.

    >>> recall_at_k([{"a", "b"}], [["a", "x", "y", "z"]], k=4)
    0.5
    """
    found = judge_rankings(relevant, ranked, k)
    rule = "Each query's hits are divided by its number of relevant items."
    title = f"Recall at {k}"
    return _over_queries(title, found, "recall", found.recall(), rule, sample_weight, counts)


def cross_entropy(
    y_true: Any,
    y_score: Any,
    *,
    multilabel: bool = False,
    sample_weight: Any = None,
    counts: Any = None,
) -> Mean:
    """Log loss against a truth that is itself a probability, in natural logarithms.

    Both have a column for each class, or one for the positive class. With `multilabel`, each
    column is a yes-or-no label of its own.

    >>> round(cross_entropy([[0.5, 0.5]], [[0.25, 0.75]]), 4)
    0.837
    """
    losses, entropies = soft_losses(y_true, y_score, multilabel)
    rows = _weighted(losses, sample_weight, counts)
    floor, loss = (rows.mean(values.__getitem__) for values in (entropies, losses))
    rule = (
        f"Lower is better. The labels' own uncertainty puts the best possible at "
        f"{formatting.decimal(floor)}, so the model adds {formatting.decimal(loss - floor)} "
        "(the Kullback-Leibler divergence)."
    )
    columns = {"entropy": entropies, "cross_entropy": losses}
    return Mean._of(_Terms("Cross-entropy", columns, rows, ("item", "items"), rule, np.inf))
