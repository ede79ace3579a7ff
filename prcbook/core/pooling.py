"""Several tallies as one, without having all of their scores in memory together."""

from collections.abc import Iterable

import numpy as np

from prcbook.core.tally import Tally


def pooled_corners(positives: Tally, parts: Iterable[Tally]) -> Tally:
    """The corners of the parts together, given the tally of all of their positives.

    >>> parts = [Tally.of(np.array(x), np.array(x) == 0.5) for x in ([0.5, 0.1, 0.9], [0.7, 0.3])]
    >>> pooled = pooled_corners(Tally.of(np.array([0.5]), np.array([True])), parts)
    >>> pooled.thresholds.tolist(), pooled.fp.tolist()
    ([0.7, 0.5, 0.1], [2, 2, 4])
    """
    cuts, tp_before = positives.thresholds, positives.at(np.arange(len(positives)))[0]
    fp_before, fp = np.zeros_like(tp_before), np.zeros_like(tp_before)
    next_higher, lowest, negatives = np.full_like(cuts, np.inf), cuts[-1:], np.zeros_like(fp[:1])
    for part in parts:
        higher = part.passing(cuts, strictly=True)
        is_tied = part.thresholds[higher.clip(max=len(part) - 1)] == cuts
        fp_before += part.at(higher)[1]
        fp += part.at(higher + is_tied)[1]
        np.minimum(next_higher, part.thresholds[higher - 1], out=next_higher, where=higher > 0)
        lowest, negatives = np.minimum(lowest, part.thresholds[-1]), negatives + part.fp[-1]
        del part  # Before the next one is made.
    columns = (
        (next_higher, cuts, lowest),
        (tp_before, positives.tp, positives.tp[-1:]),
        (fp_before, fp, negatives),
    )
    thresholds, tp, fp = (np.append(np.column_stack(pair), last) for *pair, last in columns)
    # The next higher score may be a positive's own, and the highest has none.
    return Tally(thresholds, tp, fp).take(thresholds < np.append(np.inf, thresholds[:-1]))
