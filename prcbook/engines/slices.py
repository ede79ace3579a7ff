"""Numbering a table's rows by the values of some columns, as core.data.slicing does in memory."""

from collections.abc import Hashable
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd

from prcbook._utils.errors import InputError, MissingInputError
from prcbook.core.data import slicing
from prcbook.engines import formulas
from prcbook.engines.cells import Cells
from prcbook.engines.grid import Ranking, Scale, grouped
from prcbook.engines.opening import Frame, LazyTable, lookup
from prcbook.engines.scans import Scans
from prcbook.engines.spellings import from_text
from prcbook.engines.values import plain_label
from prcbook.reading import own_table
from prcbook.reading.frames import to_series
from prcbook.reading.table import make_table

_PROBED_ROWS = 100_000
# Spellings that differ only by padding become one slice, so look past the limit before refusing.
_MOST_SPELLINGS = 4 * slicing.MAX_SLICES
_WHAT = "Finding slices"
_VALUE = nw.col("value")


def columns_named(scans: Scans, by: Any) -> tuple[str, ...]:
    """The engine's names for a column, or for a list of columns."""
    names = list(by) if isinstance(by, list | tuple) else [by]
    header = make_table(pd.DataFrame(columns=scans.table.header)).columns
    if not (0 < len(names) <= len(header) and all(isinstance(name, Hashable) for name in names)):
        raise MissingInputError(
            "Slicing by a value for each row needs the rows, but only counts were collected from "
            "this table. Give `by=` the name of one of its columns."
        )
    inner = pd.DataFrame([[f"c{at}" for at in range(len(header))]], columns=list(header))
    columns = tuple(slicing.named_column(inner, name).iloc[0] for name in names)
    scans.table.check_named((header[int(column[1:])] for column in columns), names)
    return columns


def sliced(
    scans: Scans, columns: tuple[str, ...], bins: slicing.Binned | None
) -> tuple[Scans, dict[Any, int]]:
    """The table with a "part" for each slice, and each slice's key with its part, in order."""
    frame = scans.frame.with_columns(part=formulas.code(0))
    keys: dict[int, tuple[Any, ...]] = {0: ()}
    if bins and len(columns) > 1:
        raise bins.refusal("several")
    for column in columns:
        frame, values = _coded(scans, frame, column, bins)
        size = len(values)
        frame = frame.with_columns(part=nw.col("part").cast(nw.Int64) * size + nw.col("value"))
        parts = list(range(size))
        if len(columns) > 1:
            most = slicing.MAX_SLICES + 1
            parts = sorted(
                grouped(scans.table.engine, frame, ["part"], {}, _WHAT, most)["part"].tolist()
            )
            slicing.check_slices(len(parts), at_least=True)
        keys = {part: (*keys[part // size], values[part % size]) for part in parts}
    named = {key if len(key) > 1 else key[0]: part for part, key in keys.items()}
    return scans.over(frame, parts=len(named)), named


def _coded(
    scans: Scans, frame: Frame, column: str, bins: slicing.Binned | None
) -> tuple[Frame, list[Any]]:
    """Add "value", each row's position in the list of a column's values, which ends with None."""
    table, kind = scans.table, scans.table.schema[column]
    if kind.is_nested():
        raise InputError("`by=` must hold one value for each item, not lists.")
    frame = frame.with_columns(value=plain_label(column, kind))
    numbers = _as_numbers(table, frame, column) if table.spelled and kind == nw.String else None
    if numbers is not None:
        frame = frame.with_columns(value=numbers)
    if bins and (kind.is_numeric() or numbers is not None):
        value = nw.col(column).cast(nw.Float64).fill_nan(None) if numbers is None else _VALUE
        edges = np.array(bins.edges, np.float32 if kind == nw.Float32 else np.float64).tolist()
        passed = formulas.passed(value, edges).fill_null(len(bins.names))
        return frame.with_columns(value=passed), [*bins.names, None]
    if kind.is_float() or kind.is_decimal() or numbers is not None:
        cells = _distribution(scans, frame)
        if not cells.tally.exact or slicing.are_measurements(cells.low):
            return _in_ranges(frame, cells)
    if kind.is_decimal():  # a long code would lose digits as a float
        frame = frame.with_columns(value=nw.col(column).cast(nw.String))
    keys, values = _distinct(scans, frame, column)
    coded = bins.coded(values) if bins else slicing.in_order(values)
    slicing.check_slices(len(coded.values) - 1)
    places = dict(zip(keys, coded.codes.tolist(), strict=True))
    value = lookup(frame, "value", places, len(coded.values) - 1)
    return frame.with_columns(value=value), list(coded.values)


def _as_numbers(table: LazyTable, frame: Frame, column: str) -> nw.Expr | None:
    """A file's column of text as numbers, if all of it would be numbers in memory."""
    texts = table.frame.select(value=nw.col(column)).drop_nulls()
    # Finding every distinct id is costly, and the first rows show that there are too many.
    for some in (texts.head(_PROBED_ROWS), texts):
        distinct = table.engine.collect(some.unique().head(_MOST_SPELLINGS), _WHAT)["value"]
        if len(distinct) == _MOST_SPELLINGS:
            break
    typed = own_table.typed_cells(distinct.to_pandas(), commas=table.sep == ";")
    if typed.dtype.kind not in "if":
        return None
    if len(distinct) < _MOST_SPELLINGS:
        pairs = zip(distinct.to_pylist(), typed.astype(float).tolist(), strict=True)
        return lookup(frame, "value", dict(pairs), np.nan).fill_nan(None)
    has_commas = any("," in text for text in distinct.to_pylist())
    plain = _VALUE.str.replace_all(r"\.", "?").str.replace_all(",", ".") if has_commas else _VALUE
    fits = plain.str.contains(f"^(?:{own_table.NUMBER})$") | _VALUE.is_in(["", *own_table.GAPS])
    others = table.engine.collect(texts.filter(~fits).head(1), _WHAT)
    return None if len(others) else from_text(plain)


def _distinct(scans: Scans, frame: Frame, column: str) -> tuple[list[Any], "pd.Series[Any]"]:
    """Each "value", and the cell that it stands for as memory would hold it.

    In a long table some rows go first, which is enough to catch ids.
    """
    table = scans.table
    # Engines differ in how they write times and fractions, so those come back in their own type.
    kind = table.schema[column]
    as_stored = kind.is_temporal() or kind.is_decimal() or kind.is_float() or kind == nw.Unknown
    cell = nw.col(column) if as_stored else _VALUE
    values = frame.select("value", cell=cell).drop_nulls("value")
    rounds = [values]
    if scans.rows > 10 * _PROBED_ROWS:
        rounds.insert(0, table.engine.some(values, _PROBED_ROWS, scans.rows))
    for some in rounds:
        found = table.engine.collect(some.unique().head(_MOST_SPELLINGS), _WHAT)
        if len(found) == _MOST_SPELLINGS:
            slicing.check_slices(len(found), at_least=True)
    cells = found["cell"].cast(table.times[column]) if column in table.times else found["cell"]
    return found["value"].to_pylist(), to_series(cells)


def _distribution(scans: Scans, frame: Frame) -> Cells:
    engine, known = scans.table.engine, frame.select(score=_VALUE).drop_nulls()
    ends = known.select(low=nw.col("score").min(), high=nw.col("score").max())
    low, high = (column[0].as_py() or 0.0 for column in engine.collect(ends, _WHAT).columns)
    groups = Ranking(engine, known, [], {}, Scale(low, high, False), scans.rows, 1, _WHAT).counted()
    return Cells.of(groups["low"], groups["high"], groups["rows"], groups["rows"])


def _in_ranges(frame: Frame, cells: Cells) -> tuple[Frame, list[Any]]:
    lows, highs, below = cells.low[::-1], cells.high[::-1], np.cumsum(cells.positives[::-1])
    ranks = np.ceil(np.arange(slicing.RANGES) / slicing.RANGES * (below[-1] - 1))
    firsts = np.unique(np.searchsorted(below, ranks, side="right"))
    names = slicing.range_names(lows[firsts], highs[np.r_[firsts[1:], len(highs)] - 1])
    passed = formulas.passed(_VALUE, lows[firsts].tolist())
    return frame.with_columns(value=(passed - 1).fill_null(len(names))), [*names, None]
