"""The rows behind a cell of the confusion matrix, most confident mistakes first."""

from typing import Any

import numpy as np

from prcbook._utils.types import Array
from prcbook.core.data.direction import as_given, sign_of
from prcbook.core.data.multilabel import UNKNOWN, AnyRows
from prcbook.core.data.predictions import Predictions
from prcbook.core.policy.decisions import Decisions


def cell_rows(
    decisions: Decisions,
    true: int | None = None,
    given: int | None = None,
) -> Array:
    """The positions of the rows with a true class and an answer; None stands for any.

    The answer `len(labels)` is "unable to classify". For one label of a multilabel task, pass
    its member. Rows that weigh nothing are in no cell.
    """
    predictions = decisions.predictions.need_rows("Listing items")
    wanted = np.ones(len(predictions.truth), dtype=bool)
    if true is not None:
        wanted &= predictions.truth == true
    if given is not None:
        wanted &= decisions.given == given
    return worst_first(decisions, wanted)


def worst_first(decisions: Decisions, wanted: Array, most: int | None = None) -> Array:
    """Wanted rows as wrong, then unclassified, then right, each from the surest answer down."""
    weights = decisions.predictions.need_rows().weights
    wanted = wanted if weights is None else wanted & (weights > 0)
    return _in_order(decisions, np.flatnonzero(wanted))[:most]


def _in_order(decisions: Decisions, rows: Array) -> Array:
    outcome, sureness = np.full(len(rows), 2.0), np.full(len(rows), -np.inf)
    # A multilabel item stands where its worst label would.
    for member in decisions.members:
        own, sure = _known_outcomes(member, rows), _confidence(member, rows)
        sure = np.zeros(len(rows)) if sure is None else sure
        worse = (own < outcome) | ((own == outcome) & (sure > sureness))
        outcome, sureness = np.where(worse, own, outcome), np.where(worse, sure, sureness)
    return rows[np.lexsort((-sureness, outcome))]


def review_rows(decisions: Decisions) -> Array:
    """The rows without an answer, from the model's surest suggestion down.

    Reviewers see this order, so the truth has no part in it. Ties are shuffled, since many
    tables are sorted by class.
    """
    wanted, weights = is_unanswered(decisions), decisions.predictions.need_rows().weights
    rows = np.flatnonzero(wanted if weights is None else wanted & (weights > 0))
    rows = np.random.default_rng(0).permutation(rows)
    sureness = np.full(len(rows), -np.inf)
    for member in decisions.members:
        if (sure := _confidence(member, rows)) is not None:
            is_open = member.given[rows] == len(member.predictions.labels)
            sureness = np.where(is_open, np.maximum(sure, sureness), sureness)
    return rows[np.argsort(-sureness, kind="stable")]


def is_unanswered(decisions: Decisions) -> Array:
    """Whether each row, or any of its labels, was left unclassified."""
    flags = [member.given == len(member.predictions.labels) for member in decisions.members]
    unanswered: Array = np.logical_or.reduce(flags)
    return unanswered


def input_positions(predictions: AnyRows, rows: Array) -> Array:
    """Where some rows stood in the user's input."""
    numbers = rows if predictions.row_numbers is None else predictions.row_numbers[rows]
    return numbers.astype(np.intp, copy=False)


def describe(decisions: Decisions, rows: Array) -> dict[str, Any]:
    """Columns that say what happened to some rows. None is "unable to classify".

    `confidence` is the score of the answer or, without one, of the model's own choice.
    """
    predictions = decisions.predictions.need_rows()
    if not isinstance(predictions, Predictions):
        return _describe_labels(decisions, rows)
    names = np.array([*predictions.labels, None], dtype=object)
    columns = {"truth": names[predictions.truth[rows]], "answer": names[decisions.given[rows]]}
    columns["outcome"] = _OUTCOMES[_outcomes(decisions, rows)]
    if predictions.pos is not None and predictions.has_scores:
        ranked = predictions.class_scores(predictions.pos, rows)
        columns["score"] = as_given(ranked, sign_of(predictions))
    elif (confidence := _confidence(decisions, rows)) is not None:
        columns["confidence"] = confidence
    if predictions.has_decisions and decisions.confusion.unclassified.any():
        columns["suggestion"] = names[predictions.decided[rows]]
    return columns


_OUTCOMES = np.array(["wrong", "unclassified", "right"], dtype=object)


def _outcomes(decisions: Decisions, rows: Array) -> Array:
    given, predictions = decisions.given[rows], decisions.predictions.need_rows()
    return np.where(given == len(predictions.labels), 1, 2 * (given == predictions.truth[rows]))


def _known_outcomes(member: Decisions, rows: Array) -> Array:
    """A label that is unknown, and so stands for no items, cannot make its row a mistake."""
    own, counts = _outcomes(member, rows), member.predictions.need_rows().counts
    return own if counts is None else np.where(counts[rows] > 0, own, 2)


def _confidence(decisions: Decisions, rows: Array) -> Array | None:
    predictions = decisions.predictions.need_rows()
    assert isinstance(predictions, Predictions)
    if predictions.scores is None:
        return None if predictions.top is None else predictions.top[rows]
    given = decisions.given[rows]
    own = predictions.decided[rows] if predictions.has_decisions else predictions.pos or 0
    return predictions.scores_of(np.where(given == len(predictions.labels), own, given), rows)


def _describe_labels(decisions: Decisions, rows: Array) -> dict[str, Any]:
    names = np.array(decisions.predictions.labels, dtype=object)
    marks, given = decisions.predictions.need_rows().truth[rows], decisions.given[rows]
    truth = marks == 1
    sets = {
        "truth": truth,
        "answer": given == 1,
        "missed": truth & (given == 0),
        "extra": (marks == 0) & (given == 1),
    }
    if getattr(decisions.predictions, "known", None) is not None:
        sets["unknown"] = marks == UNKNOWN
    if decisions.counts.unclassified.any():
        sets["unclassified"] = given == 2
    columns: dict[str, Any] = {
        name: [names[row].tolist() for row in flags] for name, flags in sets.items()
    }
    worst = np.minimum.reduce([_known_outcomes(member, rows) for member in decisions.members])
    return {**columns, "outcome": _OUTCOMES[worst]}
