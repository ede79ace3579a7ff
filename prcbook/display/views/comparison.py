"""A comparison as tables and pictures."""

from __future__ import annotations

import math
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from prcbook._utils import formatting
from prcbook.core.metrics.curve_data import CurveData
from prcbook.core.metrics.query import Query
from prcbook.core.tally.curves import CurveKind
from prcbook.display import theme
from prcbook.display.blocks import Cell, Heading, Lead, Note, Picture, Row, Table, Text, View
from prcbook.display.theme import Tone
from prcbook.display.views import verdicts
from prcbook.uncertainty.comparison import Difference, ModelComparison
from prcbook.uncertainty.intervals import FEWEST_ITEMS
from prcbook.uncertainty.shifts import MatrixChange, matrix_change

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_INCOMPARABLE = "‡"
_MOST_IN_DETAIL = 3
_MOST_KEYED_INSIDE = 3
_MOST_COLUMNS = 5
_MOST_IN_A_MATRIX = 6
_MOST_LISTED = 6
_MOST_POOLED = 20_000_000
_TONES: dict[str, Tone] = {"better": "right", "worse": "wrong"}
_MARKS = {"better": "▲ ", "worse": "▼ "}
_LABEL_OUTCOMES = ("found", "missed", "false alarm", "cleared", formatting.UNCLASSIFIED)


def comparison_view(model_comparison: ModelComparison) -> View:
    view: View = [
        Lead(verdicts.headline(model_comparison)),
        Text(_context(model_comparison), muted=True),
    ]
    view += [Note(text, title="Careful.") for text in verdicts.share_warnings(model_comparison)[:3]]
    view.append(
        _two_models(model_comparison)
        if len(model_comparison.others) == 1
        else _many_models(model_comparison)
    )
    view.append(Text(_footnote(model_comparison), muted=True))
    if pictures := [
        _curve_picture(model_comparison, kind) for kind in curve_kinds(model_comparison)
    ]:
        view.append(Row(pictures))
    if model_comparison.all_decide and len(model_comparison.others) <= _MOST_IN_DETAIL:
        for name in model_comparison.others:
            view += _changes(model_comparison, name)
    elif model_comparison.all_decide:
        view.append(Text("Compare fewer models to see what changed in each class.", muted=True))
    return view


def _context(model_comparison: ModelComparison) -> str:
    if model_comparison.paired:
        items = formatting.counted(model_comparison.baseline.predictions.n, "item")
        return f"Paired: the same {items}."
    sizes = (
        f"{formatting.amount(side.predictions.n)} in {formatting.named(name)}"
        for name, side in model_comparison.models.items()
    )
    return f"Unpaired: different items, {formatting.joined(sizes)}."


def _footnote(model_comparison: ModelComparison) -> str:
    level, first = (
        formatting.percent(model_comparison.level),
        formatting.named(model_comparison.first),
    )
    parts = [f"Differences are from {first}. Each row of figures is tested on its own, at {level}."]
    if len(model_comparison.others) > 1:
        parts = [f"In brackets is the difference from {first}, with its {level} interval below."]
        parts.append(
            "▲ is better and ▼ worse by more than noise. The marks allow for the number of models "
            "and figures, so an interval can leave out zero without one."
        )
    if any(
        not model_comparison.is_comparable(n, q)
        for n in model_comparison.others
        for q in model_comparison.queries
    ):
        parts.append(f"{_INCOMPARABLE} Would differ on these items even for the same model.")
    if min(side.predictions.n for side in model_comparison.models.values()) < FEWEST_ITEMS:
        parts.append(f"With fewer than {FEWEST_ITEMS} items, intervals and p-values are rough.")
    if chosen := [
        formatting.named(name) for name, side in model_comparison.models.items() if side.optimistic
    ]:
        parts.append(
            f"The policy of {formatting.joined(chosen)} was chosen on its data: optimistic."
        )
    return " ".join(parts)


def _title(model_comparison: ModelComparison, query: Query) -> str:
    fair = all(model_comparison.is_comparable(name, query) for name in model_comparison.others)
    return query.title if fair else f"{query.title} {_INCOMPARABLE}"


def _gap_row(title: str, gap: Difference, comparable: bool = True) -> list[Cell]:
    verdict = gap.verdict if comparable or not gap.beyond_noise else "not comparable"
    tone = _TONES.get(verdict)
    return [
        Cell(title, header=True),
        Cell(gap.query.format(gap.before)),
        Cell(gap.query.format(gap.after)),
        Cell(verdicts.change_text(gap.query, gap.difference)),
        Cell(verdicts.range_text(gap), muted=True),
        Cell(verdicts.p_text(gap.p_value), muted=True, hint=gap.method),
        Cell(_MARKS.get(verdict, "") + verdict, tone=tone, muted=tone is None),
    ]


def _gap_table(
    model_comparison: ModelComparison, name: str, corner: str, rows: list[list[Cell]]
) -> Table:
    interval = f"{formatting.percent(model_comparison.level)} interval"
    head = [corner, model_comparison.first, name, "Difference", interval, "p", "Verdict"]
    return Table(head, rows, align="lrrrrrl")


def _two_models(model_comparison: ModelComparison) -> Table:
    name = model_comparison.others[0]
    rows = [
        _gap_row(
            _title(model_comparison, gap.query),
            gap,
            model_comparison.is_comparable(name, gap.query),
        )
        for gap in model_comparison.gaps[name]
    ]
    return _gap_table(model_comparison, name, "Metric", rows)


def _many_models(model_comparison: ModelComparison) -> Table:
    def cell(name: str, gap: Difference) -> Cell:
        verdict = gap.verdict if model_comparison.is_comparable(name, gap.query) else ""
        change = verdicts.change_text(gap.query, gap.difference, unit=False)
        text = f"{_MARKS.get(verdict, '')}{gap.query.format(gap.after)}"
        text += "" if math.isnan(gap.difference) else f" ({change})"
        return Cell(text, verdicts.range_text(gap), tone=_TONES.get(verdict), hint=gap.verdict)

    queries = model_comparison.queries
    grid = [
        [
            Cell(query.format(model_comparison.value(model_comparison.first, query)))
            for query in queries
        ],
        *([cell(name, gap) for gap in gaps] for name, gaps in model_comparison.gaps.items()),
    ]
    titles, names = (
        [_title(model_comparison, query) for query in queries],
        list(model_comparison.models),
    )
    if len(names) <= _MOST_COLUMNS:
        columns = zip(titles, zip(*grid, strict=True), strict=True)
        return Table(["Metric", *names], [[Cell(t, header=True), *cells] for t, cells in columns])
    rows = zip(names, grid, strict=True)
    body = [[Cell(name, header=True), *cells[: _MOST_COLUMNS - 1]] for name, cells in rows]
    return Table(["Model", *titles[: _MOST_COLUMNS - 1]], body)


def _changes(model_comparison: ModelComparison, name: str) -> View:
    whose = f" in {formatting.named(name)}" if len(model_comparison.others) > 1 else ""
    change = matrix_change(
        model_comparison.baseline, model_comparison.models[name], model_comparison.paired
    )
    small = len(change.labels) <= _MOST_IN_A_MATRIX and not change.is_multilabel
    view: View = [Heading(f"What changed{whose}")]
    if not change.largest(1):
        return [*view, Text("The confusion matrix is the same.")]
    view += [_change_matrix(change) if small else _largest_changes(change)]
    view.append(Text(verdicts.worse_classes(model_comparison, name)))
    gaps = model_comparison.class_gaps(name)
    fell = sorted((gap for gap in gaps if gap.gain < -1e-12), key=lambda gap: not gap.beyond_noise)
    if fell:
        rows = [_gap_row(str(gap.query.label), gap) for gap in fell[:_MOST_LISTED]]
        some = f"The first {_MOST_LISTED} of {len(fell):,}. " * (len(fell) > _MOST_LISTED)
        view.append(_gap_table(model_comparison, name, f"{gaps[0].query.metric.title} of", rows))
        view.append(Text(f"{some}Here p and the verdict allow for testing them all.", muted=True))
    return view


def _cell_texts(change: MatrixChange, row: int, column: int) -> tuple[str, str, str]:
    before, after = map(float, change.at(row, column))
    if change.in_shares:
        moved = verdicts.signed(100 * (after - before), 1)
        return formatting.percent(before), formatting.percent(after), moved
    moved = verdicts.signed(after - before, 0 if (after - before).is_integer() else 1)
    return formatting.amount(before), formatting.amount(after), moved


def _tone(change: MatrixChange, row: int, column: int) -> Tone | None:
    before, after = change.at(row, column)
    moved = float(after - before)
    if math.isnan(moved) or abs(moved) < 1e-12:
        return None
    if column == change.after.shape[1] - 1:
        return "unclassified"
    return "right" if (moved > 0) == (row == column and not change.is_multilabel) else "wrong"


def _unit(change: MatrixChange) -> str:
    whole = "all items" if change.is_multilabel else "each true class"
    return f"points of {whole}" if change.in_shares else "items"


def _change_matrix(change: MatrixChange) -> Table:
    names = [str(label) for label in change.labels]
    across = [*names, "Unable to classify"] if change.abstains else names

    def cell(row: int, column: int) -> Cell:
        before, after, moved = _cell_texts(change, row, column)
        tone = _tone(change, row, column)
        detail = "" if moved == formatting.UNDEFINED else f"{before}\u00a0→\u00a0{after}"
        return Cell(moved, detail, tone=tone, muted=tone is None)

    return Table(
        [Cell("True class", muted=True), *across],
        [
            [Cell(name, header=True), *(cell(row, column) for column in range(len(across)))]
            for row, name in enumerate(names)
        ],
        above=[Cell(), Cell("Predicted class", columns=len(across), align="center", muted=True)],
        caption=f"Change in the confusion matrix, in {_unit(change)}",
        align="l" + "c" * len(across),
        matrix=True,
    )


def _largest_changes(change: MatrixChange) -> Table:
    across = _LABEL_OUTCOMES if change.is_multilabel else [*change.labels, formatting.UNCLASSIFIED]
    rows: list[list[Cell | str]] = []
    for row, column in change.largest(_MOST_LISTED):
        before, after, moved = _cell_texts(change, row, column)
        names = [str(change.labels[row]), str(across[column])]
        rows.append([*names, before, after, Cell(moved, tone=_tone(change, row, column))])
    head = ["Label", "Outcome"] if change.is_multilabel else ["True class", "Predicted as"]
    which = "Clearest" if change.in_shares else "Largest"
    caption = f"{which} changes in the confusion matrix, in {_unit(change)}"
    return Table([*head, "Before", "After", "Change"], rows, caption=caption, align="llrrr")


def curve_kinds(model_comparison: ModelComparison) -> list[CurveKind]:
    """The curves that every model has, at a cost that suits a display."""
    every = [side.predictions for side in model_comparison.models.values()]
    first, kinds = every[0], list[CurveKind]()
    scored = all(predictions.has_scores for predictions in every)
    affordable = (
        not first.has_rows or len(first.need_rows().truth) * len(first.labels) <= _MOST_POOLED
    )
    if scored and (first.pos is not None or affordable):
        kinds = ["pr", "roc"]
    if first.pos is None and all(predictions.has_top_score for predictions in every):
        kinds = [*kinds[:1], "coverage"]
    return kinds


def _curve_picture(model_comparison: ModelComparison, kind: CurveKind) -> Picture:
    index = None if kind == "coverage" else model_comparison.baseline.predictions.pos
    name = {"pr": "Precision-recall", "roc": "ROC", "coverage": "Precision-coverage"}[kind]
    alt = f"{name} curves of {formatting.joined(map(formatting.named, model_comparison.models))}."
    width = 3.35 if len(model_comparison.models) <= _MOST_KEYED_INSIDE else 5.8
    size = width, max(3.0, 1.0 + 0.2 * len(model_comparison.models))
    return Picture(partial(plot_overlay, model_comparison, kind, index), alt, size)


def plot_overlay(
    model_comparison: ModelComparison, kind: CurveKind, index: int | None, ax: Axes | None
) -> Axes:
    """Each model's curve of one class, or of all classes together."""
    from prcbook.display.plots import figures
    from prcbook.display.plots.curve_plots import level_name, plot_curve

    query = Query(model_comparison.queries[0].metric, index)
    with figures.drawing(ax) as ax:
        for name, side in model_comparison.models.items():
            curve = CurveData(kind, side, model_comparison.query_for(name, query).index)
            plot_curve(curve, ax, figures.short_name(name, 18, 1))
        curves = [line for line in ax.lines if line.get_gid()]
        # One key for all the dotted lines and diamonds leaves room for the models' names.
        for line in set(ax.lines) - set(curves):
            line.set_label(None)
        if model_comparison.all_decide:
            ax.plot([], [], "D", color=theme.UNCLASSIFIED, label="operating point")
        ax.plot([], [], ":", color=theme.UNCLASSIFIED, label=level_name(kind))
        if len(curves) > _MOST_KEYED_INSIDE:
            figures.legend(ax, loc="upper left", bbox_to_anchor=(1, 1))
        else:
            figures.legend(ax, loc="lower right" if kind == "roc" else "best")
        if kind == "coverage":
            lowest = min(np.min(line.get_ydata(), initial=1.0) for line in curves)
            figures.share_axis(ax, "y", "Precision", max(0.0, math.floor(lowest * 10 - 0.5) / 10))
        elif index is None:
            figures.title(ax, f"{kind.upper()} curve, classes pooled")
    return ax


def plot_differences(model_comparison: ModelComparison, ax: Axes | None) -> Axes:
    """The difference in each figure that has a bounded range, with its interval."""
    from prcbook.display.plots.interval_plots import Dot, plot_dots

    every = [(name, gap) for name, gaps in model_comparison.gaps.items() for gap in gaps]
    bounded = [(name, gap) for name, gap in every if math.isfinite(gap.query.metric.range[1])]
    dots = [
        Dot(
            gap.query.title if len(model_comparison.others) == 1 else f"{name}: {gap.query.title}",
            gap.difference,
            gap.interval,
            _TONES.get(gap.verdict, "plain")
            if model_comparison.is_comparable(name, gap.query)
            else "plain",
        )
        for name, gap in bounded or every
    ]
    label = f"Difference, with its {formatting.percent(model_comparison.level)} interval"
    return plot_dots(
        dots, (0.0, f"same as {formatting.named(model_comparison.first)}"), label, False, ax
    )
