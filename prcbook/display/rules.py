"""A policy with a cut for each class, as a table."""

import math
from collections.abc import Mapping

from prcbook.core import wording
from prcbook.core.decisions import Decisions
from prcbook.core.policies import MinScore, spread
from prcbook.display.blocks import Cell, Table, Text, View

_TITLES = {
    "threshold": "Threshold",
    "lower": "Lower end",
    "upper": "Upper end",
    "min_score": "Minimum score",
}
_MOST_ROWS = 120


def cuts_by_class(decisions: Decisions) -> View:
    """Each class's cut and what it keeps; nothing for a policy with one cut for all."""
    policy, labels, counts = decisions.policy, decisions.predictions.labels, decisions.counts
    if policy is None or not any(isinstance(cut, Mapping) for cut in policy.rule.values()):
        return []
    cuts = {name: spread(cut, labels) for name, cut in policy.rule.items() if name in _TITLES}
    by_prediction = isinstance(policy, MinScore)
    rows = []
    for k, label in enumerate(labels[:_MOST_ROWS]):
        own = counts.of_class(k)
        kept = own.predicted if by_prediction else own.classified
        left = own.withheld if by_prediction else own.unclassified
        rows.append(
            [
                Cell(str(label), header=True),
                *(Cell(_cut(column[k])) for column in cuts.values()),
                Cell(wording.rate(own.tp, own.predicted)),
                Cell(wording.rate(kept, kept + left)),
            ]
        )
    first = "Predicted class" if by_prediction else "Label"
    view: View = [Table([first, *map(_TITLES.__getitem__, cuts), "Precision", "Coverage"], rows)]
    if len(labels) > _MOST_ROWS:
        view.append(Text(f"The first {_MOST_ROWS} of {len(labels):,}. The policy has all.", True))
    return view


def _cut(cut: float | None) -> str:
    return "never" if cut is None or math.isinf(cut) else wording.score(cut)
