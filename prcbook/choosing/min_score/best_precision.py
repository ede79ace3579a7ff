"""The best precision that minimum scores do reach, to explain a target that they miss."""

from dataclasses import replace

import numpy as np

from prcbook._utils.chunking import by_blocks
from prcbook._utils.types import Array
from prcbook.choosing.items import allowance
from prcbook.choosing.min_score.coverage_table import CoverageTable, CoverageTables
from prcbook.choosing.min_score.search import affordable_indices, precise_indices, shared_indices
from prcbook.choosing.scanning import AtCuts, winner
from prcbook.choosing.targets import TargetTest
from prcbook.choosing.ties import near_top
from prcbook.core.policy.target import Target


def most_precise(allowed: Array, precision: AtCuts) -> int:
    """The allowed index with the best precision. Ties go to the one that keeps most."""
    return winner(allowed, lambda some: np.flatnonzero(near_top(precision(some)))[-1])


def best_overall(tables: CoverageTables, target: Target) -> int | None:
    """The shared index with the best precision within the other targets, if any is."""
    allowed = affordable_indices(tables.overall, target) & large_enough(tables.overall, target)
    return most_precise(allowed, tables.overall.precision) if allowed.any() else None


def best_in_every_class(tables: CoverageTables, target: Target) -> int | None:
    """The same for the precision of the weakest class that is answered."""

    def weakest(indices: Array) -> Array:
        scores, lowest = tables.overall.scores(indices), np.ones(len(indices))
        for table in tables.units:
            own, places = table.steps_between(scores)
            runs = np.diff(places, prepend=0, append=len(indices))
            np.fmin(lowest, np.repeat(table.precision(own), runs), out=lowest)
        return lowest

    allowed = shared_indices(tables, replace(target, precision=None), TargetTest())
    return most_precise(allowed, weakest) if allowed.any() else None


def best_for_each_class(classes: list[CoverageTable], target: Target) -> tuple[float, int]:
    """The best precision that all answered classes share, or -1; and the most precise class."""
    budget = target.max_review
    peaks, precisions = zip(*(_peaks(one, target) for one in classes), strict=True)
    loads = (one.size(indices) for one, indices in zip(classes, peaks, strict=True))
    # An item is kept at any target up to the precision of the next peak.
    levels = np.concatenate(precisions)
    order = np.argsort(-levels)
    kept = np.cumsum(np.concatenate([np.diff(load, prepend=0) for load in loads])[order])
    enough = kept[-1] - kept <= allowance(budget, kept[-1])
    closest = np.argmax([own.max(initial=-1) for own in precisions])
    return float(levels[order[enough.argmax()]]), int(closest)


def _peaks(table: CoverageTable, target: Target) -> tuple[Array, Array]:
    """The indices more precise than all later ones, and their precisions; -1 if too small."""
    precision = by_blocks(lambda rows: table.precision(np.r_[rows]), len(table))
    precision[~large_enough(table, target)] = -1
    best_later = np.append(np.maximum.accumulate(precision[:1:-1])[::-1], -np.inf)
    indices = np.flatnonzero(precision[1:] > best_later) + 1
    return indices, precision[indices]


def large_enough(table: CoverageTable, target: Target) -> Array:
    """Which indices keep enough items, whatever their precision."""
    return precise_indices(table, replace(target, precision=None), TargetTest())
