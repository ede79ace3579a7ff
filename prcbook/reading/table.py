"""A table as it came out of a file or frame, before any column has a meaning."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from prcbook._utils.errors import InputError
from prcbook.core.data.labels import clean
from prcbook.core.data.origin import Origin
from prcbook.core.data.spelling import spell

PERCENT_HEADING = re.compile(r"\s?(?:\(\s?%\s?\)|\[\s?%\s?\]|\s%)$")


@dataclass(frozen=True)
class Table:
    """Columns under distinct text names, and where each row came from.

    In a `spelled` table (CSV, Excel, JSON) a cell's type says little: "1" and 1 are the same label.

    For writing the table back: `arrow` and `records` are a Parquet, Arrow or JSON file's own
    content, `aside` holds rows of units and totals by line, and the last `inner_fields` columns
    are not the file's.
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
    original: pd.DataFrame | None = None
    arrow: pa.Table | None = None
    records: Sequence[dict[str, Any]] | None = None
    aside: pd.DataFrame | None = None
    inner_fields: int = 0
    headed: bool = False  # whether the first row of a grid was taken for its header
    kept: NDArray[np.intp] | None = None  # the rows' positions in the input, if some were ignored
    truth_from: Origin | None = None

    @property
    def columns(self) -> list[str]:
        return list(self.frame.columns)

    @cached_property
    def _headings(self) -> dict[str, str]:
        return dict(zip(self.frame.columns, self.header, strict=True))

    def written(self, column: str) -> str:
        """A column's heading, without the number that tells repeats apart or a % sign."""
        return PERCENT_HEADING.sub("", clean(self._headings[column]))

    def with_inner_fields(self, wanted: Iterable[str]) -> "Table":
        """With a column for each name, such as output.score, that leads into nested objects."""
        added = {}
        for name in wanted:
            outer, *path = name.split(".")
            if path and name not in self.frame and outer in self.frame:
                cells = self.frame[outer].tolist()
                for step in path:
                    cells = [cell.get(step) if isinstance(cell, dict) else None for cell in cells]
                if any(cell is not None for cell in cells):
                    added[name] = pd.Series(cells, self.frame.index, dtype=object)
        if not added:
            return self
        frame, header = self.frame.assign(**added), (*self.header, *added)
        return replace(self, frame=frame, header=header, inner_fields=len(added))

    @property
    def origin(self) -> Origin:
        line_of = None if self.lines is None else partial(_line_of, self.lines)
        origin = Origin(self.name, self.path, self.sha256, line_of=line_of, unit=self.unit)
        return replace(origin, kept=self.kept, truth_from=self.truth_from)

    def where(self, row: int) -> str:
        """A row's place as the user would look it up."""
        return self.origin.where(row)

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        """Start messages with the file's name, since one command can read several."""
        try:
            yield
        except InputError as error:
            if self.name is not None:
                error.args = (f"{self.name}: {error}",)
            raise


def _line_of(lines: NDArray[np.int64], row: int) -> int:
    return int(lines[row])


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
    for at, name in enumerate(names):
        seen[name] += 1
        if seen[name] > 1:
            names[at] = f"{name} #{seen[name]}"
            while names[at] in uses:
                names[at] += "#"
    named = frame.copy(deep=False)
    named.columns = pd.Index(names, dtype=object)
    return Table(named, written, spelled, lines, unit, sep, notes=tuple(notes))


def _spell_name(name: object) -> str:
    if isinstance(name, tuple):  # a level of a pandas MultiIndex each
        return "_".join(filter(None, map(spell, name)))
    return spell(name)
