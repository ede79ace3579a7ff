"""What a metric is: the public `Metric`, and the fuller declaration that built-in ones have."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

import numpy as np

from prcbook._utils.errors import InputError, quote
from prcbook.core.tally.counts import Counts, divide

# What a metric is computed from:
#   class    the Counts of one class          overall  Counts with classes on the last axis
#   ranking  the Tally of one class           top      the Tally of top scores
#   loss     a mean over rows of their scores item     the Counts of each multilabel item
Kind = Literal["class", "overall", "ranking", "top", "loss", "item"]


@dataclass(frozen=True)
class Metric:
    """A metric of your own, which goes wherever a metric's name goes.

    `function` gets the counts `tp`, `fp`, `fn`, `tn` and `unclassified` of one class against the
    rest. They are arrays where many thresholds are tried; a function that cannot take arrays is
    called once for each.

    >>> import prcbook as pb
    >>> roi = pb.Metric("roi", lambda c: 40 * c.tp - 5 * c.fp)
    >>> pb.evaluate([1, 0, 1], [0.9, 0.6, 0.2]).metric(roi)
    35.0
    """

    name: str
    function: Callable[..., Any]
    _: KW_ONLY
    higher_is_better: bool = True
    meaning: str = ""
    formula: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name or not callable(self.function):
            raise InputError(
                'A metric needs a name and a function, as in Metric("roi", lambda c: 40 * c.tp).'
            )


@dataclass(frozen=True, kw_only=True)
class Definition(Metric):
    """A metric with all that prcbook knows of it.

    With `is_ratio`, the function gives a numerator and a denominator. With `is_share`, these are
    a part and a whole of the same items, so it shows as a percentage with its fraction.
    """

    title: str
    kind: Kind = "class"
    synonyms: tuple[str, ...] = ()
    range: tuple[float, float] = (0.0, 1.0)
    is_ratio: bool = False
    is_share: bool = False
    is_custom: bool = False
    undefined: str = "no item was classified"
    parameters: Mapping[str, float | None] = field(default_factory=dict, compare=False)

    @property
    def builtin(self) -> str | None:
        """Which of our metrics this is. A user's own is none of them, whatever its name."""
        return None if self.is_custom else self.name

    def compute(self, source: Any, **parameters: float) -> Any:
        """The value, or an array of them, from what this kind of metric is computed from."""
        if self.is_custom:
            return _call_custom(self, source)
        result = self.function(source, **parameters)
        return divide(*result) if self.is_ratio else result


def _call_custom(metric: Metric, counts: Counts) -> Any:
    counts = counts.map(lambda part: part[()])
    shape = np.shape(counts.tp)
    with np.errstate(all="ignore"):
        try:
            values = np.asarray(metric.function(counts), dtype=np.float64)
        except (TypeError, ValueError, ZeroDivisionError):
            values = None
        if values is None or values.shape != shape:
            values = np.empty(shape)
            for index in np.ndindex(shape):
                values[index] = _call_once(metric, counts, index)
    return np.where(np.isfinite(values), values, np.nan)[()]


def _call_once(metric: Metric, counts: Counts, index: tuple[int, ...]) -> float:
    try:
        value = metric.function(Counts(*(part[index] for part in counts.parts)))
    except ZeroDivisionError:
        return np.nan
    if not isinstance(value, int | float | np.number | np.bool_):
        raise InputError(
            f"The metric {metric.name!r} gave {quote(value)}. It must give one number."
        )
    return float(value)
