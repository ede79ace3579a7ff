"""A target's value for each class, such as its precision or its pool."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from prcbook._utils.errors import InputError, listing, quote

# `prcbook --help` reads the targets, and must not wait for NumPy.
if TYPE_CHECKING:
    from prcbook._utils.types import Label

OTHERS = "*"


class ByClass(Mapping["Label", Any]):
    """A read-only dict of the argument `name`. The key "*" stands for the classes not named.

    >>> ByClass({"cat": 0.99, "*": 0.9}, "precision", lambda x, _: x).in_order(["cat", "dog"])
    [0.99, 0.9]
    """

    def __init__(self, given: Any, name: str, check: Callable[[Any, str], Any]) -> None:
        from prcbook.core.data.labels import spelled_like

        if not hasattr(given, "items") or not len(given):
            raise InputError(f"`{name}=` is {quote(given)}. Give a dict with a key for each class.")
        self._name = name
        self._values = {spelled_like(key, ()): check(x, name) for key, x in given.items()}
        if len(self._values) != len(given):
            raise InputError(f"`{name}=` names a class twice. Name each once.")

    def __getitem__(self, label: Label) -> Any:
        return self._values[label]

    def __iter__(self) -> Iterator[Label]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __hash__(self) -> int:
        return hash(frozenset(self._values.items()))

    def __repr__(self) -> str:
        return repr(self._values)

    def in_order(self, labels: Sequence[Label]) -> list[Any]:
        """The value of each of these classes, matched by name."""
        own = self._named(labels)
        missing = [label for label in labels if label not in own]
        if missing and OTHERS not in self:
            raise InputError(
                f"`{self._name}=` has nothing for {listing(missing)}. Name each, or give "
                f"{quote(OTHERS)} for all the others."
            )
        return [own[label] if label in own else self[OTHERS] for label in labels]

    def check_names(self, labels: Sequence[Label], noun: str) -> None:
        """Refuse a name that is unknown where "*" would hide the slip, or that is repeated."""
        own, known = self._named(labels), set(labels)
        unknown = [label for label in own if label not in known]
        if unknown and OTHERS in self:
            raise InputError(
                f"`{self._name}=` names {listing(unknown)}, which is no {noun} here. Use "
                f"{listing(labels)}."
            )
        if len(own) != len(self) - (OTHERS in self):
            raise InputError(f"`{self._name}=` names a {noun} twice. Name each once.")

    def _named(self, labels: Sequence[Label]) -> dict[Label, Any]:
        from prcbook.core.data.labels import spelled_like

        return {spelled_like(key, labels): x for key, x in self.items() if key != OTHERS}
