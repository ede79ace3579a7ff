"""The parts of a report that are worth having on their own: findings, plots, glossary, source."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from prcbook._utils import formatting
from prcbook._utils.version import __version__
from prcbook.api import overview
from prcbook.api.curves import Curve, Curves
from prcbook.api.displayable import Displayable
from prcbook.api.requirements import Requirements
from prcbook.api.rows import frame_of
from prcbook.choosing import judging
from prcbook.core.data.column_roles import ROLES
from prcbook.core.data.multilabel import UNKNOWN, AnyPredictions
from prcbook.core.data.origin import ColumnsNote
from prcbook.core.metrics import scorecard
from prcbook.core.metrics.curve_data import CurveData
from prcbook.core.metrics.metric import Metric
from prcbook.core.metrics.notes import on_balance
from prcbook.core.metrics.query import Query
from prcbook.core.metrics.registry import METRICS, definition_of
from prcbook.core.policy import listing
from prcbook.core.policy.decisions import Decisions
from prcbook.display import sizes
from prcbook.display.blocks import (
    Bullets,
    Cell,
    Heading,
    Lead,
    Note,
    Picture,
    Row,
    Table,
    Text,
    View,
)
from prcbook.display.text import to_text
from prcbook.display.views import sentences
from prcbook.reading.values.cleaning import cleaning_notes

if TYPE_CHECKING:
    import pandas as pd

_WEAKEST_SHOWN = 8
_TERMS = {
    "TP, FP, FN, TN": "True and false positives, false and true negatives: an item is positive if "
    "it is given the class, and true if that answer is right.",
    "Chance": "What a model would score that knew the class shares and nothing about the items.",
    "Interval": "The range in which a figure probably lies on more data of the same kind.",
}
_AVERAGES = {
    "Macro, weighted, micro": "Averages over classes: each class alike, each by its size, or all "
    "decisions pooled.",
}
_ABSTENTION = {
    "Unable to classify": "An item that the policy leaves to people. Coverage, overall recall and "
    "figures of scores count it; other rates leave it out."
}


class Section(Displayable):
    """A display with nothing more to ask of it than its table.

    >>> import prcbook as pb
    >>> pb.read(pb.datasets.toy_binary()).provenance().to_frame().loc["Rows", "value"]
    '8'
    """

    def __init__(self, view: View, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        self._blocks, self._columns, self._rows = view, list(columns), [list(row) for row in rows]

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(self._rows, columns=self._columns).set_index(self._columns[0])

    def _view(self) -> View:
        return self._blocks

    def __repr__(self) -> str:
        return super().__repr__() or to_text([Bullets([row[-1] for row in self._rows])])


def findings(
    decisions: Decisions,
    others: Sequence[Any],
    chosen: Decisions | None,
    cautions: list[str],
    cards: Sequence[Query],
) -> Section:
    trends = [other._opening() for other in others if hasattr(other, "_opening")]
    others = [other for other in others if not hasattr(other, "_opening")]
    alarms, pictures, changes = ([x for one in trends for x in one[at]] for at in range(3))
    checked = [other for other in others if isinstance(other, Requirements)]
    # A comparison warns of changed class shares, which move most figures on the page.
    shifts = [text for other in others for text in getattr(other, "warnings", ())]
    topics = {
        "Over time": changes,
        "How good it is": sentences.strengths(decisions),
        "Where it fails": sentences.failures(decisions),
        "What else stands out": [o.summary for o in others if not isinstance(o, Requirements)],
        "What to watch": [
            *shifts,
            *_shift_since(chosen, decisions),
            *_to_watch(decisions, cautions),
        ],
    }
    view: View = [*alarms]
    for one in checked:
        view += [Note("", "right" if one.passed else "wrong", one.summary), one._table()]
    lead = sentences.headline(decisions)
    view += [Lead(lead), overview.context(decisions), overview.glance(decisions, cards)]
    if verdict := judging.verdict(decisions):
        view.append(Note(verdict, "right" if judging.met(decisions) else "wrong"))
    view += pictures
    for topic, said in topics.items():
        view += [Heading(topic), Bullets(said)] if said else []
    if decisions.predictions.pos_label is not None:
        view += overview.details(decisions)
    elif decisions.exist and decisions.counts.classified.any():
        view.append(overview.weakest_picture(decisions, _WEAKEST_SHOWN))
    rows = [(topic, text) for topic, said in {"Summary": [lead], **topics}.items() for text in said]
    rows[:0] = [("Alarms", f"{note.title} {note.text}") for note in alarms]
    return Section(view, ["topic", "finding"], rows)


def _shift_since(chosen: Decisions | None, decisions: Decisions) -> list[str]:
    from prcbook.uncertainty.shifts import share_shifts

    shifts = [] if chosen is None else share_shifts(chosen, decisions)
    return [
        f"The class shares differ: {formatting.named(shift.label)} is "
        f"{formatting.percent(shift.before)} of the data that chose the policy but "
        f"{formatting.percent(shift.after)} here. Precision moves with that share, so a target "
        "or a guarantee for it does not carry over."
        for shift in shifts[:1]
    ]


def _to_watch(decisions: Decisions, cautions: list[str]) -> list[str]:
    from prcbook.uncertainty.intervals import FEWEST_ITEMS, too_small

    predictions = decisions.predictions
    watch = [sentences.OPTIMISTIC] if decisions.optimistic else []
    watch += cautions
    support = predictions.support
    small = [k for k in np.argsort(support, kind="stable") if support[k] > 0]
    flagged = too_small(decisions)
    names = [
        f"{formatting.named(predictions.labels[k])} ({formatting.amount(float(support[k]))})"
        for k in small
        if flagged[k]
    ]
    if names:
        verb = "has" if len(names) == 1 else "have"
        watch.append(
            f"{formatting.joined(names, 4)} {verb} fewer than {FEWEST_ITEMS} items' worth of "
            "evidence, which is too little to judge by."
        )
    if not any(on_balance(predictions)):
        watch += sentences.unevenness(decisions)
    # The columns used are in the provenance; any other remark on reading may matter here.
    notes = (note for note in predictions.notes if not isinstance(note, ColumnsNote))
    return [*watch, *map(overview.for_readers, notes)]


def plots(decisions: Decisions) -> Section:
    predictions = decisions.predictions
    pictures: list[Picture] = []
    if predictions.has_scores and predictions.pos is not None:
        pr, roc = (Curve(CurveData(kind, decisions, predictions.pos)) for kind in ("pr", "roc"))
        pictures += [pr._picture(), roc._picture(), pr._picture("threshold")]
    elif predictions.has_scores:
        pictures += [Curves(kind, decisions)._picture() for kind in ("pr", "roc")]
    if predictions.has_top_score:
        coverage = Curve(CurveData("coverage", decisions, None))
        pictures.append(coverage._picture())
        if predictions.pos is None:
            pictures.append(coverage._picture("threshold"))
    if not pictures:
        pictures.append(overview.weakest_picture(decisions, sizes.MOST_ROWS))
    wide = [picture for picture in pictures if picture.size[0] > 5]
    narrow = [picture for picture in pictures if picture.size[0] <= 5]
    view: View = [*wide, *(Row(narrow[at : at + 2]) for at in range(0, len(narrow), 2))]
    rows: list[Any] = [(n, picture.alt) for n, picture in enumerate([*wide, *narrow], 1)]
    return Section(view, ["picture", "shows"], rows)


def mistakes(decisions: Decisions, n: int) -> Section:
    given, truth = decisions.given, decisions.predictions.need_rows().truth
    wrong = (given != truth) & (given != len(decisions.members[0].predictions.labels))
    wrong = (wrong & (truth != UNKNOWN)).reshape(len(wrong), -1).any(axis=1)
    if (weights := decisions.predictions.need_rows().weights) is not None:
        wrong &= weights > 0
    total = int(wrong.sum())
    frame = frame_of(decisions, listing.worst_first(decisions, wrong, n))
    # One score says enough about a row; a column for each class would not fit a page.
    scores = decisions.predictions.origin.roles.get("score", ())
    frame = frame.drop(columns=[*scores] if len(scores) > 2 else [], errors="ignore")
    rows = [[*map(_as_text, row)] for row in frame.itertuples()]
    head = [str(frame.index.name or "row"), *map(str, frame.columns)]
    some = f"{len(rows):,} of the {formatting.counted(total, 'row')} with a mistake."
    return Section([Text(some), Table(head, rows, align="l" * len(head))], head, rows)


def glossary(decisions: Decisions, extra: Sequence[str | Metric]) -> Section:
    used = [query.metric for query in scorecard.table_queries(decisions)]
    used += [METRICS[name] for name in scorecard.class_metrics(decisions)]
    used += [METRICS["coverage"]] if decisions.predictions.has_top_score else []
    by_title = {metric.title: metric for metric in [*used, *map(definition_of, extra)]}
    terms = _TERMS | (_AVERAGES if decisions.predictions.pos_label is None else {})
    terms |= _ABSTENTION if "Coverage" in by_title else {}
    rows = [(title, by_title[title].meaning, by_title[title].formula) for title in sorted(by_title)]
    rows += [(term, meaning, "") for term, meaning in terms.items()]
    cells = [
        [Cell(term, header=True), Cell(meaning), Cell(formula, muted=True)]
        if formula
        else [Cell(term, header=True), Cell(meaning, columns=2)]
        for term, meaning, formula in rows
    ]
    table = Table(["Term", "Meaning", "Formula"], cells, align="lll")
    return Section([table], ["term", "meaning", "formula"], rows)


def provenance(decisions: Decisions) -> Section:
    predictions = decisions.predictions
    count, multilabel = _row_count(predictions), predictions.task == "multilabel"
    origin, policy = predictions.origin, decisions.policy
    other = origin.truth_from
    options = ", ".join(f"{name}={value!r}" for name, value in origin.options.items())
    facts = {
        "Source": origin.name or "data in memory",
        "SHA-256": origin.sha256,
        "Truth from": other and (other.name or "data in memory"),
        "Its SHA-256": other and other.sha256,
        "Rows": count,
        "Items": None if count == f"{predictions.n:,}" else f"{predictions.n:,}",
        "Task": f"{predictions.task}, {len(predictions.labels):,} {_NOUNS[multilabel]}",
        "Positive class": None if predictions.pos_label is None else str(predictions.pos_label),
        **{
            ROLES[role].title: formatting.joined(map(formatting.named, columns), 6)
            for role, columns in origin.roles.items()
        },
        "Options": _cut_short(options) or "none",
        "Cleaning": " ".join(cleaning_notes(origin.cleaned)),
        "Policy": _cut_short(repr(policy)) if policy else "the model's own decisions",
        "Version": f"prcbook {__version__}",
    }
    rows = [(name, value) for name, value in facts.items() if value]
    cells = [[Cell(name, header=True), Cell(v, code="SHA-256" in name)] for name, v in rows]
    return Section([Table([], cells, align="ll")], ["fact", "value"], rows)


def _row_count(predictions: AnyPredictions) -> str | None:
    if not predictions.has_rows:
        return None
    rows, dropped = len(predictions.need_rows().truth), predictions.origin.dropped
    return f"{rows:,}" + (f", after dropping {dropped:,} with missing values" if dropped else "")


_NOUNS = ("classes", "labels")


def _as_text(value: Any) -> str:
    return f"{value:.6g}" if isinstance(value, float) else _cut_short(str(value), 200)


def _cut_short(text: str, most: int = 600) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"
