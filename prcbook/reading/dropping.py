"""What requirements need to know of the rows that `drop_missing=` leaves out."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from prcbook._utils.types import Array, Label
from prcbook.core.data.labels import Coded, spelled_like


def with_more(labels: Sequence[Label], seen: Sequence[Any]) -> list[Label]:
    """The classes, and then those that only dropped rows have."""
    return list(dict.fromkeys([*labels, *(spelled_like(label, labels) for label in seen)]))


def class_positions(truth: Coded, labels: Sequence[Label]) -> Array:
    places = {label: at for at, label in enumerate(with_more(labels, truth.values))}
    positions = [places[spelled_like(label, labels)] for label in truth.values]
    return np.array(positions, np.intp)[truth.codes]


def amounts(column: Array | None, rows: Array) -> Array:
    """The weights or counts of some rows. An unusable one is taken as the largest of all."""
    if column is None:
        return np.ones(len(rows))
    values = column.reshape(-1).astype(np.float64)
    usable = np.isfinite(values) & (values >= 0)
    return np.where(usable[rows], values[rows], values[usable].max())
