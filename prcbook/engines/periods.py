"""Cutting a table on an engine by a column of dates, whose distinct values are read in memory."""

from collections.abc import Callable
from typing import Any

import narwhals as nw
import pandas as pd

from prcbook._utils.errors import InputError
from prcbook._utils.types import Array
from prcbook.engines.opening import lookup, reported
from prcbook.engines.scans import Scans
from prcbook.reading.frames import to_series

_MOST_VALUES = 500_000
_WHAT = "Finding periods"
# Every zone's offset is a multiple of a quarter of an hour, so no period starts within one.
_QUARTERS = {"00": r"0\d|1[0-4]", "15": r"1[5-9]|2\d", "30": r"3\d|4[0-4]", "45": r"4[5-9]|5\d"}
_QUARTER_IN_UNIX_UNITS = {10**8 * 1000**k: 900 * 1000**k for k in range(4)}


def distinct(scans: Scans, column: str) -> tuple[Any, Callable[[Array], Scans]]:
    """A column's values, one for each quarter of an hour, and a way to number the rows by them.

    That takes a period from 0 for each value. Its rows get that part plus 1, and other rows 0.
    """
    table, cell = scans.table, nw.col(column)
    if table.schema[column].is_nested():
        raise InputError("`over=` must hold one value for each item, not lists.")
    coarse, is_number = cell, table.schema[column].is_numeric()
    for least, step in _QUARTER_IN_UNIX_UNITS.items() if is_number else ():
        coarse = nw.when(cell >= least).then(cell // step).otherwise(coarse)
    text = coarse.cast(nw.String)
    for start, minutes in _QUARTERS.items():
        text = text.str.replace_all(rf":({minutes}):\d\d(\.\d+)?", f":{start}")
    frame = scans.frame.with_columns(moment=text)
    frame = frame.with_columns(day=nw.col("moment").str.replace_all(r"[ T]\d\d?:\d\d.*", ""))
    moments = frame.drop_nulls("moment").group_by("moment", "day").agg(cell=cell.min())
    with reported(table.engine.name):
        found = table.engine.collect(moments.head(_MOST_VALUES), _WHAT)
    if len(found) == _MOST_VALUES:
        raise InputError(
            f"`over=` has at least {_MOST_VALUES:,} different values. Store it as dates or "
            "timestamps, or group it first."
        )
    cells = found["cell"].cast(table.times[column]) if column in table.times else found["cell"]

    def numbered(codes: Array) -> Scans:
        # Most days lie in one period, so only the rest of a day needs a look-up by its time.
        known = pd.DataFrame({x: found[x].to_pylist() for x in ("moment", "day")} | {"code": codes})
        usual = known.groupby("day")["code"].quantile(0.5, interpolation="lower").astype(int)
        rest = known[known["code"] != known["day"].map(usual)].set_index("moment")["code"]
        part = lookup(frame, "day", usual.to_dict(), -1)
        if len(rest):
            exact = lookup(frame, "moment", rest.to_dict(), -2)
            part = nw.when(exact > -2).then(exact).otherwise(part)
        parts = frame.with_columns(part=(part.fill_null(-1) + 1).cast(nw.Int64))
        return scans.over(parts, parts=int(codes.max(initial=0)) + 2)

    return to_series(cells), numbered
