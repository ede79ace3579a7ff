"""The forms that a role's values take on their way from a file or an array to Predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np

from prcbook._utils.errors import InputError, quote
from prcbook._utils.types import Array
from prcbook.core.data.column_roles import CARRIED, ROLES
from prcbook.core.data.labels import Coded, factorize, tidy

LISTS = (list, tuple, set, frozenset, np.ndarray)


@dataclass(frozen=True)
class Numbers:
    """A vector or matrix, NaN where a value is missing, and each column's class if known.

    `keyed` classes were the keys of mappings, so their order means nothing. In a `partly_known`
    truth, NaN is a label that is unknown, and a row is missing only if all of its labels are.
    """

    values: Array
    classes: Sequence[Any] | None = None
    keyed: bool = False
    partly_known: bool = False

    def __len__(self) -> int:
        return len(self.values)


@dataclass(frozen=True)
class LabelSets:
    """Any number of labels for each item: `items[i]` belongs to the row `owners[i]`."""

    items: Coded
    owners: Array
    missing: Array

    def __len__(self) -> int:
        return len(self.missing)

    @classmethod
    def of(cls, cells: Sequence[Any], what: str) -> "LabelSets":
        """From a list of labels in each cell. A lone label is a list of one."""
        missing = np.array([not isinstance(x, LISTS) and tidy(x) is None for x in cells], bool)
        lists = [cell if isinstance(cell, LISTS) else [cell] for cell in cells]
        flat = list(chain.from_iterable(lists))
        if nested := [item for item in flat if isinstance(item, (*LISTS, dict))]:
            raise InputError(f"{what} has {quote(nested[0])} as a label. Give flat lists of names.")
        owners = np.repeat(np.arange(len(lists)), [len(each) for each in lists])
        items = factorize(flat, what)
        named = items.codes >= 0
        return cls(Coded(items.codes[named], items.values), owners[named], missing)

    def with_items(self, items: Coded) -> "LabelSets":
        """The same rows with labels respelled. One that is now missing makes its row so."""
        named = items.codes >= 0
        missing = self.missing.copy()
        missing[self.owners[~named]] = True
        return LabelSets(Coded(items.codes[named], items.values), self.owners[named], missing)


Column = Coded | Numbers | LabelSets


@dataclass(frozen=True)
class Columns:
    """The values of each role."""

    truth: Column | None = None
    score: Numbers | None = None
    pred: Column | None = None
    top_score: Numbers | None = None
    carried: Mapping[str, Numbers | Coded] = field(default_factory=dict)

    @classmethod
    def of(cls, found: Mapping[str, Any]) -> "Columns":
        carried = {role: found[role] for role in CARRIED if role in found}
        return cls(carried=carried, **{x: found[x] for x in found.keys() - carried.keys()})

    @property
    def given(self) -> dict[str, Column]:
        found = {role: getattr(self, role, self.carried.get(role)) for role in ROLES}
        return {role: column for role, column in found.items() if column is not None}

    def numbers(self, role: str) -> Array | None:
        column = self.given.get(role)
        return column.values if isinstance(column, Numbers) else None

    def with_classes(self, classes: Sequence[Any]) -> "Columns":
        """Name the columns of every matrix that has one for each of these classes.

        A truth of 0, 1, 2 beside names that are text counts along those names.
        """
        named: dict[str, Any] = {}
        positions = set(range(len(classes)))
        is_text = all(isinstance(label, str) for label in classes)
        for role in ("truth", "score", "pred"):
            column = getattr(self, role)
            if isinstance(column, Numbers):
                if column.classes is None and column.values.shape[1:] == (len(classes),):
                    named[role] = replace(column, classes=classes)
            elif isinstance(column, Coded) and is_text and set(column.values) <= positions:
                named[role] = Coded(column.codes, [classes[at] for at in column.values])
        return replace(self, **named)

    def keeping(self, keep: Array) -> "Columns":
        """Only the rows that a mask selects."""
        return Columns.of({role: _keeping(each, keep) for role, each in self.given.items()})


def missing_rows(column: Column) -> Array:
    """A mask of the rows that lack a value."""
    if isinstance(column, Coded):
        return column.codes < 0
    if isinstance(column, LabelSets):
        return column.missing
    blank = np.isnan(column.values).reshape(len(column), -1)
    return np.asarray(blank.all(axis=1) if column.partly_known else blank.any(axis=1))


def _keeping(column: Column, keep: Array) -> Column:
    if isinstance(column, Coded):
        return Coded(column.codes[keep], column.values)
    if isinstance(column, Numbers):
        return replace(column, values=column.values[keep])
    stays = keep[column.owners]
    items = factorize(Coded(column.items.codes[stays], column.items.values), "The labels")
    return LabelSets(items, (np.cumsum(keep) - 1)[column.owners[stays]], column.missing[keep])


def labels_in(*columns: Column | None) -> list[Any]:
    """Every class that these columns mention."""
    found: list[Any] = []
    for column in columns:
        if isinstance(column, Numbers):
            found += column.classes or ()
        elif column is not None:
            found += column.values if isinstance(column, Coded) else column.items.values
    return list(dict.fromkeys(found))
