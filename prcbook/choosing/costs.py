"""What each outcome costs, and what a set of decisions costs in all."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from prcbook._utils import formatting
from prcbook._utils.errors import InputError, quote
from prcbook._utils.types import Array
from prcbook.choosing.cost_matrix import CostMatrix
from prcbook.core.data.multilabel import AnyPredictions, MultilabelPredictions
from prcbook.core.data.predictions import Predictions
from prcbook.core.policy.decisions import Decisions, decisions_of
from prcbook.core.tally.counts import Counts

_OUTCOMES = ("fp", "fn", "tp", "tn")


@dataclass(frozen=True, kw_only=True, repr=False)
class Costs:
    """The price of each outcome, and of sending one item to `review`. A gain is negative.

    For many classes, `matrix` prices each pair of true class (row) and predicted class (column):
    nested lists in the order of the labels, or a DataFrame or dict of dicts that names them.
    Without one, `fp` is the price of any wrong answer and `tp` of any right one.

    >>> import prcbook as pb
    >>> ev = pb.evaluate([1, 0, 1, 0], [0.9, 0.6, 0.3, 0.1])
    >>> costs = pb.Costs(fp=5, fn=50)
    >>> costs.total(ev), costs.total(ev.choose_threshold(costs=costs))
    (55.0, 5.0)
    """

    fp: float = 0.0
    fn: float = 0.0
    tp: float = 0.0
    tn: float = 0.0
    review: float = 0.0
    matrix: Any = None

    def __post_init__(self) -> None:
        for name in (*_OUTCOMES, "review"):
            object.__setattr__(self, name, _price(getattr(self, name), name))
        by_outcome = any(getattr(self, name) for name in _OUTCOMES)
        if self.matrix is None:
            if not (by_outcome or self.review):
                raise InputError("Every cost is 0. Give some, as in Costs(fp=5, fn=50, review=1).")
            return
        if by_outcome:
            raise InputError("`matrix=` prices every outcome. Leave out fp, fn, tp and tn.")
        object.__setattr__(self, "matrix", CostMatrix.of(self.matrix))

    def __repr__(self) -> str:
        given = [
            f"{name}={price!r}".removesuffix(".0")
            for name in (*_OUTCOMES, "review")
            if (price := getattr(self, name))
        ]
        if self.matrix is not None:
            given.append(f"matrix={self.matrix}")
        return f"Costs({', '.join(given)})"

    def total(self, judged: Any) -> float:
        """The cost of all the decisions of an evaluation or an operating point."""
        decisions = decisions_of(judged)
        table = self.table(_members(decisions.predictions)[0])
        matrices = (member.confusion for member in decisions.members)
        return float(
            sum(
                (one.counts * table).sum() + self.review * one.unclassified.sum()
                for one in matrices
            )
        )

    def baselines(self, judged: Any) -> dict[str, float]:
        """The totals to beat, by name: the default decisions, and doing without the model.

        Doing nothing is flagging no item. Where no class is the positive one, it is leaving every
        item to review.
        """
        predictions = decisions_of(judged).predictions
        members = _members(predictions)
        totals = {}
        if predictions.has_decisions:
            totals["the default decisions"] = self.total(Decisions(predictions))
        review_all = self.review * sum(float(member.support.sum()) for member in members)
        if members[0].pos is None:
            return {**totals, "doing nothing (every item goes to review)": review_all}
        totals["doing nothing (no item is flagged)"] = sum(
            float(member.support @ self.table(member)[:, 1 - member.positive()])
            for member in members
        )
        return {**totals, "reviewing every item": review_all} if self.review else totals

    def table(self, predictions: Predictions) -> Array:
        """The price of each pair of true and predicted class, in the order of the labels."""
        labels = predictions.labels
        if self.matrix is not None:
            return CostMatrix.of(self.matrix).in_order(labels)
        if len(labels) == 2 and (self.fp, self.tp) != (self.fn, self.tn):
            table = np.array([[self.tn, self.fp], [self.fn, self.tp]])
            return table if predictions.positive() else table[::-1, ::-1]
        if self.fn not in (0, self.fp) or self.tn not in (0, self.tp):
            raise InputError(
                f"With {len(labels):,} classes, every mistake is a false positive of one class and "
                "a false negative of another. Give the price of a wrong answer as `fp=`, or price "
                "each pair of classes with `matrix=`."
            )
        return np.where(np.eye(len(labels), dtype=bool), self.tp, self.fp)

    def by_outcome(self, predictions: Predictions) -> "Prices":
        """The prices of a binary task's outcomes, however they were given."""
        table, yes = self.table(predictions), predictions.positive()
        no = 1 - yes
        return Prices(table[yes, yes], table[no, yes], table[yes, no], table[no, no], self.review)


@dataclass(frozen=True)
class Prices:
    """Costs as a binary search reads them."""

    tp: float
    fp: float
    fn: float
    tn: float
    review: float

    def of(self, c: Counts) -> Any:
        """The total at one or many operating points."""
        answered = self.tp * c.tp + self.fp * c.fp + self.fn * c.fn + self.tn * c.tn
        return answered + self.review * c.unclassified


def money(total: float) -> str:
    """A total as it is shown.

    >>> money(1234.0), money(12.345), money(-0.004)
    ('1,234', '12.35', '-0.004')
    """
    total = round(total, 9)
    return formatting.amount(total) if total == round(total) or abs(total) < 1 else f"{total:,.2f}"


def _members(predictions: AnyPredictions) -> Sequence[Predictions]:
    return predictions.members if isinstance(predictions, MultilabelPredictions) else [predictions]


def _price(value: Any, name: str) -> float:
    if isinstance(value, Real) and not isinstance(value, bool) and abs(value) < 1e100:  # type: ignore[operator]
        return float(value)
    raise InputError(f"The cost `{name}=` is {quote(value)}. Give a finite number, such as 5.")
