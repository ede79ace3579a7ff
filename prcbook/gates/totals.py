"""The size of the review queue and the total cost, with the items that got no answer."""

import math
from dataclasses import replace

import numpy as np

from prcbook._utils.errors import InputError
from prcbook.choosing.costs import Costs
from prcbook.core.data.dropped import Dropped
from prcbook.core.data.predictions import Predictions
from prcbook.core.metrics.missed import never_answers
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.listing import is_unanswered


def queue_sizes(decisions: Decisions) -> list[tuple[float, float]]:
    """The weight of the items without an answer and of all: with the dropped ones, and without."""
    predictions = decisions.predictions
    if predictions.task == "multilabel":
        rows, waiting = predictions.need_rows(), is_unanswered(decisions)
        size = rows.total(waiting.__getitem__)
    else:
        size = float(decisions.confusion.unclassified.sum())
    total = predictions.total_weight
    lost = 0.0 if predictions.dropped is None else float(predictions.dropped.weights.sum())
    return [(size + lost, total + lost), (size, total)]


def worst_cost(costs: Costs, decisions: Decisions) -> float:
    """The total if each item that nobody decided had its dearest outcome. NaN without a price."""
    total, dropped = 0.0, decisions.predictions.dropped
    for at, member in enumerate(decisions.members):
        predictions = member.predictions
        assert isinstance(predictions, Predictions)
        # Review is often left free, so a policy that answers nothing would cost nothing.
        total += _dearest(costs, predictions) if never_answers(member) else costs.total(member)
        if dropped is not None:
            own = dropped if member is decisions else dropped.one_vs_rest(at)
            total += _dearest_dropped(costs, predictions, own)
    return total


def _dearest(costs: Costs, predictions: Predictions) -> float:
    if not costs.by_item:
        return float(predictions.support @ costs.table(predictions).max(axis=1).clip(costs.review))
    price, answers = costs.row_costs(predictions), range(len(predictions.labels) + 1)
    dearest = price(slice(None), 0)
    for answer in answers[1:]:
        dearest = np.maximum(dearest, price(slice(None), answer))
    return float(dearest.sum())


def _dearest_dropped(costs: Costs, predictions: Predictions, dropped: Dropped) -> float:
    size = len(predictions.labels)
    if dropped.truth.max() >= size and (size == 2 or costs.matrix is not None):
        return math.nan
    # Without a matrix, each of many classes has the same prices.
    truth = dropped.truth.clip(max=size - 1)
    if not costs.by_item:
        worst = costs.table(predictions).max(axis=1).clip(costs.review)
        return float(dropped.weights @ worst[truth])
    largest = {name: np.full(len(truth), np.nanmax(x.values)) for name, x in costs.arrays.items()}
    rows = replace(
        predictions.need_rows(),
        truth=truth,
        sample_weight=dropped.weights,
        counts=None,
        data=dropped.data,
        data_rows=None,
        row_numbers=None,
    )
    try:
        return _dearest(replace(costs, **largest), rows)
    except InputError:
        return math.nan
