"""An engine's columns as labels and numbers, whatever type they were stored in."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import narwhals as nw
import numpy as np
from narwhals.dtypes import DType

from prcbook._utils.errors import InputError, listing, quote
from prcbook.core.data.column_roles import ROLES
from prcbook.core.data.labels import Coded, factorize
from prcbook.engines.opening import Frame, LazyTable
from prcbook.engines.spellings import from_text, with_numbers, with_percent_headings
from prcbook.reading.columns.profile import ColumnProfile
from prcbook.reading.columns.roles import Roles
from prcbook.reading.values.classes import as_text, find_gaps, typed
from prcbook.reading.values.vectors import unpack

_TEXT = (nw.String, nw.Categorical, nw.Enum)


def plain_label(column: str, kind: DType) -> nw.Expr:
    """A column in a type that every engine can group by and compare with a Python value."""
    if kind.is_float():
        return nw.col(column).cast(nw.Float64).fill_nan(None)
    if kind.is_integer() or kind.is_boolean() or kind == nw.Binary:
        return nw.col(column)
    if kind == nw.Duration:
        return nw.col(column).dt.total_microseconds()
    return nw.col(column).cast(nw.Float64 if kind.is_decimal() else nw.String)


def as_classes(
    sides: Sequence[Sequence[Any]], spelled: bool, declared: Sequence[Any] = (), lone: bool = False
) -> list[Coded]:
    """The tidy label of each side's stored values. In a file, "1" is a number if all labels are."""
    coded = [factorize(Coded(np.arange(len(raw)), raw), "") for raw in sides]
    if not spelled:
        return coded
    texts = [as_text(side) for side in coded]
    gaps, _ = find_gaps([side.values for side in texts], declared, lone)
    classes = typed(dict.fromkeys(x for side in texts for x in side.values if x not in gaps))
    return [factorize(Coded(x.codes, [classes.get(text) for text in x.values]), "") for x in texts]


@dataclass
class NumberColumns:
    """Adds the float64 columns s0, s1 and so on, top, importance and items, null where missing.

    `sources` has the user's name for each. A vector of the wrong length sets the column "ragged".
    """

    table: LazyTable
    profile: ColumnProfile
    frame: Frame
    sources: dict[str, str] = field(default_factory=dict)
    scores: list[str] = field(default_factory=list)
    score_classes: Sequence[Any] | None = None
    dtype: type = np.float64
    notes: list[str] = field(default_factory=list)
    _vectors: set[str] = field(default_factory=set)

    def add(self, roles: Roles) -> None:
        self.frame = self.frame.with_columns(ragged=nw.lit(False))
        self.score_classes = roles.score_classes
        if roles.score_is_vector:
            self._vectors.add(roles.score[0])
            found = self._vector(roles.score[0])
        else:
            found = [(name, nw.col(self.inner(name)), self.kind(name)) for name in roles.score]
        self.scores = [f"s{at}" for at in range(len(found))]
        columns = dict(zip(self.scores, found, strict=True))
        for role, (name, *_) in roles.by_role.items():
            if column := ROLES[role].on_engine:
                columns[column] = (name, nw.col(self.inner(name)), self.kind(name))
        kinds = [columns[column][2] for column in (*self.scores, "top") if column in columns]
        if kinds and all(kind == nw.Float32 for kind in kinds):
            self.dtype = np.float32
        self.sources = {column: source[0] for column, source in columns.items()}
        if columns:
            numbers = {column: self._number(*source) for column, source in columns.items()}
            self.frame = self.frame.with_columns(**numbers)
        single = {x: name for x, name in self.sources.items() if name not in self._vectors}
        if texts := {x: name for x, name in single.items() if columns[x][2] in _TEXT}:
            self.frame = with_numbers(self.table, self.frame, texts)
        self.frame, percent = with_percent_headings(self.table, self.frame, single)
        if percent:
            self.notes.append(f"Read {listing(percent)} as percentages.")
            if any(self.sources.get(column) in percent for column in (*self.scores, "top")):
                self.dtype = np.float64

    def inner(self, name: str) -> str:
        return f"c{self.profile.table.columns.index(name)}"

    def kind(self, name: str) -> DType:
        return self.table.schema[self.inner(name)]

    def is_text(self, name: str) -> bool:
        return self.kind(name) in _TEXT

    def _number(self, name: str, value: nw.Expr, kind: DType) -> nw.Expr:
        """A column as numbers, unless it is text, whose spelling is settled for all at once."""
        if kind.is_float():
            return value.cast(nw.Float64).fill_nan(None)
        if kind.is_numeric() or kind.is_boolean():
            return value.cast(nw.Float64)
        if kind not in _TEXT:
            raise InputError(
                f"Column {quote(name)} must hold numbers, not {kind}. Convert it first."
            )
        return from_text(value) if name in self._vectors else value

    def _vector(self, name: str) -> list[tuple[str, nw.Expr, DType]]:
        value, kind = nw.col(self.inner(name)), self.kind(name)
        if isinstance(kind, nw.Struct):
            fields: dict[str, Any] = {part.name: part.dtype for part in kind.fields}
            if not {"type", "values"} <= fields.keys():
                keys = sorted(fields, key=lambda key: (len(key) * key.isdigit(), key))
                self.score_classes = keys
                return [(name, value.struct.field(key), fields[key]) for key in keys]
            value, kind = value.struct.field("values"), fields["values"]
        if kind == nw.String:
            value, kind = value.str.strip_chars("[] ").str.split(","), nw.List(nw.String())
        cells = self.profile.lists(name)
        inner: Any = getattr(kind, "inner", None)
        if (
            inner is None
            or inner.is_nested()
            or (kind == nw.List(nw.String) and not _are_flat(cells))
        ):
            raise InputError(
                f"Column {quote(name)} must hold a plain list of numbers in each row to be read on "
                f"{self.table.engine.name}. Give each class's score a column of its own."
            )
        lists = value.cast(nw.List(inner)) if isinstance(kind, nw.Array) else value
        width = Counter(len(unpack(cell) or ()) for cell in cells).most_common(1)[0][0]
        size = nw.col("vector").list.len()
        self.frame = (
            self.frame.with_columns(vector=lists)
            .with_columns(ragged=((size != width) & (size > 0)).fill_null(False))
            .with_columns(vector=nw.when(size == width).then(nw.col("vector")))
        )
        return [(name, nw.col("vector").list.get(at), inner) for at in range(width)]


def _are_flat(cells: Sequence[Any]) -> bool:
    return all(
        isinstance(x, list) and not any(isinstance(y, list | dict) for y in x) for x in cells
    )
