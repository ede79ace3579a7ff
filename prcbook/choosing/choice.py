"""What a chooser gives back, and the sentences that all of them share."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from prcbook._utils import formatting
from prcbook.choosing.costs import Costs, money
from prcbook.choosing.targets import share
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.policies import Policy
from prcbook.core.policy.target import TARGETS, Target
from prcbook.core.tally.tally import Tally

# Thresholds kept for the estimate of how many more items a guarantee would take.
ESTIMATE_CUTS = 2000
_LARGEST_SCALE = 1000

_APPROXIMATE = "This guarantee is approximate, since the rows are not independent."
_STRATIFIED = "This guarantee is approximate, since the rows were sampled at different rates."
FREE_REVIEW = "These costs make review free; give its price as `review=`, or set `max_review=`."


@dataclass(frozen=True)
class Choice:
    """A policy and the reasons for it. Unless the target is `reached`, it is `Abstain`.

    `partial` says that some labels or classes are never answered.
    """

    policy: Policy
    explanation: str
    costs: Costs | None = None
    reached: bool = True
    partial: bool = False


@dataclass(frozen=True)
class LabelChoice(Choice):
    """The choice for a binary task, with what it takes to sum up several."""

    objective_value: float = math.nan
    spacing: float = 0.0


def paragraph(sentences: Iterable[str | None]) -> str:
    """The sentences that apply, in a row."""
    return " ".join(sentence for sentence in sentences if sentence)


def under(demands: str) -> str:
    """The targets as the end of a sentence about the best policy."""
    return demands and f" with {demands}"


def cost_sentence(costs: Costs, decisions: Decisions) -> str:
    """The total of a policy beside the totals to beat."""
    others = (f"{money(total)} for {name}" for name, total in costs.baselines(decisions).items())
    total = f"It costs {money(costs.total(decisions))} in all, against {formatting.joined(others)}."
    return paragraph([total, money_sentence(costs, decisions)])


def money_sentence(costs: Costs, decisions: Decisions) -> str | None:
    """How much of the money at stake in the positives is caught, if that is known."""
    sums = costs.money(decisions)
    if sums is None:
        return None
    at_stake = sum(sums.values())
    caught = f"catches {money(sums['caught'])}"
    if at_stake > 0 and min(sums.values()) >= 0:
        caught += f" ({formatting.percent(sums['caught'] / at_stake)})"
    parts = [caught, f"misses {money(sums['missed'])}"]
    if sums["in_review"]:
        parts.append(f"sends {money(sums['in_review'])} to review")
    return f"Of the {money(at_stake)} at stake in the positives, it {formatting.joined(parts)}."


def outlook(target: Target, groups: str | None = None, independent: bool = False) -> str | None:
    """What to expect on new data. `groups` names what has a target each, such as "class"."""
    if not target.rates:
        return None
    if target.confidence_level is None:
        return (
            "These figures are optimistic, since this data also chose the policy: a target that is "
            "only just met fails on new data about half the time, which `confidence_level=` "
            "guards against."
        )
    what = "the rate targets hold" if len(target.rates) > 1 else "the target holds"
    level = "about " * target.approximate + share(target.confidence_level)
    claim = f"With {level} confidence, {what} on new data like this"
    if groups and target.jointly:
        claim += f", in every answered {groups} at once"
    elif groups:
        claim += f", for each {groups} on its own; that some {groups} misses is more likely"
    budgets = (TARGETS[name].words.partition(" ")[2] for name in target.budgets)
    limits = (f"The {one} is met on this sample only." for one in budgets)
    why = _STRATIFIED if independent else _APPROXIMATE
    return paragraph([f"{claim}.", why * target.approximate, *limits])


def grid_sentence(tallies: Iterable[Tally]) -> str | None:
    """The error bound of a search on counts that were collected at some scores only."""
    grids = [tally for tally in tallies if not tally.exact and len(tally)]
    if not grids:
        return None
    sizes = (tally.tp + tally.fp for tally in grids)
    widest = max(max(kept[0], (kept[1:] - kept[:-1]).max(initial=0)) for kept in sizes)
    return (
        "The counts were collected on a grid of scores: they are exact at this policy, and any "
        f"other cut is within {formatting.counted(widest, 'item')} of one that was tried."
    )


def spacing_sentence(spacing: float) -> str | None:
    """The error bound of a search that skipped some cuts."""
    if not spacing:
        return None
    return (
        "This metric has no fast exact search, so not every cut was tried; any other is within "
        f"{formatting.counted(math.ceil(spacing), 'item')} of one that was."
    )


def items_needed(size: float, suffices: Callable[[float], bool]) -> int | None:
    """About how many more items it takes, if any sane number does.

    `suffices` says whether a sample with the same rates and so many times the size would do.

    >>> items_needed(1000, lambda scale: scale >= 3.33)
    2400
    """
    low, high = 1.0, 2.0
    while not suffices(high):
        if high > _LARGEST_SCALE:
            return None
        low, high = high, 2 * high
    for _ in range(6):
        middle = (low + high) / 2
        low, high = (low, middle) if suffices(middle) else (middle, high)
    extra = max(1, round(size * (high - 1)))
    step = 10 ** max(0, len(str(extra)) - 2)
    return int(math.ceil(extra / step) * step)


def more_items(size: int, target: Target, suffices: Callable[[float], bool]) -> str:
    """What it would take to turn a target that the sample meets into a guarantee."""
    if any(x == 1 and not TARGETS[name].at_most for name, x in target.rates.items()):
        return "No sample can prove a rate of 100%; aim a little lower."
    extra = items_needed(size, suffices)
    if extra is None:
        return "There is so little to spare that more labels are unlikely to help; ease the target."
    return (
        f"If the rates stay as they are, about {formatting.counted(extra, 'more labelled item')} "
        "would do it; so might an easier target or a lower confidence level."
    )


def too_little_evidence(target: Target) -> str:
    """What is wrong where only the guarantee fails."""
    confidence = share(target.confidence_level or 0.0)
    verb = "guarantee it, even approximately," if target.approximate else "guarantee it"
    return f"But that is too little evidence to {verb} with {confidence} confidence."


def guaranteed(target: Target) -> str:
    """Words to follow the policies that were searched, if a guarantee narrows them."""
    if target.confidence_level is None:
        return ""
    return f" that can be {'approximately ' * target.approximate}guaranteed"
