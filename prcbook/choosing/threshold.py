"""The best threshold of a tally, found a block at a time so that memory stays flat."""

from collections.abc import Iterator

import numpy as np

from prcbook.choosing.objective import Objective
from prcbook.choosing.targets import Standard
from prcbook.choosing.ties import best_of
from prcbook.core.counts import Counts
from prcbook.core.tally import Tally
from prcbook.core.target import Target
from prcbook.core.types import Array
from prcbook.core.work import blocks

_STRIDE = 4096


def find_threshold(
    tally: Tally, target: Target, objective: Objective, standard: Standard
) -> int | None:
    """The position of the best threshold that meets the target, or None if none does."""
    allowed = allowed_thresholds(tally, target, standard)
    winners = []
    for rows in _promising_blocks(tally, objective, allowed):
        places = np.arange(rows.start, rows.stop)
        if allowed is not None:
            places = places[allowed[rows]]
        if len(places):
            winners.append(_best_among(tally, objective, places))
    return _best_among(tally, objective, np.array(winners)) if winners else None


def allowed_thresholds(tally: Tally, target: Target, standard: Standard) -> Array | None:
    """Which thresholds meet the rate targets; None if there are no such targets."""
    if not target.rates:
        return None
    allowed = np.ones(len(tally), bool)
    if target.precision is not None:
        allowed &= standard.precise(tally.tp, tally.fp, target.precision, tally.exact)
    if target.recall is not None:
        allowed &= tally.tp >= tally.positives - standard.most_missed(
            tally.positives, target.recall
        )
    if target.fpr is not None:
        allowed &= tally.fp <= standard.most_missed(tally.negatives, 1 - target.fpr)
    return allowed


def _best_among(tally: Tally, objective: Objective, places: Array) -> int:
    counts = tally.counts(places)
    return int(places[best_of(objective.merit(counts), counts.fp + counts.fn)])


def _promising_blocks(tally: Tally, objective: Objective, allowed: Array | None) -> Iterator[slice]:
    """Skip each stretch that would lose even with its last tp and its first fp."""
    size = len(tally)
    if not objective.is_monotone or size <= _STRIDE:
        yield from blocks(size)
        return
    firsts = np.arange(0, size, _STRIDE)
    lasts = np.minimum(firsts + _STRIDE, size) - 1
    sampled = objective.merit(tally.counts(firsts if allowed is None else firsts[allowed[firsts]]))
    to_beat = np.fmax.reduce(sampled, initial=-np.inf)
    tp, fp = tally.tp[lasts].astype(float), tally.fp[firsts].astype(float)
    at_best = objective.merit(Counts(tp, fp, tally.positives - tp, tally.negatives - fp))
    for block in np.flatnonzero(~(at_best < to_beat - 1e-9)):
        yield slice(firsts[block], lasts[block] + 1)
