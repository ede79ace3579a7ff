"""What a policy was chosen to achieve, and the table of targets that can be asked for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Literal

from prcbook._utils.errors import InputError, quote
from prcbook.core.policy.by_class import ByClass

# `prcbook --help` reads the targets, and must not wait for NumPy.
if TYPE_CHECKING:
    from prcbook._utils.types import Label


@dataclass(frozen=True)
class TargetKind:
    """One row of the table of targets.

    A rate bounds the metric of its name, which is a share of the items in `among`. A budget caps
    how many those items are. `policies` are the kinds that can aim at it, `words` name it in a
    sentence, and `since` is the first policy format that holds it. With `by_class`, a dict may
    give each class its own level.
    """

    among: Literal["flagged", "cleared", "positives", "negatives", "review"]
    policies: tuple[str, ...]
    words: str
    help: str
    at_most: bool = False
    is_budget: bool = False
    by_class: bool = False
    since: int = 1


def _row(among: Any, policies: str, words: str, help: str, **more: Any) -> Any:
    kind = TargetKind(among, tuple(policies.split()), words, help, **more)
    return field(default=None, metadata={"kind": kind})


@dataclass(frozen=True, kw_only=True)
class Target:
    """The requirements that `met` judges. They are saved with the policy.

    `per_class` asks for the precision in each class that is answered, and `every_class` asks
    that of one shared minimum score. `jointly` is False where a guarantee covers each class on
    its own. `pool` maps classes to pools, which then take their place in all of this. A guarantee
    is `approximate` where the rows that it rests on came in groups or strata.
    """

    precision: Any = _row(  # noqa: RUF009
        "flagged",
        "threshold band min_score",
        "a precision",
        "The least precision: 0.95 or 95%. By class: 'knives=0.99,*=0.9'.",
        by_class=True,
    )
    recall: float | None = _row("positives", "threshold band", "a recall", "The least recall.")
    fpr: float | None = _row(
        "negatives", "threshold", "an FPR", "The highest false positive rate.", at_most=True
    )
    specificity: float | None = _row(
        "negatives", "threshold", "a specificity", "The least specificity.", since=2
    )
    npv: float | None = _row(
        "cleared", "band", "an NPV", "The least negative predictive value; makes a band."
    )
    max_review: float | int | None = _row(
        "review",
        "band min_score",
        "a review budget",
        "The largest review queue: 200 items, or 10%.",
        is_budget=True,
    )
    max_flagged: float | int | None = _row(
        "flagged",
        "threshold band",
        "an alert budget",
        "The most items to flag as positive: 200 items, or 1%.",
        is_budget=True,
        since=2,
    )
    min_count: int = 1
    pool: ByClass | None = None
    per_class: bool = False
    every_class: bool = False
    confidence_level: float | None = None
    jointly: bool = True
    approximate: bool = False

    def __post_init__(self) -> None:
        for name in (*TARGETS, "confidence_level"):
            check = _check_budget if name in self.budgets else check_share
            value = getattr(self, name)
            if hasattr(value, "items") and name in TARGETS and TARGETS[name].by_class:
                object.__setattr__(self, name, ByClass(value, name, check))
            elif value is not None:
                object.__setattr__(self, name, check(value, name))
        if self.pool is not None:
            object.__setattr__(self, "pool", ByClass(self.pool, "pool", _check_pool))
        if not _is_whole(self.min_count) or self.min_count < 1:
            raise InputError(
                f"`min_count=` is {quote(self.min_count)}. Give a whole number from 1."
            )
        object.__setattr__(self, "min_count", int(self.min_count))
        for name in ("per_class", "every_class", "jointly", "approximate"):
            if getattr(self, name) not in (True, False):
                raise InputError(f"`{name}=` is {quote(getattr(self, name))}. Give True or False.")
            object.__setattr__(self, name, bool(getattr(self, name)))

    @property
    def levels(self) -> dict[str, Any]:
        """The targets that are set."""
        return {name: value for name in TARGETS if (value := getattr(self, name)) is not None}

    @property
    def rates(self) -> dict[str, Any]:
        return {name: x for name, x in self.levels.items() if not TARGETS[name].is_budget}

    @property
    def budgets(self) -> dict[str, float | int]:
        return {name: x for name, x in self.levels.items() if TARGETS[name].is_budget}

    def rates_among(self, *items: str) -> dict[str, float]:
        """The rates that are shares of any of these items."""
        return {name: x for name, x in self.rates.items() if TARGETS[name].among in items}

    @property
    def by_class(self) -> dict[str, ByClass]:
        """The rates that have a level for each class."""
        return {name: x for name, x in self.rates.items() if isinstance(x, ByClass)}

    @property
    def since(self) -> int:
        """The first policy format that holds this."""
        least = 2 if self.by_class or self.pool or self.approximate else 1
        return max([least, *(TARGETS[name].since for name in self.levels)])

    def pools(self, labels: Sequence[Label]) -> dict[Label, list[int]]:
        """The positions of each pool's classes. Without `pool`, each class is its own."""
        names = labels if self.pool is None else self.pool.in_order(labels)
        if len({isinstance(name, str) for name in names}) > 1 and self.pool is not None:
            names = [str(name) for name in names]
        found: dict[Label, list[int]] = {}
        for position, name in enumerate(names):
            found.setdefault(name, []).append(position)
        return found

    def for_each(self, names: Sequence[Label]) -> list[Target]:
        """The target of each of these classes, labels or pools, with one level for each rate."""
        levels = {rate: own.in_order(names) for rate, own in self.by_class.items()}
        if not levels:
            return [self] * len(names)
        plain = replace(self, pool=None)
        return [replace(plain, **{x: levels[x][k] for x in levels}) for k in range(len(names))]


TARGETS: dict[str, TargetKind] = {f.name: f.metadata["kind"] for f in fields(Target) if f.metadata}
RATE_TARGETS = tuple(name for name, kind in TARGETS.items() if not kind.is_budget)


def targets_of(policy: str) -> list[str]:
    """The targets that a kind of policy can aim at."""
    return [name for name, kind in TARGETS.items() if policy in kind.policies]


def check_share(value: object, name: str) -> float:
    """A target in (0, 1], or a confidence level in (0, 1)."""
    open_ended = name == "confidence_level"
    if isinstance(value, Real) and not isinstance(value, bool):
        if 0 < value < 1 or (value == 1 and not open_ended):  # type: ignore[operator]
            return float(value)
        if 1 < value < 100:  # type: ignore[operator]
            raise InputError(f"`{name}=` is {value}. For {value}%, write {float(value) / 100:g}.")
    bound = "below 1" if open_ended else "at most 1"
    raise InputError(
        f"`{name}=` is {quote(value)}. Give a number above 0 and {bound}, such as 0.9."
    )


def _check_pool(value: Any, name: str) -> Label:
    from prcbook.core.data.labels import spelled_like, tidy

    if isinstance(value, Mapping | list | tuple | set) or tidy(value) in (None, ""):
        raise InputError(
            f"`{name}=` has {quote(value)} for a pool's name. Map each class to its pool, as in "
            "{'laptops': 'electronics'}."
        )
    return spelled_like(value, ())


def _is_whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _check_budget(value: Any, name: str) -> float | int:
    if _is_whole(value) and value >= 0:
        return int(value)
    if isinstance(value, Real) and not isinstance(value, bool) and 0 <= float(value) <= 1:
        return float(value)
    raise InputError(
        f"`{name}=` is {quote(value)}. Give a share of all items as a float from 0 to 1, "
        "or a number of items as an int."
    )
