"""A figure's interval when the items without an answer count as missed."""

import math
from dataclasses import replace

from prcbook.core.metrics.measure import Measurement, measure
from prcbook.core.policy.decisions import Decisions
from prcbook.uncertainty.estimates import Bounds, Estimate, wilson
from prcbook.uncertainty.intervals import Uncertainty, is_share_of_items
from prcbook.uncertainty.trends.periods import effective_size


def strict_estimate(decisions: Decisions, reading: Measurement, known: Uncertainty) -> Estimate:
    """The uncertainty of one of a figure's `readings`.

    A share gets Wilson's interval of its strict counts, each worth as much as an answered item. Any
    other figure's interval moves with its value, and is no narrower than a share's there.
    """
    query = reading.query
    plain, usual = measure(decisions, query), known.if_known(query)
    if reading.value == plain.value and reading.fraction == plain.fraction:
        return usual
    if reading.fraction and plain.fraction and is_share_of_items(decisions, query):
        worth = effective_size(usual) / plain.fraction[1] if plain.fraction[1] else 0.0
        return wilson(*(count * worth for count in reading.fraction))
    lowest, highest = query.metric.range_in(decisions.predictions.task)
    moved, span = shifted(usual, reading.value - plain.value), highest - lowest
    if not math.isfinite(span + moved.value):
        return moved.within(lowest, highest)
    items = effective_size(
        usual.through(lambda x: (x - lowest) / span, (plain.value - lowest) / span)
    )
    share = wilson(items * (reading.value - lowest) / span, items)

    def ends(z: float) -> Bounds:
        (low, high), (least, most) = moved.ends(z), share.ends(z)
        return min(low, lowest + span * least), max(high, lowest + span * most)

    return replace(moved, ends=ends).within(lowest, highest)


def shifted(estimate: Estimate, by: float) -> Estimate:
    return estimate.through(lambda end: end + by, estimate.value + by)
