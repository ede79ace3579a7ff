"""Blank predictions: items that the model left unclassified, which count against its coverage."""

from dataclasses import replace

import numpy as np

from prcbook._utils.errors import InputError
from prcbook._utils.formatting import counted
from prcbook._utils.types import Array
from prcbook.core.data.multilabel import AnyRows
from prcbook.core.data.origin import Origin
from prcbook.core.data.predictions import Predictions
from prcbook.reading.values.role_values import Columns, Numbers, missing_rows


def gaps_in(columns: Columns, dropping: bool) -> dict[str, Array]:
    """For each role, a mask of the rows that cannot be judged for want of its value.

    An unanswered item needs no scores, since they can be set aside. Whoever asks for `dropping`
    keeps the scores instead, and loses the rows that those cannot rank.
    """
    gaps = {role: missing_rows(column) for role, column in columns.given.items()}
    if columns.truth is None or "pred" not in gaps or (dropping and "top_score" in gaps):
        return gaps
    blank = gaps.pop("pred")
    if not dropping:
        gaps |= {role: gaps[role] & ~blank for role in ("score", "top_score") if role in gaps}
    return gaps


def check_some_answer(columns: Columns, origin: Origin) -> None:
    """A table's column without one answer is a template or a failed job, not a cautious model."""
    pred = columns.pred
    if pred is None or not len(pred) or not origin.roles.get("pred"):
        return
    blank = np.isnan(pred.values) if isinstance(pred, Numbers) else missing_rows(pred)
    if blank.all():
        refuse_empty(origin, has_scores=columns.score is not None)


def refuse_empty(origin: Origin, has_scores: bool) -> None:
    """A coverage of 0 stands for answers in `no_answer`, and for a policy that declined all."""
    if not origin.cleaned.get("no_answer") and not (has_scores and origin.was_named("pred")):
        fix = "name the column that has them with `pred=`"
        raise InputError(
            f"There are no predictions: {origin.what('pred')} is empty in every row. Fill them "
            f"in, or {'remove it to decide from the scores' if has_scores else fix}."
        )


def with_scores_filled(columns: Columns) -> Columns:
    """Stand-ins for the scores that unanswered items lack, so that the rest still name classes."""
    if columns.score is None or columns.pred is None:
        return columns
    blank, values = missing_rows(columns.pred), columns.score.values
    if not blank.any() or not (lacking := blank & missing_rows(columns.score)).any():
        return columns
    values = values.copy()
    values[lacking] = 0.5
    return replace(columns, score=replace(columns.score, values=values))


def with_blanks_noted(built: AnyRows, columns: Columns, origin: Origin) -> AnyRows:
    """Say how many items have no answer, and set aside scores that do not cover them."""
    if columns.pred is None or not built.abstains:
        return built
    blank = missing_rows(columns.pred)
    notes = [blanks_note(int(blank.sum()), origin, int(np.argmax(blank)))]
    unscored = columns.score is not None and missing_rows(columns.score).any()
    if unscored or columns.top_score is not None:
        notes.append(unranked_note(origin, "score" if unscored else "top_score"))
        built = replace(built, scores=None, is_probability=True)
        built = replace(built, score_class=None) if isinstance(built, Predictions) else built
    return replace(built, notes=(*built.notes, *notes))


def blanks_note(rows: int, origin: Origin, first: int | None = None) -> str:
    where = "" if first is None else f", the first at {origin.where(first)}"
    note = f"There is no answer in {origin.what('pred')} for {counted(rows, 'row')}{where}."
    return (
        note if "no_answer" in origin.cleaned else f"{note} A blank counts as unable to classify."
    )


def unranked_note(origin: Origin, role: str) -> str:
    return (
        f"The scores in {origin.what(role)} were not used, as they cannot rank the items that "
        "have no answer."
    )
