"""A report for machines and for pull requests: its JSON and its Markdown summary."""

from typing import Any

from prcbook._utils.version import __version__
from prcbook.api import overview
from prcbook.api.displayable import view_of
from prcbook.api.internals import (
    entries_of,
    rows_of,
)
from prcbook.api.storing import number
from prcbook.core.policy.decisions import decisions_of
from prcbook.display import markdown
from prcbook.display.blocks import Bullets, Lead, View
from prcbook.display.text import to_text
from prcbook.display.views import sentences
from prcbook.reporting.report_data import ReportData


def figures(review: ReportData) -> dict[str, Any]:
    """What `prcbook metrics --json` prints."""
    subject = review.subject.value
    stored: dict[str, Any] = subject.to_dict()
    if review.spec.metrics:
        custom = subject.metrics(review.spec.metrics)
        stored["metrics"] |= {key: number(custom[key]) for key in custom}
    if review.requirements:
        stored["requirements"] = review.requirements.value.to_list()
    stored["slices"] = [slices.value.to_dict() for slices in review.slices]
    stored["comparison"] = review.comparison and review.comparison.value.to_dict()
    return stored


def full_figures(review: ReportData, title: str) -> dict[str, Any]:
    """A JSON report: the figures, then their intervals, the other sections and the source."""
    subject = review.subject.value
    origin, offered = decisions_of(subject).predictions.origin, review.menu or review.choices
    entries = entries_of(subject.metrics(extra=review.spec.metrics))
    return figures(review) | {
        "title": title,
        "intervals": {entry.query.key: [*map(number, entry.interval)] for entry in entries},
        "findings": [text for _, text in rows_of(review.findings.value)],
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


def plain(review: ReportData) -> str:
    """What `prcbook metrics` prints."""
    subject = review.subject.value
    view: View = [
        Lead(sentences.headline(decisions_of(subject))),
        overview.context(decisions_of(subject)),
    ]
    if review.subject is not review.ev:
        view += view_of(subject.rationale())
    shown = [subject.metrics()]
    shown += [subject.confusion()] if decisions_of(subject).exist else []
    shown += [subject.per_class()] if subject.pos_label is None else []
    terms = (review.choices, review.comparison, *review.slices)
    for one in [*shown, *(term.value for term in terms if term)]:
        view += view_of(one)
    view += [Bullets(subject.notes)]
    return to_text([*view, *(view_of(review.requirements.value) if review.requirements else [])])


def summary_markdown(review: ReportData, title: str, subtitle: str) -> str:
    """The first page, short enough for a comment."""
    view: View = view_of(review.findings.value)
    body = markdown.to_markdown(view)
    return f"## {markdown.literal(title)}\n\n{body}\n\n<sub>{markdown.literal(subtitle)}</sub>\n"
