"""The same decisions, slice by slice."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from prcbook._utils.errors import listing, quote
from prcbook.api.displayable import Displayable
from prcbook.api.requirements import Requirements
from prcbook.api.storing import FORMAT, number
from prcbook.core.data.labels import tidy
from prcbook.core.data.slicing import Binned
from prcbook.core.metrics.metric import Metric
from prcbook.core.metrics.missed import unanswered_items
from prcbook.core.metrics.requirements import parse_figure
from prcbook.core.policy.decisions import Decisions
from prcbook.display.blocks import View
from prcbook.display.views import slices
from prcbook.display.views.costs import costs_view
from prcbook.gates.checking import check_slices
from prcbook.gates.rules import Batch
from prcbook.uncertainty.estimates import z_of
from prcbook.uncertainty.slices import SliceReview, slice_queries

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

Part = TypeVar("Part")


class Slices(Displayable, Mapping[Any, Part], Generic[Part]):
    """An evaluation or a point for each value of a column, worst first. None is a missing value.

    >>> import prcbook as pb
    >>> slices = pb.evaluate(list("aabb"), y_pred=list("aaba")).by(["x", "x", "y", "y"])
    >>> {value: part.metric("accuracy") for value, part in slices.items()}
    {'y': 0.5, 'x': 1.0}
    """

    def __init__(
        self, wrap: Callable[[Decisions], Part], review: SliceReview, column: str, whole: Batch
    ) -> None:
        self._review, self._column, self._whole = review, column, whole
        self._parts = {key: wrap(part) for key, part in review.parts.items()}

    def __getitem__(self, value: Any) -> Part:
        key = tuple(map(tidy, value)) if isinstance(value, tuple) else tidy(value)
        if key not in self._parts:
            raise KeyError(f"There is no slice {quote(value)}. Use one of {listing(self._parts)}.")
        return self._parts[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._parts)

    def __len__(self) -> int:
        return len(self._parts)

    @property
    def summary(self) -> str:
        """Which slice is weakest, and whether that is more than noise."""
        return slices.slices_sentence(self._review, self._column)

    def check(
        self, *requirements: str | Iterable[str], extra: Sequence[Metric] = ()
    ) -> Requirements:
        """Judge requirements in each slice that is large enough. It fails if none is.

        >>> import prcbook as pb
        >>> pb.read(pb.datasets.payments()).by("channel").check("recall>=0.45").failed
        ['recall>=0.45 for channel = phone']
        """
        texts = [x for one in requirements for x in ([one] if isinstance(one, str) else one)]
        whole, costs, parts = self._whole.decisions, self._whole.costs, {}
        for key, part in self._review.parts.items():
            own = costs and costs.for_part(part.predictions, whole.predictions)
            parts[key] = Batch(part, own, is_slice=True)
        outcomes = check_slices(self._whole, self._column, parts, texts, extra)
        return Requirements(outcomes, unanswered_items(whole))

    @cached_property
    def _priced(self) -> dict[Any, dict[str, float]]:
        """The cost and the money of each slice of a point that has costs."""
        parts: dict[Any, Any] = self._parts
        costs = {key: getattr(part, "cost", None) for key, part in parts.items()}
        return {k: {"cost": x, **(parts[k].money or {})} for k, x in costs.items() if x is not None}

    def to_frame(self) -> pd.DataFrame:
        """A row for each slice. A figure's interval is in `<name>_low` and `<name>_high`."""
        import pandas as pd

        review, rows = self._review, []
        for value, part in review.parts.items():
            row: dict[str, Any] = {"n": part.predictions.n}
            for entry in review.entries(part):
                key, (low, high) = entry.query.key, entry.interval
                row |= {key: entry.value, f"{key}_low": low, f"{key}_high": high}
            rows.append(
                {**row, **self._priced.get(value, {}), "too_small": review.is_too_small(part)}
            )
        index = pd.Index(list(self), dtype=object, name=self._column, tupleize_cols=False)
        return pd.DataFrame(rows, index)

    def to_dict(self) -> dict[str, Any]:
        """The slices as JSON holds them."""
        review = self._review
        rows = [
            {
                "value": list(key) if isinstance(key, tuple) else key,
                "n": part.predictions.n,
                "too_small": review.is_too_small(part),
                **self._priced.get(key, {}),
                "metrics": {e.query.key: number(e.value) for e in review.entries(part)},
                "intervals": {
                    e.query.key: [*map(number, e.interval)] for e in review.entries(part)
                },
            }
            for key, part in review.parts.items()
        ]
        return {
            "format": FORMAT,
            "column": self._column,
            "summary": self.summary,
            "confidence_level": review.level,
            "slices": rows,
        }

    def plot(self, ax: Axes | None = None) -> Axes:
        """The first figure of each slice, with its interval."""
        return slices.plot_slices(self._review, ax)

    def _view(self) -> View:
        return [
            *slices.slices_view(self._review, self._column),
            *costs_view(self._priced, self._column),
        ]


def slice_by(
    whole: Batch,
    column: Any,
    bins: Any,
    metrics: list[str | Metric],
    confidence_level: float,
    wrap: Callable[[Decisions], Part],
) -> Slices[Part]:
    """Split the decisions by a column. `wrap` makes each part an evaluation or a point."""
    z_of(confidence_level)
    decisions, predictions = whole.decisions, whole.decisions.predictions
    queries = [parse_figure(figure, predictions) for figure in metrics]
    parts = {
        value: Decisions(part, decisions.policy)
        for value, part in predictions.slices(
            column if bins is None else Binned.of(column, bins)
        ).items()
    }
    review = SliceReview(decisions, parts, queries or slice_queries(decisions), confidence_level)
    return Slices(wrap, review, slices.column_title(column, predictions.n, parts), whole)
