"""The best threshold of a tally, found a block at a time so that memory stays flat."""

from bisect import bisect_right

import numpy as np

from prcbook._utils.types import Array
from prcbook.choosing.items import allowance
from prcbook.choosing.objective import Objective
from prcbook.choosing.scanning import winner
from prcbook.choosing.targets import TargetTest, share_right
from prcbook.choosing.ties import best_of
from prcbook.core.policy.target import TARGETS, Target
from prcbook.core.tally.counts import Counts
from prcbook.core.tally.tally import Tally

_STRIDE = 4096


def find_threshold(
    tally: Tally, target: Target, objective: Objective, target_test: TargetTest
) -> int | None:
    """The position of the best threshold that meets the target, or None if none does."""
    allowed = allowed_thresholds(tally, target, target_test)
    if not allowed.any():
        return None

    def best(places: Array) -> int:
        counts = tally.counts(places)
        return best_of(objective.at(counts, places + 1, places + 1), counts.fp + counts.fn)

    return winner(allowed, best, _promising(tally, objective, allowed))


def allowed_thresholds(tally: Tally, target: Target, target_test: TargetTest) -> Array:
    """Which thresholds meet the targets."""
    if not target.levels:
        return np.broadcast_to(True, len(tally))
    allowed = np.ones(len(tally), bool)
    allowed[most_flagging(tally, target) :] = False
    for name, level in target.rates.items():
        among, least = TARGETS[name].among, share_right(name, level)
        if among == "flagged":
            allowed &= target_test.precise(tally.tp, tally.fp, least, tally.exact)
        elif among == "positives":
            positives = tally.positives + target_test.dropped[0]
            allowed &= tally.tp >= positives - target_test.most_missed(positives, least, among)
        else:
            lost = target_test.dropped[1]
            allowed &= (
                tally.fp <= target_test.most_missed(tally.negatives + lost, least, among) - lost
            )
    return allowed


def most_flagging(tally: Tally, target: Target) -> int:
    """How many of the highest thresholds flag no more than `max_flagged` allows."""
    if target.max_flagged is None:
        return len(tally)
    most = allowance(target.max_flagged, tally.total)
    return bisect_right(range(len(tally)), most, key=lambda k: tally.tp[k] + tally.fp[k])


def _promising(tally: Tally, objective: Objective, allowed: Array) -> list[slice] | None:
    """The blocks that could hold the best threshold: their last tp and first fp are a bound."""
    size = len(tally)
    if not objective.is_monotone or size <= _STRIDE:
        return None
    firsts = np.arange(0, size, _STRIDE)
    lasts = np.minimum(firsts + _STRIDE, size) - 1
    sampled = objective.objective_value(tally.counts(firsts[allowed[firsts]]))
    to_beat = np.fmax.reduce(sampled, initial=-np.inf)
    tp, fp = tally.tp[lasts].astype(float), tally.fp[firsts].astype(float)
    at_best = objective.objective_value(Counts(tp, fp, tally.positives - tp, tally.negatives - fp))
    return [slice(firsts[k], lasts[k] + 1) for k in np.flatnonzero(~(at_best < to_beat - 1e-9))]
