"""The user's own rows as a frame, with what happened to each."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from prcbook._utils import formatting
from prcbook._utils.errors import InputError
from prcbook._utils.types import Array
from prcbook.core.data.labels import Coded, position
from prcbook.core.policy import listing
from prcbook.core.policy.decisions import Decisions

if TYPE_CHECKING:
    import pandas as pd


def cell_frame(decisions: Decisions, true: Any, pred: Any, one_label: bool) -> pd.DataFrame:
    """The rows of one cell, row or column of the confusion matrix."""
    if decisions.predictions.task == "multilabel" and (true is not None or pred is not None):
        raise InputError(
            "In a multilabel task, give `label=` and then True or False, as in "
            f"rows(label={decisions.predictions.labels[0]!r}, true=True, pred=False)."
        )
    classes = (False, True) if one_label else decisions.predictions.labels
    row = None if true is None else position(true, classes, "`true=`")
    if isinstance(pred, str) and pred == formatting.UNCLASSIFIED and pred not in classes:
        column: int | None = len(classes)
    else:
        column = None if pred is None else position(pred, classes, "`pred=`")
    return frame_of(decisions, listing.cell_rows(decisions, row, column))


def frame_of(decisions: Decisions, rows: Array) -> pd.DataFrame:
    """The user's own columns and index, then what happened to each row."""
    import pandas as pd

    predictions, added = decisions.predictions.need_rows(), listing.describe(decisions, rows)
    if predictions.data is None:
        frame = pd.DataFrame(index=pd.Index(listing.input_positions(predictions, rows), name="row"))
        for role, given in predictions.carried_columns.items():
            added[role] = given.spelled_out(rows) if isinstance(given, Coded) else given[rows]
    else:
        frame = predictions.table.iloc[rows].copy()
    for name, values in added.items():
        column = pd.Series(values, frame.index, getattr(values, "dtype", object))
        if name in frame.columns and frame[name].astype(object).equals(column.astype(object)):
            continue
        while name in frame.columns:
            name = f"prcbook_{name}"
        frame[name] = column if column.isna().any() else column.infer_objects()
    return frame
