"""Pairing two models' rows by their items' ids."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from prcbook._utils.errors import InputError, listing, quote
from prcbook._utils.formatting import counted
from prcbook._utils.types import Array
from prcbook.core.data import names
from prcbook.core.data.multilabel import AnyRows
from prcbook.core.data.spelling import words
from prcbook.core.policy.listing import input_positions
from prcbook.reading.columns.group_columns import may_name_groups
from prcbook.reading.values.series import id_texts

_BY_ROW = "If the rows are the same items in the same order, give `item_id=False`."
_UNPAIRED = "If these are different items, such as two periods, give `paired=False`."
# Under any other name, ids that two models do not share may be those of a run or a request.
_PLAINLY_ITEMS = ("id", "itemid", "sampleid", "exampleid", "instanceid", "questionid")


@dataclass(frozen=True)
class _Ids:
    """A column that both models have, as codes into `values`."""

    name: str
    codes: tuple[Array, Array]
    values: Any

    @classmethod
    def of(cls, name: str, ours: "pd.Series[Any]", theirs: "pd.Series[Any]") -> "_Ids":
        are_whole = all(
            isinstance(x.dtype, np.dtype) and x.dtype.kind == "i" for x in (ours, theirs)
        )
        both = [ours, theirs] if are_whole else [id_texts(ours), id_texts(theirs)]
        codes, values = pd.concat(both).factorize()
        return cls(name, (codes[: len(ours)], codes[len(ours) :]), values)

    @cached_property
    def uses(self) -> list[Array]:
        return [np.bincount(codes, minlength=len(self.values)) for codes in self.codes]

    @property
    def is_key(self) -> bool:
        """Whether each id is in one row of each model."""
        return all((uses == 1).all() for uses in self.uses) and "" not in self.values

    @property
    def order(self) -> Array:
        # Codes are given in order of appearance, so the first model's count up from zero.
        return np.argsort(self.codes[1])


def matching_rows(first: AnyRows, second: AnyRows, models: tuple[str, str]) -> Array | None:
    """The second model's row for each of the first's, or None if no ids say which that is."""
    sides = first, second
    if any(side.origin.options.get("item_id") is False for side in sides):
        return None
    problem = f"{quote(models[0])} and {quote(models[1])} cannot be paired"
    given = _given(first, second)
    found = [given] if given else _guessed(first, second)
    if keys := [ids for ids in found if ids.is_key]:
        if any((ids.order != keys[0].order).any() for ids in keys[1:]):
            raise InputError(
                f"{problem}: the columns {listing(ids.name for ids in keys)} match their rows in "
                "different ways. Name the one that identifies an item as `item_id=`."
            )
        return keys[0].order
    for ids in found:
        if given or _should_match(ids):
            raise InputError(f"{problem} by {quote(ids.name)}: {_mismatch(ids, sides, models)}")
    return None


def id_column(rows: AnyRows) -> "pd.Series[Any] | None":
    """The ids that were named as such."""
    ids = rows.ids("item_id")
    return None if ids is None else pd.Series(list(ids.values)).iloc[ids.codes]


def _given(first: AnyRows, second: AnyRows) -> _Ids | None:
    """The ids that `item_id` named. Where one model has them, the other's column of that name."""
    name = next((x[0] for side in (first, second) if (x := side.origin.columns("item_id"))), "id")
    ours, theirs = id_column(first), id_column(second)
    if ours is None and theirs is None:
        return None
    ours = _columns(first).get(names.key(name), (name, None))[1] if ours is None else ours
    theirs = _columns(second).get(names.key(name), (name, None))[1] if theirs is None else theirs
    return None if ours is None or theirs is None else _Ids.of(name, ours, theirs)


def _columns(rows: AnyRows) -> "dict[str, tuple[str, pd.Series[Any]]]":
    """The user's columns, and a named index, by their names without case or punctuation."""
    table = rows.table
    if table is None:
        return {}
    found = [(table.index.name, table.index.to_series())] if table.index.name else []
    return {
        names.key(str(name)): (str(name), cells)
        for name, cells in [*found, *table.items()]
        if not any(np.ndim(cell) or isinstance(cell, set | dict) for cell in cells.iloc[:1])
    }


def _guessed(first: AnyRows, second: AnyRows) -> list[_Ids]:
    theirs = _columns(second)
    judged = {
        name
        for side in (first, second)
        for role, columns in side.origin.roles.items()
        for name in columns
        if role != "groups"
    }
    shared = [
        (name, cells, theirs[key][1])
        for key, (name, cells) in _columns(first).items()
        if key in theirs and name not in judged and (names.is_id(name) or may_name_groups(name))
    ]
    if all(ours.array.equals(other.array) for _, ours, other in shared):
        return []
    found = [_Ids.of(*columns) for columns in shared]
    # A row number is often written anew after a shuffle, so a real id goes before it.
    named = [ids for ids in found if words(ids.name).endswith("id") and _identifies(ids)]
    return sorted(named or found, key=lambda ids: names.key(ids.name) not in _PLAINLY_ITEMS)


def _identifies(ids: _Ids) -> bool:
    """Whether a column tells one model's rows apart, with ids that the other has too."""
    is_shared = (ids.uses[0] * ids.uses[1]).any() or names.key(ids.name) in _PLAINLY_ITEMS
    return bool(is_shared) and any(uses.max() == 1 for uses in ids.uses)


def _should_match(ids: _Ids) -> bool:
    """Whether a column that is no key shows that the rows do not line up."""
    if np.array_equal(*ids.codes):
        return False
    is_reordered = np.array_equal(ids.uses[0], ids.uses[1]) and may_name_groups(ids.name)
    return is_reordered or _identifies(ids) or names.key(ids.name) in _PLAINLY_ITEMS


def _mismatch(ids: _Ids, sides: tuple[AnyRows, AnyRows], models: tuple[str, str]) -> str:
    blank = np.asarray(ids.values == "")
    for side, model, codes in zip(sides, models, ids.codes, strict=True):
        repeated = pd.Series(codes).duplicated().to_numpy()
        for bad, what in ((blank[codes], "no id"), (repeated, "a repeated id")):
            if bad.any():
                row = bad.argmax()
                example = f"such as {quote(str(ids.values[codes[row]]))} " * (bad is repeated)
                where = side.origin.where(int(input_positions(side, np.array(row))))
                return (
                    f"{quote(model)} has {what} in {counted(bad.sum(), 'row')}, "
                    f"{example or 'first '}at {where}. Give each item one row and an id of its "
                    f"own, or name another column as `item_id=`. {_UNPAIRED}"
                )
    problems = [
        f"{quote(models[1])} {verb} {counted(len(lone), 'id')} that {quote(models[0])} {rest}, "
        f"such as {quote(str(ids.values[lone[0]]))}."
        for uses, verb, rest in ((ids.uses[1], "lacks", "has"), (ids.uses[0], "has", "lacks"))
        if len(lone := np.flatnonzero(uses == 0))
    ]
    if not (ids.uses[0] * ids.uses[1]).any():
        problems.append(_BY_ROW)
    elif any(side.origin.dropped for side in sides):
        problems.append("Rows that `drop_missing=` left out are absent too: fill them in.")
    else:
        problems.append("Give each model a row for every item; a blank class counts as no answer.")
    return " ".join([*problems, _UNPAIRED])
