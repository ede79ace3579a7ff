"""A multilabel truth with blank cells: each label is judged on the rows where it is known."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from prcbook._utils import formatting
from prcbook._utils.limits import ROW_SUM_SLACK
from prcbook._utils.types import Array
from prcbook.core.data.multilabel import MultilabelPredictions
from prcbook.reading.values.role_values import Columns, Numbers


def is_partly_known(columns: Columns) -> bool:
    """Whether some row has both known and blank labels, in a task whose labels are independent."""
    truth, score = columns.truth, columns.score
    if not isinstance(truth, Numbers) or truth.values.ndim != 2 or truth.values.dtype.kind != "f":
        return False
    blank = np.isnan(truth.values)
    if not (blank.any(axis=1) & ~blank.all(axis=1)).any():
        return False
    if score is None or score.values.shape != blank.shape:
        return True
    # A one-hot truth with a gap is one class that is missing.
    is_one_hot = (truth.values[~blank.any(axis=1)].sum(axis=1) == 1).all()
    is_one_hot &= (np.nansum(truth.values, axis=1) <= 1).all()
    return not is_one_hot or bool((np.abs(score.values.sum(axis=1) - 1) > ROW_SUM_SLACK).any())


def with_unknown_labels(columns: Columns, as_truth: Callable[[Numbers, str], Array]) -> Columns:
    """The truth's blanks marked as unknown. An unknown label needs no score and no answer.

    `as_truth` gives a role's matrix with its columns in the truth's order.
    """
    truth = columns.truth
    assert isinstance(truth, Numbers)
    unknown, filled = np.isnan(truth.values), {}
    for role in ("score", "pred"):
        column = getattr(columns, role)
        if isinstance(column, Numbers) and np.isnan(column.values).any():
            values = as_truth(column, role)
            finite = values[np.isfinite(values)]
            lowest = finite.min() if role == "score" and len(finite) else 0
            values = np.where(unknown & np.isnan(values), lowest, values)
            filled[role] = Numbers(values, truth.classes)
    return replace(columns, truth=replace(truth, partly_known=True), **filled)  # type: ignore[arg-type]


def known_labels_note(predictions: MultilabelPredictions) -> list[str]:
    if (known := predictions.known) is None:
        return []
    sizes = [member.n for member in predictions.members]
    each = f"{min(sizes):,}" + (f" to {max(sizes):,}" if max(sizes) > min(sizes) else "")
    return [
        f"{formatting.counted(int((~known).sum()), 'blank')} in the truth "
        f"{'is' if (~known).sum() == 1 else 'are'} unknown. Each label is judged on the items "
        f"where it is known ({each} of {predictions.n:,}), and each item on its known labels."
    ]
