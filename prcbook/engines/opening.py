"""A table on its engine. Whatever differs between Spark, DuckDB and Polars is in this file."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import narwhals as nw
import pyarrow as pa

from prcbook._utils.errors import InputError, quote
from prcbook.engines import files
from prcbook.reading.options import Dialect

Frame = nw.LazyFrame[Any]

_ENGINE_PACKAGES = ("duckdb", "_duckdb", "polars", "pyspark", "py4j", "narwhals")
_LONGEST_REASON = 400
_FEW_VALUES = 16
_MAY_HOLD_NAN = ("float", "double", "struct")


@dataclass(frozen=True)
class Engine:
    """Runs queries."""

    name: str

    def collect(self, frame: Frame, what: str) -> pa.Table:
        """Every trip to the engine goes through here. `what` names it for tests that count them."""
        with reported(self.name):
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

    A `spelled` table comes from a CSV or JSON file, where a cell's type says little. `times`
    has the type in which a file stores a column of times, as DuckDB forgets zones and durations.
    """

    engine: Engine
    frame: Frame
    header: tuple[str, ...]
    path: Path | None = None
    spelled: bool = False
    decimal: str | None = None
    sep: str | None = None
    notes: Sequence[str] = ()
    times: Mapping[str, pa.DataType] = field(default_factory=dict)

    @cached_property
    def schema(self) -> nw.Schema:
        return self.frame.collect_schema()

    def with_inner_fields(self, wanted: Iterable[str]) -> "LazyTable":
        """With a column for each name, such as output.score, that leads into nested objects."""
        frame, header = self.frame, self.header
        for name in wanted:
            outer, *path = name.split(".")
            if name in header or outer not in header:
                continue
            column = f"c{header.index(outer)}"
            value, kind = nw.col(column), self.schema.get(column)
            for step in path:
                parts: Mapping[str, Any] = kind.to_schema() if isinstance(kind, nw.Struct) else {}
                value, kind = value.struct.field(step), parts.get(step)
            if kind is not None:
                frame, header = frame.with_columns(value.alias(f"c{len(header)}")), (*header, name)
        return replace(self, frame=frame, header=header)

    def check_named(self, used: Iterable[str], typed: Collection[str]) -> None:
        """Refuse to guess between columns such as Score and score in a user's own relation.

        DuckDB ignores case, so it has already renamed the second of them to score_1.
        """
        if self.engine.name != "DuckDB" or self.path is not None:
            return
        doubtful, earlier = set(used) - set(typed), dict[str, str]()
        for name in self.header:
            stem = re.sub(r"_[1-9]\d*$", "", name)
            twin = earlier.get(stem.lower(), stem)
            if twin != stem and doubtful & {twin, name}:
                raise InputError(
                    f"DuckDB ignores case, so {quote(name)} may be its name for a column "
                    f"{quote(stem)} beside {quote(twin)}. Give {quote(twin)} or {quote(name)} "
                    "exactly, or give pb.read the file's path in place of a relation."
                )
            earlier.setdefault(name.lower(), name)


def open_table(source: Any, dialect: Dialect, wanted: Collection[str] = ()) -> LazyTable:
    """Wrap an engine's table, or open a path with DuckDB."""
    if not isinstance(source, str | os.PathLike):
        package = nw.from_native(source).implementation
        name = "Polars" if package.is_polars() else "DuckDB" if package.is_duckdb() else "Spark"
        with reported(name):
            return LazyTable(Engine(name), *_renamed(source, name), decimal=dialect.decimal)
    path = Path(source).expanduser()
    connection = files.connect(path)
    with reported("DuckDB"):
        found = files.open_path(connection, path, dialect, wanted)
        names = ", ".join(f"#{at + 1} AS c{at}" for at in range(len(found.header)))
        frame = nw.from_native(found.relation.project(names))
        about = (found.spelled, dialect.decimal, found.sep, found.notes, found.times)
        return LazyTable(Engine("DuckDB"), frame, found.header, path, *about)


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


def fenced(frame: Frame) -> Frame:
    """The same rows, which DuckDB plans apart from the expressions that follow.

    Above a join, which a `lookup` becomes, its time to plan a formula of all score columns grows
    with their cube: hours for a few hundred. An unnest stops that, and still streams.
    """
    if not frame.implementation.is_duckdb():
        return frame
    return nw.from_native(frame.to_native().project("* REPLACE (unnest([truth]) AS truth)"))  # type: ignore[no-any-return]


def _renamed(native: Any, engine: str) -> tuple[Frame, tuple[str, ...]]:
    header = tuple(native.collect_schema() if engine == "Polars" else native.columns)
    names = [f"c{at}" for at in range(len(header))]
    if engine == "Polars":
        native = native.rename(dict(zip(header, names, strict=True)))
    elif engine == "DuckDB":
        # Parquet's statistics leave NaN out, and DuckDB would conclude that there is none.
        # A trip through a list hides them, and changes no setting of the user's connection.
        columns = (
            f"[#{at + 1}][1] AS c{at}" if kind.id in _MAY_HOLD_NAN else f"#{at + 1} AS c{at}"
            for at, kind in enumerate(native.types)
        )
        native = native.project(", ".join(columns))
    else:
        native = _with_plain_vectors(native.toDF(*names))
    return nw.from_native(native), header


def _with_plain_vectors(native: Any) -> Any:
    """Spark ML keeps its probabilities in a type of its own."""
    for column in native.schema:
        if type(column.dataType).__name__ == "VectorUDT":
            from pyspark.ml.functions import vector_to_array

            native = native.withColumn(column.name, vector_to_array(native[column.name]))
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
