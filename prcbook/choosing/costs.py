"""What each outcome costs, and what a set of decisions costs in all."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from prcbook._utils import formatting
from prcbook._utils.chunking import blocks
from prcbook._utils.errors import InputError, MissingInputError, quote
from prcbook._utils.types import Array
from prcbook.choosing.cost_matrix import CostMatrix
from prcbook.choosing.item_prices import LARGEST, PriceArray, prices_for, rows_within
from prcbook.core.data.multilabel import AnyPredictions, MultilabelPredictions
from prcbook.core.data.predictions import Predictions, RowPredictions
from prcbook.core.policy.decisions import Decisions, decisions_of
from prcbook.core.tally.counts import Counts

_OUTCOMES = ("fp", "fn", "tp", "tn")
_PRICES = (*_OUTCOMES, "review")

# The weighted cost of some rows if they get these classes. The number of classes means review.
RowCosts = Callable[[Array | slice, Any], Array]
FlatPrices = Callable[[list[int]], tuple[float, float] | None]


@dataclass(frozen=True, kw_only=True, repr=False)
class Costs:
    """The price of each outcome, and of sending one item to `review`. A gain is negative.

    A price may differ by item: give the name of a column, or an array with one for each row.

    For many classes, `matrix` prices each pair of true class (row) and predicted class (column):
    nested lists in the order of the labels, or a DataFrame or dict of dicts that names them.
    Without one, `fp` is the price of any wrong answer and `tp` of any right one.

    >>> import prcbook as pb
    >>> ev = pb.evaluate([1, 0, 1, 0], [0.9, 0.6, 0.3, 0.1])
    >>> costs = pb.Costs(fp=5, fn=50)
    >>> costs.total(ev), costs.total(ev.choose_threshold(costs=costs))
    (55.0, 5.0)
    >>> pb.Costs(fp=5, fn=[80, 0, 20, 0]).money(ev)
    {'caught': 80.0, 'missed': 20.0, 'in_review': 0.0}
    """

    fp: Any = 0.0
    fn: Any = 0.0
    tp: Any = 0.0
    tn: Any = 0.0
    review: Any = 0.0
    matrix: Any = None

    def __post_init__(self) -> None:
        for name in _PRICES:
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
        return self.written(repr)

    def written(self, spell: Callable[[Any], str]) -> str:
        """The call that makes these costs, in which `spell` writes each price."""
        given = [
            f"{name}={spell(price)}".removesuffix(".0")
            for name in _PRICES
            if (price := getattr(self, name))
        ]
        if self.matrix is not None:
            given.append(f"matrix={self.matrix}")
        return f"Costs({', '.join(given)})"

    @property
    def by_item(self) -> dict[str, str | PriceArray]:
        """The prices that differ by item."""
        prices = {name: getattr(self, name) for name in _PRICES}
        return {name: price for name, price in prices.items() if not isinstance(price, float)}

    @property
    def arrays(self) -> dict[str, PriceArray]:
        """The prices that fit one set of rows only."""
        return {name: x for name, x in self.by_item.items() if isinstance(x, PriceArray)}

    def check(self, predictions: AnyPredictions) -> None:
        """Refuse prices by item that these predictions lack, before any work is done."""
        for name, price in self.by_item.items():
            prices_for(price, name, self._rows(_members(predictions)[0]))

    def for_part(self, part: AnyPredictions, whole: AnyPredictions) -> "Costs":
        """The costs of a slice of the predictions that these were given for."""
        if not self.arrays:
            return self
        rows = whole.need_rows()
        own = rows_within(part.need_rows(), rows)
        return replace(self, **{k: prices_for(x, k, rows)[own] for k, x in self.arrays.items()})

    def total(self, judged: Any) -> float:
        """The cost of all the decisions of an evaluation or an operating point."""
        decisions = decisions_of(judged)
        if self.by_item:
            return sum(self._total_if(one.predictions, one) for one in decisions.members)
        price = self._pricing(_members(decisions.predictions)[0])
        matrices = (member.confusion.cells for member in decisions.members)
        return math.fsum(
            (cells.values * price(cells.rows, cells.columns)).sum() for cells in matrices
        )

    def money(self, judged: Any) -> dict[str, float] | None:
        """The price of a miss, summed over the positives that are caught, missed and in review.

        It is None unless `fn` differs by item and there is a positive class.
        """
        decisions = decisions_of(judged)
        if "fn" not in self.by_item or _members(decisions.predictions)[0].pos is None:
            return None
        sums = np.zeros(3)
        for member in decisions.members:
            assert isinstance(member.predictions, Predictions)
            rows = self._rows(member.predictions)
            positive, amounts = rows.positive(), prices_for(self.fn, "fn", rows)
            own = rows.truth == positive
            amounts = amounts[own] * (1 if rows.weights is None else rows.weights[own])
            sums += np.bincount(member.given[own], amounts, 3)[[positive, 1 - positive, 2]]
        return dict(zip(("caught", "missed", "in_review"), sums.tolist(), strict=True))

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
        review_all = sum(self._total_if(member, len(member.labels)) for member in members)
        if members[0].pos is None:
            return {**totals, "doing nothing (every item goes to review)": review_all}
        totals["doing nothing (no item is flagged)"] = sum(
            self._total_if(member, 1 - member.positive()) for member in members
        )
        return {**totals, "reviewing every item": review_all} if self.review else totals

    def _total_if(self, predictions: Any, answers: Decisions | int) -> float:
        """The total of some decisions, or of one answer for every item."""
        if not self.by_item:
            assert isinstance(answers, int)
            if answers == len(predictions.labels):
                return float(self.review * predictions.support.sum())
            classes = np.arange(len(predictions.labels))
            return float(predictions.support @ self._pricing(predictions)(classes, answers))
        price, size = self.row_costs(predictions), len(predictions.truth)
        given = np.broadcast_to(answers if isinstance(answers, int) else answers.given, size)
        return math.fsum(price(rows, given[rows]).sum() for rows in blocks(size))

    def _rows(self, predictions: Predictions) -> RowPredictions:
        if self.by_item and not predictions.has_rows:
            raise MissingInputError(
                "An engine collects counts only, so it cannot price by item. Give each cost as one "
                "number, such as the mean amount, or read the rows as a pandas DataFrame."
            )
        return predictions.need_rows()

    def row_costs(self, predictions: Predictions) -> RowCosts:
        """The cost of any decision on any row. Missing prices are refused here."""
        rows, fixed = self._rows(predictions), self._pricing(predictions)
        own = {_PRICES.index(k): prices_for(price, k, rows) for k, price in self.by_item.items()}

        def price(some: Array | slice, given: Any) -> Array:
            truth = rows.truth[some]
            found, outcomes = fixed(truth, given), self._outcomes(predictions, truth, given)
            for outcome, prices in own.items():
                np.copyto(found, prices[some], where=outcomes == outcome)
            return np.asarray(found if rows.weights is None else found * rows.weights[some])

        return price

    def table(self, predictions: Predictions) -> Array:
        """The price of each pair of true and predicted class, in the order of the labels."""
        assert not self.by_item
        classes = np.arange(len(predictions.labels))
        return self._pricing(predictions)(classes[:, None], classes)

    def flat_prices(self, predictions: Predictions) -> FlatPrices:
        """For some answers, the price of any right and of any wrong one, beyond that of a review.

        It is None unless each is one number.
        """
        size = len(predictions.labels)
        if self.by_item:
            return lambda given: None
        if self.matrix is None and size > 2:
            right, wrong = self._pricing(predictions)(np.arange(2), 0) - self.review
            return lambda given: (right, wrong)
        table = self.table(predictions) - self.review

        def flat(given: list[int]) -> tuple[float, float] | None:
            is_right = np.equal.outer(range(size), given)
            right, wrong = table[:, given][is_right], table[:, given][~is_right]
            return (right[0], wrong[0]) if np.ptp(right) == np.ptp(wrong) == 0 else None

        return flat

    def _pricing(self, predictions: Predictions) -> Callable[[Array, Any], Array]:
        """The fixed price of true classes and their answers, with no table unless one was given."""
        if self.matrix is None:
            fixed = self._fixed_prices()
            self._outcomes(predictions, np.arange(0), 0)  # Refuses prices that do not fit.
            return lambda true, given: fixed[self._outcomes(predictions, true, given)]
        reviews = np.full(len(predictions.labels), self._fixed_prices()[-1])
        table = np.column_stack([CostMatrix.of(self.matrix).in_order(predictions.labels), reviews])
        return lambda true, given: table[true, given]

    def _fixed_prices(self) -> Array:
        return np.array([0.0 if name in self.by_item else getattr(self, name) for name in _PRICES])

    def _outcomes(self, predictions: Predictions, true: Array, given: Any) -> Array:
        """The outcome of true classes and their answers, as a position in `_PRICES`."""
        size, (fp, fn, tp, tn, review) = len(predictions.labels), np.arange(5, dtype=np.int8)
        if size == 2 and (self.fp, self.tp) != (self.fn, self.tn):
            if predictions.positive():
                return np.asarray(np.array([[tn, fp, review], [fn, tp, review]])[true, given])
            return np.asarray(np.array([[tp, fn, review], [fp, tn, review]])[true, given])
        if self.fn not in (0, self.fp) or self.tn not in (0, self.tp):
            raise InputError(
                f"With {size:,} classes, every mistake is a false positive of one class and "
                "a false negative of another. Give the price of a wrong answer as `fp=`, or price "
                "each pair of classes with `matrix=`."
            )
        return np.where(given == size, review, np.where(true == given, tp, fp))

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


def _price(value: Any, name: str) -> float | str | PriceArray:
    if isinstance(value, Real) and not isinstance(value, bool) and abs(value) < LARGEST:  # type: ignore[operator]
        return float(value)
    if isinstance(value, PriceArray) or (isinstance(value, str) and any(map(str.isalpha, value))):
        return value
    if hasattr(value, "__len__") and not isinstance(value, str | bytes | dict):
        return PriceArray(value, name)
    raise InputError(
        f"The cost `{name}=` is {quote(value)}. Give a finite number, such as 5, the name of a "
        "column, or a price for each row."
    )
