"""The one-page table of metrics."""

from __future__ import annotations

from typing import TYPE_CHECKING

from prcbook.api.displayable import Displayable
from prcbook.display.blocks import Cell, Table, Text, View

if TYPE_CHECKING:
    import pandas as pd

_TASKS = ("Binary", "Multiclass", "Multilabel")
_ROWS = {
    "All classes, by popularity": (
        "Accuracy, against chance",
        "Accuracy (micro), against chance",
        "Micro F1; set-based accuracy; exact match",
    ),
    "All classes, equally": (
        "Balanced accuracy",
        "Balanced (macro) accuracy; macro F1",
        "Macro F1",
    ),
    "One class": (
        "Precision and recall; F1",
        "The same, for that class against the rest",
        "The same, for that label",
    ),
    "False alarms cost more": (
        "Recall at a fixed precision or false positive rate",
        "Precision of each class",
        "Recall at a fixed precision, label by label",
    ),
    "Misses cost more": (
        "Precision at a fixed recall; F-beta with β > 1",
        "Recall of each class",
        "Precision at a fixed recall, label by label",
    ),
    "Errors have prices": (
        "Total cost",
        "Total cost, from a cost matrix",
        "Total cost over the labels",
    ),
    "It may abstain": (
        "Coverage at a fixed precision and recall, or precision and NPV",
        "Coverage at a fixed precision, overall or per class",
        "Coverage, with a band for each label",
    ),
    "People see a ranked list": (
        "Average precision",
        "Top-k accuracy",
        "MAP@k; precision and recall at k",
    ),
    "People read the probability": (
        "Log loss; Brier score; calibration",
        "Log loss; calibration of the top score",
        "Log loss and calibration of each label",
    ),
    "No operating point yet": (
        "ROC AUC; average precision if positives are rare",
        "Macro ROC AUC; area under risk-coverage",
        "Micro or macro average precision",
    ),
}
_FOOT = (
    "Precision, NPV, F1, accuracy and average precision change with the class shares, so compare "
    "them only on test sets with the same shares. Recall, specificity and ROC AUC do not."
)


class Overview(Displayable):
    """What `metric_table` returns."""

    def to_frame(self) -> pd.DataFrame:
        """A row for each need and a column for each task."""
        import pandas as pd

        return pd.DataFrame(list(_ROWS.values()), index=list(_ROWS), columns=list(_TASKS))

    def _view(self) -> View:
        body: list[list[Cell | str]] = [
            [Cell(need, header=True), *metrics] for need, metrics in _ROWS.items()
        ]
        return [Table(["What matters", *_TASKS], body, align="llll", wide=True), Text(_FOOT, True)]


def metric_table() -> Overview:
    """The metric for each need in binary, multiclass and multilabel tasks, on one page.

    >>> metric_table().to_frame().loc["People see a ranked list", "Multiclass"]
    'Top-k accuracy'
    """
    return Overview()
