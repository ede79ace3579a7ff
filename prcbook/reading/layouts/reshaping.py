"""Building a table of another shape that still points to the lines of the original."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from prcbook._utils.types import Array
from prcbook.reading.columns.profile import ColumnProfile
from prcbook.reading.own_table import typed_cells, users_table
from prcbook.reading.request import Request, find_columns
from prcbook.reading.table import Table


def reshaped(
    table: Table, rows: Array, columns: Mapping[str, Any], note: str, without: Collection[str] = ()
) -> Table:
    """Some `rows` of a table, which may repeat, with `columns` added or replaced."""
    gone = {*without, *columns}
    stay = [at for at, name in enumerate(table.columns) if name not in gone]
    kept, added = table.frame.iloc[rows, stay].reset_index(drop=True), pd.DataFrame(columns)
    own = None if table.original is None else table.original.iloc[rows, stay].reset_index(drop=True)
    own = users_table(replace(table, frame=kept, original=own))
    typed = {name: x if x.dtype.kind in "iuf" else typed_cells(x) for name, x in added.items()}
    # A table without lines counts its rows from 0, and so do positions.
    lines, unit = (rows, "position") if table.lines is None else (table.lines[rows], table.unit)
    return replace(
        table,
        frame=pd.concat([kept, added], axis=1),
        header=(*(table.header[at] for at in stay), *columns),
        original=pd.concat([own, pd.DataFrame(typed)], axis=1),
        lines=np.asarray(lines, np.int64),
        unit=unit,
        notes=(*table.notes, note),
        arrow=None,
        records=None,
        aside=None,
        inner_fields=0,
    )


def lone_column(
    profile: ColumnProfile, request: Request, role: str, known: frozenset[str]
) -> str | None:
    """The one column that was named for a role, or else that has a `known` name."""
    columns = profile.table.columns
    found = [x for name in request.names(role) for x in find_columns(name, columns, role)]
    found = found or profile.named(known, columns)
    return found[0] if len(found) == 1 else None


def naming(request: Request, **roles: Collection[str]) -> Request:
    """The request with these columns in these roles."""
    named = {role: tuple(columns) for role, columns in roles.items()}
    return replace(request, named={**request.named, **named})
