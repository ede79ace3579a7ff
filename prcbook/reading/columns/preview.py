"""A first look at a table: its columns, an example of each, and the role that each got."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

from prcbook._utils.errors import ColumnPreview, InputError
from prcbook.core.data import names
from prcbook.core.data.column_roles import ROLES
from prcbook.core.data.labels import tidy
from prcbook.reading.columns.label_columns import find_truth
from prcbook.reading.columns.profile import ColumnProfile
from prcbook.reading.columns.roles import Roles, asked_roles, with_pred
from prcbook.reading.request import Request
from prcbook.reading.table import Table
from prcbook.reading.values.answers import free_text
from prcbook.reading.values.vectors import is_vector

_MOST_LINES = 16
_MOST_OF_A_ROLE = 4
_WIDEST = 32
_PEEK = 200


def preview(table: Table, roles: Mapping[str, Sequence[str]]) -> ColumnPreview:
    """In the table's order. A wide table keeps the columns that have a role or are named like one.

    >>> from prcbook.reading.frames import from_memory
    >>> preview(from_memory({"y": [None, "cat"], "to": ["a@b.org"] * 2}), {"truth": ["y"]})
    (('y', 'cat', 'truth'), ('to', '(free text)', ''))
    """
    columns = table.columns
    role_of = {name: ROLES[role].title.lower() for role in roles for name in roles[role]}
    shown, more = set(columns), dict[str, int]()
    if len(columns) > _MOST_LINES:
        shown = set()
        for role, own in roles.items():
            few = own if len(own) <= _MOST_OF_A_ROLE else own[: _MOST_OF_A_ROLE - 1]
            shown.update(few)
            more[ROLES[role].title.lower()] = len(own) - len(few)
        unused = sorted(
            (x for x in columns if x not in role_of), key=lambda x: not names.kind_of(x)
        )
        room = max(_MOST_LINES - len(shown) - sum(map(bool, more.values())) - 1, 2)
        shown.update(unused[:room])
        more[""] = len(unused[room:])
    head = table.frame.iloc[:_PEEK]
    lines = [(_short(x), _example(head[x]), role_of.get(x, "")) for x in columns if x in shown]
    return (*lines, *((f"and {count:,} more", "", role) for role, count in more.items() if count))


def _short(text: str) -> str:
    return text if len(text) <= _WIDEST else text[: _WIDEST - 1] + "…"


def _example(cells: Any) -> str:
    """Free text is never quoted: it may be private, and a command's output ends up in logs."""
    cell = next((x for x in cells.array if is_vector(x) or tidy(x) is not None), None)
    if cell is None:
        return "(empty)"
    text = str(cell.tolist() if is_vector(cell) and hasattr(cell, "tolist") else cell).strip()
    # Length alone does not make a list of scores, or a long id, free text.
    is_data = text.startswith(("[", "{", "(")) or " " not in text
    return "(free text)" if free_text([text[:60] if is_data else text], ()) else _short(text)


@dataclass
class Progress:
    """How far the reader has come with a table."""

    table: Table
    roles: Roles | None = None


@contextmanager
def previewed_in_errors(
    table: Table, request: Request, has_truth: bool = True
) -> Iterator[Progress]:
    """Give refusals a preview of the table, with the roles that were found until then."""
    progress = Progress(table)
    try:
        yield progress
    except InputError as error:
        if not error.columns:
            roles = progress.roles or _first_roles(progress.table, request, has_truth)
            error.columns = preview(progress.table, roles.by_role)
        raise


def _first_roles(table: Table, request: Request, has_truth: bool) -> Roles:
    roles, profile = Roles(), ColumnProfile(table)
    for role in request.named:
        with suppress(InputError):
            fitting = {x: request.named[x] for x in (*roles.by_role, role)}
            roles = asked_roles(table, replace(request, named=fitting))
    if has_truth and not request.names("truth"):
        with suppress(InputError):
            used = {name for own in roles.by_role.values() for name in own}
            free = [name for name in table.columns if name not in used]
            roles = replace(roles, truth=find_truth(profile, free, roles.pred))
    if not request.names("pred"):
        with suppress(InputError):
            roles = with_pred(profile, roles)
    return roles
