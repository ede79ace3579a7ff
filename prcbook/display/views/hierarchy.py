"""Mistakes in a tree of classes: near ones within a parent, and far ones across parents."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from prcbook._utils import formatting
from prcbook._utils.types import Array
from prcbook.core.tally.confusion import SparseTable
from prcbook.core.tally.counts import divide
from prcbook.display import theme
from prcbook.display.blocks import Card, Cards, Cell, Lead, Picture, Table, Text, View
from prcbook.display.theme import Tone
from prcbook.uncertainty.hierarchical import NAMES, HierarchicalMetrics

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TITLES = ("Hierarchical precision", "Hierarchical recall", "Hierarchical F1")
_OUTCOMES = ("Right", "Right class, wrong subclass", "Wrong", "Unable to classify")
_TONES: tuple[Tone, ...] = ("right", "caution", "wrong", "unclassified")
_MOST_IN_A_TABLE = 30
_MOST_IN_A_PICTURE = 300
_MOST_NAMED = 40
_MOST_PARENTS = 20
# A parent's whole block is shaded, so that its shape tells near from far without colour.
_BLOCK = 0.45


def hierarchy_sentence(hierarchical: HierarchicalMetrics) -> str:
    right, near, far, _ = hierarchical.outcomes.sum(axis=0)
    answered = right + near + far
    if not answered:
        return "No item is classified."
    what, wrong = "answers", "plain wrong"
    if hierarchical.is_multilabel:
        what, wrong = "true parent labels", "missed"
    return (
        f"{formatting.rate(right, answered)} of the {what} are exactly right, "
        f"{formatting.percent(near / answered)} have the right class but the wrong subclass, and "
        f"{formatting.percent(far / answered)} are {wrong}."
    )


def hierarchy_view(hierarchical: HierarchicalMetrics) -> View:
    summary = hierarchy_sentence(hierarchical)
    cards = []
    for name, title in zip(NAMES, _TITLES, strict=True):
        figure, show = (
            hierarchical.figure(name),
            formatting.decimal if "f1" in name else formatting.percent,
        )
        ends = [] if np.isnan(figure.value) else [" to ".join(map(show, figure.interval()))]
        hint = "Each answer gets credit for every level of the tree that it has right."
        cards.append(Card(title, show(figure.value), ends, hint))
    view: View = [Lead(summary), Cards(cards), *_by_parent(hierarchical)]
    size = len(hierarchical.tree.paths)
    if hierarchical.is_multilabel or size > _MOST_IN_A_PICTURE:
        return view
    key = "Cells in a parent's amber block have the right class but the wrong subclass."
    if size <= _MOST_IN_A_TABLE:
        return [*view, _grouped_matrix(hierarchical), Text(key, muted=True)]
    return [
        *view,
        Picture(lambda ax: plot_grouped(hierarchical, ax), f"{summary} {key}", (6.2, 5.6)),
    ]


def _by_parent(hierarchical: HierarchicalMetrics) -> View:
    outcomes, parents = hierarchical.outcomes, hierarchical.tree.parents
    width = 4 if outcomes[:, 3].any() else 3

    def row(name: str, sizes: Array) -> list[Cell]:
        shares = divide(sizes, sizes.sum())
        cells = [
            Cell(formatting.rate(size, sizes.sum()), tone=tone if size else None, strength=share)
            for size, share, tone in zip(sizes[:width], shares, _TONES, strict=False)
        ]
        return [Cell(name, header=True), *cells]

    order = np.argsort(divide(outcomes[:, 0], outcomes.sum(axis=1)), kind="stable")
    rows = [row(str(parents[k]), outcomes[k]) for k in order[:_MOST_PARENTS] if outcomes[k].any()]
    head = [
        "Missed" if hierarchical.is_multilabel and name == "Wrong" else name for name in _OUTCOMES
    ]
    table = Table(["True class", *head[:width]], rows, foot=[row("All", outcomes.sum(axis=0))])
    if len(parents) <= _MOST_PARENTS:
        return [table]
    some = f"The weakest {_MOST_PARENTS} of {len(parents):,} classes."
    return [table, Text(some, muted=True)]


def _grouped(hierarchical: HierarchicalMetrics) -> tuple[Array, SparseTable, SparseTable]:
    """The subclasses in order of parent, and their cells' weights and strengths."""
    confusion = hierarchical.decisions.confusion
    order = np.argsort(hierarchical.tree.parent_of, kind="stable")
    size, places = len(order), np.append(np.argsort(order), len(order))
    shape = size, size + bool(confusion.unclassified.any())
    cells = confusion.cells.regrouped(places, places, shape)
    return order, cells, cells.with_values(np.sqrt(cells.values / cells.row_sums()[cells.rows]))


def _outcomes(hierarchical: HierarchicalMetrics, true: Array, given: Array) -> Array:
    """The position in `_OUTCOMES` of some cells of the grouped matrix."""
    parents = np.append(np.sort(hierarchical.tree.parent_of), -1)
    distances = (true != given).astype(np.intp) + (parents[true] != parents[given])
    return np.where(given == len(parents) - 1, 3, distances)


def _grouped_matrix(hierarchical: HierarchicalMetrics) -> Table:
    order, weights, shades = _grouped(hierarchical)
    table, strengths = weights.dense(), shades.dense()
    outcomes = _outcomes(hierarchical, *np.indices(table.shape))
    tree, labels = hierarchical.tree, hierarchical.decisions.predictions.labels
    names = [str(labels[k]) for k in order]
    across = [*names, "Unable to classify"][: table.shape[1]]
    turned = len(across) * max(map(len, across)) > 56

    def cell(true: int, given: int) -> Cell:
        outcome = outcomes[true, given]
        if not table[true, given]:
            return Cell(tone="caution", strength=_BLOCK) if outcome == 1 else Cell()
        hint = f"{names[true]} → {across[given]}: {_OUTCOMES[outcome].lower()}"[:160]
        text, strength = formatting.amount(table[true, given]), float(strengths[true, given])
        if outcome < 2:
            strength = _BLOCK + (1 - _BLOCK) * strength
        return Cell(text, tone=_TONES[outcome], strength=strength, hint=hint)

    body = []
    for true, index in enumerate(order):
        opens = true == 0 or tree.parent_of[index] != tree.parent_of[order[true - 1]]
        parent = Cell(str(tree.judged_as[index]) if opens else "", header=True)
        cells = (cell(true, given) for given in range(len(across)))
        body.append([parent, Cell(names[true], header=True, muted=True), *cells])
    return Table(
        [
            Cell("True class", muted=True),
            Cell("Subclass", muted=True),
            *(Cell(name, vertical=turned) for name in across),
        ],
        body,
        above=[Cell(), Cell(), Cell("Predicted subclass", columns=len(across), muted=True)],
        align="ll" + "c" * len(across),
        matrix=True,
    )


def plot_grouped(hierarchical: HierarchicalMetrics, ax: Axes | None) -> Axes:
    """The matrix of subclasses, with a box around each parent's block."""
    from matplotlib.colors import to_rgb
    from matplotlib.patches import Rectangle

    from prcbook.display.plots import figures, heat_maps

    _, _, cells = _grouped(hierarchical)
    outcomes = _outcomes(hierarchical, cells.rows, cells.columns)
    palette = np.array([to_rgb(theme.COLORS[tone]) for tone in _TONES], np.float32)
    image = heat_maps.pixels(cells, palette[outcomes], 0.15 + 0.8 * cells.values)
    sizes = np.bincount(hierarchical.tree.parent_of)
    starts = np.cumsum(sizes) - sizes - 0.5
    with figures.drawing(ax, (6.2, 5.6)) as ax:
        heat_maps.show(ax, image, cells.shape)
        for start, size in zip(starts, sizes, strict=True):
            ax.add_patch(Rectangle((start, start), size, size, fill=False, color=theme.INK, lw=0.7))
        for outcome in np.union1d(outcomes, np.flatnonzero([1, sizes.max() > 1, len(sizes) > 1])):
            ax.plot([], [], "s", color=palette[outcome], label=_OUTCOMES[outcome].lower())
        largest = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_NAMED])
        names = [figures.short_name(hierarchical.tree.parents[k], 20, 1) for k in largest]
        middles = (starts + sizes / 2)[largest]
        ax.set_xticks(middles, names, rotation=45, ha="right", rotation_mode="anchor")
        ax.set_yticks(middles, names)
        ax.set(xlabel="Predicted subclass, by parent", ylabel="True subclass, by parent")
        figures.legend(ax, loc="lower left", bbox_to_anchor=(0, 1), ncols=4, columnspacing=0.6)
    return ax


def plot_outcomes(hierarchical: HierarchicalMetrics, ax: Axes | None) -> Axes:
    """Each parent's share of every outcome, for tasks that have no single matrix."""
    from prcbook.display.plots import figures

    outcomes = hierarchical.outcomes
    shares = np.nan_to_num(divide(outcomes, outcomes.sum(axis=1, keepdims=True)))
    order = np.argsort(shares[:, 0], kind="stable")[:_MOST_NAMED]
    with figures.drawing(ax, (5.6, 1.3 + 0.25 * len(order))) as ax:
        for k, hatch in enumerate(("", "..", "//", "xx")):
            if outcomes[:, k].any():
                look: dict[str, Any] = {
                    "color": theme.COLORS[_TONES[k]],
                    "hatch": hatch,
                    "edgecolor": "white",
                }
                left, name = shares[order, :k].sum(axis=1), _OUTCOMES[k].lower()
                ax.barh(range(len(order)), shares[order, k], left=left, label=name, **look)
        names = [figures.short_name(hierarchical.tree.parents[k], 24, 1) for k in order]
        ax.set_yticks(range(len(order)), names)
        ax.set_ylim(len(order) - 0.4, -0.6)
        figures.share_axis(ax, "x", "Items that have the parent label")
        figures.legend(ax, loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
    return ax
