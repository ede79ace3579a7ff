"""A policy with a cut for each class, as a table."""

import math
from collections.abc import Mapping

from prcbook._utils import formatting
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.policies import Abstain, Band, MinScore, Policy, spread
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
                Cell(formatting.rate(own.tp, own.predicted)),
                Cell(formatting.rate(kept, kept + left)),
            ]
        )
    first = "Predicted class" if by_prediction else "Label"
    view: View = [Table([first, *map(_TITLES.__getitem__, cuts), "Precision", "Coverage"], rows)]
    if len(labels) > _MOST_ROWS:
        view.append(Text(f"The first {_MOST_ROWS} of {len(labels):,}. The policy has all.", True))
    return view


def short_description(policy: Policy) -> tuple[str, str]:
    """A policy's cuts, and what kind they are."""
    if isinstance(policy, Abstain):
        return "none", "never answers"
    kind = "band" if isinstance(policy, Band) else _TITLES[next(iter(policy.rule))].lower()
    cuts = [cut for name, cut in policy.rule.items() if name in _TITLES]
    if any(isinstance(cut, Mapping) for cut in cuts):
        return "by class", kind
    return " to ".join(map(formatting.score, cuts)), kind


def in_words(decisions: Decisions) -> str:
    """How a policy decides."""
    policy, predictions = decisions.policy, decisions.predictions
    if policy is None or isinstance(policy, Abstain):
        return "No item is classified."
    cuts = [
        "its own cut below" if isinstance(cut, Mapping) else formatting.score(cut)
        for name, cut in policy.rule.items()
        if name in _TITLES
    ]
    if isinstance(policy, MinScore):
        least = cuts[0].replace("its own cut", "that class's minimum")
        return (
            f"An item gets its predicted class if its score is at least {least}, and goes to "
            "review otherwise."
        )
    yes, no = "given a label", "not"
    if predictions.pos is not None:
        yes, no = (
            formatting.named(predictions.labels[k]) for k in (predictions.pos, 1 - predictions.pos)
        )
    reach = "at most" if policy.lower_is_positive else "at least"
    if not isinstance(policy, Band):
        return f"An item is {yes} if its score is {reach} {cuts[0]}, and {no} otherwise."
    lower, upper = (
        cut.replace("own cut below", f"{end} end")
        for cut, end in zip(cuts, ("lower", "upper"), strict=True)
    )
    below = "at most" if policy.include_lower else "under"
    if policy.lower_is_positive:
        lower, upper, below = upper, lower, "at least" if policy.include_lower else "over"
    return (
        f"An item is {yes} if its score is {reach} {upper}, and {no} if it is {below} {lower}. "
        "Between them, it goes to review."
    )


def unrounded(policy: Policy) -> View:
    """The exact cuts, where copying the rounded ones could decide an item differently."""
    cuts = [cut for cut in policy.rule.values() if isinstance(cut, float) and math.isfinite(cut)]
    if all(float(formatting.score(cut).replace(",", "")) == cut for cut in cuts):
        return []
    return [Text(f"Unrounded, the policy is {policy!r}.", muted=True)]


def _cut(cut: float | None) -> str:
    return "never" if cut is None or math.isinf(cut) else formatting.score(cut)
