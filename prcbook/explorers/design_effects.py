"""Each rate's design effect at each stop. Its count over that is its effective sample size."""

import numpy as np

from prcbook._utils.types import Array
from prcbook.core.data.predictions import Predictions, RowPredictions
from prcbook.core.data.sampling import sampling_of
from prcbook.explorers.stops import Stops
from prcbook.uncertainty.guarantee.approximate import RankedRows

# A design effect is a ratio, so a sample of this many rows, shared among the classes, gives it.
_ROWS, _FEWEST_ROWS = 200_000, 5_000


def of_class(member: Predictions, stops: Stops, members: int) -> dict[str, list[float]] | None:
    """For one class against the rest. None if rows are independent or stayed on an engine."""
    sampling, index = sampling_of(member), member.positive()
    if sampling.is_independent or not member.has_rows:
        return None
    rows, most = member.need_rows(), max(_ROWS // members, _FEWEST_ROWS)
    if len(rows.truth) <= most:
        return _rounded(_at_stops(rows, stops))
    found = _at_stops(rows.take(sampling.some_rows(most)), stops)
    if np.count_nonzero(positive := rows.truth == index) <= most:
        # A sample holds too little of a rare class, so its rows and the top scores are all read.
        scores = rows.class_scores(index)
        lowest = np.partition(scores, -most)[-most]
        exact = _at_stops(rows.take(np.flatnonzero(positive | (scores >= lowest))), stops)
        found["recall"] = exact["recall"]
        found["precision"] = np.where(
            stops.values >= lowest, exact["precision"], found["precision"]
        )
    return _rounded(found)


def of_answers(predictions: Predictions, stops: Stops) -> dict[str, list[float]] | None:
    """For the accuracy of the answers that a minimum score keeps."""
    sampling = sampling_of(predictions)
    if sampling.is_independent or not predictions.has_rows:
        return None
    rows = predictions.need_rows()
    rows = rows.take(sampling.some_rows(_ROWS)) if len(rows.truth) > _ROWS else rows
    kept = np.add(*rows.top_tally.above(stops.values))
    return _rounded({"accuracy": RankedRows.of_answers(rows).design_effects("flagged", kept)})


def _at_stops(rows: RowPredictions, stops: Stops) -> dict[str, Array]:
    tally, ranked = rows.class_tally(rows.positive()), RankedRows.of_class(rows, rows.positive())
    tp, fp = tally.above(stops.values)
    return {
        "precision": ranked.design_effects("flagged", tp + fp),
        "npv": ranked.design_effects("cleared", tally.total - tp - fp),
        "recall": ranked.design_effects("positives", tally.positives - tp),
        "specificity": ranked.design_effects("negatives", fp),
    }


def _rounded(effects: dict[str, Array]) -> dict[str, list[float]]:
    """To two digits, which pack well."""
    return {name: [float(f"{x:.2g}") for x in values] for name, values in effects.items()}
