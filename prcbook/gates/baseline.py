"""Whether a model is worse than its baseline by more than noise."""

import math
from dataclasses import replace

from prcbook.core.metrics.missed import readings
from prcbook.gates.outcome import Outcome
from prcbook.gates.strict import shifted, strict_estimate
from prcbook.uncertainty.comparison import Difference, ModelComparison
from prcbook.uncertainty.estimates import gap_between
from prcbook.uncertainty.intervals import Uncertainty

_PASSING = ("better", "the same", "within noise")


def not_worse(comparison: ModelComparison, name: str) -> Outcome:
    """The verdict on the leading figure, which must also survive counting the unanswered items.

    Where that figure does not tell, the others do: it fails if some are worse and none is better.
    """
    lead = comparison.gaps[name][0]
    found = [(lead, "")]
    if strict := _with_unanswered(comparison, name, lead):
        found.append((strict, ", with unanswered items as missed"))
    others = comparison.other_findings(name)
    if all(gap.verdict != "better" for gap in (lead, *others)):
        found += [(gap, "") for gap in others if gap.verdict == "worse"]
    gap, remark = next((one for one in found if one[0].verdict not in _PASSING), found[0])
    query, verdict = gap.query, gap.verdict
    verdict += " by more than noise" * (verdict in ("better", "worse"))
    return Outcome(
        text=f"{name} no worse than {comparison.first}",
        key=query.key,
        passed=gap.verdict in _PASSING,
        measured=f"{query.title} {query.format(gap.after)} against {query.format(gap.before)}"
        f"{remark}: {verdict}",
        value=gap.difference,
    )


def _with_unanswered(comparison: ModelComparison, name: str, lead: Difference) -> Difference | None:
    """The leading difference as requirements count it, unless that is the same."""
    sides = [
        (comparison.models[side], comparison.query_for(side, lead.query))
        for side in (comparison.first, name)
    ]
    before, after = (readings(*side, not lead.query.metric.higher_is_better)[0] for side in sides)
    change = after.value - before.value - lead.difference
    if abs(change) < 1e-12 or math.isnan(lead.difference):
        return None
    if comparison.paired:
        spread = shifted(comparison.spread(name, lead.query), change)
    else:
        each = zip((side for side, _ in sides), (before, after), strict=True)
        spread = gap_between(*(strict_estimate(x, one, Uncertainty(x)) for x, one in each))
    p_value = spread.p_value()
    return replace(
        lead,
        before=before.value,
        after=after.value,
        interval=spread.interval(comparison.level),
        p_value=p_value,
        beyond_noise=p_value < 1 - comparison.level,
    )
