"""Weka's distribution: a column for each class under one heading, with a star on the answer."""

import re
from dataclasses import replace

import numpy as np

from prcbook._utils.errors import quote
from prcbook.core.data import names
from prcbook.core.data.spelling import fold
from prcbook.reading.columns.profile import ColumnProfile
from prcbook.reading.layouts.reshaping import naming, reshaped
from prcbook.reading.request import Request
from prcbook.reading.table import Table

_HEADING = "distribution"
_NUMBERED_CLASS = re.compile(r"([1-9]\d*):.+")


def without_stars(table: Table, request: Request) -> tuple[Table, Request]:
    """The distribution as a score column for each class. Other tables stay as they are."""
    headings = list(map(fold, table.columns))
    if _HEADING not in headings or {*map(fold, request.names("score"))} - {_HEADING}:
        return table, request
    start = headings.index(_HEADING)
    headed = [at for at, text in enumerate(table.header) if at > start and text.strip()]
    group = table.columns[start : min(headed, default=None)]
    cells = [table.frame[name].astype(str).str.strip() for name in group]
    stars = np.sum([column.str.startswith("*").to_numpy(bool) for column in cells], axis=0)
    if not stars.any():
        return table, request
    profile = ColumnProfile(table)
    sides = profile.named(names.TRUTH | names.PRED, table.columns)
    found = (_NUMBERED_CLASS.fullmatch(str(x)) for name in sides for x in profile.labels(name))
    classes = {int(match[1]): match[0] for match in found if match}
    if not classes or max(classes) > len(group):
        note = (
            f"{quote(group[0])} was not used. It needs a column after it for each further class, "
            "and classes that are numbered as in 1:no."
        )
        return replace(table, notes=(*table.notes, note)), request
    scores = {
        f"prob_{classes.get(at, f'{at}:?')}": column.str.removeprefix("*").to_numpy()
        for at, column in enumerate(cells, 1)
    }
    note = f"{quote(group[0])} and the columns after it were read as a score for each class."
    table = reshaped(table, np.arange(len(table.frame)), scores, note, group)
    return table, naming(request, score=scores)
