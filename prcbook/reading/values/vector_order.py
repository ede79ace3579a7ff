"""The classes of unnamed score columns, as the predictions beside them show."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from prcbook._utils.errors import InputError, listing
from prcbook._utils.types import Array
from prcbook.core.data.labels import Coded
from prcbook.core.data.origin import Origin

_FEWEST_ROWS = 4
_MOST_ROWS = 200_000
_AGREEMENT = 0.9


def order_from_predictions(
    scores: Array, pred: Coded, classes: Sequence[Any], origin: Origin
) -> list[Any] | None:
    """The class of each column, or None if the predictions do not speak against sorted order.

    Spark, for one, orders its vectors by how common each class is.
    """
    if scores.shape[1:] != (len(classes),) or len({isinstance(x, str) for x in classes}) > 1:
        return None
    ordered = sorted(classes)
    places = {label: at for at, label in enumerate(ordered)}
    rows = np.flatnonzero(pred.codes >= 0)
    if len(rows) > _MOST_ROWS:
        rows = np.random.default_rng(0).choice(rows, _MOST_ROWS, replace=False)
    rows = rows[np.isfinite(scores[rows]).all(axis=1)]
    if len(rows) < _FEWEST_ROWS or len(classes) < 2:
        return None
    scores = scores[rows]
    given = np.array([places[label] for label in pred.values])[pred.codes[rows]]
    predicted = np.unique(given)
    if len(classes) == 2 == len(predicted):
        # Any threshold puts one predicted class above the other, whichever column is higher.
        margin = scores[:, 1] - scores[:, 0]
        first, second = margin[given == 0], margin[given == 1]
        if second.max() < first.min():
            return ordered[::-1]
        if second.mean() >= first.mean():
            return None

    is_top = scores == scores.max(axis=1, keepdims=True)
    columns, agreeing = {}, 0
    for at in predicted.tolist():
        votes = is_top[given == at].sum(axis=0)
        columns[at] = at if votes[at] == votes.max() else int(votes.argmax())
        agreeing += votes.max()
    as_sorted = is_top[np.arange(len(given)), given].sum()
    owners = {column: at for at, column in columns.items()}
    # Two classes that peak in one column come from a decision rule of the model's own.
    if agreeing == as_sorted or agreeing < _AGREEMENT * len(given) or len(owners) < len(columns):
        return None
    unpredicted = [label for at, label in enumerate(ordered) if at not in columns]
    if len(unpredicted) > 1 or len(predicted) == 1:
        raise InputError(
            f"Going by {origin.what('pred')}, the scores in {origin.what('score')} are not in "
            f"sorted class order ({listing(ordered)}), and too few classes are predicted to show "
            "their order. List the class of each score, in order, in `labels=`."
        )
    return [ordered[owners[at]] if at in owners else unpredicted[0] for at in range(len(ordered))]


def order_note(order: Sequence[Any], origin: Origin) -> str:
    return f"The scores are in the order {listing(order)}, as {origin.what('pred')} shows."
