"""The user's rows as text: those behind one cell, and those embedded in a page on request."""

from numbers import Integral
from typing import Any

import numpy as np

from prcbook._utils import formatting
from prcbook._utils.errors import InputError, quote
from prcbook._utils.types import Array
from prcbook.core.data.direction import as_given, sign_of
from prcbook.core.data.multilabel import AnyRows
from prcbook.core.data.predictions import Predictions, RowPredictions
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.listing import cell_rows, input_positions
from prcbook.explorers.stops import as_written
from prcbook.explorers.subsets import Subset

MOST_EMBEDDED = 20_000
_MOST_EMBEDDED_SCORES = 500_000
_MOST_COLUMNS = 40
_LONGEST_CELL = 500


def listed_rows(
    decisions: Decisions, cell: tuple[int, int], most: int, by_top_score: bool
) -> dict[str, Any]:
    """The first rows of a cell, each led by the score that decided it."""
    found = cell_rows(decisions, *cell)
    predictions = decisions.predictions.need_rows()
    assert isinstance(predictions, Predictions)
    scores = (
        predictions.top_score if by_top_score else predictions.class_scores(predictions.positive())
    )
    if cell[1] == len(predictions.labels):
        found = np.sort(found)
        found = found[np.argsort(-scores[found], kind="stable")]
    columns, cells = as_text(predictions, found[:most])
    shown = as_given(scores[found[:most]], sign_of(predictions))
    leads = map(formatting.score, as_written(shown).tolist())
    rows = [[lead, *row] for lead, row in zip(leads, cells, strict=True)]
    return {"columns": columns, "rows": rows, "total": len(found)}


def embedded_rows(
    decisions: Decisions, wanted: Any, whole: Subset, slices: list[Subset]
) -> dict[str, Any] | None:
    """Rows with what js/panels/rows.js needs to place each in its cell, if any are wanted."""
    if not isinstance(wanted, Integral | np.bool_) or wanted < 0:
        raise InputError(f"`embed_rows=` is {quote(wanted)}. Give True, False or a number of rows.")
    if not wanted:
        return None
    predictions = decisions.predictions.need_rows("`embed_rows=`")
    weights = predictions.weights
    rows = np.arange(len(predictions.truth)) if weights is None else np.flatnonzero(weights)
    most = len(rows) if isinstance(wanted, bool | np.bool_) else min(int(wanted), len(rows))
    if most > MOST_EMBEDDED:
        raise InputError(
            f"{most:,} rows are too many for one page. Give `embed_rows=` a number up to "
            f"{MOST_EMBEDDED:,}, which takes the most confident rows of each cell."
        )
    sampled = most < len(rows)
    rows = _first_of_each_cell(decisions, most) if sampled else rows
    columns, cells = as_text(predictions, rows)
    embedded: dict[str, Any] = {"columns": columns, "cells": cells, "sampled": sampled}
    kind, size = whole.kind, whole.size
    if slices:
        positions, homes = input_positions(predictions, rows), np.zeros(len(rows), int)
        for index, part in enumerate(subset.predictions.need_rows() for subset in slices):
            homes[np.isin(positions, input_positions(part, np.arange(len(part.truth))))] = index
        embedded["slice"] = homes.tolist()
    if kind == "multiclass":
        assert isinstance(predictions, Predictions)
        top = predictions.top_scores(rows)
        embedded |= {"top": as_written(top).tolist(), "topType": top.dtype.name}
        embedded |= {
            name: getattr(predictions, name)[rows].tolist() for name in ("truth", "decided")
        }
    if kind != "multiclass" or 0 < size * most <= _MOST_EMBEDDED_SCORES:
        members = [whole.member(index).need_rows() for index in range(size)]
        scores = [member.class_scores(member.positive(), rows) for member in members]
        embedded |= {"scores": [as_written(own).tolist() for own in scores]}
        embedded["scoreType"] = scores[0].dtype.name
        embedded["member"] = [_membership(own, rows).tolist() for own in members]
    return embedded


def _membership(member: RowPredictions, rows: Array) -> Array:
    """1 or 0 for each row, or -1, which is in no cell, where the label is unknown."""
    own = (member.truth[rows] == member.pos).astype(int)
    return own if member.counts is None else np.where(member.counts[rows] > 0, own, -1)


def _first_of_each_cell(decisions: Decisions, most: int) -> Array:
    """The most confident row of every cell, mistakes first, then the next of each, and so on."""
    ranked, turns = [], []
    for member in decisions.members:
        rows = cell_rows(member)
        width = len(member.predictions.labels) + 1
        truth = member.predictions.need_rows().truth
        cells = truth[rows].astype(np.int64) * width + member.given[rows]
        order = np.argsort(cells, kind="stable")
        turn = np.empty(len(rows), np.int64)
        turn[order] = np.arange(len(rows)) - np.searchsorted(cells[order], cells[order])
        ranked.append(rows[turn < most])
        turns.append(turn[turn < most])
    in_turn = np.concatenate(ranked)[np.argsort(np.concatenate(turns), kind="stable")]
    return np.sort(in_turn[np.sort(np.unique(in_turn, return_index=True)[1])[:most]])


def as_text(predictions: AnyRows, rows: Array) -> tuple[list[str], list[list[str]]]:
    positions, data = input_positions(predictions, rows).tolist(), predictions.table
    if data is None:
        return ["Row"], [[str(position)] for position in positions]
    # Of a wide table, the columns that say what an item is matter more than its many scores.
    scored = set(predictions.origin.roles.get("score", ()))
    order = sorted(range(data.shape[1]), key=lambda column: data.columns[column] in scored)
    shown = data.iloc[rows, order[:_MOST_COLUMNS]]
    columns = [
        ["" if gone else _text(value) for value, gone in zip(own.array, own.isna(), strict=True)]
        for _, own in shown.items()
    ]
    names = ["Row", *map(str, shown.columns)]
    return names, [list(row) for row in zip(map(str, positions), *columns, strict=True)]


def _text(value: Any) -> str:
    text = str(value.tolist() if isinstance(value, np.ndarray) else value)
    return text if len(text) <= _LONGEST_CELL else f"{text[: _LONGEST_CELL - 1]}…"
