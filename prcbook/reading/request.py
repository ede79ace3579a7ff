"""What the caller of `read` asked for, and finding the columns that they named."""

from dataclasses import dataclass, fields
from fnmatch import fnmatchcase
from typing import Any, Literal

import numpy as np

from prcbook._utils.errors import InputError, listing, quote
from prcbook.core.data.labels import clean
from prcbook.core.data.spelling import fold, spell, words
from prcbook.core.policy.policies import Policy
from prcbook.reading.arrays import as_label_list

ROLES = ("truth", "score", "pred", "top_score", "sample_weight", "counts")


@dataclass(frozen=True)
class Request:
    """Column names as they were typed. An empty tuple or None means "work it out".

    A `sample_weight` of False says that there are no weights, whatever the columns are called.
    A `policy` that will be applied settles what the caller left open.
    """

    truth: tuple[str, ...] = ()
    score: tuple[str, ...] = ()
    pred: tuple[str, ...] = ()
    top_score: str | None = None
    sample_weight: str | Literal[False] | None = None
    counts: str | None = None
    labels: tuple[Any, ...] | None = None
    pos_label: Any = None
    drop_missing: bool = False
    policy: Policy | None = None

    @classmethod
    def of(
        cls, *, labels: Any = None, pos_label: Any = None, drop_missing: bool = False, **roles: Any
    ) -> "Request":
        """From the keyword arguments of `read`."""
        if unweighted := roles.get("sample_weight") is False:
            del roles["sample_weight"]
        named: dict[str, Any] = {role: _names(value, role) for role, value in roles.items()}
        for role in named.keys() - {"truth", "score", "pred"}:
            if len(named[role]) > 1:
                raise InputError(f"`{role}=` takes the name of one column, not a list of values.")
            named[role] = named[role][0] if named[role] else None
        if unweighted:
            named["sample_weight"] = False
        listed = as_label_list(labels)
        return cls(
            labels=tuple(listed) if listed else None,
            pos_label=pos_label,
            drop_missing=bool(drop_missing),
            **named,
        )

    def names(self, role: str) -> tuple[str, ...]:
        value = getattr(self, role)
        return (value,) if isinstance(value, str) else value or ()

    @property
    def wanted(self) -> list[str]:
        return [name for role in ROLES for name in self.names(role)]

    @property
    def options(self) -> dict[str, object]:
        """The arguments that were given, in a form that `read` takes again."""
        given: dict[str, object] = {}
        for part in fields(self):
            value = getattr(self, part.name)
            if isinstance(value, tuple):
                if value:
                    lone = len(value) == 1 and part.name != "labels"
                    given[part.name] = value[0] if lone else list(value)
            elif value is not part.default and part.name != "policy":
                given[part.name] = value.item() if isinstance(value, np.generic) else value
        return given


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
        f"There is no column {quote(typed)} for `{role}=`. The columns are {listing(columns, 20)}."
    )
