"""The sorts behind a tally. Each gives descending thresholds with running counts of both kinds.

Fresh memory costs as much here as sorting does, so every pass works in blocks and in place.
"""

import numpy as np

from prcbook.core.types import Array
from prcbook.core.work import blocks, in_parallel

Columns = tuple[Array, Array, Array]

_SPLIT_SORT_FROM = 1_000_000


def counted(scores: Array, positive: Array) -> Columns:
    """Sort values with the truth packed in, which is far faster than argsort.

    The bits of a float without its sign sort as the float does, and dropping the sign frees one
    bit for the truth. Scores below zero are sorted apart, after the others.
    """
    size, pieces = len(scores), blocks(len(scores))
    below = in_parallel(lambda rows: np.count_nonzero(scores[rows] < 0), pieces, size)
    before = np.cumsum([0, *below]).tolist()
    border = size - before[-1]
    keys = np.empty(size, f"u{scores.itemsize}")

    def pack(at: int) -> None:
        rows = pieces[at]
        packed = scores[rows].view(keys.dtype) << 1
        packed |= positive[rows]
        if below[at]:
            is_below = scores[rows] < 0
            keys[border + before[at] : border + before[at + 1]] = packed[is_below]
            packed = packed[~is_below]
        np.invert(packed, out=keys[rows.start - before[at] : rows.stop - before[at + 1]])

    def unpack(rows: slice) -> int:
        block, upper = keys[rows], max(border - rows.start, 0)
        np.invert(block[:upper], out=block[:upper])
        np.bitwise_and(block, 1, out=tp[rows], casting="unsafe")
        block >>= 1
        lower = block[upper:].view(scores.dtype)
        np.negative(lower, out=lower)
        return int(np.cumsum(tp[rows], out=tp[rows])[-1])

    def carry(at: int) -> None:
        rows = pieces[at]
        tp[rows] += found[at]
        np.subtract(np.arange(rows.start + 1, rows.stop + 1), tp[rows], out=fp[rows])

    in_parallel(pack, range(len(pieces)), size)
    _sort(keys[:border])
    _sort(keys[border:])
    tp, fp = np.empty(size, np.int64), np.empty(size, np.int64)
    found = np.cumsum([0, *in_parallel(unpack, pieces, size)])
    in_parallel(carry, range(len(pieces)), size)
    return _merge_ties(keys.view(scores.dtype), tp, fp)


def weighed(scores: Array, positive: Array, weights: Array) -> Columns:
    """The same with a weight for each row. Rows without weight leave no trace."""
    order = np.argsort(np.negative(scores))
    if not weights.all():
        order = _squeeze(order, (weights > 0)[order])
    ranked, tp = np.empty(len(order), scores.dtype), np.empty(len(order), weights.dtype)
    # Each block of the order is read once, so its memory can take the negatives.
    fits = order.itemsize == weights.itemsize
    fp = order.view(weights.dtype) if fits else np.empty_like(tp)

    def gather(rows: slice) -> None:
        chosen = order[rows].copy()
        ranked[rows], weight = scores[chosen], weights[chosen]
        np.multiply(weight, positive[chosen], out=tp[rows])
        np.subtract(weight, tp[rows], out=fp[rows])

    in_parallel(gather, blocks(len(order)), len(order))
    return _merge_ties(ranked, np.cumsum(tp, out=tp), np.cumsum(fp, out=fp))


def corners(ranked: Array, own: Array) -> Columns:
    """Only the rows of `Tally.corners`, from all scores and the positives', both ascending."""
    higher = np.searchsorted(ranked, own, side="right")
    cuts = np.unique(np.concatenate([ranked[:1], own, ranked[higher[higher < len(ranked)]]]))
    tp = len(own) - np.searchsorted(own, cuts).astype(np.int64)
    fp = len(ranked) - np.searchsorted(ranked, cuts) - tp
    return cuts[::-1] + 0, tp[::-1].copy(), fp[::-1].copy()


def _sort(keys: Array) -> None:
    if len(keys) < _SPLIT_SORT_FROM:
        keys.sort()
    else:
        middle = len(keys) // 2
        keys.partition(middle)
        in_parallel(np.ndarray.sort, [keys[:middle], keys[middle:]], len(keys))


def _merge_ties(ranked: Array, tp: Array, fp: Array) -> Columns:
    last_of_tie = np.ones(len(ranked), dtype=bool)
    np.not_equal(ranked[:-1], ranked[1:], out=last_of_tie[:-1])
    if last_of_tie.all():
        return ranked, tp, fp
    ranked, tp, fp = in_parallel(
        lambda column: _squeeze(column, last_of_tie), [ranked, tp, fp], len(ranked)
    )
    return ranked, tp, fp


def _squeeze(column: Array, keep: Array) -> Array:
    """`column[keep]`, in place while most of it stays, to hold the peak memory down."""
    if 4 * np.count_nonzero(keep) < len(keep):
        squeezed: Array = column[keep]
        return squeezed
    filled = 0
    for rows in blocks(len(column)):
        part = column[rows][keep[rows]]
        column[filled : filled + len(part)] = part
        filled += len(part)
    return column[:filled]
