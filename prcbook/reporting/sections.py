"""The list of a report's sections, which every format reads, and the notebook made of them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from prcbook._utils.errors import InputError, MissingInputError
from prcbook.api import overview
from prcbook.api.internals import costs_of, has_hierarchy
from prcbook.api.point import OperatingPoint
from prcbook.core.data.slicing import Binned
from prcbook.core.metrics.scorecard import can_rank
from prcbook.core.policy.decisions import decisions_of
from prcbook.display.html import to_html
from prcbook.reporting.comparison_report import as_paired, show_explorer
from prcbook.reporting.loading import cost_columns, is_in_a_file, loading_code, prices_code
from prcbook.reporting.report_data import ReportData
from prcbook.reporting.script import Script, Term, code_of
from prcbook.reporting.trend_report import cut_by

_MOST_MISTAKES = 20


@dataclass(frozen=True)
class ReportSection:
    """One section. It is left out of a report for which `make` gives nothing."""

    title: str
    # Gives a result as a Term, or a list of results, Markdown and functions that write cells.
    make: Callable[[ReportData], Any]
    introduction: str = ""
    key: str | None = None  # In JSON.
    to_json: Callable[[Any], Any] = lambda result: result.to_dict()
    # Its results' summaries go on the first page, and so into Markdown. `metrics` prints it too.
    leads: bool = False
    prints: bool = False  # `metrics` prints it, though it does not lead.
    is_verbatim: bool = False  # It holds the user's own text, which `terms` must not change.

    def of(self, review: ReportData) -> Any:
        if self not in review.sections:
            review.sections[self] = self.make(review)
        return review.sections[self]

    def parts(self, review: ReportData) -> list[Any]:
        made = self.of(review)
        return [part for part in (made if isinstance(made, list) else [made]) if part]


def leading(review: ReportData) -> list[Term]:
    return [part for section in SECTIONS if section.leads for part in section.parts(review)]


def compose(review: ReportData, settings: dict[str, str], folder: Path | None) -> dict[str, Any]:
    """The notebook's JSON. Only one that is saved in a `folder` loads its predictions."""
    script = Script()
    script.run("import prcbook as pb")
    columns = None if review.spec.embed_rows else [*review.spec.by, *cut_by(review.spec.trend)]
    for name, source in review.sources.items():
        if folder is not None:
            predictions, own = decisions_of(source).predictions, name in ("ev", "fine")
            point = {"ev": review.spec.subject, "earlier": review.spec.chosen}.get(name)
            costs = None if point is None else costs_of(point)
            needed = columns if own else ()
            if needed is not None:
                needed = list(dict.fromkeys([*needed, *cost_columns(costs, predictions)]))
            compared = review.comparison.value if review.comparison else None
            predictions = as_paired(predictions, compared)
            code = loading_code(name, predictions, needed, folder)
            script.run(code, folded=not is_in_a_file(predictions))
            if costs is not None and costs.arrays:
                script.run(prices_code(costs, predictions), folded=True)
    if review.steps:
        script.run("\n".join(review.steps))
    for section in SECTIONS:
        if (parts := section.parts(review)) and section.title:
            script.heading(*map(review.wording.text, (section.title, section.introduction)))
        for part in parts:
            if isinstance(part, Term):
                shown = part if section.is_verbatim else review.worded(part)
                script.show(
                    shown, *["contents"] * (section is (MODELS if review.models else SUMMARY))
                )
            elif isinstance(part, str):
                script.text(review.wording.text(part))
            else:
                part(script)
    at_a_policy = review.subject is not review.ev
    if not (
        at_a_policy
        or review.trend
        or review.requirements
        or review.comparison
        or len(leading(review)) > 1
    ):
        # With these the summary may run over, and a break would leave a page nearly empty.
        headings = [cell for cell in script.cells if cell["cell_type"] == "markdown"]
        headings[1]["metadata"]["tags"] = ["page-break"]
    return script.notebook(settings)


def _models(review: ReportData) -> list[Any]:
    if (compared := review.spec.comparison) is None:
        return []
    explorer = partial(show_explorer, compared, review.spec.terms)
    return [
        review.comparison,
        explorer,
        "From here on, this report is about the last of the models.",
    ]


def _findings(review: ReportData) -> Term:
    chosen = {} if review.chosen is None else {"chosen": review.chosen}
    others = filter(None, [review.requirements, *leading(review)])
    return review.subject.call("findings", *others, **chosen, **review.extras.cards)


def _point(review: ReportData) -> list[Any]:
    if not isinstance(review.subject.value, OperatingPoint):
        return []
    holding = (
        "### Will it hold?\n\nA plain choice is the best on the data that chose it. A target "
        "that it only just meets fails on new data about half the time. A guaranteed choice "
        "gives up some recall or coverage to hold at the stated confidence."
    )
    rationale, choices = review.subject.call("rationale"), review.choices
    return [rationale, choices and holding, choices, partial(_explorer, review)]


def _classes(review: ReportData) -> list[Any]:
    subject = review.subject
    # With a positive class, the matrix is small enough for the summary.
    if not decisions_of(subject.value).exist or subject.value.pos_label is not None:
        return []
    title = "### Label by label" if subject.value.task == "multilabel" else "### Class by class"
    table = subject.call("per_class", **review.with_extra(review.extras.columns))
    return [subject.call("confusion"), title, table]


def _mistakes(review: ReportData) -> Term | None:
    decisions = decisions_of(review.subject.value)
    shown = review.spec.embed_rows and decisions.exist and decisions.predictions.has_rows
    return review.subject.call("mistakes", _MOST_MISTAKES) if shown else None


def _metrics(review: ReportData) -> Term:
    binary = review.subject.value.pos_label is not None
    return review.subject.call("metrics", **review.with_extra(review.extras.rows, binary))


def _curves(review: ReportData) -> Term | None:
    predictions = decisions_of(review.subject.value).predictions
    scored = predictions.has_scores or predictions.has_top_score
    return review.subject.call("plots") if scored else None


def _fixed_specificity(review: ReportData) -> list[Term]:
    levels = review.extras.specificities
    return [review.ev.call("roc_curve").call("at", specificity=level) for level in levels]


def _net_benefit(review: ReportData) -> Term | None:
    if review.spec.decision_curve:
        return review.subject.call("decision_curve")
    try:
        return review.subject.call("decision_curve") if review.extras.is_clinical else None
    except MissingInputError:
        return None


def _glossary(review: ReportData) -> Term:
    return review.subject.call("glossary", **review.with_extra(review.extras.explained))


def _explorer(review: ReportData, script: Script) -> None:
    from prcbook.explorers.bundle import can_explore, static_bundle

    subject, spec = review.subject, review.spec
    decisions = decisions_of(subject.value)
    if not can_explore(decisions):
        return
    # On paper the explorer is its picture, which is left out where the report has it already.
    is_new = subject is review.ev and subject.value.pos_label is None and can_rank(decisions)
    explorer = partial(
        static_bundle,
        decisions,
        metrics=list(spec.metrics) or None,
        costs=costs_of(subject.value),
        embed_rows=spec.embed_rows,
        terms=spec.terms,
        fallback_html=to_html(review.wording.view([overview.ranked_picture(decisions)]))
        if is_new
        else None,
    )
    bundle = None
    given: dict[str, Any] = {} if spec.terms == "standard" else {"terms": spec.terms}
    for column in spec.by:
        bins = {"bins": spec.bins[column]} if column in spec.bins else {}
        # An explorer has room for one column, and not for one with very many values.
        with suppress(InputError):
            bundle = explorer(by=Binned.of(column, **bins) if bins else column)
            given = {"by": column, **bins, **given}
            break
    invitation = "**Try it.** Drag the handle, or type a target."
    predictions = decisions.predictions
    if predictions.has_pred and subject is review.ev and not is_new:
        invitation += " This cuts the scores, so it may differ from the model's own predictions."
    script.text(invitation, "screen-only")
    keywords = ", ".join(f"{name}={code_of(value)}" for name, value in given.items())
    script.show_bundle(
        f"{subject.code}.explore({keywords})", bundle or explorer(), *["screen-only"] * (not is_new)
    )


def _calibration(review: ReportData) -> Term | None:
    predictions = decisions_of(review.ev.value).predictions
    scored = predictions.has_scores or predictions.has_top_score
    try:
        return review.ev.call("calibration") if scored and predictions.is_probability else None
    except MissingInputError:
        return None


def _hierarchy(review: ReportData) -> Term | None:
    if (tree := review.spec.hierarchy) is not None:
        return review.subject.call("rollup", tree).call("hierarchy")
    return review.subject.call("hierarchy") if has_hierarchy(review.subject.value) else None


def _reweighted(review: ReportData) -> Term | None:
    shares = review.spec.class_shares
    return None if shares is None else review.subject.call("reweight", class_shares=dict(shares))


def _provenance(review: ReportData) -> list[Any]:
    if review.models:
        numbered = enumerate(review.models.values(), 1)
        return [part for k, one in numbered for part in (f"### Model {k}", one.call("provenance"))]
    parts: list[Any] = [review.subject.call("provenance")]
    others = {"The data that chose the policy": review.chosen, "The baseline": review.baseline}
    for role, other in others.items():
        parts += [f"### {role}", other.call("provenance")] if other else []
    return parts


def _serving(review: ReportData) -> Term | None:
    has_policy = isinstance(review.subject.value, OperatingPoint)
    return review.subject.call("serving") if has_policy else None


SUMMARY = ReportSection("Summary", _findings)
MODELS = ReportSection("The models", _models)
SECTIONS = [
    MODELS,
    SUMMARY,
    ReportSection("Over time", lambda review: review.trend, key="trend", leads=True),
    ReportSection("The operating point", _point),
    ReportSection("Right and wrong", _classes),
    ReportSection("The most confident mistakes", _mistakes, is_verbatim=True),
    ReportSection("Metrics", _metrics),
    ReportSection(
        "Curves",
        _curves,
        "Each point of a curve is a threshold that you could use. The diamond marks the decisions "
        "in this report. A dotted line marks the level to beat, which its legend names.",
    ),
    ReportSection(
        "Recall at a fixed specificity",
        _fixed_specificity,
        "The threshold is read off this data too, and these intervals allow for that.",
        key="fixed_specificity",
        prints=True,
    ),
    ReportSection("Net benefit", _net_benefit, key="decision_curve", prints=True),
    ReportSection(
        "Choosing an operating point",
        lambda review: review.menu,
        "No target was given, so here are some sensible choices.",
    ),
    ReportSection("", lambda review: review.subject is review.ev and partial(_explorer, review)),
    ReportSection(
        "Against the baseline",
        lambda review: None if review.models else review.comparison,
        key="comparison",
        leads=True,
    ),
    ReportSection("Slices", lambda review: review.slices, key="slices", leads=True),
    ReportSection("Calibration", _calibration, key="calibration"),
    ReportSection("The class tree", _hierarchy, key="hierarchy"),
    ReportSection(
        "At other class shares",
        _reweighted,
        key="reweighted",
        to_json=lambda result: result.to_dict()["metrics"],
    ),
    ReportSection("Glossary", _glossary),
    ReportSection("Provenance", _provenance, is_verbatim=True),
    ReportSection("How to serve this", _serving),
]
