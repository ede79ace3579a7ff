"""The best precision that minimum scores do reach, to explain a target that they miss."""

from dataclasses import replace

import numpy as np

from prcbook._utils.chunking import by_blocks
from prcbook._utils.types import Array
from prcbook.choosing.items import review_allowance
from prcbook.choosing.min_score.coverage_table import Ladder, Ladders
from prcbook.choosing.min_score.search import affordable_rungs, precise_rungs, shared_rungs
from prcbook.choosing.scanning import AtCuts, winner
from prcbook.choosing.targets import Standard
from prcbook.choosing.ties import near_top
from prcbook.core.policy.target import Target


def most_precise(allowed: Array, precision: AtCuts) -> int:
    """The allowed rung with the best precision. Ties go to the one that keeps most."""
    return winner(allowed, lambda some: np.flatnonzero(near_top(precision(some)))[-1])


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
    return most_precise(allowed, weakest) if allowed.any() else None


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
    precision = by_blocks(lambda rows: ladder.precision(np.r_[rows]), len(ladder))
    precision[~large_enough(ladder, target)] = -1
    best_later = np.append(np.maximum.accumulate(precision[:1:-1])[::-1], -np.inf)
    rungs = np.flatnonzero(precision[1:] > best_later) + 1
    return rungs, precision[rungs]


def large_enough(ladder: Ladder, target: Target) -> Array:
    """Which rungs keep enough items, whatever their precision."""
    return precise_rungs(ladder, replace(target, precision=None), Standard())
