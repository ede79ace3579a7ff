"""Applying a policy to Parquet that does not fit in memory. DuckDB reads it in batches."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from prcbook._utils.errors import InputError
from prcbook._utils.formatting import counted
from prcbook._utils.progress import progress
from prcbook._utils.types import Array
from prcbook.core.data.labels import Coded
from prcbook.core.policy.policies import Policy
from prcbook.engines.files import connect, open_path
from prcbook.reading.frames import from_arrow
from prcbook.reading.labelled import Labelled
from prcbook.reading.labelling import Labeller
from prcbook.reading.options import Dialect
from prcbook.reading.request import Request
from prcbook.reading.table import Table

BATCH_BYTES = 2**22
_SAMPLE = 1000
# Enough for `match` to tell probabilities from other scores.
_CONTEXT = 30


class LabelledBatches:
    """A folder's rows with their decisions, which are worked out anew on each iteration.

    A decision can depend on the whole table: on whether all scores lie in [0, 1], and on which
    classes are predicted. So a first pass checks every row and keeps the few that show those
    facts. Each batch is then decided together with these rows, as the whole table would be.
    """

    def __init__(
        self, policy: Policy, path: Path, request: Request, dialect: Dialect, column: str
    ) -> None:
        self._path, self._connection = path, connect(path)
        with self._reading():
            self._opened = opened = open_path(self._connection, path, dialect, request.wanted)
            self._total = len(opened.relation)
            if not self._total:
                raise InputError(f"{path.name} has no rows. Check the step that wrote it.")
            query = f"FROM t USING SAMPLE reservoir({_SAMPLE} ROWS) REPEATABLE (0)"
            sample = self._as_stored(pa.table(opened.relation.query("t", query)))
        self._batch_rows = max(1, BATCH_BYTES * len(sample) // max(sample.nbytes, 1))
        self._wanted = request.wanted
        table = self._table(sample)
        with table.named_in_errors():
            self._labeller = labeller = Labeller.of(policy, table, request, dialect, column)
            self._context = self._telling_rows(sample, labeller.dropping())
        self.rows = self.unanswered = 0
        for batch, lines in self._batches("Checking"):
            joined = pa.concat_tables([self._context, batch])
            lines = np.r_[np.zeros(len(self._context), np.int64), lines]
            name = f"{path.name}, rows {lines[-len(batch)]:,} to {lines[-1]:,}"
            table = replace(self._table(joined), lines=lines, name=name)
            with table.named_in_errors():
                self.rows += len(labeller.read(table).rows) - len(self._context)
            self._context = self._telling_rows(joined, labeller.dropping())
        table = self._table(self._context)
        with table.named_in_errors():
            self.notes = [*opened.notes, *labeller.label(table).notes]
        if dropped := self._total - self.rows:
            self.notes.append(f"Dropped {counted(dropped, 'row')} without a readable value.")

    def __iter__(self) -> Iterator[Labelled]:
        self.unanswered = 0
        for batch, _ in self._batches("Labelling"):
            both = self._labeller.label(self._table(pa.concat_tables([self._context, batch])))
            rows = both.rows - len(self._context)
            own = rows >= 0
            answers = {name: column[own] for name, column in both.answers.items()}
            table = replace(from_arrow(batch), arrow=batch)
            labelled = replace(both, table=table, rows=rows[own], answers=answers)
            self.unanswered += int(labelled.unanswered.sum())
            yield labelled

    def _telling_rows(self, rows: pa.Table, labeller: Labeller) -> pa.Table:
        """The first few complete rows, the lowest and highest score, and each predicted class."""
        read = labeller.read(self._table(rows), finite=False)
        numbers, pred = read.columns.score or read.columns.top_score, read.columns.pred
        assert numbers is not None
        scores = numbers.values.reshape(len(read.rows), -1)
        finite = np.flatnonzero(np.isfinite(scores).all(axis=1))
        kept = [finite[:_CONTEXT]]
        if len(finite):
            scores = scores[finite]
            kept.append(finite[[scores.min(axis=1).argmin(), scores.max(axis=1).argmax()]])
        if isinstance(pred, Coded):
            kept.append(finite[np.unique(pred.codes[finite], return_index=True)[1]])
        return rows.take(read.rows[np.unique(np.concatenate(kept))])

    def _batches(self, what: str) -> Iterator[tuple[pa.Table, Array]]:
        """Rows in the files' order, each batch with its row numbers, counted from 1."""
        start, steps = 1, -(-self._total // self._batch_rows)
        with self._reading():
            reader = self._opened.relation.to_arrow_reader(self._batch_rows)
            for batch in progress(reader, what, steps):
                yield self._as_stored(pa.table(batch)), np.arange(start, start + len(batch))
                start += len(batch)

    def _as_stored(self, rows: pa.Table) -> pa.Table:
        """With the files' own names, and the time zones and units that DuckDB forgets."""
        times = self._opened.times
        columns = [
            cells.cast(times[name]) if name in times else cells
            for name, cells in zip(rows.column_names, rows.columns, strict=True)
        ]
        return pa.Table.from_arrays(columns, list(self._opened.header))

    def _table(self, rows: pa.Table) -> Table:
        return replace(from_arrow(rows).with_inner_fields(self._wanted), name=self._path.name)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        import duckdb

        try:
            yield
        except (duckdb.Error, pa.ArrowException, OSError) as error:
            raise InputError(
                f"Could not read {self._path.name}: {str(error).partition(chr(10))[0]}. Check that "
                "its files are whole and agree in their columns' types."
            ) from error
