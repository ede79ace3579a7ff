"""Numbers of items, as opposed to sums of weights: what `min_count` is made of."""

from dataclasses import replace
from typing import TypeVar

from prcbook.choosing.ties import TOLERANCE
from prcbook.core.data.multilabel import MultilabelPredictions
from prcbook.core.data.predictions import Predictions

Either = TypeVar("Either", Predictions, MultilabelPredictions)


def as_items(predictions: Either) -> Either:
    """The same predictions with every importance at 1. A row without weight stays out."""
    if not predictions.is_weighted:
        return predictions
    rows = predictions.need_rows("Counting items beside `sample_weight=`")
    assert rows.sample_weight is not None
    return replace(rows, sample_weight=(rows.sample_weight > 0).astype(float))


def allowance(budget: float | int | None, total: float) -> float:
    """How much of the weight `total` a budget allows, as a count or a share."""
    if budget is None:
        return total
    return (budget if isinstance(budget, int) else budget * total) + TOLERANCE * total
