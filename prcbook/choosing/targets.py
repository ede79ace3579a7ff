"""What it takes to meet a rate target, on this sample or with a guarantee, and how it reads."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from prcbook._utils import formatting
from prcbook._utils.chunking import by_blocks
from prcbook._utils.types import Array
from prcbook.choosing.ties import TOLERANCE, reaches
from prcbook.core.metrics.query import Query
from prcbook.core.metrics.registry import METRICS
from prcbook.core.policy.by_class import OTHERS, ByClass
from prcbook.core.policy.target import RATE_TARGETS, TARGETS, Target
from prcbook.uncertainty.guarantee import approximate, sequential, weighted
from prcbook.uncertainty.guarantee.approximate import RankedRows

RATES = {name: METRICS[name] for name in RATE_TARGETS}


class Budget(NamedTuple):
    """The items that a budget caps: as a title, and after a number."""

    title: str
    phrase: str


BUDGETS = {
    "review": Budget("Review queue", "in review"),
    "flagged": Budget("Alert volume", "flagged"),
}

_MOST_LEVELS = 4
_EFFORT_FOR_MANY = 0.4
_EFFORT_FOR_ESTIMATES = 0.1


def holds(name: str, part: Any, whole: Any, level: float) -> Any:
    """Whether a measured rate meets its target. An undefined one does not."""
    return reaches(whole - part if TARGETS[name].at_most else part, whole, share_right(name, level))


def share_right(name: str, level: float) -> float:
    """The least share of a rate's items that its target needs decided correctly."""
    return 1 - level if TARGETS[name].at_most else level


@dataclass(frozen=True)
class TargetTest:
    """Whether a target is met: on the sample alone, or by a test with error rate `risk`.

    `scale` pretends that the sample is so many times larger, to tell how much more is needed.
    `dropped` are the positives and the negatives without a score, which no threshold gets right.
    An approximate or weighted test also needs the `rows` behind the counts; see `on`.
    """

    risk: float | None = None
    scale: float = 1.0
    is_one_of_many: bool = False
    dropped: tuple[float, float] = (0.0, 0.0)
    is_approximate: bool = False
    rows: RankedRows | None = None

    @classmethod
    def of(cls, target: Target, groups: int = 1) -> "TargetTest":
        """Share the risk among the rate targets and, if they must hold together, the groups."""
        if target.confidence_level is None:
            return cls()
        shares = len(target.rates) * (groups if target.jointly else 1)
        return cls(
            (1 - target.confidence_level) / shares,
            is_one_of_many=groups > 1,
            is_approximate=target.approximate,
        )

    def on(self, rows: RankedRows | None) -> "TargetTest":
        """The same test, for the counts of these rows."""
        return replace(self, rows=rows)

    def _design_effects(self, among: str, items: Array) -> Array:
        assert self.rows is not None
        return self.rows.design_effects(among, items)

    @property
    def _is_weighted(self) -> bool:
        return self.rows is not None and self.rows.predictions.is_weighted

    def _as_sampled(self) -> "tuple[TargetTest, float, float] | None":
        """If positives have one weight and negatives another: the test of the rows, and those."""
        if self.rows is None or (weights := self.rows.side_weights) is None:
            return None
        dropped = self.dropped[0] / weights[0], self.dropped[1] / weights[1]
        rows = self.rows.as_sampled if self.is_approximate else None
        return replace(self, rows=rows, dropped=dropped), *weights

    def precise(
        self, right: Array, wrong: Array, level: float, every_cut: bool, among: str = "flagged"
    ) -> Array:
        """Which cuts of a ranking, given by their running counts, are precise enough."""
        enough = by_blocks(lambda at: reaches(right[at], right[at] + wrong[at], level), len(right))
        if self.risk is None or not enough.any():
            return enough
        if sampled := self._as_sampled():
            test, *weights = sampled
            one, other = weights if among == "flagged" else weights[::-1]
            right, wrong = (np.rint(x).astype(np.int64) for x in (right / one, wrong / other))
            moved = weighted.at_sample_odds(level, one, other)
            return np.asarray(enough & test.precise(right, wrong, moved, every_cut, among))
        effort = _EFFORT_FOR_MANY if self.is_one_of_many else 1.0
        effort = effort if self.scale == 1 else _EFFORT_FOR_ESTIMATES
        if self.is_approximate:
            effects = self._design_effects(among, right + wrong) / self.scale
            risk = self.risk * (weighted.SPENT if self._is_weighted else 1)
            enough &= approximate.proven_precise(right, wrong, effects, level, risk, effort)
            return enough
        if self.scale != 1:
            right, wrong = np.floor(right * self.scale), np.ceil(wrong * self.scale)
        enough &= sequential.proven_precise(right, wrong, level, self.risk, every_cut, effort)
        return enough

    def most_missed(self, total: float, level: float, among: str) -> float:
        """How much of `total` may be missed if the rest is to be a share `level`; below 0, none."""
        most = (1 - level + TOLERANCE) * total if total else -1.0
        if self.risk is None:
            return most
        if sampled := self._as_sampled():
            test, *weights = sampled
            weight = weights[among == "negatives"]
            rows = math.floor(test.most_missed(round(total / weight), level, among))
            # Half a row of slack absorbs the rounding in sums of weights.
            return min(most, (rows + 0.5) * weight)
        if self.is_approximate and total:
            lost = self.dropped[among == "negatives"]

            def effects(misses: Array) -> Array:
                return self._design_effects(among, misses - lost) / self.scale

            return approximate.most_misses(total, effects, level, self.risk, not self._is_weighted)
        proven = sequential.most_misses(round(total * self.scale), level, self.risk)
        return min(most, proven / self.scale)


def share(level: float) -> str:
    """A target as the user gave it, never rounded.

    >>> share(0.95), share(0.9995)
    ('95%', '99.95%')
    """
    return f"{100 * level:.10g}%"


def lowered(title: str) -> str:
    """Text that starts with a built-in metric's title, for the inside of a sentence."""
    is_name = not title[1:2].islower() or title.startswith(("Matthews", "Cohen", "Jaccard"))
    return title if is_name else title[0].lower() + title[1:]


def spoken(name: str) -> str:
    """A rate's name inside a sentence."""
    return lowered(RATES[name].title)


def title_of(query: Query) -> str:
    """Any figure's name inside a sentence, such as "macro F1"."""
    bare = replace(query, average=None).title
    title = bare if query.metric.is_custom else lowered(bare)
    return f"{query.average} {title}" if query.average else title


def bound_of(name: str, level: float) -> str:
    """The bound that a rate target sets, such as "at least 95%"."""
    if level == 1 and not TARGETS[name].at_most:
        return share(level)
    return f"at {'most' if TARGETS[name].at_most else 'least'} {share(level)}"


def budget_bound(budget: float | int) -> str:
    """The bound that a budget sets."""
    size = formatting.counted(budget, "item") if isinstance(budget, int) else share(budget)
    return f"at most {size}"


def scope_of(target: Target) -> str:
    """What `per_class` and `every_class` apply to."""
    return "class" if target.pool is None else "pool"


def _bounds(name: str, level: float | ByClass, each: str) -> str:
    if not isinstance(level, ByClass):
        return bound_of(name, level) + each
    if len(level) > _MOST_LEVELS:
        low, high = min(level.values()), max(level.values())
        span = "" if low == high else f" to {share(high)}"
        return f"{bound_of(name, low)}{span}{each}, as given for each"
    named = [f"{share(x)} for {formatting.named(k)}" for k, x in level.items() if k != OTHERS]
    if OTHERS in level:
        named.append(f"{share(level[OTHERS])} for each{' of the others' * bool(named)}")
    return f"at {'most' if TARGETS[name].at_most else 'least'} {formatting.joined(named)}"


def demands(target: Target) -> str:
    """Everything that a target asks for, as a phrase; empty if it asks for nothing.

    >>> demands(Target(precision=0.95, max_review=0.1))
    'precision of at least 95% and at most 10% in review'
    """
    each = f" in each {scope_of(target)}" if target.per_class or target.every_class else ""
    parts = [
        f"{'a ' if TARGETS[name].at_most else ''}{spoken(name)} of {_bounds(name, level, each)}"
        for name, level in target.rates.items()
    ]
    if target.min_count > 1:
        parts.append(f"at least {target.min_count:,} items kept{each and ' in each'}")
    for name, budget in target.budgets.items():
        parts.append(f"{budget_bound(budget)} {BUDGETS[TARGETS[name].among].phrase}")
    return formatting.joined(parts)
