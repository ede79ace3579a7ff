"""The order of a report: the answer first, then the evidence, then the glossary and the source."""

from pathlib import Path
from typing import Any

from prcbook.api import overview
from prcbook.api.internals import (
    costs_of,
)
from prcbook.api.point import OperatingPoint
from prcbook.core.metrics.scorecard import can_rank
from prcbook.core.policy.decisions import decisions_of
from prcbook.display.html import to_html
from prcbook.reporting.loading import is_in_a_file, loading_code
from prcbook.reporting.report_data import ReportData
from prcbook.reporting.script import Script

_MOST_MISTAKES = 20


def compose(review: ReportData, settings: dict[str, str], folder: Path | None) -> dict[str, Any]:
    """The notebook's JSON. Only one that is saved in a `folder` loads its predictions."""
    script = Script()
    script.run("import prcbook as pb")
    if folder is not None:
        columns = None if review.spec.embed_rows else review.spec.by
        for name, source in review.sources.items():
            code = loading_code(
                name,
                decisions_of(source).predictions,
                columns if name in ("ev", "fine") else (),
                folder,
            )
            script.run(code, folded=not is_in_a_file(decisions_of(source).predictions))
    if review.steps:
        script.run("\n".join(review.steps))
    script.heading("Summary")
    script.show(review.findings, "contents")
    opening = len(script.cells)
    for chapter in (_point, _mistakes, _metrics, _curves, _choosing, _changes, _more, _appendix):
        chapter(script, review)
    at_a_policy = review.subject is not review.ev
    if not (at_a_policy or review.requirements or review.comparison or len(review.slices) > 1):
        # With these the summary may run over, and a break would leave a page nearly empty.
        script.cells[opening]["metadata"]["tags"] = ["page-break"]
    return script.notebook(settings)


def _point(script: Script, review: ReportData) -> None:
    if not isinstance(review.subject.value, OperatingPoint):
        return
    script.heading("The operating point")
    script.show(review.subject.call("rationale"))
    if review.choices:
        script.text(
            "### Will it hold?\n\nA plain choice is the best on the data that chose it. A target "
            "that it only just meets fails on new data about half the time. A guaranteed choice "
            "gives up some recall or coverage to hold at the stated confidence."
        )
        script.show(review.choices)
    _explorer(script, review)


def _mistakes(script: Script, review: ReportData) -> None:
    subject = review.subject
    if not decisions_of(subject.value).exist:
        return
    # With a positive class, the matrix is small enough for the summary.
    if subject.value.pos_label is None:
        multilabel = subject.value.task == "multilabel"
        script.heading("Right and wrong")
        script.show(subject.call("confusion"))
        script.text("### Label by label" if multilabel else "### Class by class")
        script.show(subject.call("per_class", **review.extra))
    if review.spec.embed_rows and decisions_of(subject.value).predictions.has_rows:
        script.heading("The most confident mistakes")
        script.show(subject.call("mistakes", _MOST_MISTAKES))


def _metrics(script: Script, review: ReportData) -> None:
    script.heading("Metrics")
    binary = review.subject.value.pos_label is not None
    script.show(review.subject.call("metrics", **(review.extra if binary else {})))


def _curves(script: Script, review: ReportData) -> None:
    predictions = decisions_of(review.subject.value).predictions
    if not (predictions.has_scores or predictions.has_top_score):
        return
    script.heading(
        "Curves",
        "Each point of a curve is a threshold that you could use. The diamond marks the decisions "
        "in this report. A dotted line marks the level to beat, which its legend names.",
    )
    script.show(review.subject.call("plots"))


def _choosing(script: Script, review: ReportData) -> None:
    if review.subject is not review.ev:
        return
    if review.menu:
        introduction = "No target was given, so here are some sensible choices."
        script.heading("Choosing an operating point", introduction)
        script.show(review.menu)
    _explorer(script, review)


def _explorer(script: Script, review: ReportData) -> None:
    from prcbook.explorers.bundle import can_explore, static_bundle

    subject, spec = review.subject, review.spec
    decisions = decisions_of(subject.value)
    if not can_explore(decisions):
        return
    # On paper the explorer is its picture, which is left out where the report has it already.
    is_new = subject is review.ev and subject.value.pos_label is None and can_rank(decisions)
    bundle = static_bundle(
        decisions,
        metrics=list(spec.metrics) or None,
        costs=costs_of(subject.value),
        embed_rows=spec.embed_rows,
        fallback_html=to_html([overview.ranked_picture(decisions)]) if is_new else None,
    )
    invitation = "**Try it.** Drag the handle, or type a target."
    predictions = decisions.predictions
    if predictions.has_pred and subject is review.ev and not is_new:
        invitation += " This cuts the scores, so it may differ from the model's own predictions."
    script.text(invitation, "screen-only")
    script.show_bundle(f"{subject.code}.explore()", bundle, *["screen-only"] * (not is_new))


def _changes(script: Script, review: ReportData) -> None:
    if review.comparison:
        script.heading("Against the baseline")
        script.show(review.comparison)
    if review.slices:
        script.heading("Slices")
    for slices in review.slices:
        script.show(slices)


def _more(script: Script, review: ReportData) -> None:
    if review.calibration:
        script.heading("Calibration")
        script.show(review.calibration)
    if review.hierarchy:
        script.heading("The class tree")
        script.show(review.hierarchy)
    if review.reweighted:
        script.heading("At other class shares")
        script.show(review.reweighted)


def _appendix(script: Script, review: ReportData) -> None:
    script.heading("Glossary")
    script.show(review.subject.call("glossary", **review.extra))
    script.heading("Provenance")
    script.show(review.subject.call("provenance"))
    others = {"The data that chose the policy": review.chosen, "The baseline": review.baseline}
    for role, judged in others.items():
        if judged is not None:
            script.text(f"### {role}")
            script.show(judged.call("provenance"))
