"""Confusion matrices as users hold them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from prcbook._utils import formatting
from prcbook._utils.errors import InputError, quote
from prcbook._utils.types import Array, Label
from prcbook.api.displayable import Displayable
from prcbook.core.data.labels import position
from prcbook.core.metrics.scorecard import may_abstain
from prcbook.core.policy.decisions import Decisions
from prcbook.display.blocks import Cell, Lead, Table, Text, View
from prcbook.display.matrix import MOST_CLASSES, Matrix, label_outcomes, matrix_view

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

# scikit-learn's spellings work too.
_NORMALIZE = {"row": "row", "true": "row", "column": "column", "pred": "column", "all": "all"}
# Part of the JSON format: past this, only the occupied cells are written.
MOST_CLASSES_IN_FULL = 2_000


def matrix_of(
    decisions: Decisions, normalize: str | None = None, errors_only: bool = False
) -> Matrix:
    if normalize is not None and (not isinstance(normalize, str) or normalize not in _NORMALIZE):
        raise InputError(f"`normalize=` is {quote(normalize)}. Use 'row', 'column' or 'all'.")
    over = None if normalize is None else _NORMALIZE[normalize]
    positive = decisions.predictions.pos
    return Matrix(decisions.confusion, positive, may_abstain(decisions), over, errors_only)


def stored_matrix(decisions: Decisions) -> dict[str, Any]:
    """The JSON keys that hold the matrix."""
    stored: dict[str, Any] = dict.fromkeys(("confusion", "unclassified"))
    if not decisions.exist:
        return stored
    if decisions.predictions.task == "multilabel":
        matrices = [member.confusion for member in decisions.members]
        stored["confusion"] = [one.counts.tolist() for one in matrices]
        return stored | {"unclassified": [one.unclassified.tolist() for one in matrices]}
    cells = decisions.confusion.classified
    if cells.shape[0] <= MOST_CLASSES_IN_FULL:
        stored["confusion"] = cells.dense().tolist()
    else:
        columns = {"true": cells.rows, "predicted": cells.columns, "count": cells.values}
        stored["confusion_cells"] = {name: column.tolist() for name, column in columns.items()}
    return stored | {"unclassified": decisions.confusion.unclassified.tolist()}


class ConfusionMatrix(Displayable):
    """True classes in rows and predicted ones in columns, both in the order of `labels`.

    >>> import prcbook as pb
    >>> matrix = pb.evaluate([1, 1, 0], [0.9, 0.5, 0.1]).at(pb.Band(0.2, 0.7)).confusion()
    >>> matrix.counts.tolist(), matrix.unclassified.tolist()
    ([[1, 0], [0, 1]], [0, 1])
    """

    def __init__(self, matrix: Matrix) -> None:
        self._matrix = matrix

    @property
    def labels(self) -> list[Label]:
        return list(self._matrix.labels)

    @property
    def counts(self) -> Array:
        """The classified items, or their weights. `normalize` does not change these."""
        return self._matrix.confusion.counts

    @property
    def unclassified(self) -> Array:
        """The items of each true class that got no answer."""
        return self._matrix.confusion.unclassified.copy()

    def to_frame(self) -> pd.DataFrame:
        """The cells as shown: counts or shares, and a last column if the policy may abstain."""
        import pandas as pd

        matrix, labels = self._matrix, self.labels
        columns = [*labels, formatting.UNCLASSIFIED] if matrix.abstains else labels
        values = matrix.values()[:, : len(columns)]
        if matrix.errors_only:
            np.fill_diagonal(values, 0)
        return pd.DataFrame(
            values, pd.Index(labels, name="true"), pd.Index(columns, name="predicted"), copy=False
        )

    def cells(self) -> pd.DataFrame:
        """The cells of `counts` that are not zero, as columns true, predicted and count.

        >>> import prcbook as pb
        >>> pb.evaluate(list("aabc"), y_pred=list("aacc")).confusion().cells().values.tolist()
        [['a', 'a', 2], ['b', 'c', 1], ['c', 'c', 1]]
        """
        import pandas as pd

        labels, cells = pd.Index(self.labels), self._matrix.confusion.classified
        true, predicted = labels[cells.rows], labels[cells.columns]
        return pd.DataFrame({"true": true, "predicted": predicted, "count": cells.values})

    def most_confused(self, n: int = 10) -> pd.DataFrame:
        """The largest mistakes, as columns true, predicted and count."""
        import pandas as pd

        labels, pairs = self.labels, self._matrix.confusion.worst_pairs(n)
        rows = [(labels[true], labels[given], size) for true, given, size in pairs]
        return pd.DataFrame(rows, columns=["true", "predicted", "count"])

    def plot(self, ax: Axes | None = None) -> Axes:
        """A heat map."""
        from prcbook.display.plots.class_plots import plot_matrix

        return plot_matrix(self._matrix, ax)

    def _view(self) -> View:
        return matrix_view(self._matrix)


class LabelMatrices(Displayable, Mapping[Label, ConfusionMatrix]):
    """The two-by-two matrix of each label of a multilabel task, by label.

    >>> import prcbook as pb
    >>> ev = pb.evaluate([["a"], ["a", "b"]], y_pred=[["a", "b"], ["a", "b"]])
    >>> ev.confusion()["b"].counts.tolist()
    [[0, 1], [0, 1]]
    """

    def __init__(self, decisions: Decisions, normalize: str | None, errors_only: bool) -> None:
        self._decisions, self._labels = decisions, decisions.predictions.labels
        self._matrices = [matrix_of(one, normalize, errors_only) for one in decisions.members]

    def __getitem__(self, label: Any) -> ConfusionMatrix:
        try:
            return ConfusionMatrix(self._matrices[position(label, self._labels)])
        except InputError as error:
            raise KeyError(label) from error

    def __iter__(self) -> Iterator[Label]:
        return iter(self._labels)

    def __len__(self) -> int:
        return len(self._labels)

    @property
    def counts(self) -> Array:
        """`[[tn, fp], [fn, tp]]` for each label."""
        return np.stack([matrix.confusion.counts for matrix in self._matrices])

    @property
    def unclassified(self) -> Array:
        """For each label, the unanswered items without it and with it."""
        return np.stack([matrix.confusion.unclassified for matrix in self._matrices])

    def to_frame(self) -> pd.DataFrame:
        """A row for each label, with the counts tp, fp, fn, tn and unclassified."""
        import pandas as pd

        (tn, fp), (fn, tp) = self.counts.transpose(1, 2, 0)
        columns = {"tp": tp, "fp": fp, "fn": fn, "tn": tn, "unclassified": self.unclassified.sum(1)}
        return pd.DataFrame(columns, pd.Index(self._labels, name="label"))

    def plot(self, ax: Axes | None = None) -> Axes:
        """Precision beside recall for each label."""
        from prcbook.display.plots.class_plots import plot_classes

        return plot_classes(self._labels, self._decisions.counts, ax)

    def _table(self) -> Table:
        abstains = may_abstain(self._decisions)
        mistakes = self._decisions.counts.fp + self._decisions.counts.fn
        shown = np.sort(np.argsort(-mistakes, kind="stable")[:MOST_CLASSES])
        head = [
            Cell("Label"),
            Cell("Found", "TP"),
            Cell("Missed", "FN"),
            Cell("False alarms", "FP"),
            Cell("Cleared", "TN"),
            *([Cell("Unable to classify")] if abstains else []),
            Cell("Precision"),
            Cell("Recall"),
        ]
        rows = [label_outcomes(self._labels[k], self._matrices[k], abstains) for k in shown]
        return Table(head, rows)

    def _view(self) -> View:
        counts, size = self._decisions.counts, len(self._labels)
        found, missed, false = (
            formatting.amount(c.sum()) for c in (counts.tp, counts.fn, counts.fp)
        )
        lead = f"Over {size:,} labels: {found} found, {missed} missed and {false} falsely given."
        if unanswered := counts.unclassified_positives.sum():
            verb = "gets" if unanswered == 1 else "get"
            lead += f" {formatting.counted(unanswered, 'more true label')} {verb} no answer."
        view: View = [Lead(lead), self._table()]
        if size > MOST_CLASSES:
            some = f"These are the {MOST_CLASSES} with most mistakes."
            view.append(Text(some, muted=True))
        return view
