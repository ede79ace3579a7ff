"""Does a policy's target hold on these predictions? Judged anew on every data set."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from prcbook._utils import formatting
from prcbook._utils.types import Label
from prcbook.choosing.items import allowance
from prcbook.choosing.targets import BUDGETS, RATES, bound_of, budget_bound, holds, lowered
from prcbook.core.data.multilabel import MultilabelPredictions
from prcbook.core.data.predictions import Predictions
from prcbook.core.metrics.missed import never_answers, strict_counts
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.policies import Abstain, Cuts, MinScore
from prcbook.core.policy.target import TARGETS, Target
from prcbook.core.tally.counts import divide

_SHOWN_CHECKS = 3
# A batch within this factor of the data that chose a policy counts as one of the same size.
_SAME_SIZE = 1.25


@dataclass(frozen=True)
class Check:
    """One target beside what was measured.

    `name` is the target's argument, and `label` the class that it is about, if it is about one
    of several. `required` and `measured` are `target` and `value` as they are shown.
    """

    name: str
    label: Label | None
    title: str
    target: float
    value: float
    required: str
    measured: str
    passed: bool

    def __str__(self) -> str:
        return f"{self.title} is {self.measured}, against a target of {self.required}"


def checks(decisions: Decisions) -> list[Check]:
    """Each target of the policy, measured. Without a target there are none.

    Dropped items count as missed. A class that a minimum score never gives is not judged: its
    items go to review. A label that is never answered fails.
    """
    target = None if decisions.policy is None else decisions.policy.target
    if target is None:
        return []
    predictions = decisions.predictions
    if isinstance(predictions, MultilabelPredictions):
        labels = predictions.labels
        members = zip(decisions.members, target.for_each(labels), labels, strict=True)
        return [check for member in members for check in _binary_checks(*member)]
    by_class = target.per_class or target.every_class
    if isinstance(decisions.policy, MinScore) or predictions.pos is None or by_class:
        return list(_min_score_checks(decisions, target))
    return list(_binary_checks(decisions, target, None))


def met(decisions: Decisions) -> bool | None:
    """Whether every target holds here, or None without a target."""
    if decisions.policy is None or decisions.policy.target is None:
        return None
    if isinstance(decisions.policy, Abstain):
        return False
    if decisions.predictions.task == "multilabel" and _left_out(decisions):
        return False
    return all(check.passed for check in checks(decisions))


def verdict(decisions: Decisions) -> str | None:
    """`met` as a sentence with its evidence, or None without a target."""
    outcome = met(decisions)
    if outcome is None:
        return None
    if isinstance(decisions.policy, Abstain):
        return "The target is not met: no policy reached it, so nothing is classified."
    found = checks(decisions)
    shown = found if outcome else [check for check in found if not check.passed]
    parts = [lowered(str(check)) for check in shown[:_SHOWN_CHECKS]]
    if not shown and not outcome:
        parts = ["it must hold for every label"]
    elif outcome and not 0 < len(shown) <= _SHOWN_CHECKS:
        parts = [f"all {len(shown):,} checks pass"]
    elif len(shown) > _SHOWN_CHECKS:
        parts.append(f"{len(shown):,} of the {len(found):,} checks fail in all")
    silent = [formatting.named(label) for label in _left_out(decisions)]
    state, target = "met" if outcome else "not met", decisions.policy and decisions.policy.target
    labels, dropped = decisions.predictions.labels, decisions.predictions.dropped
    if outcome and silent and target and target.per_class:
        pools, left = target.pools(labels).values(), set(_left_out(decisions))
        answered = sum(labels[own[0]] not in left for own in pools)
        state += f" for {answered:,} of {len(pools):,} {'pools' if target.pool else 'classes'}"
    said = f"The target is {state}: {'; '.join(parts)}."
    if dropped is not None:
        said += f" That counts {formatting.counted(dropped.n, 'dropped item')} as unanswered."
    return f"{said} The policy never answers {formatting.joined(silent)}." if silent else said


def _left_out(decisions: Decisions) -> list[Label]:
    labels, policy = decisions.predictions.labels, decisions.policy
    if isinstance(policy, MinScore) and isinstance(policy.min_score, Cuts):
        return [label for label, cut in policy.min_score.items() if cut is None]
    if decisions.predictions.task != "multilabel":
        return []
    return [k for k, one in zip(labels, decisions.members, strict=True) if never_answers(one)]


def _binary_checks(decisions: Decisions, target: Target, label: Label | None) -> Iterator[Check]:
    assert isinstance(decisions.predictions, Predictions)
    positive = decisions.predictions.positive()
    for name, level in target.rates.items():
        part, whole = RATES[name].function(strict_counts(decisions, name).of_class(positive))
        yield _rate_check(name, level, part, whole, label)
    yield from (_budget_check(decisions, *budget, label) for budget in target.budgets.items())


def _min_score_checks(decisions: Decisions, target: Target) -> Iterator[Check]:
    counts, labels = decisions.counts, decisions.predictions.labels
    if target.precision is not None:
        if (target.per_class or target.every_class) and counts.predicted.any():
            pools = target.pools(labels)
            for (name, own), one in zip(pools.items(), target.for_each(list(pools)), strict=True):
                if kept := counts.predicted[own].sum():
                    check = _rate_check(
                        "precision", one.precision, counts.tp[own].sum(), kept, name
                    )
                    pooled = f"Precision of the pool {formatting.named(name)}"
                    yield replace(check, title=pooled) if target.pool else check
        else:
            level = min(target.precision.values()) if target.by_class else target.precision
            yield _rate_check("precision", level, counts.tp.sum(), counts.predicted.sum(), None)
    yield from (_budget_check(decisions, *budget, None) for budget in target.budgets.items())


def _rate_check(name: str, level: float, part: float, whole: float, label: Label | None) -> Check:
    return Check(
        name,
        label,
        _titled(RATES[name].title, label),
        level,
        float(divide(part, whole)),
        bound_of(name, level),
        formatting.rate(part, whole),
        bool(holds(name, part, whole, level)),
    )


def _budget_check(decisions: Decisions, name: str, budget: float, label: Label | None) -> Check:
    assert isinstance(decisions.predictions, Predictions)
    confusion = decisions.confusion
    used, total = float(confusion.unclassified.sum()), float(confusion.cells.values.sum())
    if TARGETS[name].among == "flagged":
        used = float(decisions.counts.predicted[decisions.predictions.positive()])
    elif (dropped := decisions.predictions.dropped) is not None:
        lost = float(dropped.weights.sum())
        used, total = used + lost, total + lost
    required, inputs = budget_bound(budget), decisions.policy and decisions.policy.inputs
    if (
        isinstance(budget, int)
        and inputs
        and not 1 / _SAME_SIZE <= total / inputs.size <= _SAME_SIZE
    ):
        # A count that was chosen on two weeks of items says nothing of one day, except as a share.
        share = min(budget / inputs.size, 1.0)
        required = f"at most {formatting.rate(min(budget, inputs.size), inputs.size)}"
        budget = share
    in_items = isinstance(budget, int)
    return Check(
        name,
        label,
        _titled(BUDGETS[TARGETS[name].among].title, label),
        budget,
        used if in_items else float(divide(used, total)),
        required,
        formatting.counted(used, "item") if in_items else formatting.rate(used, total),
        used <= allowance(budget, total),
    )


def _titled(title: str, label: Label | None) -> str:
    return title if label is None else f"{title} of {formatting.named(label)}"
