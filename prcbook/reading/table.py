"""A table as it came out of a file or frame, before any column has a meaning."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from prcbook.core.errors import InputError
from prcbook.core.labels import clean
from prcbook.reading.text import spell


@dataclass(frozen=True)
class Dialect:
    """What the user said about a file's spelling; None means "work it out"."""

    sheet: str | int | None = None
    sep: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    label_sep: str | None = None

    def __post_init__(self) -> None:
        if self.sep in ("\\t", "tab"):
            object.__setattr__(self, "sep", "\t")
        if self.sep is not None and not (
            isinstance(self.sep, str) and len(self.sep) == 1 and self.sep not in '"\r\n\0'
        ):
            raise InputError(f"`sep=` must be one character, or 'tab'; got {self.sep!r}.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"`decimal=` must be '.' or ','; got {self.decimal!r}.")
        for name in ("encoding", "label_sep"):
            if not isinstance(getattr(self, name), str | None):
                raise InputError(f"`{name}=` must be text; got {getattr(self, name)!r}.")


@dataclass(frozen=True)
class Table:
    """Columns under distinct text names, and where each row came from.

    In a `spelled` table (CSV, Excel, JSON) a cell's type says little: "1" and 1 are the same label.
    """

    frame: pd.DataFrame
    header: tuple[str, ...]
    spelled: bool = False
    lines: NDArray[np.int64] | None = None
    unit: str = "row"
    sep: str | None = None
    classes: tuple[object, ...] | None = None
    notes: tuple[str, ...] = ()
    name: str | None = None
    path: str | None = None
    sha256: str | None = None
    repeated: frozenset[str] = field(default_factory=frozenset)

    @property
    def columns(self) -> list[str]:
        return list(self.frame.columns)

    def where(self, row: int) -> str:
        """A row's place as the user would look it up."""
        return f"{self.unit} {row if self.lines is None else self.lines[row]}"


def make_table(
    frame: pd.DataFrame,
    header: Sequence[object] | None = None,
    *,
    spelled: bool = False,
    lines: NDArray[np.int64] | None = None,
    unit: str = "row",
    sep: str | None = None,
    notes: Sequence[str] = (),
) -> Table:
    """A Table whose columns have clean, distinct names. The frame is not copied or changed."""
    written = tuple(_spell_name(name) for name in (frame.columns if header is None else header))
    names = [clean(name) or f"column {at}" for at, name in enumerate(written, 1)]
    uses = Counter(names)
    seen: Counter[str] = Counter()
    repeated = set()
    for at, name in enumerate(names):
        seen[name] += 1
        if seen[name] > 1:
            names[at] = f"{name} #{seen[name]}"
            while names[at] in uses:
                names[at] += "#"
        if uses[name] > 1:
            repeated.add(names[at])
    named = frame.copy(deep=False)
    named.columns = pd.Index(names, dtype=object)
    return Table(
        named, written, spelled, lines, unit, sep, notes=tuple(notes), repeated=frozenset(repeated)
    )


def _spell_name(name: object) -> str:
    if isinstance(name, tuple):  # a level of a pandas MultiIndex each
        return "_".join(filter(None, map(spell, name)))
    return spell(name)
