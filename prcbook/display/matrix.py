"""The confusion matrix as a table, with its margins and its largest mistakes."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from prcbook._utils import formatting
from prcbook._utils.types import Array, Label
from prcbook.core.tally.confusion import Confusion, SparseTable
from prcbook.core.tally.counts import divide
from prcbook.display.blocks import Block, Cell, Details, Lead, Row, Table, Text, View
from prcbook.display.theme import Tone

MOST_CLASSES = 120
_MOST_SPELLED_OUT = 8
_CAPTIONS = {
    None: "Counts",
    "row": "Shares of each true class",
    "column": "Shares of each predicted class",
    "all": "Shares of all items",
}


@dataclass(frozen=True, eq=False)
class Matrix:
    """A confusion matrix and how to show it. `abstains` adds the "unable to classify" column."""

    confusion: Confusion
    positive: int | None = None
    abstains: bool = False
    normalize: str | None = None
    errors_only: bool = False

    @property
    def labels(self) -> tuple[Label, ...]:
        return self.confusion.labels

    @property
    def caption(self) -> str:
        return _CAPTIONS[self.normalize] + (", mistakes only" if self.errors_only else "")

    @cached_property
    def table(self) -> Array:
        """Every cell's count, for a matrix that is small enough to spell out."""
        return self.confusion.table

    def values(self) -> Array:
        """What every cell says."""
        table = self.confusion.table
        if self.normalize is None:
            return table
        true, given = np.ogrid[: table.shape[0], : table.shape[1]]
        with np.errstate(invalid="ignore"):
            shares: Array = table / self.confusion.totals(self.normalize, true, given)
        return shares

    @cached_property
    def _values(self) -> Array:
        return self.values()

    @cached_property
    def strengths(self) -> SparseTable:
        """How dark each cell is: by its share of its row, unless other shares are shown."""
        plain = self.normalize is None and not self.errors_only
        over = "row" if plain else self.normalize
        cells = self.confusion.cells if over is None else self.confusion.shares(over)
        if self.errors_only:
            cells = cells.where(cells.rows != cells.columns)
        # The root keeps small mistakes visible beside a full diagonal.
        darkest = 1 if plain else cells.values.max(initial=0) or 1
        return cells.with_values(np.sqrt(cells.values / darkest))

    @cached_property
    def strength(self) -> Array:
        return self.strengths.dense()

    def texts(self, true: int, given: int) -> tuple[str, str]:
        """A cell's figure and, in a binary matrix, its usual name."""
        size = len(self.labels)
        empty = self.table[true, given] == 0
        if (self.errors_only and true == given) or (empty and size > _MOST_SPELLED_OUT):
            return "", ""
        value = float(self._values[true, given])
        text = formatting.amount(value) if self.normalize is None else _share(value, size)
        if self.positive is None or given == size:
            return text, ""
        return text, ("T" if true == given else "F") + ("P" if given == self.positive else "N")


def matrix_view(matrix: Matrix) -> View:
    """The matrix on its own, with its other forms to unfold while it is small."""
    view: View = [Lead(_lead(matrix)), *matrix_blocks(matrix)]
    if len(matrix.labels) > 2 and (pairs := pairs_table(matrix.confusion)):
        if len(matrix.labels) <= 4:
            view[1] = Row([view[1], pairs])
        else:
            # Past a few dozen classes, the list says more at a glance than the grid.
            view.insert(1 if len(matrix.labels) > 30 else len(view), pairs)
    if 2 < len(matrix.labels) <= 12 and matrix.normalize is None and not matrix.errors_only:
        others = [replace(matrix, normalize=over) for over in ("row", "column")]
        others.append(replace(matrix, errors_only=True))
        view += [Details(other.caption, [matrix_table(other)]) for other in others]
    return view


def matrix_blocks(matrix: Matrix) -> list[Block]:
    """The table or, past `MOST_CLASSES`, a word on why there is none."""
    size = len(matrix.labels)
    if size <= MOST_CLASSES:
        return [matrix_table(matrix)]
    filled = len(matrix.confusion.classified.values)
    return [
        Text(
            f"With {size:,} classes the matrix has {size**2:,} cells, {filled:,} of them filled, "
            "so it is summarised.",
            muted=True,
        )
    ]


def matrix_table(matrix: Matrix) -> Table:
    """True classes in rows and predicted ones in columns, with precision and recall around."""
    labels, counts, table = matrix.labels, matrix.confusion.per_class, matrix.table
    size, names = len(labels), [str(label) for label in labels]
    width = size + matrix.abstains
    small = size <= _MOST_SPELLED_OUT
    turned = size > 3 and size * max(map(len, names)) > 64
    place = "center" if small or turned else "right"

    def margin(part: float, whole: float, name: str) -> Cell:
        text, fraction = _share(float(divide(part, whole)), size), formatting.fraction(part, whole)
        detail = fraction if small else ""
        return Cell(text, detail, hint=f"{name}: {formatting.rate(part, whole)}")

    head = [
        Cell("True class", muted=True),
        *(Cell(name, vertical=turned, align=place) for name in names),  # type: ignore[arg-type]
        *([Cell("Unable to classify", vertical=turned, align="center")] if matrix.abstains else []),
        Cell("Total", muted=True),
        Cell("Recall of classified" if matrix.abstains else "Recall", muted=True),
    ]
    body = [
        [
            Cell(names[true], header=True),
            *(_cell(matrix, true, given) for given in range(width)),
            Cell(formatting.amount(table[true].sum()), muted=True),
            margin(counts.tp[true], counts.actual[true], f"Recall of {names[true]}"),
        ]
        for true in range(size)
    ]
    totals = [Cell(formatting.amount(total), muted=True) for total in table.sum(axis=0)[:width]]
    precisions = [
        margin(counts.tp[k], counts.predicted[k], f"Precision of {names[k]}") for k in range(size)
    ]
    foot = [
        [
            Cell("Total", header=True, muted=True),
            *totals,
            Cell(formatting.amount(table.sum()), muted=True),
            Cell(),
        ],
        [Cell("Precision", header=True, muted=True), *precisions, *[Cell()] * (width - size + 2)],
    ]
    above = Cell("Predicted class", columns=size, align="center" if small else "left", muted=True)
    return Table(
        head,
        body,
        foot=foot,
        above=[Cell(), above, *[Cell()] * (width - size + 2)],
        caption="" if matrix.caption == _CAPTIONS[None] else matrix.caption,
        align="l" + ("c" if small or turned else "r") * width,
        matrix=True,
    )


def pairs_table(confusion: Confusion, most: int | None = None) -> Table | None:
    """The largest mistakes, or None if there are none."""
    most = most or (5 if len(confusion.labels) <= 12 else 10 if len(confusion.labels) < 60 else 15)
    pairs, labels, counts = confusion.worst_pairs(most), confusion.labels, confusion.per_class
    if not pairs:
        return None
    mistakes = counts.fn.sum()
    rows = [
        [
            Cell(str(labels[true])),
            Cell(str(labels[given])),
            Cell(formatting.amount(size)),
            Cell(formatting.percent(size / counts.support[true])),
            Cell(formatting.percent(size / mistakes)),
        ]
        for true, given, size in pairs
    ]
    head = ["True class", "Predicted as", "Items", "Of the true class", "Of all mistakes"]
    return Table(head, rows, caption="Most confused pairs", align="llrrr")


def label_outcomes(label: Label, matrix: Matrix, abstains: bool) -> list[Cell]:
    """One label's two-by-two matrix as a row: TP, FN, FP, TN, then its precision and recall."""
    own = matrix.confusion.per_class.of_class(1)
    cells = [replace(_cell(matrix, *at), detail="") for at in ((1, 1), (1, 0), (0, 1), (0, 0))]
    return [
        Cell(str(label), header=True),
        *cells,
        *([Cell(formatting.amount(own.unclassified), tone="unclassified")] if abstains else []),
        Cell(formatting.rate(own.tp, own.predicted)),
        Cell(formatting.rate(own.tp, own.actual)),
    ]


def _share(share: float, classes: int) -> str:
    if classes <= _MOST_SPELLED_OUT:
        return formatting.percent(share)
    if np.isnan(share):
        return "–"
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


_EMPTY = Cell()


def _cell(matrix: Matrix, true: int, given: int) -> Cell:
    text, name = matrix.texts(true, given)
    labels, count = matrix.labels, matrix.table[true, given]
    if not text or count == 0:
        return Cell(text, name, muted=True) if text else _EMPTY
    unanswered = given == len(labels)
    tone: Tone = "unclassified" if unanswered else "right" if true == given else "wrong"
    hint = ""
    if len(labels) > _MOST_SPELLED_OUT:
        hint = f"{labels[true]} → {formatting.UNCLASSIFIED if unanswered else labels[given]}"[:120]
    return Cell(text, name, tone=tone, strength=float(matrix.strength[true, given]), hint=hint)


def _lead(matrix: Matrix) -> str:
    counts, left = matrix.confusion.per_class, matrix.confusion.unclassified.sum()
    right, wrong = counts.tp.sum(), counts.fn.sum()
    parts = [f"{formatting.amount(right)} right", f"{formatting.amount(wrong)} wrong"]
    if matrix.abstains:
        parts.append(f"{formatting.amount(left)} {formatting.UNCLASSIFIED}")
    total = matrix.confusion.cells.values.sum()
    return f"{formatting.joined(parts)}, of {formatting.amount(total)} in all."
