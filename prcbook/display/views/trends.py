"""A trend as pictures and a table."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from prcbook._utils import formatting
from prcbook.core.metrics.query import Query
from prcbook.display.blocks import Bullets, Cell, Details, Lead, Picture, Row, Table, Text, View
from prcbook.display.views import sentences, trend_words
from prcbook.uncertainty.intervals import FEWEST_ITEMS
from prcbook.uncertainty.slices import FEWEST_POSITIVES
from prcbook.uncertainty.trends.alarms import Alarm
from prcbook.uncertainty.trends.history import History

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LATEST, _MOST_ROWS, _MOST_CLASSES = 8, 16, 3
_WIDE, _HALF = (7.0, 2.4), (4.0, 2.3)
_MARKS = {
    "empty": "Empty: no items.",
    "small": f"Small: fewer than {FEWEST_ITEMS} labelled items, or {FEWEST_POSITIVES} positives.",
    "partial": "Partial: the data cover only some of it.",
    "unlabelled": "Unlabelled: no truth has arrived.",
    "partly labelled": "Partly labelled: the figures are of the labels so far, and may mislead.",
    "unanswered": "Unanswered: no item has a score.",
}


def figure_picture(
    history: History, figure: Query, alarms: Sequence[Alarm], size: tuple[float, float] = _WIDE
) -> Picture:
    draw = partial(_draw_figure, history, figure, alarms)
    return Picture(draw, f"{figure.title} in each {history.noun}, with its interval.", size)


def _draw_figure(history: History, figure: Query, alarms: Sequence[Alarm], ax: Axes) -> None:
    from prcbook.display.plots.trend_plots import plot_figure

    plot_figure(history, figure, alarms, ax)


def _draw_counts(history: History, is_volume: bool, ax: Axes) -> None:
    from prcbook.display.plots.trend_plots import plot_shares, plot_volume

    (plot_volume if is_volume else plot_shares)(history, ax)


def _counts_picture(history: History, is_volume: bool) -> Picture:
    draw = partial(_draw_counts, history, is_volume)
    shown = "The number of items" if is_volume else "The shares of classes and of decisions"
    return Picture(draw, f"{shown} in each {history.noun}.", _HALF)


def trend_view(history: History, alarms: Sequence[Alarm], rule: str = "") -> View:
    lead, *more = trend_words.findings(history)
    first, *others = history.figures
    small = [figure_picture(history, figure, alarms, _HALF) for figure in others]
    small += [_counts_picture(history, False), _counts_picture(history, True)]
    raised = {alarm.raised for alarm in alarms}
    shown, periods = _shown(history, raised), history.periods
    remarks = [
        f"Below each figure is its {formatting.percent(history.confidence_level)} interval.",
        *(text for mark, text in _MARKS.items() if any(mark in one.marks for one in periods)),
        rule,
        sentences.OPTIMISTIC if history.whole and history.whole.optimistic else "",
    ]
    view: View = [Lead(lead), *([Text(" ".join(more))] if more else [])]
    view += [figure_picture(history, first, alarms)]
    view += [Row(small[at : at + 2]) for at in range(0, len(small), 2)]
    view += [_table(history, shown, raised), Text(" ".join(filter(None, remarks)), muted=True)]
    if len(shown) < len(periods):
        whole = _table(history, range(len(periods)), raised)
        view.append(Details(f"All {formatting.counted(len(periods), history.noun)}", [whole]))
    return [*view, Bullets(history.notes, muted=True)] if history.notes else view


def _shown(history: History, raised: set[int | None]) -> list[int]:
    """Of many periods: the first, the latest, and those where something happened."""
    size, changes = len(history.periods), history.changes
    if size <= _MOST_ROWS:
        return list(range(size))
    starts = [change.start for change in (changes.model, changes.shares) if change]
    marked = [at for at, period in enumerate(history.periods[:-_LATEST]) if period.marks]
    wanted = {0, *starts, *marked[-3:], *range(size - _LATEST, size), *raised}
    return sorted(at for at in wanted if at is not None)


def _table(history: History, shown: Sequence[int], raised: set[int | None]) -> Table:
    positive, labels = history.like.pos_label, history.labels[:_MOST_CLASSES]
    shares = ["Positives", "Flagged"] if positive is not None else [*map(str, labels)]
    head = [history.noun.capitalize(), "Items", *shares, *["Reviewed"] * history.reviews]
    head += [figure.title for figure in history.figures]
    rows: list[list[Cell]] = []
    for before, at in zip([-1, *shown], shown, strict=False):
        if at - before > 1:
            gap = f"… {formatting.counted(at - before - 1, 'more ' + history.noun)}"
            rows.append([Cell(gap, columns=len(head), muted=True, align="left")])
        period = history.periods[at]
        marks = ", ".join([*["alarm"] * (at in raised), *period.marks])
        waiting = f"{period.labelled:,} labelled" if period.waiting and period.labelled else ""
        row = [Cell(str(period.key), marks, header=True), Cell(f"{period.volume:,}", waiting)]
        if positive is not None:
            row += [_share(period.class_share(positive)), _share(period.given_share(positive))]
        else:
            row += [_share(period.class_share(x), period.given_share(x)) for x in labels]
        row += [_share(period.reviewed_share)] if history.reviews else []
        for figure in history.figures:
            found = period.estimate(figure)
            low, high = found.interval(history.confidence_level)
            ends = "" if math.isnan(low) else f"{figure.format(low)} to {figure.format(high)}"
            text = "–" if math.isnan(found.value) else figure.format(found.value)
            row.append(Cell(text, ends, muted=not period.is_labelled))
        rows.append(row)
    return Table(head, rows)


def _share(share: float, given: float = math.nan) -> Cell:
    detail = "" if math.isnan(given) else f"{formatting.percent(given)} given"
    return Cell("–" if math.isnan(share) else formatting.percent(share), detail)
