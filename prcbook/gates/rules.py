"""Each kind of requirement: how it is written, and how it is judged."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from prcbook._utils import formatting
from prcbook._utils.errors import InputError, MissingInputError, quote
from prcbook._utils.types import Array
from prcbook.choosing import judging
from prcbook.choosing.costs import Costs, money
from prcbook.core.data.multilabel import every_item
from prcbook.core.data.sampling import sampling_of
from prcbook.core.metrics.measure import Measurement
from prcbook.core.metrics.metric import Metric
from prcbook.core.metrics.missed import readings
from prcbook.core.metrics.query import Query
from prcbook.core.metrics.requirements import Limit, Requirement, requirement_on, split_requirement
from prcbook.core.policy.decisions import Decisions
from prcbook.gates.outcome import Outcome, against
from prcbook.gates.strict import strict_estimate
from prcbook.gates.totals import queue_sizes, worst_cost
from prcbook.uncertainty.intervals import FEWEST_ITEMS, Uncertainty
from prcbook.uncertainty.slices import FEWEST_POSITIVES

_END = re.compile(
    r"(?P<figure>.+)\.(?P<end>low|high)|(?P<name>[^[]*)\.(?P<early>low|high)(\[.*)", re.S
)


@dataclass(frozen=True, eq=False)
class Batch:
    """The items that requirements are judged on. Only a slice can be too small for them."""

    decisions: Decisions
    costs: Costs | None = None
    is_slice: bool = False

    @cached_property
    def uncertainty(self) -> Uncertainty:
        return Uncertainty(self.decisions)

    @cached_property
    def sizes(self) -> Array:
        """The effective items of each true class or label. Dropping rows must not shrink them."""
        predictions = self.decisions.predictions
        sizes, dropped = sampling_of(predictions).effective_sizes(), predictions.dropped
        if dropped is None:
            return sizes
        lost = replace(dropped, importance=np.ones(len(dropped.truth))).support(len(sizes))
        return np.asarray(np.pad(sizes, (0, len(lost) - len(sizes))) + lost)

    @cached_property
    def items(self) -> float:
        predictions = self.decisions.predictions
        kept = sampling_of(every_item(predictions)).effective_sizes().sum()
        return float(kept + (0 if predictions.dropped is None else predictions.dropped.n))

    def lacks_class(self, query: Query, reading: Measurement) -> bool:
        """Whether too few items bear on a class's figure. Many false positives are enough."""
        if not self.is_slice or query.index is None:
            return False
        own, others = self.sizes[query.index], 0.0
        if reading.fraction:
            others = reading.fraction[1]
        elif query.metric.kind not in ("ranking", "loss"):
            others = self.decisions.counts.predicted[query.index]
        dropped = self.decisions.predictions.dropped
        lost = 0 if dropped is None else dropped.weights.sum()
        worth = self.items / (self.decisions.predictions.total_weight + lost)
        return bool(max(own, others * worth) < FEWEST_POSITIVES)


@dataclass(frozen=True)
class Rule(ABC):
    text: str

    def judge(self, batch: Batch) -> Outcome:
        if batch.is_slice and batch.items < FEWEST_ITEMS:
            return self.too_small(f"fewer than {FEWEST_ITEMS} items")
        return self._judge(batch)

    def too_small(self, why: str) -> Outcome:
        return Outcome(text=self.text, key=self.key, passed=None, measured=why)

    @property
    @abstractmethod
    def key(self) -> str:
        """The figure's name in JSON."""

    @abstractmethod
    def _judge(self, batch: Batch) -> Outcome: ...


@dataclass(frozen=True)
class OnFigure(Rule):
    """A limit on a figure, or on the `end` of its interval."""

    requirement: Requirement
    end: str | None

    @property
    def key(self) -> str:
        return self.requirement.query.key + (f".{self.end}" if self.end else "")

    def _judge(self, batch: Batch) -> Outcome:
        limit, query = self.requirement, self.requirement.query
        found = readings(batch.decisions, query, limit.at_most)
        if batch.lacks_class(query, found[0]):
            assert query.index is not None
            label = formatting.named(batch.decisions.predictions.labels[query.index])
            return self.too_small(f"fewer than {FEWEST_POSITIVES} items of {label}")
        outcome = against(limit, self.key, [self._read(batch, one) for one in found])
        return replace(outcome, is_custom=query.metric.is_custom)

    def _read(self, batch: Batch, reading: Measurement) -> tuple[float, str]:
        if self.end is None or math.isnan(reading.value):
            return reading.value, str(reading)
        estimate = strict_estimate(batch.decisions, reading, batch.uncertainty)
        value = estimate.interval()[self.end == "high"]
        if math.isnan(value):
            return value, f"{formatting.UNDEFINED}: {reading} has no interval"
        side = "upper" if self.end == "high" else "lower"
        return value, f"{reading.query.format(value)}, the {side} end for {reading}"


@dataclass(frozen=True)
class OnEveryClass(OnFigure):
    """The same limit on each class or label. The weakest one is shown."""

    def _judge(self, batch: Batch) -> Outcome:
        labels, each = batch.decisions.predictions.labels, {}
        for index, label in enumerate(labels):
            query = replace(self.requirement.query, index=index, label=label)
            rule = OnFigure(self.text, replace(self.requirement, query=query), self.end)
            each[label] = rule.judge(batch)
        judged = {label: one for label, one in each.items() if one.passed is not None}
        failing = tuple(label for label, one in judged.items() if not one.passed)
        if (batch.sizes[len(labels) :] >= (FEWEST_POSITIVES if batch.is_slice else 1)).any():
            reason = f"{formatting.UNDEFINED}: every row of some class was dropped"
            return replace(
                against(self.requirement, self.key, [(math.nan, reason)]), failing_classes=failing
            )
        if not judged:
            return self.too_small(f"fewer than {FEWEST_POSITIVES} items of any class")
        weakest = min(judged, key=lambda label: judged[label].margin)
        said = f"{judged[weakest].measured} for {formatting.named(weakest)}, the weakest"
        for words, others in (
            ("also fails for", [label for label in failing if label != weakest]),
            ("too few items to judge", [label for label in each if label not in judged]),
        ):
            said += f"; {words} {formatting.joined(map(formatting.named, others))}" * bool(others)
        return replace(judged[weakest], key=self.key, measured=said, failing_classes=failing)


@dataclass(frozen=True)
class OnQueue(Rule):
    limit: Limit
    key = "unclassified"

    def _judge(self, batch: Batch) -> Outcome:
        sizes = queue_sizes(batch.decisions)
        if self.text.endswith("%") or 0 < self.limit.bound < 1:
            found = [(size / total, formatting.rate(size, total)) for size, total in sizes]
        else:
            found = [(size, formatting.counted(size, "item")) for size, _ in sizes]
        return against(self.limit, self.key, found)


@dataclass(frozen=True)
class OnCost(Rule):
    limit: Limit
    key = "cost"

    def _judge(self, batch: Batch) -> Outcome:
        assert batch.costs is not None
        plain, worst = batch.costs.total(batch.decisions), worst_cost(batch.costs, batch.decisions)
        found = [(plain, money(plain))]
        if math.isnan(worst):
            found.insert(0, (worst, f"{formatting.UNDEFINED}: a dropped row has no price"))
        elif not math.isclose(worst, plain):
            found.insert(0, (worst, f"{money(worst)}, with unanswered items at their dearest"))
        return against(self.limit, self.key, found)


@dataclass(frozen=True)
class OnTarget(Rule):
    """`met`: the target that the policy was chosen for holds here too."""

    key = "met"

    def _judge(self, batch: Batch) -> Outcome:
        decisions, pos = batch.decisions, batch.decisions.predictions.pos
        passed = bool(judging.met(decisions))
        if batch.is_slice and pos is not None:
            assert decisions.policy is not None
            target = decisions.policy.target
            assert target is not None
            rates = [
                requirement_on(x, Limit("", ">=", 0), decisions.predictions) for x in target.rates
            ]
            small = {
                name
                for name, one in zip(target.rates, rates, strict=True)
                if batch.lacks_class(one.query, readings(decisions, one.query, False)[0])
            }
            others = [check for check in judging.checks(decisions) if check.name not in small]
            if small and all(check.passed for check in others):
                label = formatting.named(decisions.predictions.pos_label)
                return self.too_small(f"fewer than {FEWEST_POSITIVES} items of {label}")
        said = judging.verdict(decisions) or ""
        return Outcome(text=self.text, key=self.key, passed=passed, measured=said, value=passed)


def parse_rule(text: str, batch: Batch, custom: Sequence[Metric] = ()) -> Rule:
    """Refuse what cannot be judged here. A user's own metric may be called `cost`."""
    predictions, policy = batch.decisions.predictions, batch.decisions.policy
    if isinstance(text, str) and text.strip().casefold() == "met":
        if policy is None or policy.target is None:
            raise MissingInputError(
                "The requirement 'met' needs a policy that was chosen for a target. Give such a "
                "policy, or write the target out, as in 'precision>=0.9'."
            )
        return OnTarget(text.strip())
    figure, limit = split_requirement(text)
    end = None
    if found := _END.fullmatch(figure):
        figure, end = (
            found["figure"] or f"{found['name']}{found[5]}",
            found["end"] or found["early"],
        )
    is_own = any(metric.name == figure.partition("[")[0] for metric in custom)
    if figure.partition("[")[0].casefold() in ("cost", "unclassified") and not is_own:
        return _on_total(figure.casefold(), limit, end, batch)
    stem, _, label = figure.partition("[")
    if label == "*]":
        first = requirement_on(f"{stem}[{predictions.labels[0]}]", limit, predictions, custom)
        query = replace(first.query, label="*")
        return OnEveryClass(limit.text, replace(first, query=query), end)
    figure = f"{stem}[*]" if label == r"\*]" else figure
    return OnFigure(limit.text, requirement_on(figure, limit, predictions, custom), end)


def _on_total(figure: str, limit: Limit, end: str | None, batch: Batch) -> Rule:
    name, problem = figure.partition("[")[0], f"The requirement {quote(limit.text)}"
    is_percent = limit.text.endswith("%")
    if end or name != figure or (is_percent and name == "cost") or math.isinf(limit.bound):
        other = " For a class or an interval, use coverage." * (name != "cost")
        raise InputError(f"{problem} is on a total. Write it as in '{name}<=200'.{other}")
    if name == "unclassified":
        if limit.bound < 0 or (is_percent and limit.bound > 1):
            raise InputError(f"{problem} is out of range. Give a number of items, or a share.")
        return OnQueue(limit.text, limit)
    if batch.costs is None:
        raise MissingInputError(
            f"{problem} needs a policy with prices. Give them, such as `fp=` and `fn=`, beside the "
            "policy or its target."
        )
    return OnCost(limit.text, limit)
