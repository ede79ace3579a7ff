"""What a policy was chosen to achieve."""

from dataclasses import dataclass
from numbers import Integral, Real

from prcbook._utils.errors import InputError, quote

RATE_TARGETS = ("precision", "recall", "fpr", "npv")


@dataclass(frozen=True, kw_only=True)
class Target:
    """The requirements that `met` judges. They are saved with the policy.

    `per_class` asks for the precision in each class that is answered, and `every_class` asks
    that of one shared minimum score. `jointly` is False where a guarantee covers each class on
    its own.
    """

    precision: float | None = None
    recall: float | None = None
    fpr: float | None = None
    npv: float | None = None
    max_review: float | int | None = None
    min_count: int = 1
    per_class: bool = False
    every_class: bool = False
    confidence_level: float | None = None
    jointly: bool = True

    def __post_init__(self) -> None:
        for name in (*RATE_TARGETS, "confidence_level"):
            value = getattr(self, name)
            if value is not None:
                object.__setattr__(self, name, check_share(value, name))
        if self.max_review is not None:
            object.__setattr__(self, "max_review", _check_budget(self.max_review))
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
    def rates(self) -> dict[str, float]:
        """The rate targets that are set."""
        return {name: value for name in RATE_TARGETS if (value := getattr(self, name)) is not None}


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


def _check_budget(value: float) -> float | int:
    if _is_whole(value) and value >= 0:
        return int(value)
    if isinstance(value, Real) and not isinstance(value, bool) and 0 <= value <= 1:
        return float(value)
    raise InputError(
        f"`max_review=` is {quote(value)}. Give a share of all items as a float from 0 to 1, "
        "or a number of items as an int."
    )
