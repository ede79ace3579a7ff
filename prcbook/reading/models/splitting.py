"""One table that holds several models, as a table and the reading options for each."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from prcbook._utils.errors import InputError, listing, quote
from prcbook._utils.formatting import counted
from prcbook.core.data import names
from prcbook.reading.columns.profile import ColumnProfile
from prcbook.reading.request import find_columns
from prcbook.reading.table import Table
from prcbook.reading.values.series import id_texts

MOST_MODELS = 50


def by_rows(table: Table, typed: str) -> dict[str, Table]:
    """A table for each value of the column that names the model, in order of appearance."""
    column, *more = find_columns(typed, table.columns, "models_in")
    if more:
        raise InputError(f"`models_in=` takes one column, not {listing([column, *more])}.")
    cells = table.frame[column]
    # Versions 1 and 1.0 stay two models.
    texts = cells.astype("string").fillna("").str.strip() if table.spelled else id_texts(cells)
    if (blank := (texts == "").to_numpy(bool)).any():
        raise InputError(
            f"Column {quote(column)} names no model in {counted(blank.sum(), 'row')}, first at "
            f"{table.where(int(blank.argmax()))}. Fill it in."
        )
    codes, found = texts.factorize()
    if len(found) > MOST_MODELS:
        raise InputError(
            f"Column {quote(column)} has {len(found):,} values, and at most {MOST_MODELS} models "
            "can be compared. Give the column that names the model as `models_in=`."
        )
    return {name: _some_rows(table, np.flatnonzero(codes == at)) for at, name in enumerate(found)}


def _some_rows(table: Table, rows: Any) -> Table:
    lines = rows + 1 if table.lines is None else table.lines[rows]
    # Without its path, a report's notebook does not take the whole file for this model.
    frame = table.frame.iloc[rows].reset_index(drop=True)
    return replace(table, frame=frame, lines=lines, path=None)


def columns_of(table: Table, typed: Sequence[str]) -> dict[str, list[str]]:
    """Each model's columns. One that is given as a pattern, such as xgb_*, goes by its stem."""
    found: dict[str, list[str]] = {}
    for text in typed:
        columns = find_columns(text, table.columns, "models")
        name = (text.replace("*", "").strip("_.- ") or text) if "*" in text else columns[0]
        if shared := [x for x in columns if any(x in own for own in found.values())]:
            raise InputError(f"`models=` has {quote(shared[0])} twice. Give each model its own.")
        found[text if name in found else name] = columns
    return found


def other_outputs(profile: ColumnProfile) -> list[str]:
    """Columns that the reader would take for scores or predictions, though of no known model."""
    return [
        name
        for name in profile.table.columns
        if profile.keys[name] in names.PRED | names.CONFIDENCE | names.PRED_AT_A_PINCH
        or (names.kind_of(name) == "score" and (profile.is_numeric(name) or profile.lists(name)))
    ]


def without(table: Table, columns: Sequence[str]) -> Table:
    kept = [at for at, name in enumerate(table.columns) if name not in columns]
    header = tuple(table.header[at] for at in kept)
    return replace(table, frame=table.frame.iloc[:, kept], header=header, path=None)


def likely_roles(profile: ColumnProfile, columns: Sequence[str]) -> list[str]:
    """Whether a model's columns are "score" or "pred", in the order to try them."""
    if any(
        profile.is_fractional(x) or profile.has_score_vectors(x) or profile.has_scored_labels(x)
        for x in columns
    ):
        return ["score"]
    # Many whole numbers are a rating if the truth has two classes, and classes if it has more.
    is_rating = all(profile.is_numeric(x) and len(profile.labels(x)) > 3 for x in columns)
    return ["score", "pred"] if is_rating else ["pred"]
