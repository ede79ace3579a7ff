"""What the caller of `read` asked for, and finding the columns that they named."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

import numpy as np

from prcbook._utils.errors import InputError, listing, quote
from prcbook.core.data.column_roles import ROLES
from prcbook.core.data.labels import clean
from prcbook.core.data.spelling import fold, spell, words
from prcbook.core.policy.policies import Policy
from prcbook.reading.objects import as_label_list
from prcbook.reading.options import LabelOptions


@dataclass(frozen=True)
class Request(LabelOptions):
    """The options, and for each role the column names as they were typed.

    A role that is not `named` is worked out, unless it is `declined`: then no column plays it,
    whatever the columns are called. A `policy` that will be applied settles what was left open.
    """

    named: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    declined: tuple[str, ...] = ()
    policy: Policy | None = None

    @classmethod
    def of(cls, *, labels: Any = None, **options: Any) -> "Request":
        """From the keyword arguments of `read`."""
        given = {role: options.pop(role, None) for role in ROLES}
        declined = tuple(x for x in ROLES if given[x] is False and ROLES[x].declining)
        named = {role: _names(given[role], role) for role in ROLES if role not in declined}
        for role, names in named.items():
            if len(names) > 1 and not ROLES[role].is_group:
                raise InputError(f"`{role}=` takes the name of one column, not a list of values.")
        listed = tuple(as_label_list(labels) or ()) or None
        return cls(named=named, declined=declined, labels=listed, **options)

    def names(self, role: str) -> tuple[str, ...]:
        return self.named.get(role, ())

    @property
    def wanted(self) -> list[str]:
        return [name for role in ROLES for name in self.names(role)]

    @property
    def given(self) -> dict[str, Any]:
        roles: dict[str, Any] = {}
        for role in ROLES:
            if names := self.names(role):
                roles[role] = names[0] if len(names) == 1 else list(names)
        return roles | dict.fromkeys(self.declined, False) | super().given


def _names(value: Any, role: str) -> tuple[str, ...]:
    if value is None:
        return ()
    names = list(value) if np.iterable(value) and not isinstance(value, str) else [value]
    if not all(isinstance(name, str | int | np.integer) for name in names):
        raise InputError(f"`{role}=` takes column names here. For arrays, use pb.evaluate().")
    return tuple(map(spell, names))


def find_columns(typed: str, columns: list[str], role: str) -> list[str]:
    """The columns that a name, a pattern such as prob_*, or names joined by commas stand for.

    >>> find_columns("Prob_*", ["id", "prob_a", "prob_b"], "score")
    ['prob_a', 'prob_b']
    """
    for spelling in (clean, fold, words):
        wanted = spelling(typed)
        found = [name for name in columns if wanted and spelling(name) == wanted]
        if found and (spelling is not words or not set(typed) & set("*,")):
            if len(found) > 1:
                raise InputError(
                    f"`{role}=` {quote(typed)} could be {listing(found)}. Spell it exactly."
                )
            return found
    if "," in typed:
        parts = [part for part in typed.split(",") if part.strip()]
        if parts:
            return [name for part in parts for name in find_columns(part, columns, role)]
    pattern = fold(typed).replace("[", "[[]")
    if "*" in typed and (found := [name for name in columns if fnmatchcase(fold(name), pattern)]):
        return found
    raise InputError(
        f"There is no column {quote(typed)} for `{role}=`. The columns are {listing(columns, 20)}.",
        argument=role,
    )
