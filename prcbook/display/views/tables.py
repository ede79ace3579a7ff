"""Figures as cards, as the metric table and as the per-class table."""

import math
from collections.abc import Mapping, Sequence

from prcbook._utils import formatting
from prcbook._utils.types import Label
from prcbook.core.metrics.registry import METRICS
from prcbook.core.metrics.scorecard import Entry
from prcbook.display.blocks import Bullets, Card, Cards, Cell, Table, View

TOO_SMALL = "†"
_AVERAGES = {
    "macro": "Each class counts equally.",
    "weighted": "Each class counts by its size.",
    "micro": "All classes are pooled.",
    "samples": "Averaged over items.",
    "ovo": "Averaged over pairs of classes.",
}


def interval_text(entry: Entry) -> str:
    """The two ends, or nothing where there is no interval."""
    low, high = entry.interval
    return (
        ""
        if math.isnan(low) or math.isnan(high)
        else f"{entry.query.format(low)} to {entry.query.format(high)}"
    )


def cards(entries: Sequence[Entry]) -> Cards:
    return Cards([_card(entry) for entry in entries])


def _card(entry: Entry) -> Card:
    query, fraction = entry.query, entry.measurement.fraction
    details = [interval_text(entry)]
    if fraction:
        details.append(formatting.fraction(*fraction))
    elif not math.isnan(entry.chance):
        details.append(f"chance {query.format(entry.chance)}")
    if entry.measurement.reason:
        details = [entry.measurement.reason]
    pooled = query.average == "micro" and query.metric is METRICS["precision"]
    title = "Precision, overall" if pooled else query.title
    return Card(title, query.format(entry.value), [*filter(None, details)], meaning(entry))


def meaning(entry: Entry) -> str:
    query = entry.query
    lower = "" if query.metric.higher_is_better else "Lower is better."
    parts = (query.metric.meaning, _AVERAGES.get(query.average or ""), lower)
    return " ".join(filter(None, parts))


def metric_table(entries: Sequence[Entry], confidence_level: float | None) -> View:
    """Each value with its fraction, its interval, its chance level and its meaning."""
    rows = []
    for entry in entries:
        query, found = entry.query, entry.measurement
        value = formatting.rate(*found.fraction) if found.fraction else query.format(found.value)
        synonyms = ", ".join(query.metric.synonyms)
        hint = query.metric.formula + (f". Also called {synonyms}." if synonyms else "")
        rows.append(
            [
                Cell(query.title, header=True, hint=hint),
                Cell(value),
                *([Cell(interval_text(entry), muted=True)] if confidence_level else []),
                Cell("" if math.isnan(entry.chance) else query.format(entry.chance), muted=True),
                Cell(f"Undefined: {found.reason}." if found.reason else meaning(entry), muted=True),
            ]
        )
    interval = [f"{formatting.percent(confidence_level)} interval"] if confidence_level else []
    head = ["Metric", "Value", *interval, "Chance", "Meaning"]
    view: View = [Table(head, rows, align="l" + "r" * (len(head) - 2) + "l")]
    notes = list(dict.fromkeys(filter(None, (entry.measurement.note for entry in entries))))
    return [*view, Bullets(notes, muted=True)] if notes else view


def class_table(
    rows: Mapping[Label, tuple[float, Sequence[Entry]]], too_small: Sequence[Label], noun: str
) -> Table:
    """A row for each class, from its size and its figures."""
    first = next(iter(rows.values()))[1]
    head = [noun, "Items", *(entry.query.metric.title for entry in first)]
    body = [
        [
            Cell(str(label), header=True),
            Cell(formatting.amount(size) + (f" {TOO_SMALL}" if label in too_small else "")),
            *map(_figure, entries),
        ]
        for label, (size, entries) in rows.items()
    ]
    return Table(head, body)


def _figure(entry: Entry) -> Cell:
    found = entry.measurement
    if found.reason:
        return Cell(formatting.UNDEFINED, muted=True, hint=found.reason)
    text = formatting.rate(*found.fraction) if found.fraction else entry.query.format(found.value)
    return Cell(text, interval_text(entry))
