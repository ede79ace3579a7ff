"""The weakest run of neighbouring slices, for a column such as age in whole years."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np

from prcbook._utils.chunking import by_blocks
from prcbook._utils.types import Array
from prcbook.core.data.multilabel import every_item
from prcbook.core.data.predictions import RowPredictions
from prcbook.core.data.sampling import sampling_of
from prcbook.core.metrics.measure import measure, value_from_counts
from prcbook.core.metrics.query import Query
from prcbook.core.policy.decisions import Decisions
from prcbook.core.tally.confusion import SparseTable
from prcbook.core.tally.counts import Counts
from prcbook.uncertainty.shifts import grows_with_items

# Fewer numbers than this are usually codes or grades, which are best judged one by one.
FEWEST_VALUES = 13
# Counts add up, so many ranges are cheap. Any other figure is measured anew for each range.
_STEPS_BY_COUNTS, _STEPS_BY_ROWS = 200, 6
# A range with two ends has a higher bar to clear, so its clarity is discounted.
_BETWEEN = 0.85


@dataclass(frozen=True)
class Range:
    """Neighbouring values, and how many ranges like it were tried, as a multiplier of p."""

    keys: tuple[Any, ...]
    is_lowest: bool
    is_highest: bool
    tries: int


def weakest_range(
    whole: Decisions,
    parts: Mapping[Any, Decisions],
    query: Query,
    is_enough: Callable[[Array], Array],
) -> Range | None:
    """Of slices that are many numbers, the range that falls short more clearly than any one.

    `is_enough` says which rows of effective items by class are large enough to judge.
    """
    keys = [key for key in parts if key is not None]
    if len(keys) < FEWEST_VALUES or not all(isinstance(key, Real) for key in keys):
        return None
    by_counts = query.metric.kind in ("class", "overall") and query.average != "samples"
    counts_suffice = by_counts and sampling_of(whole.predictions).is_independent
    if grows_with_items(whole, query) or not (counts_suffice or whole.predictions.has_rows):
        return None
    keys.sort()
    ordered = [parts[key] for key in keys]
    sizes = _running(
        [
            sampling_of(every_item(part.predictions)).independent.effective_sizes()
            for part in ordered
        ]
    )
    edges = _edges(sizes.sum(axis=1), _STEPS_BY_COUNTS if by_counts else _STEPS_BY_ROWS)
    starts, stops = (edges[side] for side in np.triu_indices(len(edges), 1))
    total = sampling_of(every_item(whole.predictions)).independent.effective_sizes()
    positive, width = whole.predictions.pos, len(total)

    def sizes_of(some: slice) -> Array:
        inside = sizes[stops[some]] - sizes[starts[some]]
        sides = inside, total - inside
        items = (x.sum(axis=1) if positive is None else x[:, positive] for x in sides)
        return np.column_stack([is_enough(sides[0]) & is_enough(sides[1]), *items])

    # Thousands of ranges, each with a count for every class, would not fit in memory together.
    measured = by_blocks(sizes_of, len(starts), width)
    if not (fit := measured[:, 0] > 0).any():
        return None
    starts, stops, own, rest = (x[fit] for x in (starts, stops, *measured[:, 1:].T))
    if by_counts:
        totals = _counts_before(ordered, edges)
        first, last = np.searchsorted(edges, starts), np.searchsorted(edges, stops)

        def values_of(some: slice) -> Any:
            sums = Counts(*(total[last[some]] - total[first[some]] for total in totals))
            return value_from_counts(query, sums)

        values = by_blocks(values_of, len(starts), totals.shape[-1])
    else:
        runs = (joined(whole, ordered[a:b]) for a, b in zip(starts, stops, strict=True))
        values = np.array([measure(run, query).value for run in runs])
    sign = 1 if query.metric.higher_is_better else -1
    shortfall = np.nan_to_num(sign * (measure(whole, query).value - values))
    # In proportion to the standard errors between a range and the rest.
    clarity = shortfall * np.sqrt(own * (own + rest) / rest)
    if clarity.max() <= 0:
        return None
    # There are few ranges with an open end and many between, so each sort gets half the risk.
    is_open = (starts == 0) | (stops == len(keys))
    best = int(np.argmax(clarity * np.where(is_open, 1, _BETWEEN)))
    tries = 2 * int(np.count_nonzero(is_open == is_open[best]))
    start, stop = int(starts[best]), int(stops[best])
    if stop - start == 1:
        return None
    return Range(tuple(keys[start:stop]), start == 0, stop == len(keys), tries)


def _counts_before(parts: Sequence[Decisions], edges: Array) -> Array:
    """Each field of the counts, summed over the parts before each edge."""
    runs = (parts[start:stop] for start, stop in pairwise(edges))
    sums = [sum(np.array(np.broadcast_arrays(*part.counts.parts)) for part in run) for run in runs]
    return _running(np.array(sums)).swapaxes(0, 1)


def _running(rows: Sequence[Array] | Array) -> Array:
    """Totals before each row, and after the last."""
    return np.cumsum([np.zeros_like(rows[0]), *rows], axis=0)


def _edges(running: Array, steps: int) -> Array:
    """Where ranges may start and stop: anywhere, or else at equal shares of the items."""
    if len(running) <= steps + 1:
        return np.arange(len(running))
    between = np.searchsorted(running, running[-1] * np.arange(1, steps) / steps)
    return np.unique([0, *between, len(running) - 1])


def joined(whole: Decisions, parts: Sequence[Decisions]) -> Decisions:
    """Some slices as one. Without rows, only their decisions carry over."""
    predictions = whole.predictions
    if not predictions.has_rows:
        return _from_matrices(whole, parts)
    rows = np.sort(np.concatenate([positions(whole, part) for part in parts]))
    return Decisions(predictions.need_rows().take(rows), whole.policy)


def positions(whole: Decisions, part: Decisions) -> Array:
    """Where the rows of a slice stand among all."""
    own, every = part.predictions.need_rows().data_rows, whole.predictions.need_rows().data_rows
    assert own is not None
    return own if every is None else np.searchsorted(every, own)


def _from_matrices(whole: Decisions, parts: Sequence[Decisions]) -> Decisions:
    """A row for each cell of the summed matrices, which counts as the items that it is worth."""
    table = SparseTable.sum([part.confusion.cells for part in parts])
    truth, given, counts, weights = table.rows, table.columns, table.values, None
    if sampling_of(whole.predictions).is_weighted:
        twins = (Decisions(sampling_of(part.predictions).squared, part.policy) for part in parts)
        squares = SparseTable.sum([twin.confusion.cells for twin in twins]).at(truth, given)
        items = np.maximum(np.rint(counts**2 / squares), 1)
        counts, weights = items, counts / items
    cells = RowPredictions(
        labels=whole.predictions.labels,
        pos=whole.predictions.pos,
        truth=truth,
        pred=given,
        counts=counts.astype(np.int64),
        sample_weight=weights,
    )
    return Decisions(cells)
