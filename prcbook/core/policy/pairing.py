"""Checking that two sets of predictions can be compared, and that they are of the same items."""

import numpy as np

from prcbook._utils.errors import InputError, listing, quote
from prcbook._utils.types import Array
from prcbook.core.data.multilabel import AnyPredictions, AnyRows
from prcbook.core.policy.listing import input_positions

_UNPAIRED = "If these are different items, such as two periods, give `paired=False`."


def check_same_task(first: AnyPredictions, second: AnyPredictions, names: tuple[str, str]) -> None:
    """Refuse predictions whose figures would not mean the same."""
    both = f"{quote(names[0])} and {quote(names[1])}"
    multilabel = [predictions.task == "multilabel" for predictions in (first, second)]
    if multilabel[0] != multilabel[1]:
        raise InputError(f"Only one of {both} is multilabel. Compare tasks of one kind.")
    ours, theirs = set(first.labels), set(second.labels)
    if ours != theirs and (multilabel[0] or len(ours & theirs) < 2):
        raise InputError(
            f"{both} have different classes: {listing(first.labels)} against "
            f"{listing(second.labels)}. Give both the same `labels=`."
        )
    if first.pos_label != second.pos_label and None not in (first.pos, second.pos):
        raise InputError(
            f"{both} have different positive classes: {quote(first.pos_label)} and "
            f"{quote(second.pos_label)}. Give both the same `pos_label=`."
        )


def rows_to_pair(first: AnyPredictions, second: AnyPredictions) -> tuple[AnyRows, AnyRows]:
    if not (first.has_rows and second.has_rows):
        raise InputError(
            "A paired comparison needs the rows, but only counts were collected from this table. "
            "Give `paired=False`, which is valid but less sensitive."
        )
    return first.need_rows(), second.need_rows()


def check_same_items(first: AnyRows, second: AnyRows, names: tuple[str, str], by_id: bool) -> None:
    """Refuse to pair rows unless their truths, weights and counts agree."""
    problem = f"{quote(names[0])} and {quote(names[1])} cannot be paired"
    if len(first.truth) != len(second.truth):
        raise InputError(
            f"{problem}: they have {len(first.truth):,} and {len(second.truth):,} rows. {_UNPAIRED}"
        )
    columns = {
        "truths": (first.truth, _truth_as_coded_by(first, second)),
        "sample weights": (first.sample_weight, second.sample_weight),
        "counts": (first.counts, second.counts),
        "groups": _first_rows_of_groups(first, second),
    }
    advice = "Give the same items in the same order, or a column of their ids."
    if by_id:
        advice = "Rows were matched by id, so check that an id means the same item in both."
    elif first.origin.dropped and second.origin.dropped:
        rows = np.arange(len(first.truth))
        columns["kept rows"] = (input_positions(first, rows), input_positions(second, rows))
    for what, pair in columns.items():
        ours, theirs = (1 if column is None else column for column in pair)
        cells = np.atleast_1d(ours != theirs)
        differ = np.asarray(cells.reshape(len(cells), -1).any(axis=1))
        if differ.any():
            where = first.origin.where(int(input_positions(first, np.array(differ.argmax()))))
            raise InputError(
                f"{problem}: their {what} differ in {differ.sum():,} rows, first at {where}. "
                f"{advice} {_UNPAIRED}"
            )


def _truth_as_coded_by(first: AnyRows, second: AnyRows) -> Array:
    if first.task == "multilabel":
        return second.truth[:, [second.labels.index(label) for label in first.labels]]
    places = {label: index for index, label in enumerate(first.labels)}
    codes = np.array([places.get(label, -1) for label in second.labels], first.truth.dtype)
    return np.asarray(codes[second.truth])


def _first_rows_of_groups(first: AnyRows, second: AnyRows) -> tuple[Array | None, ...]:
    """Each row's group by its first row, since two tables may name groups differently."""
    if first.groups is None or second.groups is None:
        return None, None
    codes = first.groups.codes, second.groups.codes
    return tuple(np.unique(each, return_index=True)[1][each] for each in codes)
