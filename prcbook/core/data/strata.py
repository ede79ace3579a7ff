"""The strata of a sample that was drawn from each at its own rate."""

from dataclasses import dataclass, replace

import numpy as np

from prcbook._utils.errors import InputError, quote
from prcbook._utils.types import Array
from prcbook.core.data.labels import Coded
from prcbook.core.data.multilabel import AnyRows
from prcbook.core.data.predictions import RowPredictions
from prcbook.core.tally.counts import divide


@dataclass(frozen=True, eq=False)
class Strata(Coded):
    """Each row's stratum, and facts about the whole sample that its slices keep.

    `sizes` counts each stratum's sampled items, and `fractions` is their share of its population.
    `by_class` says that the truth was known when the rows were drawn, and `by_score` that each
    stratum is a range of the scores that came with an answer, as in an audit.
    """

    sizes: Array
    fractions: Array
    by_class: bool
    by_score: bool

    def take(self, rows: Array) -> "Strata":
        return replace(self, codes=self.codes[rows])


def with_strata(rows: AnyRows) -> AnyRows:
    """A whole sample, with its ids of strata described. Any other passes."""
    if (ids := rows.ids("strata")) is None:
        return rows
    what = rows.origin.what("strata")
    if rows.sample_weight is None:
        note = (
            f"There are no weights, so every stratum in {what} counts as sampled at the same rate. "
            "If not, give the items that each row stands for as `sample_weight=`."
        )
        return replace(rows, notes=(*rows.notes, note))
    ids = _in_order(ids)
    items = (rows.sample_weight > 0) * (1.0 if rows.counts is None else rows.counts)
    sizes, totals = (
        np.bincount(ids.codes, x, len(ids.values)) for x in (items, items * rows.sample_weight)
    )
    # Weights below 1 are relative, and then the lightest stratum is taken as complete.
    means = divide(totals, sizes)
    fractions = np.nan_to_num(min(1.0, np.nanmin(means)) / means, nan=1.0)
    if (lone := np.flatnonzero((sizes == 1) & (fractions < 1 - 1e-9))).size:
        raise InputError(
            f"The stratum {quote(ids.values[lone[0]])} in {what} has one row, which stands for "
            "others and cannot show how they vary. Label a second row, or merge it with a similar "
            "stratum."
        )
    by_score = isinstance(rows, RowPredictions) and _follow_scores(ids, rows)
    classes = np.zeros((len(sizes), *rows.truth.shape[1:]), rows.truth.dtype)
    classes[ids.codes] = rows.truth
    # An audit that found no mistake has strata of one class too.
    by_class = bool((classes[ids.codes] == rows.truth).all()) and not by_score
    strata = Strata(ids.codes, ids.values, sizes, fractions, by_class, by_score)
    return replace(rows, carried={**rows.carried, "strata": strata})


def _in_order(ids: Coded) -> Coded:
    """Numbered by name, so that sorting the rows changes no seeded draw."""
    values = np.array(ids.values)
    order = np.argsort(values.astype(str) if values.dtype == object else values)
    return Coded(np.argsort(order)[ids.codes], [ids.values[at] for at in order])


def _follow_scores(ids: Coded, rows: RowPredictions) -> bool:
    """Whether, among the rows with one answer, no two strata's ranges of scores overlap."""
    if rows.pos is not None and rows.has_scores:
        answers, scores = np.zeros(len(ids), np.intp), rows.class_scores(rows.pos)
    elif rows.has_scores or rows.top is not None:
        answers, scores = rows.decided, rows.top_score
    else:
        return bool((rows.decided == rows.truth).all())
    keys = answers.astype(np.int64) * len(ids.values) + ids.codes
    cells, cell = np.unique(keys, return_inverse=True)
    low, high = np.full(len(cells), np.inf), np.full(len(cells), -np.inf)
    np.minimum.at(low, cell, scores)
    np.maximum.at(high, cell, scores)
    order = np.lexsort((high, low, cells // len(ids.values)))
    is_next_answer = np.diff(cells[order] // len(ids.values)) > 0
    return bool(((high[order][:-1] <= low[order][1:]) | is_next_answer).all())
