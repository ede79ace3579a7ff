"""Python's intervals, for figures whose interval js/counts/intervals.js can only approximate."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from prcbook._utils.types import Array
from prcbook.core.data.multilabel import AnyPredictions
from prcbook.core.data.sampling import sampling_of
from prcbook.core.metrics.query import Query
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.policies import MinScore, Threshold
from prcbook.core.tally.tally import Tally
from prcbook.explorers.formulas import Figures, of_positive
from prcbook.explorers.stops import Stops
from prcbook.explorers.tracing import to_json_number
from prcbook.uncertainty.intervals import intervals

# Work is counted in rows read. Each call costs as much as `_OVERHEAD` of them.
_BUDGET, _MOST_WORK, _OVERHEAD = 4_000_000, 30_000_000, 20_000
_FEWEST_CUTS, _MOST_CUTS = 7, 60
_SMALL_CLASS = 50


def lacking(figures: Figures, scope: str, predictions: AnyPredictions) -> list[str]:
    """The figures on show whose interval the page cannot work out exactly."""
    layouts = ("threshold", "band") if scope == "one" else (figures.kind,)
    keys = [key for layout in layouts for key in figures.cards(layout)]
    keys += ["coverage"] * (scope == "all" and figures.kind == "multilabel")
    sampling = sampling_of(predictions)
    is_plain = sampling.is_independent and (predictions.has_rows or not sampling.is_weighted)
    described = figures.described[scope]
    return [k for k in dict.fromkeys(keys) if not (is_plain and described[k]["interval"]["exact"])]


def bounds_of(decisions: Decisions, queries: Mapping[str, Query]) -> dict[str, list[Any]]:
    found = intervals(decisions, queries.values())
    return {key: list(map(_short, ends)) for key, ends in zip(queries, found, strict=True)}


def _short(end: float) -> float | str:
    return to_json_number(float(f"{end:.7g}"))


def queries_of(
    figures: Figures, scope: str, keys: Iterable[str], predictions: AnyPredictions
) -> dict[str, Query]:
    if scope == "all":
        return {key: figures.all[key] for key in keys}
    return {key: of_positive(figures.one[key], predictions) for key in keys}


def tabulated(
    figures: Figures,
    scope: str,
    predictions: AnyPredictions,
    counted: tuple[Tally, Stops],
    members: int,
    slices: int,
) -> dict[str, Any] | None:
    """Intervals at some stops, by which the page scales its own.

    Every member and slice has a table, so there are fewer stops the more of those there are. None
    where the page's own intervals are good as they are, or where tables would take too long.
    """
    keys, most = lacking(figures, scope, predictions), _MOST_CUTS
    if sampling_of(predictions).is_independent:
        own = [key for key in keys if not figures.described[scope][key]["interval"]["method"]]
        # A small class varies more in resamples than the page's formula for an average allows.
        has_small_class = scope == "all" and predictions.support.min() < _SMALL_CLASS
        keys, most = keys if has_small_class else own, most if own else _FEWEST_CUTS
    elif scope == "one":
        # A threshold answers every item, so the share flagged stands in for a band's coverage.
        keys = ["selection_rate" if key == "coverage" else key for key in keys]
    if not (keys and predictions.has_rows):
        return None
    work = members * (len(predictions.need_rows().truth) + (1 + slices) * _OVERHEAD)
    if work * _FEWEST_CUTS > _MOST_WORK:
        return None
    cuts = _spread(*counted, int(np.clip(_BUDGET / work, _FEWEST_CUTS, most)))
    queries = queries_of(figures, scope, keys, predictions)
    policy = Threshold if scope == "one" else MinScore
    rows = [bounds_of(Decisions(predictions, policy(cut)), queries) for cut in cuts.tolist()]
    return {"cuts": cuts.tolist(), "ends": {key: [row[key] for row in rows] for key in queries}}


def _spread(tally: Tally, stops: Stops, most: int) -> Array:
    """Descending stops that cut both classes evenly, and more finely towards the ends."""
    tp, fp = tally.above(stops.values)
    passed = (tp / (tally.positives or 1) + fp / (tally.negatives or 1)) / (
        bool(tally.positives) + bool(tally.negatives)
    )
    levels = np.sin(np.pi / 2 * (np.arange(most) + 0.5) / most) ** 2
    places = np.searchsorted(passed, levels).clip(max=len(passed) - 1)
    return np.asarray(stops.values[np.unique(places)])
