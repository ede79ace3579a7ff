"""Joining predictions to a truth that is in another table: by id, or else by line."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from prcbook._utils.errors import InputError, listing, quote
from prcbook._utils.formatting import counted
from prcbook._utils.types import Array
from prcbook.core.data import names
from prcbook.core.data.spelling import fold, words
from prcbook.reading.audits.labelled_sheet import TRUTH, is_audit
from prcbook.reading.columns.label_columns import find_truth, pred_candidates
from prcbook.reading.columns.profile import ColumnProfile
from prcbook.reading.options import Dialect
from prcbook.reading.own_table import users_table
from prcbook.reading.request import Request, find_columns
from prcbook.reading.sources import load_table
from prcbook.reading.table import Table
from prcbook.reading.values.series import id_texts

Group = tuple[str, ...]
_BY_LINE = "If both list the same items in the same order, give `item_id=False`."


def with_truth(table: Table, request: Request, dialect: Dialect) -> tuple[Table, Request]:
    """The table with the other's columns, and the request with the roles that the join settles."""
    wanted = [*request.names("truth"), *request.names("item_id")]
    wanted += table.columns if table.headed else []  # They help to find the other's header.
    other = load_table(dialect.truth_from, replace(dialect, sheet=None), wanted)
    ours, theirs = ColumnProfile(table), ColumnProfile(other)
    shared = _shared(table, other)
    ids = _find_ids(ours, theirs, shared, request)
    with other.named_in_errors():
        truth = _find_truth(theirs, shared, ids, request)
    if ids is None:
        if dialect.header:
            _check_headed(table, other, request)
            _check_same_order(table, other, {x: y for x, y in shared.items() if y not in truth})
        if "item_id" not in request.declined:
            _check_indexes(table.original, other.original)
        table, rows = _by_line(table, other)
    else:
        rows = _by_id(table, other, *ids)
    # A column that both have stays as the predictions have it, unless it is the truth.
    added = {name: name for name in other.columns if name not in shared.values()}
    added |= {x: f"{x} (truth)" if x in shared.values() else x for x in truth}
    how = "by line" if ids is None else f"by {quote(ids[0])}"
    named = {**request.named, "truth": tuple(added[name] for name in truth)}
    named |= {} if ids is None else {"item_id": ids[:1]}
    if not any(map(request.names, ("score", "pred", "top_score"))):
        free = [x for x in table.columns if x not in (ids or ())[:1]]
        free = [x for x in free if x not in shared or shared[x] in truth]
        if is_audit(table.columns):  # Its own column for the truth is no prediction.
            free = [x for x in free if fold(x) != TRUTH]
        if not dialect.header and not table.headed and table.sep:
            free, shared = [x for x in table.columns if x not in (ids or ())[:1]], {}
            if len(free) > 1:
                raise InputError(
                    f"The lines have {len(table.columns)} cells, parted by {table.sep!r}. Name the "
                    "`score=` or `pred=` by number or, for decimal commas, give `decimal=','`."
                )
        true = other.frame[truth[0]].iloc[rows]
        named |= _outputs(ColumnProfile(table), free, [x for x in free if x in shared], true)
    headings = dict(zip(other.columns, other.header, strict=True))
    joined = replace(
        table,
        frame=_beside(table.frame, other.frame, added, rows),
        header=(*table.header, *(headings[name] for name in added)),
        original=_beside(users_table(table), _own(other), added, rows),
        spelled=table.spelled or other.spelled,
        notes=(
            *table.notes,
            *(f"{_name(other)}: {note}" for note in other.notes),
            f"The truth is from {_name(other)}, joined {how}.",
        ),
        truth_from=replace(other.origin, kept=rows),
    )
    return joined, replace(request, named=named)


def _name(other: Table) -> str:
    return other.name or "the truth's table"


def _own(table: Table) -> pd.DataFrame:
    return users_table(replace(table, original=None))


def _beside(
    frame: pd.DataFrame, other: pd.DataFrame, added: dict[str, str], rows: Array
) -> pd.DataFrame:
    more = other[list(added)].iloc[rows].rename(columns=added)
    both = pd.concat([frame.reset_index(drop=True), more.reset_index(drop=True)], axis=1)
    return both.set_axis(frame.index)


def _shared(table: Table, other: Table) -> dict[str, str]:
    """The other table's name for each column that both have."""
    loose = {words(name) or fold(name): name for name in other.columns}
    found = {x: x if x in other.frame else loose.get(words(x) or fold(x)) for x in table.columns}
    return {name: twin for name, twin in found.items() if twin is not None}


def _find_ids(
    ours: ColumnProfile, theirs: ColumnProfile, shared: dict[str, str], request: Request
) -> tuple[str, str] | None:
    """The id column of each table, or None to join by line."""
    table, other = ours.table, theirs.table
    if "item_id" in request.declined:
        return None
    for typed in request.names("item_id"):
        with other.named_in_errors():
            twin = find_columns(typed, other.columns, "item_id")[0]
        return find_columns(typed, table.columns, "item_id")[0], twin
    taken = {fold(name) for name in request.wanted}
    pairs = [
        (name, twin)
        for name, twin in shared.items()
        if min(len(table.columns), len(other.columns)) > 1 and fold(name) not in taken
        if not names.kind_of(name) and not ours.lists(name) and not ours.is_fractional(name)
    ]
    pairs.sort(key=lambda pair: (not _is_named_id(pair[0]), not names.is_id(pair[0])))
    for name, twin in pairs:
        given, true = id_texts(table.frame[name]), id_texts(other.frame[twin])
        if true.is_unique and (_is_named_id(name) or 2 * given.isin(true).sum() > len(given)):
            return name, twin
    if pairs and _is_named_id(pairs[0][0]):
        return pairs[0]
    for own, lacking in ((table, other), (other, table)):
        if found := [name for name in own.columns if _is_named_id(name)]:
            raise InputError(
                f"{own.name or 'One table'} has ids in {quote(found[0])}, but "
                f"{lacking.name or 'the other'} has no such column. Give both an id column of the "
                f"same name. {_BY_LINE}"
            )
    return None


def _is_named_id(name: str) -> bool:
    return names.is_id(name) and words(name).endswith("id")


def _find_truth(
    profile: ColumnProfile, shared: dict[str, str], ids: tuple[str, str] | None, request: Request
) -> Group:
    columns = profile.table.columns
    if typed := request.names("truth"):
        return tuple(x for name in typed for x in find_columns(name, columns, "truth"))
    free = [name for name in columns if name not in (ids or ())[1:]]
    if len(free) == 1:
        return (free[0],)
    if not profile.named(names.TRUTH, free):
        # Competitions use the same headings for the answers as for the solution.
        twins = [x for x in free if x in shared.values()]
        marks = [name for name in twins if profile.is_indicator(name)]
        if len(twins) == 1 or 1 < len(marks) == len(twins):
            return tuple(twins)
    return find_truth(profile, free, ())


def _outputs(
    profile: ColumnProfile, free: list[str], twins: list[str], true: "pd.Series[Any]"
) -> dict[str, Group]:
    """The role of columns that are named like the truth, or not like anything."""
    alike = twins or profile.named(names.TRUTH, free)
    if pred_candidates(profile, free):
        return {}
    if any(names.kind_of(name) == "score" for name in free if name not in alike):
        for name in (x for x in alike if not profile.lists(x)):
            if (id_texts(profile.table.frame[name]).to_numpy() != id_texts(true).to_numpy()).any():
                raise InputError(
                    f"Column {quote(name)} is named like the truth, but differs from it. If it "
                    "holds the predictions, give it as `pred=`. If not, name the `score=`."
                )
        return {}
    found = alike or (free if len(free) == 1 else [])
    is_score = any(profile.is_fractional(x) or profile.has_score_vectors(x) for x in found)
    return {"score" if is_score else "pred": tuple(found)}


def _by_id(table: Table, other: Table, name: str, twin: str) -> Array:
    """The other table's row for each of the predictions."""
    given, true = id_texts(table.frame[name]), id_texts(other.frame[twin])
    for own, column, ids in ((table, name, given), (other, twin, true)):
        for bad, problem in (((ids == ""), "no id"), (ids.duplicated(), "a repeated id")):
            if bad.any():
                row = int(bad.to_numpy().argmax())
                raise InputError(
                    f"Column {quote(column)} {'' if own is table else f'of {_name(other)} '}has "
                    f"{problem} in {counted(bad.sum(), 'row')}, such as {quote(ids.iloc[row])} at "
                    f"{own.where(row)}. Give each item one row and an id of its own, or name "
                    "another column as `item_id=`."
                )
    rows = pd.Index(true).get_indexer(pd.Index(given))
    missing, extra, problems = true[~true.isin(given)], given[rows < 0], []
    if is_sheet := is_audit(table.columns):
        missing = missing.iloc[:0]  # An audit drew only some of the items, and its weights say so.
    if len(missing):
        problems.append(
            f"There is no prediction for {counted(len(missing), 'id')} in {_name(other)}, such as "
            f"{quote(missing.iloc[0])}."
        )
    if len(extra):
        problems.append(
            f"There is no truth in {_name(other)} for {counted(len(extra), 'id')}, such as "
            f"{quote(extra.iloc[0])}."
        )
    if len(missing) and len(extra):
        problems.append("Check that the tables belong together, and spell their ids alike.")
    elif len(missing):
        problems.append("Add a row for each; a blank predicted class counts as no answer.")
    elif len(extra) and is_sheet:
        problems.append("Add a row for each, with a blank truth if it has no label yet.")
    elif len(extra):
        problems.append("Add their truth, or remove those rows.")
    if problems:
        raise InputError(" ".join(problems))
    return rows


def _check_headed(table: Table, other: Table, request: Request) -> None:
    """Two bare lists would each lose their first item to the header, and still line up."""
    if request.wanted or not (table.sep and other.sep):
        return
    if not any(map(names.kind_of, (*table.columns, *other.columns))):
        raise InputError(
            f"The first lines, {listing(table.columns, 3)} and {listing(other.columns, 3)}, may be "
            "items or headers. If they are items, give `header=False`. If not, name the `truth=`."
        )


def _check_indexes(given: pd.DataFrame | None, true: pd.DataFrame | None) -> None:
    if given is None or true is None or len(given) != len(true):
        return
    if not given.index.equals(true.index):
        raise InputError(
            "The two frames have different indexes. If those are ids, make them a column with "
            f"reset_index(). {_BY_LINE}"
        )


def _check_same_order(table: Table, other: Table, shared: dict[str, str]) -> None:
    for name, twin in shared.items() if len(table.frame) == len(other.frame) else ():
        given, true = id_texts(table.frame[name]), id_texts(other.frame[twin])
        is_shuffled = (given.to_numpy() != true.to_numpy()).any() and sorted(given) == sorted(true)
        if is_shuffled and not names.kind_of(name):
            raise InputError(
                f"Column {quote(name)} is in another order in {_name(other)}, so the lines do not "
                "match. Give both tables a column of ids, and name it as `item_id=`."
            )


def _by_line(table: Table, other: Table) -> tuple[Table, Array]:
    """Blank lines at the end of a list are items only as far as there is a truth for them."""
    true, given = _filled_length(other), _filled_length(table)
    size = max(true, given)
    if size > min(len(table.frame), len(other.frame)):
        raise InputError(
            f"The predictions have {counted(len(table.frame), 'row')}, but {_name(other)} has "
            f"{true:,}. With no ids they are joined by line, so each needs a row for every item, "
            "and both or neither a header."
        )
    if size < len(table.frame):
        table = replace(table, frame=table.frame.iloc[:size])
    return table, np.arange(size)


def _filled_length(table: Table) -> int:
    if len(table.columns) > 1 or table.sep is None:
        return len(table.frame)
    return int(np.flatnonzero(id_texts(table.frame.iloc[:, 0]) != "").max(initial=-1)) + 1
