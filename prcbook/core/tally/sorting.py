"""The sorts behind a tally. Each gives descending thresholds with running counts of both kinds.

Fresh memory costs as much here as sorting does, so every pass works in blocks and in place.
Thresholds lie in memory lowest first, since searchsorted would otherwise copy them.
"""

from itertools import pairwise

import numpy as np

from prcbook._utils.chunking import blocks, count_type, in_parallel
from prcbook._utils.types import Array

Columns = tuple[Array, Array, Array]

_SPLIT_SORT_FROM = 1_000_000


def packed(scores: Array, positive: Array) -> tuple[Array, int]:
    """Keys that hold both score and truth, since sorting values is far faster than argsort.

    The bits of a float without its sign sort as the float does, and dropping the sign frees one
    bit for the truth. Scores below zero come first, inverted; the second result is their number.
    """
    size, pieces = len(scores), blocks(len(scores))
    below = in_parallel(lambda rows: np.count_nonzero(scores[rows] < 0), pieces, size)
    before = np.cumsum([0, *below]).tolist()
    border, keys = before[-1], np.empty(size, f"u{scores.itemsize}")

    def pack(at: int) -> None:
        rows = pieces[at]
        block = scores[rows].view(keys.dtype) << 1
        block |= positive[rows]
        if below[at]:
            is_below = scores[rows] < 0
            np.invert(block[is_below], out=keys[before[at] : before[at + 1]])
            block = block[~is_below]
        start = border + rows.start - before[at]
        keys[start : start + len(block)] = block

    in_parallel(pack, range(len(pieces)), size)
    return keys, border


def counted(keys: Array, border: int) -> Columns:
    """Sort what `packed` gave, and count along it. The keys become the thresholds."""
    size, pieces = len(keys), blocks(len(keys))
    scores = keys.view(f"f{keys.itemsize}")

    def unpack(rows: slice) -> int:
        start, stop = size - rows.stop, size - rows.start
        block, below = keys[start:stop], slice(start, min(border, stop))
        np.invert(keys[below], out=keys[below])
        found = np.cumsum((block.astype(tp.dtype) & 1)[::-1], out=tp[rows], dtype=tp.dtype)
        block >>= 1
        np.negative(scores[below], out=scores[below])
        return int(found[-1])

    def carry(at: int) -> None:
        rows = pieces[at]
        tp[rows] += found[at]
        np.subtract(np.arange(rows.start + 1, rows.stop + 1, dtype=tp.dtype), tp[rows], fp[rows])

    _sort(keys[:border])
    _sort(keys[border:])
    tp, fp = np.empty(size, count_type(size)), np.empty(size, count_type(size))
    found = np.cumsum([0, *in_parallel(unpack, pieces, size)]).tolist()
    in_parallel(carry, range(len(pieces)), size)
    return _merge_ties(scores[::-1], tp, fp)


def counted_apart(scores: Array, positive: Array, codes: Array, size: int) -> list[Columns]:
    """The columns of each code's rows from one sort, where a sort for each would be overhead."""
    order = np.lexsort((scores, codes))
    rising, codes = scores[order] + 0, codes[order]
    is_first = np.ones(len(order), bool)
    is_first[1:] = (rising[1:] != rising[:-1]) | (codes[1:] != codes[:-1])
    firsts, before = np.flatnonzero(is_first), np.r_[0, np.cumsum(positive[order])]
    ends = np.searchsorted(codes, codes[firsts], side="right")
    tp = (before[ends] - before[firsts]).astype(count_type(len(order)))
    columns = rising[firsts], tp, (ends - firsts - tp).astype(tp.dtype)
    borders = np.searchsorted(codes[firsts], np.arange(size + 1)).tolist()
    return [
        (columns[0][a:b][::-1], columns[1][a:b][::-1], columns[2][a:b][::-1])
        for a, b in pairwise(borders)
    ]


def ordered(scores: Array, weights: Array) -> tuple[Array, Array]:
    """The rows that have weight, from the highest score down, and their scores.

    A row's number takes the place of its score's last bits, so that values are sorted here too.
    The few scores that differ in those bits alone are put in order afterwards.
    """
    keys, row_bits = np.empty(len(scores), np.int64), (1 << len(scores).bit_length()) - 1

    def pack(rows: slice) -> None:
        bits = np.negative(scores[rows], dtype=np.float64).view(np.int64)
        # Below zero, a float's bits rise as it falls.
        bits ^= (bits >> 63) & np.iinfo(np.int64).max
        keys[rows] = bits & ~row_bits | np.arange(rows.start, rows.stop)

    def unpack(rows: slice) -> None:
        order = np.bitwise_and(keys[rows], row_bits, out=keys[rows])
        found = scores[order]
        if (found[1:] > found[:-1]).any():
            mended = np.argsort(-found, kind="stable")
            order[:], found = order[mended], found[mended]
        ranked[rows] = found

    in_parallel(pack, blocks(len(keys)), len(keys))
    if not weights.all():
        keys = _squeeze(keys, weights > 0)
    _sort(keys)
    ranked = np.empty(len(keys), scores.dtype)[::-1]
    # No piece may end between keys that have the same leading bits.
    starts = np.searchsorted(keys, keys[[rows.start for rows in blocks(len(keys))]] & ~row_bits)
    borders = np.unique(np.append(starts, len(keys))).tolist()
    in_parallel(unpack, [slice(*ends) for ends in pairwise(borders)], len(keys))
    return keys, ranked


def weighed(order: Array, ranked: Array, positive: Array, weights: Array) -> Columns:
    """Add up the weights along what `ordered` gave, which is used up."""
    tp = np.empty(len(order), weights.dtype)
    # Each block of the order is read once, so its memory can take the negatives.
    fits = order.itemsize == weights.itemsize
    fp = order.view(weights.dtype) if fits else np.empty_like(tp)

    def gather(rows: slice) -> None:
        weight = weights[order[rows]]
        np.multiply(weight, positive[order[rows]], out=tp[rows])
        np.subtract(weight, tp[rows], out=fp[rows])

    in_parallel(gather, blocks(len(order)), len(order))
    return _merge_ties(ranked, np.cumsum(tp, out=tp), np.cumsum(fp, out=fp))


def squeezed(columns: Columns, keep: Array) -> Columns:
    """Some rows of the columns, which are used up."""
    ranked, tp, fp = in_parallel(lambda column: _squeeze(column, keep), columns, len(keep))
    return ranked, tp, fp


def _sort(keys: Array) -> None:
    if len(keys) < _SPLIT_SORT_FROM:
        keys.sort()
    else:
        middle = len(keys) // 2
        keys.partition(middle)
        in_parallel(np.ndarray.sort, [keys[:middle], keys[middle:]], len(keys))


def _merge_ties(ranked: Array, tp: Array, fp: Array) -> Columns:
    rising, first_of_tie = ranked[::-1], np.ones(len(ranked), dtype=bool)
    np.not_equal(rising[:-1], rising[1:], out=first_of_tie[1:])
    return (
        (ranked, tp, fp) if first_of_tie.all() else squeezed((ranked, tp, fp), first_of_tie[::-1])
    )


def _squeeze(column: Array, keep: Array) -> Array:
    """`column[keep]`, in place while most of it stays, to hold the peak memory down."""
    if 4 * np.count_nonzero(keep) < len(keep):
        return np.asarray(column[keep])
    filled = 0
    for rows in blocks(len(column)):
        part = column[rows] if keep[rows].all() else column[rows][keep[rows]]
        column[filled : filled + len(part)] = part
        filled += len(part)
    return column[:filled]
