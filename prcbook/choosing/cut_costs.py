"""Costs that differ by item, summed along a ranking so that a search can read them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from prcbook._utils.chunking import blocks
from prcbook._utils.types import Array
from prcbook.choosing.costs import Costs
from prcbook.core.data.predictions import Predictions
from prcbook.core.tally.tally import Tally


@dataclass(frozen=True, eq=False)
class CutCosts:
    """Cut `c` lies under the `c` highest distinct scores.

    Flagging the items above it costs `above[c]` more than reviewing them, and clearing those below
    it `below[c]` more. `review` is the cost of reviewing all. Terms of about `size` may cancel.
    """

    above: Array
    below: Array
    review: float
    size: float

    @classmethod
    def of(cls, costs: Costs, predictions: Predictions, tally: Tally, reviews: bool) -> "CutCosts":
        """Without `reviews`, the price of review is left out, since it would only cancel."""
        price, rows = costs.row_costs(predictions), predictions.need_rows()
        positive = rows.positive()
        # A row without weight may score below every threshold, hence one place more.
        above, below = np.zeros((2, len(tally) + 2))
        review = size = 0.0
        for some in blocks(len(rows.truth), times=2):
            places = tally.places(rows.class_scores(positive, some))
            flagged, cleared = price(some, positive), price(some, 1 - positive)
            if reviews:
                reviewed = price(some, 2)
                size += float(np.abs(reviewed).sum() + np.abs(price(some, rows.truth[some])).sum())
                review += float(reviewed.sum())
                flagged, cleared = flagged - reviewed, cleared - reviewed
            np.add.at(above, places + 1, flagged)
            np.add.at(below, places, cleared)
        np.cumsum(above, out=above)
        np.cumsum(below[::-1], out=below[::-1])
        return cls(above[:-1], below[:-1], review, size)

    def total(self, upper: Any, lower: Any) -> Any:
        """The cost of one or many bands. A threshold is a band whose cuts are equal."""
        return self.above[upper] + self.below[lower] + self.review
