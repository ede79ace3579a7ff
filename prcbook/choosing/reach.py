"""The best precision that minimum scores do reach, to explain a target that they miss."""

from dataclasses import replace

import numpy as np

from prcbook.choosing.items import review_allowance
from prcbook.choosing.ladders import Ladder, Ladders
from prcbook.choosing.min_score import affordable_rungs, precise_rungs, shared_rungs
from prcbook.choosing.scanning import AtCuts, winner
from prcbook.choosing.targets import Standard
from prcbook.choosing.ties import near_top
from prcbook.core.target import Target
from prcbook.core.types import Array
from prcbook.core.work import blocks


def most_precise(allowed: Array, precision: AtCuts, pieces: list[slice] | None = None) -> int:
    """The allowed rung with the best precision. Ties go to the one that keeps most."""
    return winner(allowed, lambda some: np.flatnonzero(near_top(precision(some)))[-1], pieces)


def best_overall(ladders: Ladders, target: Target) -> int | None:
    """The shared rung with the best precision within the other targets, if any is."""
    allowed = affordable_rungs(ladders.overall, target) & large_enough(ladders.overall, target)
    return most_precise(allowed, ladders.overall.precision) if allowed.any() else None


def best_in_every_class(ladders: Ladders, target: Target) -> int | None:
    """The same for the precision of the weakest class that is answered."""

    def weakest(rungs: Array) -> Array:
        scores, lowest = ladders.overall.scores(rungs), np.ones(len(rungs))
        for ladder in ladders.classes:
            own, places = ladder.steps_between(scores)
            runs = np.diff(places, prepend=0, append=len(rungs))
            np.fmin(lowest, np.repeat(ladder.precision(own), runs), out=lowest)
        return lowest

    allowed = shared_rungs(ladders, replace(target, precision=None), Standard())
    return most_precise(allowed, weakest, ladders.pieces) if allowed.any() else None


def best_for_each_class(classes: list[Ladder], target: Target) -> tuple[float, int]:
    """The best precision that all answered classes share, or -1; and the most precise class."""
    budget = target.max_review
    peaks, precisions = zip(*(_peaks(one, target) for one in classes), strict=True)
    loads = (one.size(rungs) for one, rungs in zip(classes, peaks, strict=True))
    # An item is kept at any target up to the precision of the next peak.
    levels = np.concatenate(precisions)
    order = np.argsort(-levels)
    kept = np.cumsum(np.concatenate([np.diff(load, prepend=0) for load in loads])[order])
    enough = kept[-1] - kept <= review_allowance(budget, kept[-1])
    closest = np.argmax([own.max(initial=-1) for own in precisions])
    return float(levels[order[enough.argmax()]]), int(closest)


def _peaks(ladder: Ladder, target: Target) -> tuple[Array, Array]:
    """The rungs more precise than all later ones, and their precisions; -1 if too small."""
    sized, to_beat = large_enough(ladder, target), -np.inf
    found = [(np.zeros(0, np.intp), np.zeros(0))]
    for rows in reversed(blocks(len(ladder) - 1)):
        rungs = np.arange(rows.stop, rows.start, -1)
        precision = np.where(sized[rungs], ladder.precision(rungs), -1)
        record = np.maximum.accumulate(np.r_[to_beat, precision])
        is_peak, to_beat = precision > record[:-1], record[-1]
        found.append((rungs[is_peak], precision[is_peak]))
    rungs, precision = (np.concatenate(column)[::-1] for column in zip(*found, strict=True))
    return rungs, precision


def large_enough(ladder: Ladder, target: Target) -> Array:
    """Which rungs keep enough items, whatever their precision."""
    return precise_rungs(ladder, replace(target, precision=None), Standard())
