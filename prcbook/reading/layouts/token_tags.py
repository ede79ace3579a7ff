"""A tag for each token: every token becomes an item, and the tokens of a line one group."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from prcbook._utils.errors import InputError, quote
from prcbook._utils.formatting import counted
from prcbook._utils.types import Array
from prcbook.core.data import names
from prcbook.core.data.labels import tidy
from prcbook.reading.columns.group_columns import find_groups
from prcbook.reading.columns.profile import ColumnProfile
from prcbook.reading.layouts.reshaping import lone_column, naming, reshaped
from prcbook.reading.limits import check_shape
from prcbook.reading.request import Request
from prcbook.reading.table import Table
from prcbook.reading.values.lists import parse_list
from prcbook.reading.values.series import id_texts

Lists = list[list[Any] | None]

_SPAN_TAG = re.compile(r"O|[BIESLU]-\S+")
_TAGS = {"tags", "nertags", "postags"}
_PREDICTED_TAGS = {"predtags", "predictedtags"}
_LINE_IDS = frozenset({"id", "itemid", "sentenceid", "sentid", "sequenceid", "exampleid"})
_PADDING = "-100"
_PEEK = 500


def with_token_rows(table: Table, request: Request) -> tuple[Table, Request]:
    """A row for each token, if that is what the lists hold. Other tables stay as they are."""
    profile = ColumnProfile(table)
    truth = lone_column(profile, request, "truth", names.TRUTH | _TAGS)
    pred = lone_column(profile, request, "pred", names.PRED | _PREDICTED_TAGS)
    other = pred or lone_column(profile, request, "score", names.SCORE)
    if truth is None or other is None or truth == other:
        return table, request
    is_joined = not profile.lists(truth)
    if is_joined and (pred is None or any(" " in str(x) for x in request.labels or ())):
        return table, request
    some = [_as_lists(profile.cells(name)[:_PEEK], is_joined) for name in (truth, other)]
    are_classes = pred is not None and not profile.has_score_vectors(pred)
    if not _are_sequences(some[0], some[1], is_joined, are_classes):
        return table, request
    lists = {x: _as_lists(table.frame[x].tolist(), is_joined) for x in (truth, other)}
    sizes = _sizes(table, truth, other, lists)
    check_shape(int(sizes.sum()), len(table.columns))
    for name in table.columns:  # such as the tokens themselves, and their scores
        if name not in lists and profile.lists(name):
            cells = _as_lists(table.frame[name].tolist(), False)
            if all(x is None or len(x) == size for x, size in zip(cells, sizes, strict=True)):
                lists[name] = cells
    columns = {name: _flat(cells, sizes) for name, cells in lists.items()}
    _check_padding(columns[truth], truth, request)
    rows = np.repeat(np.arange(len(sizes)), sizes)
    note = (
        f"{quote(truth)} holds a tag for each token, so the {counted(len(rows), 'token')} in "
        f"{counted(len(sizes), 'sequence')} are the items. The figures count tokens, not spans."
    )
    named = {"truth": [truth], "item_id": []} | ({"pred": [other]} if are_classes else {})
    written = {name: table.written(name) for name in table.columns if name not in lists}
    is_settled = request.names("groups") or "groups" in request.declined
    if not is_settled and find_groups(table.frame, written) is None:
        line = _free_name("sequence", table)
        columns[line] = pd.Series(rows if table.lines is None else table.lines[rows])
        named["groups"] = [line]
    if (ids := _line_ids(profile, request)) is not None:
        # So that two models' tokens pair up, whatever the order of their lines.
        places = np.arange(len(rows)) - (sizes.cumsum() - sizes)[rows] + 1
        token = _free_name("sequence_token", table)
        columns[token] = ids.iloc[rows].reset_index(drop=True) + ":" + places.astype(str)
        named["item_id"] = [token]
    return reshaped(table, rows, columns, note), naming(request, **named)


def _free_name(name: str, table: Table) -> str:
    return next(x for x in (name + "_" * k for k in range(99)) if x not in table.frame)


def _line_ids(profile: ColumnProfile, request: Request) -> "pd.Series[Any] | None":
    """The ids of the sequences, if each has its own."""
    name = lone_column(profile, request, "item_id", _LINE_IDS)
    if name is None or "item_id" in request.declined or profile.lists(name):
        return None
    ids = id_texts(profile.table.frame[name])
    return ids if ids.is_unique and not (ids == "").any() else None


def _as_lists(cells: Sequence[Any], is_joined: bool) -> Lists:
    def as_list(cell: Any) -> list[Any] | None:
        if isinstance(cell, str):
            cell = (cell.split() or None) if is_joined else parse_list(cell) or _bare(cell)
        if isinstance(cell, np.ndarray):
            cell = cell.tolist()
        return list(cell) if isinstance(cell, list | tuple) else None

    return list(map(as_list, cells))


def _bare(text: str) -> list[Any] | None:
    """An empty list, or text that is no list and so cannot have a tag for each token."""
    return [] if parse_list(text) == [] else None if tidy(text) is None else [text]


def _are_sequences(truth: Lists, other: Lists, is_joined: bool, are_classes: bool) -> bool:
    """A set names a label once, and indicators have one length. Tags repeat, and line up."""
    pairs = [(x, y) for x, y in zip(truth, other, strict=True) if x and y]
    lengths = {len(x) for x, _ in pairs}
    if not pairs or max(lengths) < 2 or 2 * sum(len(x) == len(y) for x, y in pairs) < len(pairs):
        return False
    tags = {str(tag) for x, _ in pairs for tag in x}
    if all(map(_SPAN_TAG.fullmatch, tags)) and "O" in tags:
        return True
    is_ragged = len(lengths) > 1
    are_marks = tags <= {"0", "1", "0.0", "1.0", "0.", "1.", "True", "False", "None", "nan"}
    if not is_ragged and (is_joined or not are_classes or (are_marks and _PADDING not in tags)):
        return False
    if is_joined and sum(len(x) == len(y) for x, y in pairs) < 0.9 * len(pairs):
        return False
    if are_marks and sum(len(x) == max(lengths) for x, _ in pairs) > 0.8 * len(pairs):
        return False  # indicators, some of which were cut short
    sides = list(zip(*pairs, strict=True))[: 1 + are_classes]
    repeats = [sum(len(set(map(str, x))) < len(x) for x in side) for side in sides]
    is_soft = any(isinstance(tag, float) and tag % 1 > 0 for x, _ in pairs for tag in x)
    return 4 * min(repeats) > len(pairs) and not is_soft


def _sizes(table: Table, truth: str, other: str, lists: dict[str, Lists]) -> Array:
    """The tokens in each line. Where one side is missing, each of its tags is."""
    true, given = (np.array([-1 if x is None else len(x) for x in lists[k]]) for k in lists)
    uneven = (true != given) & (true >= 0) & (given >= 0)
    if uneven.any():
        row = int(uneven.argmax())
        raise InputError(
            f"The table seems to hold a tag for each token, but at {table.where(row)} "
            f"{quote(truth)} has {true[row]} and {quote(other)} has {given[row]} "
            f"({counted(uneven.sum(), 'row')} like it in all). Give both one for each token."
        )
    return np.asarray(np.abs(np.maximum(true, given)))


def _flat(lists: Lists, sizes: Array) -> "pd.Series[Any]":
    filled = ([None] * size if x is None else x for x, size in zip(lists, sizes, strict=True))
    return pd.Series(list(chain.from_iterable(filled)), dtype=object)


def _check_padding(tags: "pd.Series[Any]", truth: str, request: Request) -> None:
    declared = [*(request.ignore or ()), *(request.labels or ()), *(request.rename or ())]
    if _PADDING not in map(str, declared) and (tags.astype(str) == _PADDING).any():
        raise InputError(
            f"Column {quote(truth)} holds a tag for each token, and -100 usually marks padding. "
            "Leave those tokens out with `ignore=[-100]`."
        )
