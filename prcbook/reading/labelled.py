"""The user's table with a policy's answers beside it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from prcbook.core.types import Array
from prcbook.reading.own_table import users_table
from prcbook.reading.table import Table
from prcbook.reading.writing import format_of, table_bytes


@dataclass(frozen=True)
class Labelled:
    """A table's `rows` and the policy's `answers` for them, a column each; None is no answer."""

    table: Table
    rows: Array
    answers: dict[str, Array]
    notes: list[str]

    @property
    def unanswered(self) -> Array:
        """A mask of the rows that go to review."""
        return np.asarray(np.any([pd.isna(column) for column in self.answers.values()], axis=0))

    def content(self, path: Path, only_unanswered: bool = False) -> bytes:
        """The table with the answers as its last columns, in the format of this file name."""
        table, suffix = self.table, format_of(path)
        as_written = suffix in (".csv", ".tsv") or table.sep is None
        frame = (table.frame if as_written else users_table(table)).iloc[self.rows]
        added = {name: pd.Series(cells, dtype=object) for name, cells in self.answers.items()}
        frame = pd.concat([frame.reset_index(drop=True), pd.DataFrame(added)], axis=1)
        if suffix in (".csv", ".tsv") or len(set(table.header)) == len(table.header):
            frame.columns = pd.Index([*table.header, *added], dtype=object)
        chosen = frame[self.unanswered] if only_unanswered else frame
        # Semicolons go with decimal commas, which are copied as they were written.
        return table_bytes(chosen, path, ";" if table.sep == ";" else None)
