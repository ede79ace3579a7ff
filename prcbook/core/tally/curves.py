"""Curves as columns of equal length, read from a tally."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from prcbook._utils import chunking
from prcbook._utils.chunking import by_blocks
from prcbook._utils.types import Array
from prcbook.core.tally.counts import divide
from prcbook.core.tally.tally import Tally

CurveKind = Literal["pr", "roc", "coverage"]
AXES: dict[CurveKind, tuple[str, str]] = {
    "pr": ("recall", "precision"),
    "roc": ("fpr", "recall"),
    "coverage": ("coverage", "precision"),
}


def curve_columns(kind: CurveKind, tally: Tally) -> dict[str, Array]:
    """One row for each threshold, highest first. A ROC curve starts at the origin."""
    wide = np.promote_types(tally.tp.dtype, np.int64)
    thresholds, tp, fp = tally.thresholds, tally.tp.astype(wide), tally.fp.astype(wide)
    if kind == "roc":
        thresholds = np.concatenate([np.full(1, np.inf, thresholds.dtype), thresholds])
        tp, fp = np.r_[0, tp], np.r_[0, fp]
        rates = {"fpr": divide(fp, tally.negatives), "recall": divide(tp, tally.positives)}
    elif kind == "pr":
        rates = {"precision": divide(tp, tp + fp), "recall": divide(tp, tally.positives)}
    else:
        rates = {"precision": divide(tp, tp + fp), "coverage": divide(tp + fp, tally.total)}
    right, wrong = ("right", "wrong") if kind == "coverage" else ("tp", "fp")
    return {"threshold": thresholds, **rates, right: tp, wrong: fp}


@dataclass(frozen=True)
class Reading:
    """A place on a curve. The values are NaN if no threshold meets the target."""

    values: dict[str, float]
    interpolated: bool = False


def read_off(kind: CurveKind, tally: Tally, name: str, target: float, interpolate: bool) -> Reading:
    """The best row that meets a target on one axis, judged on the other axis.

    Interpolating moves along the straight line to the neighbouring row that misses the target.
    """
    other = next(axis for axis in AXES[kind] if axis != name)
    shown = ("threshold", *AXES[kind])

    columns = curve_columns(kind, tally)
    rates = columns[name]
    meets = rates <= target + 1e-12 if name == "fpr" else rates >= target - 1e-12
    objective_value = np.where(meets, -columns[other] if other == "fpr" else columns[other], np.nan)
    best = np.flatnonzero(objective_value == np.fmax.reduce(objective_value, initial=-np.inf))
    if not len(best):
        return Reading(dict.fromkeys(shown, np.nan))
    # A rate that only grows is best at the end of a tie; any other at the start.
    row = int(best[-1] if name in ("recall", "coverage") else best[0])
    values = {column: float(columns[column][row]) for column in shown}
    start, step = (int(best[-1]), 1) if name in ("precision", "fpr") else (int(best[0]), -1)
    neighbour = start + step
    if not (interpolate and 0 <= neighbour < len(rates) and not meets[neighbour]):
        return Reading(values)
    along = (target - rates[start]) / (rates[neighbour] - rates[start])
    if along <= 1e-12:
        return Reading(values)
    ends = {
        column: (float(columns[column][start]), float(columns[column][neighbour]))
        for column in shown
    }
    between = {
        column: near + along * (far - near) if np.isfinite(near + far) else min(near, far)
        for column, (near, far) in ends.items()
    }
    return Reading({column: float(value) for column, value in between.items()}, True)


def columns_to_draw(kind: CurveKind, tally: Tally, x: str, cells: int) -> dict[str, Array]:
    """The rows of a curve that keep its shape against `x`, found without building all of it."""

    def shaping(at: Array) -> Array:
        columns = curve_columns(kind, tally.take(at))
        rows = thin(columns[x], *(columns[name] for name in AXES[kind] if name != x), cells=cells)
        return np.asarray(at[rows[rows > 0] - 1 if kind == "roc" else rows])

    if len(tally) <= chunking.BLOCK:
        at = np.arange(len(tally))
    else:
        # Each block takes the last row along, since that holds the totals.
        at = np.unique(by_blocks(lambda rows: shaping(np.r_[rows, len(tally) - 1]), len(tally)))
    return curve_columns(kind, tally.take(shaping(at)))


def thin(x: Array, *ys: Array, cells: int = 600) -> Array:
    """Indices that draw the same curve: the ends and extremes within each strip of monotone x."""
    size = len(x)
    if size <= 2 * cells:
        return np.arange(size)
    # The last row is left out of the range, as it may be only the totals of a block.
    finite = x[:-1][np.isfinite(x[:-1])]
    if not len(finite):
        return np.array([0, size - 1])
    edges = np.linspace(float(finite.min()), float(finite.max()), cells + 1)[1:-1]
    cuts = np.searchsorted(x, edges) if x[0] <= x[-1] else size - np.searchsorted(x[::-1], edges)
    bounds = np.unique(np.r_[0, 1, cuts, size - 1, size])
    kept = [bounds[:-1], bounds[1:] - 1]
    for y in ys:
        for extreme in (np.minimum, np.maximum):
            reached = np.repeat(extreme.reduceat(y, bounds[:-1]), np.diff(bounds))
            hits = np.flatnonzero(y == reached)
            kept.append(
                hits[np.searchsorted(hits, bounds[:-1]).clip(max=len(hits) - 1)]
                if len(hits)
                else hits
            )
    return np.unique(np.concatenate(kept))
