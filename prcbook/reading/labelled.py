"""The user's table with a policy's answers beside it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from prcbook._utils.types import Array, Label
from prcbook.reading import stored, writing
from prcbook.reading.frames import from_arrow
from prcbook.reading.own_table import typed_cells
from prcbook.reading.table import Table
from prcbook.reading.values.numbers import plain_floats


@dataclass(frozen=True)
class Labelled:
    """A table's `rows` and the policy's `answers` for them, a column each; None is no answer.

    `scored` names the columns that the policy read as numbers. `classes` are the possible
    answers, which set the new columns' type.
    """

    table: Table
    rows: Array
    answers: dict[str, Array]
    notes: list[str]
    scored: Collection[str] = ()
    classes: Sequence[Label] = ()

    @property
    def unanswered(self) -> Array:
        """A mask of the rows that go to review."""
        return np.asarray(np.any([pd.isna(column) for column in self.answers.values()], axis=0))

    def content(self, path: Path, only_unanswered: bool = False) -> bytes:
        """The table with the answers as its last columns, in the format of this file name."""
        table, suffix = self.table, writing.format_of(path)
        chosen = self._chosen(only_unanswered)
        if table.arrow is not None and suffix in writing.COLUMNAR:
            return writing.arrow_bytes(self.as_arrow(only_unanswered), path)
        if table.records is not None and suffix in writing.JSON:
            records = (
                table.records[self.rows[at]] | {name: x[at] for name, x in self.answers.items()}
                for at in chosen.tolist()
            )
            return writing.records_bytes(records, path)
        frame, places = self._as_frame(as_text=suffix in writing.SEPARATORS)
        rows = places[chosen]
        if not only_unanswered:
            rows = np.union1d(rows, np.flatnonzero(~self._are_items(suffix in writing.SEPARATORS)))
        if suffix in writing.COLUMNAR:  # typed before rows are chosen, so the queue is typed alike
            return writing.arrow_bytes(writing.to_arrow(frame).take(rows), path)
        # Semicolons go with decimal commas, which are copied as they were written.
        return writing.table_bytes(frame.iloc[rows], path, ";" if table.sep == ";" else None)

    def _chosen(self, only_unanswered: bool) -> Array:
        return np.flatnonzero(self.unanswered) if only_unanswered else np.arange(len(self.rows))

    def as_arrow(self, only_unanswered: bool = False) -> pa.Table:
        """A table that was read from Arrow, in its own types, with the answers."""
        source, chosen = self.table.arrow, self._chosen(only_unanswered)
        assert source is not None
        if len(chosen) < len(source):
            source = stored.take(stored.with_index_column(source), self.rows[chosen])
        added = {
            name: writing.arrow_column([*x.tolist(), *self.classes])
            for name, x in self.answers.items()
        }
        return stored.with_columns(source, {name: x.take(chosen) for name, x in added.items()})

    def _aside(self, as_text: bool) -> pd.DataFrame | None:
        """Rows of units and totals. Units would turn each column of a typed format into text."""
        aside, lines = self.table.aside, self.table.lines
        if aside is None or lines is None:
            return None
        return aside if as_text else aside[aside.index > lines[0]]

    def _are_items(self, as_text: bool) -> Array:
        """For each row that is written, whether it is an item."""
        aside, lines = self._aside(as_text), self.table.lines
        if aside is None or lines is None:
            return np.ones(len(self.table.frame), dtype=bool)
        return np.argsort(np.r_[lines, aside.index]) < len(lines)

    def _as_frame(self, as_text: bool) -> tuple[pd.DataFrame, Array]:
        """Every row of the file with the answers, and where each of `rows` stands among them."""
        table = self.table
        if table.arrow is not None:
            table = from_arrow(stored.with_index_column(table.arrow))
        width = len(table.header) - table.inner_fields
        frame, header = table.frame.iloc[:, :width], table.header[:width]
        if (aside := self._aside(as_text)) is not None:
            header = tuple(aside.columns) if as_text else header
            items = frame.set_axis(np.asarray(table.lines))
            frame = pd.concat([items, aside.set_axis(frame.columns, axis=1)]).sort_index()
        frame = frame.reset_index(drop=True)
        if table.sep is not None and not as_text:
            frame = pd.DataFrame({name: self._typed(cells) for name, cells in frame.items()})
        places = np.flatnonzero(self._are_items(as_text))[self.rows]
        added = np.full((len(frame), len(self.answers)), None, dtype=object)
        for at, cells in enumerate(self.answers.values()):
            added[places, at] = cells
        frame = pd.concat([frame, pd.DataFrame(added, None, [*self.answers], object)], axis=1)
        if as_text or len(set(header)) == len(header):
            frame.columns = pd.Index([*header, *self.answers], dtype=object)
        return frame, places

    def _typed(self, cells: "pd.Series[str]") -> "pd.Series[str] | pd.Series[float]":
        if cells.name in self.scored and self.table.sep != ";":
            text = pa.array(cells.mask(cells == ""), pa.large_string(), from_pandas=True)
            if (numbers := plain_floats(text)) is not None:
                return pd.Series(numbers)
        return typed_cells(cells, exact=True)
