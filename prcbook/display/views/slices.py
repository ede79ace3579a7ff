"""Slices side by side, worst first."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from prcbook._utils import formatting
from prcbook.core.metrics.query import Query
from prcbook.core.metrics.scorecard import Entry
from prcbook.core.policy.decisions import Decisions
from prcbook.display.blocks import Cell, Lead, Picture, Table, Text, View
from prcbook.display.sizes import dots_size
from prcbook.display.theme import Tone
from prcbook.display.views import sentences, tables
from prcbook.uncertainty.intervals import FEWEST_ITEMS
from prcbook.uncertainty.ranges import Range
from prcbook.uncertainty.slices import FEWEST_POSITIVES, SliceReview

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MISSING = "(missing)"
_WORST_SHOWN, _BEST_SHOWN = 12, 3


def is_percentage(query: Query) -> bool:
    return query.format(0.5).endswith("%")


def in_sentence(query: Query) -> str:
    """A figure's name after the start of a sentence."""
    title = query.title
    is_word = title[1:2].islower() and not title.startswith(_NAMED_AFTER_PEOPLE)
    title = title[0].lower() + title[1:] if is_word and not query.metric.is_custom else title
    if query.average in ("macro", "micro", "weighted"):
        return f"{query.average} {title.removesuffix(f', {query.average}')}"
    return f"{title.rpartition(', ')[0]} ({title.rpartition(', ')[2]})" if query.average else title


_NAMED_AFTER_PEOPLE = ("Brier", "Cohen", "Hamming", "Jaccard", "Matthews", "Youden")


def slice_name(key: Any) -> str:
    if isinstance(key, Range):
        low, high = key.keys[0], key.keys[-1]
        if key.is_lowest != key.is_highest:
            return f"up to {high}" if key.is_lowest else f"{low} and up"
        return f"{low} to {high}"
    if isinstance(key, tuple):
        return ", ".join(map(slice_name, key))
    return MISSING if key is None else str(key)


def column_title(column: Any, items: int, keys: Iterable[Any]) -> str:
    """What to call the column in a sentence."""
    first = next(iter(keys))
    if isinstance(first, tuple):
        return " and ".join(map(str, column))
    if isinstance(column, list | tuple) and len(column) == 1 < items:
        column = column[0]
    name = column if isinstance(column, str) else getattr(column, "name", None)
    return name if isinstance(name, str) and name else "slice"


def slices_sentence(review: SliceReview, column: str) -> str:
    weakest, query, size = review.weakest, review.queries[0], len(review.parts)
    if size == 1:
        return f"All items have the same {column}, so there is nothing to compare."
    if len(review.ranked) < 2:
        return f"The {size:,} slices cannot be ranked: {in_sentence(query)} is undefined in most."
    if query.metric.better is None:
        return _extremes_sentence(review, column)
    if weakest is None:
        return f"No {column} has enough items to judge: each needs {_enough(review)}."
    name, value = formatting.named(slice_name(weakest.key)), query.format(weakest.entry.value)
    if weakest.entry.value == weakest.reference:
        return f"No {column} stands out: {in_sentence(query)} is {value} in {name} and elsewhere."
    is_range = isinstance(weakest.key, Range)
    which = "" if is_range or weakest.key == review.ranked[0] else " with enough items to judge"
    subject = f"weakest range of {column}" if is_range else f"weakest {column}{which}"
    if not is_range and len(review.large) == 1:
        subject = f"only {column} with enough items to judge"
    others = "for the rest" if weakest.against_others else "overall"
    verdict = "is more than noise" if weakest.beyond_noise else "could be noise"
    said = (
        f"The {subject} is {name}: {in_sentence(query)} is {value} there, against "
        f"{query.format(weakest.reference)} {others}."
    )
    is_better = (weakest.entry.value > weakest.reference) == query.metric.higher_is_better
    return said if is_better else f"{said} That gap {verdict}."


def _extremes_sentence(review: SliceReview, column: str) -> str:
    """For a figure such as the selection rate, where no slice is the worst."""
    if len(review.large) < 2:
        return f"Too few slices have enough items to compare: each needs {_enough(review)}."
    query, ends = review.queries[0], (review.large[0], review.large[-1])
    highest, lowest = (
        f"{query.format(review.entries(review.parts[key])[0].value)} in "
        + formatting.named(slice_name(key))
        for key in ends
    )
    verdict = "is more than noise" if review.extremes_differ else "could be noise"
    return f"By {column}, {in_sentence(query)} runs from {highest} to {lowest}. That gap {verdict}."


def _enough(review: SliceReview) -> str:
    has_positives = review.needed_class is not None
    return f"{FEWEST_ITEMS} items" + f" and {FEWEST_POSITIVES} positives" * has_positives


def _range(review: SliceReview) -> list[tuple[Any, Decisions]]:
    """The range that the summary names, if any, to stand before the slices."""
    weakest = review.weakest
    return [(weakest.key, weakest.part)] if weakest and isinstance(weakest.key, Range) else []


def _shown(review: SliceReview) -> tuple[list[Any], list[Any]]:
    """The worst slices and, if some are left out after them, the best."""
    keys = list(review.parts)
    if len(keys) <= _WORST_SHOWN + _BEST_SHOWN + 1:
        return keys, []
    # Of many, the smallest would fill the table by luck alone.
    keys = review.large if len(review.large) > 1 else review.ranked or keys
    return keys[:_WORST_SHOWN], keys[_WORST_SHOWN:][-_BEST_SHOWN:]


def slices_view(review: SliceReview, column: str) -> View:
    worst, best = _shown(review)
    predictions, hidden = review.whole.predictions, len(review.parts) - len(worst) - len(best)
    positives = [Cell("Positives")] if predictions.pos is not None else []
    head = [Cell(column), Cell("Items"), *positives, *(Cell(q.title) for q in review.queries)]
    rows = [_row(review, slice_name(key), review.parts[key]) for key in (*worst, *best)]
    if hidden:
        rest = "better" if review.queries[0].metric.better else "lower"
        more = f"… and {hidden:,} more, which are {rest} or too small to judge"
        rows.insert(len(worst), [Cell(more, columns=len(head), muted=True, align="left")])
    rows[:0] = [_row(review, slice_name(key), part) for key, part in _range(review)]
    order = "Worst" if review.queries[0].metric.better else "Highest"
    remarks = [
        f"{order} first. Below each figure is its {formatting.percent(review.level)} interval."
    ]
    if _range(review):
        remarks.append("The first row joins the slices of a range.")
    if any(review.is_too_small(review.parts[key]) for key in (*worst, *best)):
        few = f"{FEWEST_ITEMS} items" + f" or {FEWEST_POSITIVES} positives" * (
            review.needed_class is not None
        )
        remarks.append(f"{tables.TOO_SMALL} Fewer than {few}: too few to judge.")
    if positives and len(review.parts) > 1:
        remarks.append("Precision and F1 also fall where positives are rarer.")
    if review.whole.optimistic:
        remarks.append(sentences.OPTIMISTIC)
    summary = slices_sentence(review, column)
    view: View = [
        Lead(summary),
        Table(head, rows, foot=[_row(review, "All", review.whole)]),
        Text(" ".join(remarks), muted=True),
    ]
    if len(review.ranked) > 2:
        size = dots_size(len(_range(review)) + len(worst) + len(best))
        view.append(Picture(lambda ax: plot_slices(review, ax), summary, size))
    return view


def _row(review: SliceReview, name: str, part: Decisions) -> list[Cell]:
    predictions = part.predictions
    mark = f" {tables.TOO_SMALL}" if review.is_too_small(part) else ""
    cells = [Cell(name, header=True), Cell(formatting.amount(predictions.n) + mark)]
    if predictions.pos is not None:
        positives = float(predictions.support[predictions.pos])
        share = formatting.percent(positives / predictions.support.sum())
        cells.append(Cell(formatting.amount(positives), share))
    return [*cells, *map(_figure, review.entries(part))]


def _figure(entry: Entry) -> Cell:
    found = entry.measurement
    if found.reason:
        return Cell(formatting.UNDEFINED, muted=True, hint=found.reason)
    return Cell(entry.query.format(found.value), tables.interval_text(entry), hint=str(found))


def plot_slices(review: SliceReview, ax: Axes | None) -> Axes:
    """The first figure of each slice. A hollow dot is a slice too small to judge."""
    from prcbook.display.plots.interval_plots import Dot, plot_dots

    dots, weakest, query = [], review.weakest, review.queries[0]
    worst, best = _shown(review)
    for key, part in [*_range(review), *((key, review.parts[key]) for key in (*worst, *best))]:
        entry = review.entries(part)[0]
        tone: Tone = "unclassified" if review.is_too_small(part) else "plain"
        if weakest and weakest.beyond_noise and key == weakest.key:
            tone = "wrong"
        dots.append(Dot(slice_name(key), entry.value, entry.interval, tone))
    overall = review.entries(review.whole)[0].value
    label = f"{query.title}, with its {formatting.percent(review.level)} interval"
    reference = overall, f"all items ({query.format(overall)})"
    return plot_dots(dots, reference, label, is_percentage(query), ax)
