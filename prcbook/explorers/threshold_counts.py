"""The counts at each stop, in the form that the modules in js/counts look up."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from prcbook._utils.types import Array
from prcbook.core.data.predictions import Predictions
from prcbook.core.tally.confusion import SparseTable
from prcbook.core.tally.tally import Tally, in_type_of, rank_of
from prcbook.explorers.stops import (
    FEW_ITEMS,
    Stops,
    as_written,
    tidy,
)


def threshold_counts(
    tally: Tally, stops: Stops, axes: list[dict[str, Any]], given: Tally | None = None
) -> dict[str, Any]:
    """The counts, with what it takes to draw the scores."""
    return {**counts_at_stops(tally, stops, given), "items": _items(tally), "axes": axes}


def counts_at_stops(tally: Tally, stops: Stops, given: Tally | None = None) -> dict[str, Any]:
    """`given` tallies the model's own positive answers, where a macro average depends on them."""

    def passing(strictly: bool) -> dict[str, Any]:
        tp, fp = tally.above(stops.values, strictly)
        columns = {"tp": tp, "fp": fp}
        if given is not None:
            columns["given"] = given.above(stops.values, strictly)[0]
        return {name: _column(counts) for name, counts in columns.items()}

    positives, negatives = tidy(np.array([tally.positives, tally.negatives]))
    return {
        "positives": positives,
        "negatives": negatives,
        "given": None if given is None else tidy(given.tp[-1:])[0],
        "reaching": passing(strictly=False),
        "exceeding": passing(strictly=True) if tally.exact else None,
    }


def _column(counts: Array) -> dict[str, Any]:
    # Gains are short and repeat, so they pack well; those of weights would not add up exactly.
    if (counts == np.rint(counts)).all():
        return {"gains": tidy(np.diff(counts, prepend=0))}
    return {"totals": tidy(counts)}


def _items(tally: Tally) -> list[tuple[float, int, int]] | None:
    """Each distinct score with its positives and negatives, if the items can be drawn singly."""
    if not tally.exact or tally.tp.dtype.kind == "f" or tally.total > FEW_ITEMS:
        return None
    gains = (counts.tolist() for counts in tally.gains())
    return list(zip(as_written(tally.thresholds).tolist(), *gains, strict=True))


class TopScores:
    """The model's own decisions with their scores, as rows or as an engine's groups of rows."""

    def __init__(self, predictions: Predictions) -> None:
        self.size, self.exact = len(predictions.labels), predictions.top_tally.exact
        self.rows = predictions.top_rows()

    @property
    def tally(self) -> Tally:
        return replace(self.rows.top_tally, exact=self.exact)

    @cached_property
    def _top_score(self) -> Array:
        return self.rows.top_score

    def columns(self, stops: Stops) -> list[dict[str, Any]]:
        """For each predicted class, the count at each pair of first stop passed and true class.

        Most pairs are empty, so each is given by its gap from the last one that is not.
        """
        rows, pairs = self.rows, (len(stops.values) + 1) * self.size
        top = self._top_score
        places = rank_of(in_type_of(stops.values, top), top, strictly=True) * self.size + rows.truth
        cells = SparseTable.tabulate(rows.decided, places, (self.size, pairs), rows.weights)
        places, counts = cells.columns, cells.values
        starts = np.searchsorted(cells.rows, np.arange(1, self.size))
        return [
            {"gaps": np.diff(own, prepend=0).tolist(), "counts": tidy(sizes)}
            for own, sizes in zip(np.split(places, starts), np.split(counts, starts), strict=True)
        ]
