"""A report for machines and for pull requests: its JSON and its Markdown summary."""

from collections.abc import Callable
from typing import Any

from prcbook._utils.version import __version__
from prcbook.api import overview
from prcbook.api.displayable import view_of
from prcbook.api.internals import entries_of, rows_of
from prcbook.api.requirements import skipped_list
from prcbook.api.storing import number
from prcbook.core.data.sampling import sampling_of
from prcbook.core.policy.decisions import decisions_of
from prcbook.display import markdown
from prcbook.display.blocks import Bullets, Heading, Lead, View
from prcbook.display.text import to_text
from prcbook.display.views import sentences
from prcbook.reporting.comparison_report import each_model, verdict_view
from prcbook.reporting.report_data import ReportData
from prcbook.reporting.sections import SECTIONS, SUMMARY, ReportSection, leading
from prcbook.uncertainty.trends.periods import items_behind_shares


def _stored(review: ReportData, wanted: Callable[[ReportSection], bool]) -> dict[str, Any]:
    stored = {}
    for section in SECTIONS:
        if section.key and wanted(section):
            each = [section.to_json(term.value) for term in section.parts(review)]
            several = isinstance(section.of(review), list)
            stored[section.key] = each if several else next(iter(each), None)
    return stored


def figures(review: ReportData) -> dict[str, Any]:
    """What `prcbook metrics --json` prints."""
    subject = review.subject.value
    stored: dict[str, Any] = subject.to_dict()
    if review.extras.columns:
        table = subject.per_class(extra=review.extras.columns, confidence_level=None)
        stored["per_class"] = table.to_list()
    if extra := [*review.extras.rows, *review.spec.metrics]:
        custom = subject.metrics(extra)
        stored["metrics"] |= {key: number(custom[key]) for key in custom}
    if review.requirements:
        stored["requirements"] = review.requirements.value.to_list()
    if review.requirements and review.spec.each_slice:
        stored["skipped_requirements"] = skipped_list(review.requirements.value)
    printed = _stored(review, lambda section: section.prints and bool(section.parts(review)))
    stored |= _stored(review, lambda section: section.leads) | printed
    if compared := review.spec.comparison:
        stored |= {"comparison": compared.to_dict(), "models": each_model(compared)}
    return stored


def full_figures(review: ReportData, title: str) -> dict[str, Any]:
    """A JSON report: the figures, then their intervals, the other sections and the source."""
    subject = review.subject.value
    origin, offered = decisions_of(subject).predictions.origin, review.menu or review.choices
    other = origin.truth_from
    entries = entries_of(subject.metrics(extra=[*review.extras.rows, *review.spec.metrics]))
    return figures(review) | {
        "title": title,
        "intervals": {entry.query.key: [*map(number, entry.interval)] for entry in entries},
        "findings": [review.wording.text(text) for _, text in rows_of(SUMMARY.of(review).value)],
        "operating_points": offered.value.to_list() if offered else [],
        **_stored(review, lambda section: not section.leads),
        **_effective_items(review),
        "provenance": {
            "file": origin.name,
            "sha256": origin.sha256,
            "dropped_rows": origin.dropped,
            "columns": {role: list(columns) for role, columns in origin.roles.items()},
            "options": dict(origin.options),
            **({"cleaned_rows": dict(origin.cleaned)} if origin.cleaned else {}),
            **({"truth_from": {"file": other.name, "sha256": other.sha256}} if other else {}),
            "version": __version__,
        },
    }


def _effective_items(review: ReportData) -> dict[str, float]:
    """For a later trend, which cannot tell this from the intervals where rows come in groups."""
    predictions = decisions_of(review.subject.value).predictions
    is_needed = predictions.has_rows and not sampling_of(predictions).is_independent
    return {"effective_items": items_behind_shares(predictions)} if is_needed else {}


def plain(review: ReportData) -> str:
    """What `prcbook metrics` prints."""
    subject = review.subject.value
    view: View = [
        Lead(sentences.headline(decisions_of(subject))),
        overview.context(decisions_of(subject)),
    ]
    if review.subject is not review.ev:
        view += view_of(subject.rationale())
    shown = [subject.metrics(extra=review.extras.rows)]
    shown += [subject.confusion()] if decisions_of(subject).exist else []
    shown += [subject.per_class(extra=review.extras.columns)] if subject.pos_label is None else []
    printed = (part for section in SECTIONS if section.prints for part in section.parts(review))
    terms = (review.choices, *printed, *leading(review))
    for one in [*shown, *(term.value for term in terms if term)]:
        view += view_of(one)
    view += [Bullets(subject.notes)]
    view += view_of(review.requirements.value) if review.requirements else []
    return to_text(review.wording.view(view))


def summary_markdown(review: ReportData, title: str, subtitle: str) -> str:
    """The first page, short enough for a comment."""
    view = view_of(review.worded(SUMMARY.of(review)).value)
    if compared := review.spec.comparison:
        last = Heading(str(list(compared.models)[-1]))
        view = [*review.wording.view(verdict_view(compared)), last, *view]
    body = markdown.to_markdown(view)
    return f"## {markdown.literal(title)}\n\n{body}\n\n<sub>{markdown.literal(subtitle)}</sub>\n"
