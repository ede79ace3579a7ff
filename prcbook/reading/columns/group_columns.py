"""Finding the column that says which rows belong to one item or one person."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from prcbook._utils.errors import quote
from prcbook.core.data import names
from prcbook.core.data.labels import Coded, tidy

_PEOPLE = "customer cust client patient subject participant person user member account household"
_MORE_PEOPLE = "speaker author student employee donor visitor applicant borrower respondent"
_ITEMS = "item sample example instance record case row image doc document question query video"
_MORE_ITEMS = "session visit encounter admission order transaction claim ticket conversation file"
_STEMS = "|".join(" ".join([_PEOPLE, _MORE_PEOPLE, _ITEMS, _MORE_ITEMS]).split())
_ID = re.compile(
    rf"(?:{_STEMS})?(?:u?u|gu)?id|(?:{_STEMS})(?:no|nr|nbr|num|number|key)|id(?:{_STEMS})|mrn"
)
# Such a column may as well hold a kind, as in customer = "new" or subject = "algebra".
_BARE = {*_PEOPLE.split(), *_MORE_PEOPLE.split(), "item", "username", "filename"}
_FEWEST_NAMES = 10
_PEEK = 1000


def may_name_groups(name: str) -> bool:
    """Whether a column's name is that of an item or a person.

    >>> [may_name_groups(name) for name in ("Customer ID", "patient", "region_id")]
    [True, True, False]
    """
    return names.key(name) in _BARE or bool(_ID.fullmatch(names.key(name)))


def are_ids(name: str, cells: Iterable[Any], distinct: int) -> bool:
    """Whether a column so named holds ids, going by some cells and the number of its values."""
    key = names.key(name)
    if key not in _BARE:
        return distinct > 1
    filled = [str(cell) for cell in cells if tidy(cell) is not None]
    if key != "subject" and distinct >= _FEWEST_NAMES:
        return True
    # Subjects are often topics or the titles of emails.
    return distinct > 2 and all(re.fullmatch(r"\S*\d\S*|[A-Za-z]+ \d+", cell) for cell in filled)


def find_groups(frame: Any, written: Mapping[Any, str]) -> Any:
    """Of the columns in `written` that repeat an id, the one with the fewest ids, or None."""
    found = {}
    for column, name in written.items():
        if not may_name_groups(name) or (cells := frame[column]).ndim != 1:
            continue
        if any(np.ndim(cell) or isinstance(cell, set | dict) for cell in cells.iloc[:5]):
            continue
        sizes = cells.value_counts(sort=False)
        repeats = sizes.index[sizes > 1][:_PEEK]
        if any(tidy(cell) is not None for cell in repeats):
            distinct = int(np.count_nonzero(sizes))
            if are_ids(name, cells.iloc[:_PEEK], distinct):
                found[column] = distinct
    return min(found, key=found.__getitem__, default=None)


def groups_note(name: str) -> str:
    """What to say of groups that no option asked for."""
    return (
        f"Values of {quote(name)} repeat, so intervals, tests and guarantees take the rows of each "
        "as one group. If the rows are independent, give `groups=False`."
    )


def with_own_groups(ids: Coded) -> tuple[Coded, list[str]]:
    """Each row without an id as a group of its own, and a note if there are any."""
    missing = np.flatnonzero(ids.codes < 0)
    if not len(missing):
        return ids, []
    codes = ids.codes.astype(np.int64)
    codes[missing] = len(ids.values) + np.arange(len(missing))
    values = [*ids.values, *(f"(no id, row {row})" for row in missing)]
    return Coded(codes, values), [
        f"Rows with no id ({len(missing):,}) are each a group of their own."
    ]
