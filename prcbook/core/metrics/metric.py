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
#   ordinal  the Grades of the answers
Kind = Literal["class", "overall", "ranking", "top", "loss", "item", "ordinal"]
# What its function gives: a part and a whole of the same items, any other numerator and
# denominator, the value itself, or whatever a user's function gives.
Form = Literal["share", "ratio", "value", "custom"]
# The model without skill; see chance.py. A loss gives its formula of the class shares instead.
Chance = Literal[
    "shuffled", "largest_class", "commonest_set", "commonest_label", "half", "prevalence", "zero"
]
Interval = Literal[
    "wilson",  # Each item is one trial, even in a micro average.
    "class_wilson",  # The same within a class. Averages are bootstrapped.
    "jaccard",  # Wilson's interval of the Jaccard index, transformed.
    "delong",
    "bootstrap",
    "fisher_bootstrap",  # Normal in the inverse tanh of a figure from -1 to 1.
    "f_bootstrap",  # These four widen the bootstrap for few items; see scarcity.py.
    "recalls_bootstrap",
    "cells_bootstrap",
    "debiased_bootstrap",
]
# An undefined class counts as 0 ("zero") or is left out ("defined"). "support" is "zero" with
# unclassified items in the weights, and "pairs" is "defined" with a one-against-one form.
Averaging = Literal["zero", "support", "defined", "pairs"]
# What a gate makes of an item without an answer; see missed.py. "alarm" also counts it against
# the other classes, "class" gives it a class of its own, and "worst" the worst score.
Unanswered = Literal["miss", "alarm", "class", "worst", "ignored"]
# At full coverage, a "monotone" metric never gets worse with one more true or one fewer false
# positive. So does one sum of outcomes over another, which also makes a band search fast.
Search = Literal["ratio_of_sums", "monotone"]


@dataclass(frozen=True)
class Contrast:
    """The interval of a difference or a ratio of two rates, which comes from theirs."""

    first: str
    operation: Literal["-", "/"]
    second: str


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
class Definition:
    """All that prcbook knows of a metric. No field has a default, so none can be overlooked.

    `of_class` is the function for one class of a metric that is not of kind "class". `variants`
    names the metric that is meant with an average, or in a "multilabel" task.
    """

    name: str
    title: str
    synonyms: tuple[str, ...]
    function: Callable[..., Any]
    formula: str
    meaning: str
    undefined: str
    kind: Kind
    form: Form
    range: tuple[float, float]
    better: Literal["higher", "lower"] | None
    style: Literal["percent", "decimal", "amount"]
    chance: Chance | Callable[..., Any] | None
    interval: Interval | Contrast
    averaging: Averaging | None
    moves_with_prevalence: bool
    unanswered: Unanswered
    search: Search | None
    parameters: tuple[str, ...]
    of_class: Callable[..., Any] | None
    variants: Mapping[str, str] = field(compare=False)

    @property
    def is_share(self) -> bool:
        return self.form == "share"

    @property
    def is_custom(self) -> bool:
        return self.form == "custom"

    @property
    def higher_is_better(self) -> bool:
        return self.better != "lower"

    @property
    def is_of_decisions(self) -> bool:
        """Whether a policy changes it. Other metrics come from the scores alone."""
        return self.kind not in ("ranking", "top", "loss")

    def range_in(self, task: str) -> tuple[float, float]:
        """A bounded loss counts an error in each class, but two classes share theirs."""
        is_shared = self.kind == "loss" and task != "multiclass" and np.isfinite(self.range[1])
        return (0.0, 1.0) if is_shared else self.range

    def compute(self, source: Any, **parameters: float) -> Any:
        """The value, or an array of them, from what this kind of metric is computed from."""
        if self.is_custom:
            return _call_custom(self, source)
        result = self.function(source, **parameters)
        return result if self.form == "value" else divide(*result)


def _call_custom(metric: Definition, counts: Counts) -> Any:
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


def _call_once(metric: Definition, counts: Counts, index: tuple[int, ...]) -> float:
    try:
        value = metric.function(Counts(*(part[index] for part in counts.parts)))
    except ZeroDivisionError:
        return np.nan
    if not isinstance(value, int | float | np.number | np.bool_):
        raise InputError(
            f"The metric {metric.name!r} gave {quote(value)}. It must give one number."
        )
    return float(value)
