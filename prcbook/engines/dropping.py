"""The rows with a truth that `drop_missing=` leaves out of an engine's table, in groups."""

from collections.abc import Sequence
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd

from prcbook._utils.types import Label
from prcbook.core.data.dropped import Dropped
from prcbook.core.data.labels import Coded
from prcbook.engines.opening import lookup, reported
from prcbook.engines.scans import Scans
from prcbook.engines.slices import columns_named
from prcbook.engines.validation import TableValidation
from prcbook.reading.dropping import class_positions
from prcbook.reading.frames import to_series

_WHAT = "Counting dropped rows"
_AMOUNTS = ("items", "importance")


def dropped_rows(validation: TableValidation, scans: Scans, labels: Sequence[Label]) -> Dropped:
    table, frame = scans.table, validation.frame
    for role, found in validation.labels.items():
        codes = dict(zip(validation.stored[role], found.codes.tolist(), strict=True))
        known = {raw: code for raw, code in codes.items() if code >= 0}
        frame = frame.with_columns(lookup(frame, role, known, -1).alias(role))
    for name in _AMOUNTS:
        amount: Any = nw.lit(1.0, nw.Float64)
        if name in validation.numbers.sources:
            usable = nw.col(name).is_finite() & (nw.col(name) >= 0)
            largest = table.engine.collect(frame.filter(usable).select(nw.col(name).max()), _WHAT)
            amount = nw.when(usable).then(nw.col(name)).otherwise(largest[name][0].as_py())
        frame = frame.with_columns(amount.alias(name))
    incomplete = [nw.col("gap"), *(nw.col(role) < 0 for role in validation.needed)]
    frame = frame.filter(nw.col("truth") >= 0, nw.any_horizontal(*incomplete, ignore_nulls=True))
    frame = frame.with_columns(weight=nw.col("items") * nw.col("importance"))

    def fetch(names: Sequence[Any]) -> Dropped:
        columns = columns_named(scans, list(names)) if names else ()
        keys = {f"by{at}": nw.col(x) for at, x in enumerate(columns)}
        query = (frame.with_columns(**keys) if keys else frame).group_by("truth", *keys)
        with reported(table.engine.name):
            groups = table.engine.collect(query.agg(nw.col("items", "weight").sum()), _WHAT)
        present, codes = np.unique(groups["truth"].to_numpy(), return_inverse=True)
        truth = Coded(codes, [validation.labels["truth"].values[at] for at in present])
        data = {}
        for name, column, key in zip(names, columns, keys, strict=True):
            cells = groups[key].cast(table.times[column]) if column in table.times else groups[key]
            data[name] = to_series(cells)
        items, weight = (groups[name].to_numpy().astype(np.float64) for name in ("items", "weight"))
        importance = weight / np.maximum(items, 1)
        return Dropped(class_positions(truth, labels), items, importance, pd.DataFrame(data), fetch)

    return fetch(())
