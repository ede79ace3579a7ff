"""What a policy was chosen to achieve, and the table of targets that can be asked for."""

from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, Literal

from prcbook._utils.errors import InputError, quote


@dataclass(frozen=True)
class TargetKind:
    """One row of the table of targets.

    A rate bounds the metric of its name, which is a share of the items in `among`. A budget caps
    how many those items are. `policies` are the kinds that can aim at it, `words` name it in a
    sentence, and `since` is the first policy format that holds it.
    """

    among: Literal["flagged", "cleared", "positives", "negatives", "review"]
    policies: tuple[str, ...]
    words: str
    help: str
    at_most: bool = False
    is_budget: bool = False
    since: int = 1


def _row(among: Any, policies: str, words: str, help: str, **more: Any) -> Any:
    kind = TargetKind(among, tuple(policies.split()), words, help, **more)
    return field(default=None, metadata={"kind": kind})


@dataclass(frozen=True, kw_only=True)
class Target:
    """The requirements that `met` judges. They are saved with the policy.

    `per_class` asks for the precision in each class that is answered, and `every_class` asks
    that of one shared minimum score. `jointly` is False where a guarantee covers each class on
    its own.
    """

    precision: float | None = _row(
        "flagged", "threshold band min_score", "a precision", "The least precision: 0.95 or 95%."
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
    min_count: int = 1
    per_class: bool = False
    every_class: bool = False
    confidence_level: float | None = None
    jointly: bool = True

    def __post_init__(self) -> None:
        for name in (*TARGETS, "confidence_level"):
            check = _check_budget if name in self.budgets else check_share
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, check(value, name))
        if not _is_whole(self.min_count) or self.min_count < 1:
            raise InputError(
                f"`min_count=` is {quote(self.min_count)}. Give a whole number from 1."
            )
        object.__setattr__(self, "min_count", int(self.min_count))
        for name in ("per_class", "every_class", "jointly"):
            if getattr(self, name) not in (True, False):
                raise InputError(f"`{name}=` is {quote(getattr(self, name))}. Give True or False.")
            object.__setattr__(self, name, bool(getattr(self, name)))

    @property
    def levels(self) -> dict[str, Any]:
        """The targets that are set."""
        return {name: value for name in TARGETS if (value := getattr(self, name)) is not None}

    @property
    def rates(self) -> dict[str, float]:
        return {name: x for name, x in self.levels.items() if not TARGETS[name].is_budget}

    @property
    def budgets(self) -> dict[str, float | int]:
        return {name: x for name, x in self.levels.items() if TARGETS[name].is_budget}

    def rates_among(self, *items: str) -> dict[str, float]:
        """The rates that are shares of any of these items."""
        return {name: x for name, x in self.rates.items() if TARGETS[name].among in items}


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


def _is_whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _check_budget(value: Any, name: str) -> float | int:
    if _is_whole(value) and value >= 0:
        return int(value)
    if isinstance(value, Real) and not isinstance(value, bool) and 0 <= value <= 1:
        return float(value)
    raise InputError(
        f"`{name}=` is {quote(value)}. Give a share of all items as a float from 0 to 1, "
        "or a number of items as an int."
    )
