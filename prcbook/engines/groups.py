"""Finding whether ids repeat in a table on an engine, without counting all of its distinct ids."""

import narwhals as nw

from prcbook._utils.errors import quote
from prcbook.engines.opening import LazyTable
from prcbook.engines.validation import TableValidation
from prcbook.reading.columns.group_columns import find_groups, may_name_groups
from prcbook.reading.frames import from_arrow

_SOUGHT_IDS, _MOST_ROWS = 500, 50_000
_TEXT = (nw.String, nw.Categorical, nw.Enum)


def repeating_ids(table: LazyTable, validation: TableValidation) -> str | None:
    """The column of groups: one that repeats in the sample, or repeats the sample's ids later."""
    sample, numbers = validation.numbers.profile.table, validation.numbers
    used = {name for names in validation.roles.by_role.values() for name in names}
    written = {name: sample.written(name) for name in sample.columns if name not in used}
    found: str | None = find_groups(sample.frame, written)
    if found or validation.rows <= len(sample.frame):
        return found
    for name in written:
        kind, column = numbers.kind(name), numbers.inner(name)
        if not may_name_groups(written[name]) or not (kind.is_numeric() or kind in _TEXT):
            continue
        cells = sample.frame[name].dropna()
        sought = cells.iloc[:: max(len(cells) // _SOUGHT_IDS, 1)].tolist()
        if not sought:
            continue
        ids = nw.col(column) if kind.is_numeric() else nw.col(column).cast(nw.String)
        sought = list(map(int, sought)) if kind.is_integer() else sought
        query = table.frame.select(ids).filter(nw.col(column).is_in(sought))
        rows = table.engine.collect(query.head(_MOST_ROWS), "Sampling")
        if len(rows) and find_groups(from_arrow(rows).frame, {column: written[name]}):
            return name
    return None


def groups_note(name: str) -> str:
    """What to say where groups were found but their rows cannot be."""
    return (
        f"Values of {quote(name)} repeat, so the rows are not independent, and intervals, tests "
        "and guarantees need them in memory. Load the table as a pandas DataFrame or, if the rows "
        "are independent, give `groups=False`."
    )
