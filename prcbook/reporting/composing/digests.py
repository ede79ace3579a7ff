"""A report for machines and for pull requests: its JSON and its Markdown summary."""

from typing import Any

from prcbook.api import overview
from prcbook.api.storing import number
from prcbook.core.measure import measure
from prcbook.core.version import __version__
from prcbook.display import markdown, sentences
from prcbook.display.blocks import Bullets, Lead, View
from prcbook.display.text import to_text
from prcbook.reporting.composing.review import Review


def figures(review: Review) -> dict[str, Any]:
    """What `prcbook metrics --json` prints."""
    subject = review.subject.value
    stored: dict[str, Any] = subject.to_dict()
    if review.brief.metrics:
        custom = subject.metrics(review.brief.metrics)
        for key, query in custom._queries.items():
            stored["metrics"][key] = number(measure(subject._decisions, query).value)
    if review.requirements:
        stored["requirements"] = review.requirements.value.to_list()
    stored["slices"] = [slices.value.to_dict() for slices in review.slices]
    stored["comparison"] = review.comparison and review.comparison.value.to_dict()
    return stored


def full_figures(review: Review, title: str) -> dict[str, Any]:
    """A JSON report: the figures, then their intervals, the other sections and the source."""
    subject = review.subject.value
    origin, offered = subject._predictions.origin, review.menu or review.choices
    entries = subject.metrics(extra=review.brief.metrics)._entries
    return figures(review) | {
        "title": title,
        "intervals": {entry.query.key: [*map(number, entry.interval)] for entry in entries},
        "findings": [text for _, text in review.findings.value._rows],
        "operating_points": offered.value.to_list() if offered else [],
        "calibration": review.calibration and review.calibration.value.to_dict(),
        "hierarchy": review.hierarchy and review.hierarchy.value.to_dict(),
        "reweighted": review.reweighted and review.reweighted.value.to_dict()["metrics"],
        "provenance": {
            "file": origin.name,
            "sha256": origin.sha256,
            "dropped_rows": origin.dropped,
            "columns": {role: list(columns) for role, columns in origin.roles.items()},
            "options": dict(origin.options),
            "version": __version__,
        },
    }


def plain(review: Review) -> str:
    """What `prcbook metrics` prints."""
    subject = review.subject.value
    view: View = [
        Lead(sentences.headline(subject._decisions)),
        overview.context(subject._decisions),
    ]
    if review.subject is not review.ev:
        view += subject.rationale()._view()
    shown = [subject.metrics()]
    shown += [subject.confusion()] if subject._decisions.exist else []
    shown += [subject.per_class()] if subject.pos_label is None else []
    terms = (review.choices, review.comparison, *review.slices)
    for one in [*shown, *(term.value for term in terms if term)]:
        view += one._view()
    view += [Bullets(subject.notes)]
    return to_text([*view, *(review.requirements.value._view() if review.requirements else [])])


def summary_markdown(review: Review, title: str, subtitle: str) -> str:
    """The first page, short enough for a comment."""
    view: View = review.findings.value._view()
    body = markdown.to_markdown(view)
    return f"## {markdown.literal(title)}\n\n{body}\n\n<sub>{markdown.literal(subtitle)}</sub>\n"
