"""Refusing cells that are missing, and those that are there but cannot be read."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from prcbook._utils.errors import InputError, quote
from prcbook._utils.formatting import counted
from prcbook._utils.types import Array
from prcbook.core.data.column_roles import ROLES
from prcbook.core.data.labels import Coded, tidy
from prcbook.core.data.origin import Origin
from prcbook.reading.values.classes import holds_lists, is_blank
from prcbook.reading.values.drop_advice import way_on_for
from prcbook.reading.values.lists import parse_list
from prcbook.reading.values.role_values import Columns, Numbers, missing_rows
from prcbook.reading.values.unanswered import gaps_in
from prcbook.reading.values.vectors import is_vector, unpack

_NO_NUMBER = re.compile(
    r"(?i)err(or)?|fail(ed|ure)?|time(d )?out|missing|unknown|undefined|skipped|[+-]nan|#\w+[!?]"
)


def is_absent(cell: Any, role: str) -> bool:
    """Whether a cell that gave no value holds none, as opposed to one in an unknown form.

    >>> [is_absent(x, "score") for x in ("n/a", "timeout", "[0.2, null]", "*0.9", "high")]
    [True, True, True, False, False]
    """
    if isinstance(cell, str) and (parsed := parse_list(cell)) is not None:
        cell = parsed
    if is_vector(cell):
        parts = unpack(cell)
        parts = list(parts.values()) if isinstance(parts, Mapping) else parts
        return parts is not None and (not parts or any(is_absent(x, role) for x in parts))
    is_number = ROLES[role].holds != "classes"
    return is_blank(cell) or (is_number and bool(_NO_NUMBER.fullmatch(str(tidy(cell)))))


def unreadable_error(
    name: str, role: str, cell: Any, place: str, *, vector: bool = False, single: bool = True
) -> InputError:
    """`single` says that a column of labels has one class in each cell."""
    noun = _noun(role) + (" for every class" if vector and role == "score" else "")
    fix = "Correct it, or empty the cell if it has no value"
    if ROLES[role].holds == "classes":
        fix = "Correct it"
        if single:
            fix = "If it is a class, list every class in `labels=`. Otherwise correct it"
        if role == "pred":
            fix += ", or name it in `no_answer=` if it is no answer"
        elif single:
            fix += ", or leave its rows out with `ignore=`"
    return InputError(
        f"Column {quote(name)} has {quote(cell)}, which is not a {noun}, {place}. {fix}."
    )


def _noun(role: str) -> str:
    return "label" if role in ("truth", "pred") else "score" if "score" in role else "number"


def check_readable(columns: Columns, frame: pd.DataFrame, origin: Origin, vector: bool) -> None:
    """Refuse a value that is there but was not understood. Such rows are seldom a random few."""
    for role, column in columns.given.items():
        for name, lacks in _lacking(column, role, origin):
            if lacks.any() and len(
                rows := np.flatnonzero(lacks)[_present(frame[name][lacks], role)]
            ):
                place = origin.where_in(role, int(rows[0]))
                place = f"at {place} ({counted(len(rows), 'such row')} in all)"
                cell, single = frame[name].iloc[rows[0]], isinstance(column, Coded)
                error = unreadable_error(name, role, cell, place, vector=vector, single=single)
                if role == "score" and lacks.all() and not vector:
                    error.args = (f"{error} Predicted classes go in `pred=`.",)
                raise error


def check_complete(columns: Columns, frame: pd.DataFrame, origin: Origin) -> None:
    """Refuse the first cell that is missing, and count the rows like it."""
    gaps = gaps_in(columns, dropping=False)
    rows = np.any(list(gaps.values()), axis=0)
    if not rows.any():
        return
    row = int(rows.argmax())
    role = next(role for role in gaps if gaps[role][row])
    column = columns.given[role]
    name = next(name for name, lacks in _lacking(column, role, origin) if lacks[row])
    cell, fix = frame[name].iloc[row], "Fill in the value"
    problem = "is missing an id" if ROLES[role].holds == "ids" else f"is missing a {_noun(role)}"
    if tidy(cell) is not None:
        problem, fix = f"has {quote(cell)}, which is not a {_noun(role)},", "Correct it"
        if is_vector(cell) or (isinstance(cell, str) and parse_list(cell) is not None):
            problem = f"has {quote(cell)}, which lacks a {_noun(role)},"
        elif isinstance(column, Coded):
            fix = "If it is a class, list every class in `labels=`. Otherwise correct it"
    raise InputError(
        f"Column {quote(name)} {problem} at {origin.where_in(role, row)} "
        f"({counted(rows.sum(), 'row')} with a missing or unreadable value in all). "
        f"{way_on_for(fix, columns, origin)}"
    )


def _lacking(column: Any, role: str, origin: Origin) -> Iterator[tuple[str, Array]]:
    """Each of a role's columns in the table, with a mask of the rows where it gave no value."""
    names = origin.roles.get(role) or origin.roles["score"]
    if isinstance(column, Numbers) and len(names) > 1:
        yield from zip(names, np.isnan(column.values).T, strict=True)
    else:
        yield names[0], missing_rows(column)


def _present(cells: "pd.Series[Any]", role: str) -> Array:
    if holds_lists(cells):
        return np.array([not is_absent(cell, role) for cell in cells.tolist()], bool)
    codes, distinct = pd.factorize(cells)
    return np.array([*(not is_absent(cell, role) for cell in distinct), False])[codes]
