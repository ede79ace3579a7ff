"""Numbering a table's rows by the values of some of its columns, as core.slicing does in memory."""

from collections.abc import Hashable
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd

from prcbook.core import slicing
from prcbook.core.errors import InputError, MissingInputError
from prcbook.reading.engines import formulas
from prcbook.reading.engines.cells import Cells
from prcbook.reading.engines.grid import Ranking, Scale, grouped
from prcbook.reading.engines.opening import Frame, lookup
from prcbook.reading.engines.scans import Scans
from prcbook.reading.engines.values import as_labels, from_text, plain_label

_PEEKED_ROWS = 5_000
_PROBED_ROWS = 100_000
# Spellings that differ only by padding become one slice, so look past the limit before refusing.
_MOST_SPELLINGS = 4 * slicing.MAX_SLICES
_WHAT = "Finding slices"
_VALUE = nw.col("value")


def columns_named(scans: Scans, by: Any) -> tuple[str, ...]:
    """The engine's names for a column, or for a list of columns."""
    names = list(by) if isinstance(by, list | tuple) else [by]
    header = scans.table.header
    if not (0 < len(names) <= len(header) and all(isinstance(name, Hashable) for name in names)):
        raise MissingInputError(
            "Slicing by a value for each row needs the rows, but only counts were collected from "
            "this table. Give `by=` the name of one of its columns."
        )
    inner = pd.DataFrame([[f"c{at}" for at in range(len(header))]], columns=list(header))
    return tuple(slicing.named_column(inner, name).iloc[0] for name in names)


def sliced(scans: Scans, columns: tuple[str, ...]) -> tuple[Scans, dict[Any, int]]:
    """The table with a "part" for each slice, and each slice's key with its part, in order."""
    frame = scans.frame.with_columns(part=formulas.code(0))
    keys: dict[int, tuple[Any, ...]] = {0: ()}
    for column in columns:
        frame, values = _coded(scans, frame, column)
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


def _coded(scans: Scans, frame: Frame, column: str) -> tuple[Frame, list[Any]]:
    """Add "value", each row's position in the list of a column's values, which ends with None."""
    kind = scans.table.schema[column]
    if kind.is_nested():
        raise InputError("`by=` must hold one value for each item, not lists.")
    frame = frame.with_columns(value=plain_label(column, kind))
    is_number = kind.is_float() or kind.is_decimal()
    if scans.table.spelled and _spells_measurements(scans, frame):
        frame, is_number = frame.with_columns(value=from_text(_VALUE)), True
    if is_number:
        cells = _distribution(scans, frame)
        if not cells.tally.exact or slicing.are_measurements(cells.low):
            return _in_ranges(frame, cells)
        raw = cells.low.tolist()
    else:
        raw = _distinct(scans, frame)
    coded = slicing.in_order(as_labels(raw, scans.table.spelled))
    slicing.check_slices(len(coded.values) - 1)
    places = dict(zip(raw, coded.codes.tolist(), strict=True))
    value = lookup(frame, "value", places, len(coded.values) - 1)
    return frame.with_columns(value=value), list(coded.values)


def _spells_measurements(scans: Scans, frame: Frame) -> bool:
    first = frame.select("value").drop_nulls().head(_PEEKED_ROWS)
    found = scans.table.engine.collect(first.select(from_text(_VALUE)), _WHAT)["value"]
    return not found.null_count and slicing.are_measurements(np.unique(found.to_numpy()))


def _distinct(scans: Scans, frame: Frame) -> list[Any]:
    """A column's values. In a long table some rows go first, which is enough to catch ids."""
    engine, values = scans.table.engine, frame.select("value").drop_nulls()
    rounds = (
        [engine.some(values, _PROBED_ROWS, scans.rows)] if scans.rows > 10 * _PROBED_ROWS else []
    )
    for some in (*rounds, values):
        raw: list[Any] = engine.collect(some.unique().head(_MOST_SPELLINGS), _WHAT)[
            "value"
        ].to_pylist()
        if len(raw) == _MOST_SPELLINGS:
            slicing.check_slices(len(raw), at_least=True)
    return raw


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
