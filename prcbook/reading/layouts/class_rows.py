"""A row for each item and class, pivoted to a row for each item and a column for each class."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from prcbook._utils.errors import InputError, listing, quote
from prcbook._utils.formatting import counted
from prcbook._utils.limits import MAX_CLASSES
from prcbook._utils.types import Array
from prcbook.core.data import names
from prcbook.core.data.class_columns import match_names
from prcbook.core.data.labels import Coded, factorize, tidy
from prcbook.core.data.spelling import fold, spell
from prcbook.reading.columns.long_tables import id_columns
from prcbook.reading.columns.profile import ColumnProfile
from prcbook.reading.columns.roles import asked_roles
from prcbook.reading.layouts.reshaping import naming, reshaped
from prcbook.reading.limits import check_shape
from prcbook.reading.options import Dialect
from prcbook.reading.request import Request, find_columns
from prcbook.reading.table import Table
from prcbook.reading.values.classes import indicator_values, is_blank, typed
from prcbook.reading.values.numbers import NumberReader
from prcbook.reading.values.series import id_texts
from prcbook.reading.values.vectors import is_vector

_SCORES = names.SCORE | names.CONFIDENCE | names.SCORE_AT_A_PINCH


@dataclass(frozen=True)
class _Grid:
    """Each row's item and class, and the first row of each item."""

    items: Array
    classes: Coded
    firsts: Array

    def spread(self, values: Array) -> Array:
        """A matrix of items by classes, with NaN where there is no row."""
        shape = len(self.firsts), len(self.classes.values)
        matrix = np.full(shape, np.nan, values.dtype if values.dtype.kind == "f" else float)
        matrix[self.items, self.classes.codes] = values
        return matrix

    def columns(self, prefix: str, matrix: Array) -> dict[str, Array]:
        return {f"{prefix}_{spell(x)}": matrix[:, at] for at, x in enumerate(self.classes.values)}

    def differing(self, cells: "pd.Series[Any]") -> Array:
        """The rows whose cell is not that of their item's first row."""
        codes = pd.factorize(cells.astype(str) if cells.dtype.kind == "O" else cells)[0]
        return np.flatnonzero(codes != codes[self.firsts][self.items])


def with_class_columns(table: Table, request: Request, dialect: Dialect) -> tuple[Table, Request]:
    """The pivoted table, and the request with its new columns. `scored_class` asks for it."""
    if dialect.scored_class is None:
        return table, request
    found = find_columns(spell(dialect.scored_class), table.columns, "scored_class")
    scored, *others = found
    if others:
        raise InputError(f"`scored_class=` takes one column, not {listing(found)}. Name one.")
    here = request.named
    if dialect.truth_from is not None:  # The other roles may be in the other file.
        here = {role: request.names(role) for role in ("score", "pred", "item_id")}
    profile, asked = ColumnProfile(table), asked_roles(table, replace(request, named=here)).by_role
    used = [name for columns in asked.values() for name in columns]
    if scored in used:
        raise InputError(f"The column {quote(scored)} is named twice. Give it one role.")
    free = [name for name in table.columns if name not in (scored, *used)]
    score = _score_column(profile, asked, free)
    grid = _find_grid(profile, scored, asked.get("item_id", ()), free)
    varying = {x: rows for x in table.columns if len(rows := grid.differing(table.frame[x]))}
    varying = {
        name: rows
        for name, exactly in varying.items()
        if len(rows := _truly_differing(grid, table.frame[name], exactly, request.fold_labels))
    }
    added: dict[str, Any] = {}
    named: dict[str, Any] = {}
    without = {scored, score}
    for role, known in (("truth", names.TRUTH), ("pred", names.PRED)):
        sides = asked.get(role) or [x for x in profile.named(known, free) if x != score]
        used += sides if len(sides) == 1 else ()
        if len(sides) == 1 and _marks_rows(profile, sides[0], grid, sides[0] in varying):
            marks = _marks(table, sides[0], grid, role)
            added, named[role] = added | marks, marks
            without.add(sides[0])
    used += profile.named(names.WEIGHTS | names.COUNTS, free)
    for name in (x for x in used if x in varying and x not in without):
        row = int(varying[name][0])
        raise InputError(
            f"Column {quote(name)} differs between {table.where(grid.firsts[grid.items[row]])} and "
            f"{table.where(row)}, which are rows of one item. Correct it or, if they are two "
            "items, name the column that tells them apart with `item_id=`."
        )
    note = (
        f"{counted(len(table.frame), 'row')} were read as {counted(len(grid.firsts), 'item')}, "
        f"with the {quote(score)} of each class in {quote(scored)}."
    )
    scores = grid.spread(_read_scores(table, score, request, dialect))
    sizes = np.bincount(grid.items)
    if sizes.max() < scores.shape[1] and not named:
        note += f" Each item has at most {sizes.max()} classes, so its best one was used."
        best = np.nan_to_num(scores, nan=-np.inf).argmax(axis=1)
        added["pred"] = np.array(grid.classes.values, object)[best]
        added["top_score"] = scores[np.arange(len(best)), best]
        named = {"score": (), "pred": ["pred"], "top_score": ["top_score"]}
    else:
        if sizes.min() < scores.shape[1] and not request.drop_missing:
            raise _incomplete_error(table, grid, sizes < scores.shape[1])
        named["score"] = grid.columns("score", scores)
        added |= named["score"]
    if lost := [name for name in varying if name not in without]:
        note += f" {listing(lost)} varies within an item, and was left out."
    return reshaped(table, grid.firsts, added, note, {*without, *lost}), naming(request, **named)


def _truly_differing(grid: _Grid, cells: "pd.Series[Any]", rows: Array, folds: bool) -> Array:
    """Of some rows that differ from their item's first, none if they differ by spelling alone."""

    def meaning(cell: Any) -> Any:
        text = str(cell) if is_vector(cell) else spell(tidy(cell))
        text = fold(text).removesuffix(".") if folds else text
        return typed([text])[text]

    for at, row in enumerate(rows.tolist()):
        if meaning(cells.iloc[row]) != meaning(cells.iloc[grid.firsts[grid.items[row]]]):
            return rows[at:]
    return rows[:0]


def _score_column(profile: ColumnProfile, asked: dict[str, Any], free: list[str]) -> str:
    found = asked.get("score") or asked.get("top_score") or profile.named(_SCORES, free)
    found = found or list(filter(profile.is_fractional, profile.named(names.PRED, free)))
    if len(found) != 1 or "top_score" in asked:
        raise InputError(
            "`scored_class=` goes with one column of scores; the columns are "
            f"{listing(profile.keys, 20)}. Name it with `score=`."
        )
    return str(found[0])


def _read_scores(table: Table, score: str, request: Request, dialect: Dialect) -> Array:
    """Read before the pivot, while a bad cell can still be given by its own line."""
    values = NumberReader(table, [score], dialect.decimal).read(score)
    for row in np.flatnonzero(np.isnan(values)).tolist():
        if not is_blank(cell := table.frame[score].iloc[row]):
            raise InputError(
                f"Column {quote(score)} has {quote(cell)}, which is not a score, at "
                f"{table.where(row)}. Correct it."
            )
        if not request.drop_missing:
            raise InputError(
                f"Column {quote(score)} is missing a score at {table.where(row)}. Fill it in."
            )
    return values


def _find_grid(
    profile: ColumnProfile, scored: str, named_ids: tuple[str, ...], free: list[str]
) -> _Grid:
    table, classes = profile.table, _classes(profile, scored)
    ids = list(named_ids) or id_columns(profile, free)
    texts = {name: id_texts(table.frame[name]) for name in ids}
    codes = {name: pd.factorize(cells)[0] for name, cells in texts.items()}
    if not named_ids:  # An id of each row, or of the class, is not the item's.
        ids = [x for x in ids if _splits_into_items(codes[x], classes.codes)]
    for name in ids:
        if (blank := (texts[name] == "").to_numpy()).any():
            raise InputError(
                f"Column {quote(name)} has no id at {table.where(int(blank.argmax()))}. Fill it in."
            )
    keys = pd.DataFrame({name: codes[name] for name in ids})
    items = keys.groupby(ids, sort=False).ngroup().to_numpy() if ids else _in_turn(classes)
    repeated = pd.Series(items * len(classes.values) + classes.codes).duplicated().to_numpy()
    if repeated.any():
        row = int(repeated.argmax())
        raise InputError(
            f"The item at {table.where(row)} has a second row for the class "
            f"{quote(classes.values[classes.codes[row]])}, going by {listing(ids)}. Remove the "
            "repeat, or name the column that tells items apart with `item_id=`."
        )
    check_shape(int(items.max()) + 1, len(classes.values))
    return _Grid(items, classes, np.unique(items, return_index=True)[1])


def _splits_into_items(ids: Array, classes: Array) -> bool:
    pairs = len(pd.unique(ids * (int(classes.max()) + 1) + classes))
    return bool(pairs > ids.max() + 1 or (ids.max() + 1 < len(ids) and pairs > classes.max() + 1))


def _classes(profile: ColumnProfile, scored: str) -> Coded:
    coded = profile.coded(scored)
    if profile.table.spelled:
        spelled = typed([str(text) for text in coded.values])
        coded = factorize(Coded(coded.codes, [spelled[str(x)] for x in coded.values]), "")
    if (missing := coded.codes < 0).any():
        where = profile.table.where(int(missing.argmax()))
        raise InputError(f"Column {quote(scored)} has no class at {where}. Fill it in.")
    if not 1 < len(coded.values) <= MAX_CLASSES or profile.is_fractional(scored):
        raise InputError(
            f"Column {quote(scored)} holds {listing(coded.values, 4)}, which is not a set of "
            "classes. `scored_class=` names the column that says which class each score is for."
        )
    # Sorted, so that the order of rows does not decide ties.
    order = sorted(range(len(coded.values)), key=lambda at: _rank(coded.values[at]))
    return Coded(np.argsort(order)[coded.codes], [coded.values[at] for at in order])


def _rank(label: Any) -> tuple[bool, Any]:
    return isinstance(label, str), label


def _in_turn(classes: Coded) -> Array:
    """Without ids, each item's rows must follow one another, or each class's."""
    codes, size = classes.codes, len(classes.values)
    if len(codes) % size == 0 and (np.bincount(codes) == len(codes) // size).all():
        if (np.sort(codes.reshape(-1, size), axis=1) == np.arange(size)).all():
            return np.arange(len(codes)) // size
        if np.count_nonzero(np.diff(codes)) == size - 1:
            return np.arange(len(codes)) % (len(codes) // size)
    raise InputError(
        "No column says which rows belong to one item, and the classes do not come in turn. Name "
        "that column with `item_id=`."
    )


def _marks_rows(profile: ColumnProfile, name: str, grid: _Grid, varies: bool) -> bool:
    """Whether a column says yes or no of each row's class, and does not name the item's."""
    if not profile.is_indicator(name):
        return False
    seen = [spell(label) for label in profile.labels(name)]
    if not match_names(seen, grid.classes.values):
        return True
    # With the classes 0 and 1, only one mark for each item tells marks from a wrong cell.
    marks = np.bincount(grid.items, indicator_values(profile.table.frame[name]) == 1)
    return varies and (len(grid.classes.values) > 2 or bool((marks == 1).all()))


def _marks(table: Table, name: str, grid: _Grid, role: str) -> dict[str, Array]:
    values = indicator_values(table.frame[name])
    for row in np.flatnonzero(~np.isin(values, (0, 1))).tolist():
        if not is_blank(cell := table.frame[name].iloc[row]):
            raise InputError(
                f"Column {quote(name)} has {quote(cell)} at {table.where(row)}, but its other "
                "cells say whether the row's class applies. Write 1 or 0."
            )
    return grid.columns(role, grid.spread(values))


def _incomplete_error(table: Table, grid: _Grid, short: Array) -> InputError:
    item = int(short.argmax())
    has = set(grid.classes.codes[grid.items == item].tolist())
    lacking = [label for at, label in enumerate(grid.classes.values) if at not in has]
    return InputError(
        f"The item at {table.where(grid.firsts[item])} has no row for {listing(lacking, 4)} "
        f"({counted(short.sum(), 'item')} like it in all). Give each item a row for every class."
    )
