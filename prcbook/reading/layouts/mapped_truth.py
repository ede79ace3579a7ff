"""Labels as a mapping from each class to 0 or 1, as spaCy's text categories are."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from prcbook._utils.errors import quote
from prcbook.core.data import names
from prcbook.core.data.spelling import spell
from prcbook.reading.columns.profile import ColumnProfile
from prcbook.reading.layouts.reshaping import lone_column, naming, reshaped
from prcbook.reading.limits import check_shape
from prcbook.reading.request import Request
from prcbook.reading.table import Table
from prcbook.reading.values.lists import parse_list
from prcbook.reading.values.vectors import is_scored_label

_MARKS = {"0", "1", "0.0", "1.0", "true", "false", "none", "nan"}


def with_indicator_columns(table: Table, request: Request) -> tuple[Table, Request]:
    """A column for each key of the true and the predicted mappings. An absent key is a gap."""
    for role, known in (("truth", names.TRUTH), ("pred", names.PRED)):
        profile = ColumnProfile(table)
        name = lone_column(profile, request, role, known)
        if name is None or not _hold_marks(profile.lists(name)):
            continue
        cells = [parse_list(x) if isinstance(x, str) else x for x in table.frame[name].tolist()]
        rows = [cell if isinstance(cell, Mapping) else {} for cell in cells]
        keys = sorted({key for row in rows for key in row}, key=spell)
        check_shape(len(rows), len(keys))
        columns = {
            f"{role}_{spell(key)}": pd.Series([row.get(key) for row in rows], dtype=object)
            for key in keys
        }
        note = f"{quote(name)} maps each class to 0 or 1, and was read as a column for each."
        table = reshaped(table, np.arange(len(rows)), columns, note, [name])
        request = naming(request, **{role: columns})
    return table, request


def _hold_marks(cells: list[object]) -> bool:
    mappings = [x for x in cells if isinstance(x, Mapping) and not is_scored_label(x)]
    values = [value for cell in mappings for value in cell.values()]
    are_marks = all(str(x).casefold() in _MARKS for x in values)
    return len(mappings) == len(cells) and len({k for x in mappings for k in x}) > 1 and are_marks
