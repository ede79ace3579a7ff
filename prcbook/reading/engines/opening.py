"""A table on its engine. Whatever differs between Spark, DuckDB and Polars is in this file."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import narwhals as nw
import pyarrow as pa

from prcbook.core.errors import InputError
from prcbook.core.work import waiting
from prcbook.reading.engines import files
from prcbook.reading.table import Dialect

Frame = nw.LazyFrame[Any]

_ENGINE_PACKAGES = ("duckdb", "_duckdb", "polars", "pyspark", "py4j", "narwhals")
_LONGEST_REASON = 400
_FEW_VALUES = 16


@dataclass(frozen=True)
class Engine:
    """Runs queries. `progress` gives the share done of the one that is running."""

    name: str
    progress: Callable[[], float] | None = None

    def collect(self, frame: Frame, what: str) -> pa.Table:
        """Every trip to the engine goes through here."""
        with reported(self.name), waiting(what, self.progress):
            if self.name == "Polars":
                return frame.collect(engine="streaming").to_arrow()
            return frame.collect("pyarrow").to_arrow()

    def some(self, frame: Frame, rows: int, out_of: int) -> Frame:
        """About this many rows. Spark's `limit` would send them all through one machine."""
        if self.name == "Spark":
            return nw.from_native(frame.to_native().sample(rows / out_of, seed=0))  # type: ignore[no-any-return]
        return frame.head(rows)


@dataclass(frozen=True)
class LazyTable:
    """A table whose columns are renamed c0, c1 and so on, so that no name is read as syntax.

    In a `spelled` table (a CSV file) every cell is text.
    """

    engine: Engine
    frame: Frame
    header: tuple[str, ...]
    path: Path | None = None
    spelled: bool = False
    decimal: str | None = None

    @cached_property
    def schema(self) -> nw.Schema:
        return self.frame.collect_schema()


def open_table(source: Any, dialect: Dialect) -> LazyTable:
    """Wrap an engine's table, or open a path with DuckDB. No row is read yet."""
    if not isinstance(source, str | os.PathLike):
        package = nw.from_native(source).implementation
        name = "Polars" if package.is_polars() else "DuckDB" if package.is_duckdb() else "Spark"
        with reported(name):
            return LazyTable(Engine(name), *_renamed(source, name))
    path = Path(source).expanduser()
    connection = files.connect(path)
    with reported("DuckDB"):
        relation = files.relation_over(connection, path, dialect)
        engine = Engine("DuckDB", lambda: max(connection.query_progress(), 0) / 100)
        spelled = files.is_delimited(path)
        return LazyTable(engine, *_renamed(relation, "DuckDB"), path, spelled, dialect.decimal)


def lookup(frame: Frame, column: str, values: Mapping[Any, float], default: float) -> nw.Expr:
    """A number for each value of a column, and `default` for any other."""
    kind = nw.Int32 if isinstance(default, int) else nw.Float64
    # Spark Connect has no replace_strict, and a few comparisons beat it everywhere.
    if len(values) > _FEW_VALUES and not frame.implementation.is_pyspark_connect():
        return nw.col(column).replace_strict(dict(values), default=default, return_dtype=kind)
    found = [
        nw.when(nw.col(column) == nw.lit(key)).then(nw.lit(value, kind))
        for key, value in values.items()
    ]
    return nw.coalesce(*found, nw.lit(default, kind))


def _renamed(native: Any, engine: str) -> tuple[Frame, tuple[str, ...]]:
    header = tuple(native.collect_schema() if engine == "Polars" else native.columns)
    names = [f"c{at}" for at in range(len(header))]
    if engine == "Polars":
        native = native.rename(dict(zip(header, names, strict=True)))
    elif engine == "DuckDB":
        native = native.project(", ".join(f"#{at} AS {name}" for at, name in enumerate(names, 1)))
    else:
        native = _with_plain_vectors(native.toDF(*names))
    return nw.from_native(native), header


def _with_plain_vectors(native: Any) -> Any:
    """Spark ML keeps its probabilities in a type of its own."""
    for field in native.schema:
        if type(field.dataType).__name__ == "VectorUDT":
            from pyspark.ml.functions import vector_to_array

            native = native.withColumn(field.name, vector_to_array(native[field.name]))
    return native


@contextmanager
def reported(engine: str) -> Iterator[None]:
    """Turn an engine's own errors, which run to pages, into ours."""
    try:
        yield
    except Exception as error:
        ours = type(error).__module__.split(".")[0] not in _ENGINE_PACKAGES
        if isinstance(error, InputError) or (ours and not isinstance(error, OSError)):
            raise
        reason = " ".join(str(error).split())[:_LONGEST_REASON]
        raise InputError(f"{engine} could not read the table: {reason}") from error
