"""Rows whose truth has not arrived. They get a stand-in for it, so that they can be counted."""

from dataclasses import replace
from typing import Any

import numpy as np

from prcbook._utils.types import Array
from prcbook.core.data.labels import Coded
from prcbook.core.data.multilabel import AnyPredictions
from prcbook.core.data.spelling import fold, spell
from prcbook.reading.table import Table
from prcbook.reading.values.role_values import Column, Numbers


def with_stand_in(truth: Column, missing: Array, known_row: int) -> Column:
    """The truth with its gaps filled from a row that has one, or with no labels."""
    if isinstance(truth, Coded):
        return Coded(np.where(missing, truth.codes[known_row], truth.codes), truth.values)
    if isinstance(truth, Numbers):
        values = truth.values.copy()
        values[missing] = values[known_row]
        return replace(truth, values=values)
    return replace(truth, missing=np.zeros(len(truth), bool))


def table_with_stand_in(table: Table, like: AnyPredictions) -> Table | None:
    """The table with a truth in the columns that `like` has it in, or None if it has its own."""
    names = like.origin.roles.get("truth") or ("truth",)
    found = {fold(name): name for name in table.columns}
    present = [found[fold(name)] for name in names if fold(name) in found]
    if any(not table.frame[name].dropna().map(_is_gap).all() for name in present):
        return None
    label = like.labels[0]
    value = 1 if len(names) > 1 else str([label]) if like.task == "multilabel" else label
    value = spell(value) if table.spelled else value  # as a text file's reader gives its cells
    filled = {found.get(fold(name), name): value for name in names}
    added = [name for name in filled if name not in table.columns]
    return replace(table, frame=table.frame.assign(**filled), header=(*table.header, *added))


def _is_gap(cell: Any) -> bool:
    return isinstance(cell, str) and cell.strip().lower() in ("", "na", "n/a", "nan", "null")
