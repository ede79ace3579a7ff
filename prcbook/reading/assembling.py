"""From the values of each role to Predictions: dropping rows, and lining up many labels."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from prcbook._utils.errors import GapError, InputError, listing, quote
from prcbook._utils.formatting import counted
from prcbook._utils.limits import ROW_SUM_SLACK
from prcbook._utils.types import Array, Label
from prcbook.core.data import classes, numbers
from prcbook.core.data.class_columns import match_names
from prcbook.core.data.dropped import Dropped
from prcbook.core.data.labels import Coded, factorize, spelled_like
from prcbook.core.data.multilabel import UNKNOWN, AnyRows, build_multilabel
from prcbook.core.data.origin import Origin
from prcbook.core.data.strata import with_strata
from prcbook.core.data.validation import build_predictions
from prcbook.reading.dropping import amounts, class_positions, with_more
from prcbook.reading.limits import check_shape
from prcbook.reading.options import LabelOptions
from prcbook.reading.values.answers import check_answers
from prcbook.reading.values.cleaning import cleaning_notes
from prcbook.reading.values.drop_advice import way_on_for
from prcbook.reading.values.partial_truth import (
    is_partly_known,
    known_labels_note,
    with_unknown_labels,
)
from prcbook.reading.values.role_values import (
    Column,
    Columns,
    LabelSets,
    Numbers,
    labels_in,
    missing_rows,
)
from prcbook.reading.values.unanswered import (
    check_some_answer,
    gaps_in,
    with_blanks_noted,
    with_scores_filled,
)
from prcbook.reading.values.vector_order import order_from_predictions, order_note


def assemble(
    columns: Columns, options: LabelOptions, data: Any, origin: Origin, notes: Sequence[str] = ()
) -> AnyRows:
    """Validate the columns as whichever task their truth describes.

    If `origin` says that only some rows were kept, `data` still has them all.
    """
    check_some_answer(columns, origin)
    notes = [*notes, *cleaning_notes(origin.cleaned)]
    if origin.kept is None:
        return with_strata(_without_gaps(columns, options, data, origin, notes))
    data = None if data is None else data.iloc[origin.kept]
    built = with_strata(_without_gaps(columns, options, data, origin, notes))
    positions = origin.kept if built.row_numbers is None else built.row_numbers
    return replace(built, origin=replace(built.origin, kept=None), row_numbers=positions)


def check_lengths(columns: Columns, data: Any, origin: Origin) -> None:
    assert columns.truth is not None
    for role, column in {**columns.given, "data": data}.items():
        if column is not None:
            numbers.check_length(column, len(columns.truth), role, origin)


def _without_gaps(
    columns: Columns, options: LabelOptions, data: Any, origin: Origin, notes: Sequence[str]
) -> AnyRows:
    assert columns.truth is not None
    rows, labels, pos_label = len(columns.truth), options.labels, options.pos_label
    if options.drop_missing and is_partly_known(columns):
        columns = with_unknown_labels(columns, partial(_as_truth, columns, labels, origin))
    kept = complete_rows(columns, origin) if options.drop_missing and rows else None
    if kept is None:
        try:
            return _build(columns, labels, pos_label, data, origin, notes)
        except GapError as error:
            if not options.drop_missing:
                error.args = (way_on_for(str(error).removesuffix("."), columns, origin),)
            raise
    dropped = np.flatnonzero(~kept)
    note = (
        f"Dropped {counted(len(dropped), 'row')} of {rows:,} for a missing or unreadable value, "
        f"the first at {origin.where(int(dropped[0]))}."
    )
    positions = np.flatnonzero(kept) if origin.kept is None else origin.kept[kept]
    built = _build(
        columns.keeping(kept),
        labels,
        pos_label,
        None if data is None else data.iloc[kept],
        replace(origin, kept=positions),
        [*notes, note],
    )
    built = replace(built, origin=replace(origin, dropped=len(dropped)), row_numbers=positions)
    assert columns.truth is not None
    no_truth = missing_rows(columns.truth)
    if no_truth.any():
        given = (columns, labels, pos_label, data, origin)
        built = replace(built, unlabelled=partial(_unlabelled, *given, int(positions[0])))
    with_truth = ~kept & ~no_truth
    return (
        built.with_dropped(_dropped(columns, with_truth, built, data))
        if with_truth.any()
        else built
    )


def _as_truth(columns: Columns, labels: Any, origin: Origin, column: Numbers, role: str) -> Array:
    """A matrix with its columns in the order of the truth's."""
    assert isinstance(columns.truth, Numbers)
    order = _label_order(columns, labels, origin)
    places = replace(columns.truth, values=np.arange(columns.truth.values.shape[1])[None])
    back = np.argsort(line_up(places, order, "truth", origin)[0])
    return line_up(column, order, role, origin)[:, back]


def _unlabelled(
    columns: Columns, labels: Any, pos_label: Any, data: Any, origin: Origin, known_row: int
) -> AnyRows | None:
    """The rows that lack only their truth. Built with the rest, they get the same classes."""
    from prcbook.reading.unlabelled import with_stand_in  # loads pandas, which arrays do not need

    assert columns.truth is not None
    no_truth = missing_rows(columns.truth)
    filled = replace(columns, truth=with_stand_in(columns.truth, no_truth, known_row))
    usable = ~np.any(list(gaps_in(filled, dropping=True).values()), axis=0)
    if not (usable & no_truth).any():
        return None
    positions = np.flatnonzero(usable)
    table = None if data is None else data.iloc[positions]
    origin = replace(origin, kept=positions)
    built = _build(filled.keeping(usable), labels, pos_label, table, origin, ())
    return built.take(np.flatnonzero(no_truth[usable]))


def _dropped(columns: Columns, mask: Array, built: AnyRows, data: Any) -> Dropped:
    rows, truth = np.flatnonzero(mask), Columns(columns.truth).keeping(mask).truth
    assert truth is not None
    if isinstance(truth, Coded) and built.task != "multilabel":
        codes = class_positions(factorize(truth, "The truth"), built.labels)
    else:
        order = with_more(built.labels, () if isinstance(truth, Numbers) else labels_in(truth))
        marks = line_up(truth, order, "truth", built.origin)
        codes = np.where(np.isnan(marks), UNKNOWN, marks == 1).astype(np.int8)
    counts, importance = (amounts(columns.numbers(x), rows) for x in ("counts", "sample_weight"))
    return Dropped(codes, counts, importance, None if data is None else data.iloc[rows])


def complete_rows(columns: Columns, origin: Origin) -> Array | None:
    """A mask of the rows that have every value, or None if all do."""
    # What was declared to be no answer stays, or the coverage would be overstated.
    gaps = gaps_in(columns, dropping="no_answer" not in origin.cleaned)
    keep: Array = ~np.any(list(gaps.values()), axis=0)
    if not keep.any():
        worst = max(gaps, key=lambda role: gaps[role].sum())
        raise InputError(
            f"Every row has a missing or unreadable value, most often in {origin.what(worst)}, so "
            "`drop_missing=` leaves nothing. Check that column."
        )
    return None if keep.all() else keep


def _build(
    columns: Columns,
    labels: Sequence[Any] | None,
    pos_label: Any,
    data: Any,
    origin: Origin,
    notes: Sequence[str],
) -> AnyRows:
    built = _as_task(with_scores_filled(columns), labels, pos_label, data, origin, notes)
    # Weights and counts are part of the task, and have been validated with it.
    others = {
        x: each for x, each in columns.carried.items() if x not in ("sample_weight", "counts")
    }
    if others:
        built = replace(built, carried={x: _checked(each, x, origin) for x, each in others.items()})
    return with_blanks_noted(built, columns, origin)


def _checked(column: Numbers | Coded, role: str, origin: Origin) -> Array | Coded:
    if isinstance(column, Numbers):
        numbers.finite_range(column.values, role, origin)
        return numbers.as_column(column.values, len(column), role, origin)
    if (missing := column.codes < 0).any():
        raise GapError(
            f"{origin.what(role)} has no id at {origin.where(int(missing.argmax()))}. Fill it in."
        )
    if role == "item_id" and (uses := np.bincount(column.codes)).max() > 1:
        raise InputError(
            f"{origin.what(role)} repeats {counted((uses > 1).sum(), 'id')}, such as "
            f"{quote(column.values[int(uses.argmax())])}. Give each item one row, or name another "
            "column as `item_id=`."
        )
    return column


def _as_task(
    columns: Columns,
    labels: Sequence[Any] | None,
    pos_label: Any,
    data: Any,
    origin: Origin,
    notes: Sequence[str],
) -> AnyRows:
    shared: dict[str, Any] = {
        "sample_weight": columns.numbers("sample_weight"),
        "counts": columns.numbers("counts"),
        "data": data,
        "origin": origin,
    }
    check_answers(columns, labels, origin)
    truth, score, pred = columns.truth, columns.score, columns.pred
    if isinstance(truth, Coded) and not isinstance(pred, LabelSets):
        if isinstance(pred, Numbers):
            raise InputError(
                f"{origin.what('pred')} has several columns but {origin.what('truth')} has one "
                "class for each item. Give one predicted class each; scores go in `y_score=`."
            )
        if score is not None and score.classes is None and pred is not None and labels is None:
            seen = labels_in(truth, pred)
            if order := order_from_predictions(score.values, pred, seen, origin):
                score, notes = replace(score, classes=order), [*notes, order_note(order, origin)]
        return build_predictions(
            truth,
            columns.numbers("score"),
            y_pred=pred,
            top_score=columns.numbers("top_score"),
            score_names=None if score is None else score.classes,
            labels=labels,
            pos_label=pos_label,
            notes=notes,
            **shared,
        )
    if (single := _from_one_hot(columns, labels, origin)) is not None:
        note = "The truth is one-hot and the scores sum to 1, so each item has one class."
        order = list(labels_in(single.score))
        return _as_task(single, order, pos_label, data, origin, [*notes, note])
    for name, value in (("pos_label", pos_label), ("top_score", columns.top_score)):
        if value is not None:
            raise InputError(f"`{name}=` does not fit a multilabel task. Leave it out.")
    assert truth is not None
    names = _label_order(columns, labels, origin)
    indicators = line_up(truth, names, "truth", origin)
    if len(indicators) > 1 and (indicators.sum(axis=1) == 1).all():
        notes = [
            *notes,
            "Every item has exactly one true label, yet each label is judged by itself. If the "
            "classes exclude each other, give the truth as one class for each item.",
        ]
    built = build_multilabel(
        indicators,
        None if score is None else line_up(score, names, "score", origin),
        y_pred=None if pred is None else line_up(pred, names, "pred", origin),
        labels=names,
        notes=notes,
        partly_known=isinstance(truth, Numbers) and truth.partly_known,
        **shared,
    )
    return replace(built, notes=(*built.notes, *known_labels_note(built)))


def _from_one_hot(columns: Columns, labels: Sequence[Any] | None, origin: Origin) -> Columns | None:
    """One class for each item, if indicators and scores both say that the classes are exclusive."""
    truth, score, pred = columns.truth, columns.score, columns.pred
    if not isinstance(truth, Numbers) or score is None or score.values.shape != truth.values.shape:
        return None
    if truth.partly_known or not _is_one_hot(truth.values) or score.values.min() < 0:
        return None
    if not (np.abs(score.values.sum(axis=1, dtype=np.float64) - 1) <= ROW_SUM_SLACK + 1e-9).all():
        return None
    names = _label_order(columns, labels, origin)
    sides: dict[str, Any] = {}
    for role, side in (("truth", truth), ("pred", pred)):
        if side is not None:
            matrix = line_up(side, names, role, origin)
            answered = matrix.any(axis=1) & ~np.isnan(matrix).all(axis=1)
            if answered.any() and not _is_one_hot(matrix[answered]):
                return None
            codes = np.where(answered, matrix.argmax(axis=1), -1)
            sides[role] = factorize(Coded(codes, names), origin.what(role))
    return replace(columns, score=Numbers(line_up(score, names, "score", origin), names), **sides)


def _is_one_hot(matrix: Array) -> bool:
    if matrix.ndim != 2 or not matrix.size or not (matrix.sum(axis=1) == 1).all():
        return False
    return bool(np.count_nonzero(matrix) == len(matrix))


def _label_order(columns: Columns, labels: Sequence[Any] | None, origin: Origin) -> list[Label]:
    given = [each for each in (columns.truth, columns.score, columns.pred) if each is not None]
    seen = labels_in(*(each for each in given if not isinstance(each, Numbers)))
    classes.check_one_type(seen, "The lists of labels mix")
    named = [each.classes for each in given if isinstance(each, Numbers) and each.classes]
    if labels is not None:
        order = classes.declared_labels(labels, seen, "`labels=`")
    elif named:
        order = classes.declared_labels(named[0], seen, "The list of columns")
    elif isinstance(columns.truth, Numbers):
        order = list(range(columns.truth.values.shape[1]))
    else:
        order = classes.declared_labels(sorted(seen), seen, origin.what("truth"))
    classes.check_spellings(seen, order if labels is not None or named else ())
    if not order:
        raise InputError(f"{origin.what('truth')} holds no label in any row. Check it.")
    return order


def line_up(column: Column, order: Sequence[Label], role: str, origin: Origin) -> Array:
    """A matrix with a column for each label, in this order."""
    if not isinstance(column, Numbers):
        return _indicators(column, order, role, origin)
    matrix = column.values[:, None] if column.values.ndim == 1 else column.values
    if column.classes is None:
        if matrix.shape[1] != len(order):
            raise InputError(
                f"{origin.what(role)} has {counted(matrix.shape[1], 'column')} but there are "
                f"{counted(len(order), 'label')}: {listing(order)}. Give a column for each, and "
                "name them, in order, in `labels=`."
            )
        return matrix
    matched = match_names([str(name) for name in column.classes], order)
    if not len(matched) == len(order) == len(column.classes):
        raise InputError(
            f"The {role} columns are for {listing(column.classes)}, but the labels are "
            f"{listing(order)}. Give one column for each label."
        )
    places = {label: at for at, label in matched.items()}
    wanted = [places[label] for label in order]
    return matrix if wanted == sorted(wanted) else matrix[:, wanted]


def _indicators(
    column: Coded | LabelSets, order: Sequence[Label], role: str, origin: Origin
) -> Array:
    missing = missing_rows(column)
    if missing.any() and role != "pred":
        raise GapError(
            f"{origin.what(role)} is missing at {origin.where(int(missing.argmax()))} "
            f"({missing.sum():,} missing in all). Write [] for no labels."
        )
    if isinstance(column, Coded):
        owners = np.flatnonzero(~missing)
        column = LabelSets(Coded(column.codes[owners], column.values), owners, missing)
    places = {label: at for at, label in enumerate(order)}
    items = column.items
    found = np.array([places.get(spelled_like(x, order), -1) for x in items.values], np.intp)
    positions = found[items.codes]
    if (positions < 0).any():
        at = int(positions.argmin())
        raise InputError(
            f"{origin.what(role)} has {quote(items.values[items.codes[at]])} at "
            f"{origin.where(int(column.owners[at]))}, but the labels are {listing(order)}. Add it "
            "to the score columns and to `labels=`, or correct it."
            + (" If it is no answer, name it in `no_answer=`." if role == "pred" else "")
        )
    check_shape(len(column), len(order))
    matrix = np.zeros((len(column), len(order)), np.int8, order="F")
    matrix[column.owners, positions] = 1
    return np.where(missing[:, None], np.float32("nan"), matrix) if missing.any() else matrix
