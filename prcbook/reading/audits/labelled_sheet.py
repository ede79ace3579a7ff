"""Reading an audit's sheet back, whole or partly labelled."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from prcbook._utils.errors import InputError, quote
from prcbook._utils.formatting import counted
from prcbook._utils.types import Array
from prcbook.core.data.labels import Coded
from prcbook.core.data.spelling import fold
from prcbook.core.policy.policies import Policy, load_policy
from prcbook.reading.columns.policy_columns import with_policy_columns
from prcbook.reading.columns.profile import ColumnProfile
from prcbook.reading.options import Dialect
from prcbook.reading.request import Request, find_columns
from prcbook.reading.sources import load_table
from prcbook.reading.table import Table
from prcbook.reading.values.classes import is_blank
from prcbook.reading.values.numbers import NumberReader

TRUTH, STRATUM, WEIGHT, OPTIONS = "truth", "audit_stratum", "audit_weight", "audit_options"
_NAME = re.compile(r"s\d+ of (\d+) \((\d+) items\)")
_SCORE_ROLES = ("score", "pred", "top_score")


class Sheet(NamedTuple):
    """A table, how to read it, and the policy that it audits."""

    table: Table
    request: Request
    policy: Policy | None = None


def stratum_names(sizes: Array) -> list[str]:
    """Names that no spreadsheet takes for numbers or dates, and that show a loss of rows.

    >>> stratum_names(np.array([40, 960]))
    ['s1 of 2 (40 items)', 's2 of 2 (960 items)']
    """
    digits = len(str(len(sizes)))
    return [f"s{k:0{digits}} of {len(sizes)} ({size} items)" for k, size in enumerate(sizes, 1)]


def is_audit(columns: Sequence[Any], declined: Sequence[str] = ()) -> bool:
    """Whether a table with these columns is to be read as an audit's sheet."""
    return "sample_weight" not in declined and {STRATUM, WEIGHT} <= {fold(str(x)) for x in columns}


def with_audit_columns(request: Request, columns: Sequence[str]) -> Request:
    """The request with a sheet's own columns in the roles that the caller left open."""
    if not is_audit(columns, request.declined):
        return request
    own = {"sample_weight": WEIGHT, "strata": STRATUM}
    if TRUTH in map(fold, columns):
        own["truth"] = TRUTH
    added = {role: (name,) for role, name in own.items() if not request.names(role)}
    return replace(request, named={**request.named, **added})


def as_audit(table: Table, request: Request, decimal: str | None) -> Sheet:
    """A sheet's labelled rows, reweighted to stand for its blank ones. Other tables pass."""
    if not is_audit(table.columns, request.declined):
        return Sheet(table, request)
    request, policy = _as_planned(with_audit_columns(request, table.columns), table)
    if len(request.names("truth")) != 1:
        return Sheet(table, request, policy)
    truth, stratum, weight = (
        find_columns(request.names(role)[0], table.columns, role)[0]
        for role in ("truth", "strata", "sample_weight")
    )
    strata = ColumnProfile(table).coded(stratum)
    weights = NumberReader(table, [weight], decimal).read(weight).astype(np.float64)
    if (broken := (strata.codes < 0) | ~(weights >= 0)).any():
        raise InputError(
            f"The audit has no stratum or no weight at {table.where(int(broken.argmax()))}. "
            f"Restore its {quote(stratum)} and {quote(weight)} or, if the plan did not draw that "
            "row, remove it."
        )
    is_done = ~table.frame[truth].astype(object).map(_is_empty).to_numpy(bool)
    if not is_done.any():
        raise InputError(f"The audit has no labels yet. Fill in the column {quote(truth)}.")
    rows, done, whole, labelled = (
        np.bincount(strata.codes, x, len(strata.values))
        for x in (None, is_done, weights, weights * is_done)
    )
    if (bare := (done == 0)[strata.codes]).any():
        first = int(bare.argmax())
        raise InputError(
            f"No row of the stratum {quote(strata.values[strata.codes[first]])} has a label yet, "
            f"so nothing is known of its items. Label some, such as {table.where(first)}."
        )
    notes = (*table.notes, *_notes(strata.values, whole, is_done))
    table = replace(table, notes=notes)
    if not is_done.all():
        weights = weights * (whole / labelled.clip(min=1e-300))[strata.codes]
        # A file's cells are text or objects, as its reader gives them.
        cells = {weight: weights.astype(object) if table.spelled else weights}
        if (lone := (done == 1) & (rows > 1)).any():
            cells[stratum] = _collapsed(strata, lone)
        table = _only(replace(table, frame=table.frame.assign(**cells)), np.flatnonzero(is_done))
    return Sheet(table, request, policy)


def _only(table: Table, rows: Array) -> Table:
    frame, original = table.frame.iloc[rows], table.original
    if original is None:
        frame = frame.reset_index(drop=True)
    else:
        original = original.iloc[rows]
    lines = rows if table.lines is None else table.lines[rows]
    return replace(table, frame=frame, original=original, lines=lines)


def _collapsed(strata: Coded, lone: Array) -> Array:
    """One label cannot show how a stratum varies, so it joins a neighbour and keeps its weight."""
    order = np.argsort(np.array(strata.values, str))
    others = np.flatnonzero(~lone[order]) if not lone.all() else np.zeros(1, np.intp)
    nearest = others[np.searchsorted(others, range(len(order))).clip(max=len(others) - 1)]
    codes = np.empty_like(order)
    codes[order] = order[nearest]
    return Coded(codes[strata.codes], strata.values).spelled_out()


def _is_empty(cell: Any) -> bool:
    return is_blank(cell) if not isinstance(cell, str) else not cell.strip()


def _notes(names: Sequence[Any], weights: Array, is_done: Array) -> list[str]:
    blank = int((~is_done).sum())
    notes = [
        f"This is an audit: {counted(len(is_done) - blank, 'labelled row')} from "
        f"{counted(len(names), 'stratum', 'strata')} stand for {weights.sum():,.0f} items."
    ]
    if blank:
        notes.append(
            f"{counted(blank, 'row')} of {len(is_done):,} {'is' if blank == 1 else 'are'} still "
            "blank, so the labelled rows of each stratum were reweighted to stand for all of it. "
            "That is fair unless rows were skipped for being hard."
        )
    found = [_NAME.fullmatch(str(name)) for name in names]
    planned = np.array([(int(x[1]), int(x[2])) for x in found if x])
    if all(found) and (
        planned[:, 0].max() > len(names) or not np.allclose(weights, planned[:, 1], rtol=0.005)
    ):
        notes.append(
            "Rows were removed from the sheet or added, or their weights changed, so the figures "
            "are not those of the whole pool. Keep a row that has no label, with a blank truth."
        )
    return notes


def _as_planned(request: Request, table: Table) -> tuple[Request, Policy | None]:
    """The options that the pool was read with, where the caller gives none, and its policy."""
    cells = table.frame.get(OPTIONS, pd.Series()).dropna().astype(str)
    texts = [text for text in cells.unique() if text.strip()]
    if not texts:
        return request, None
    try:
        [stored] = map(json.loads, texts)
        planned = Request.of(**{x: stored.get(x) for x in (*_SCORE_ROLES, "labels", "pos_label")})
        policy = load_policy(dict(stored["policy"])) if "policy" in stored else None
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(
            f"Column {quote(OPTIONS)} is not as one plan wrote it. Restore it, or remove the "
            "column and give the policy and the options yourself."
        ) from error
    named = dict(request.named)
    if not any(map(request.names, _SCORE_ROLES)):
        named |= {role: planned.names(role) for role in _SCORE_ROLES}
    request = replace(
        request,
        named=named,
        labels=request.labels or planned.labels,
        pos_label=planned.pos_label if request.pos_label is None else request.pos_label,
        policy=request.policy or policy,
    )
    return with_policy_columns(request, table.columns), policy


def is_blank_sheet(file: Path) -> bool:
    """Whether a file is an audit's sheet on which nobody has written a label."""
    try:
        table = load_table(file, Dialect(), [])
    except InputError:
        return False
    cells = table.frame.get(TRUTH)
    return is_audit(table.columns) and cells is not None and all(map(_is_empty, cells))
