"""Requirements such as `precision[cat]>=0.95`. They are parsed, never evaluated."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from prcbook._utils.errors import InputError, quote
from prcbook._utils.limits import MAX_LABEL_LENGTH
from prcbook.core.data.multilabel import AnyPredictions
from prcbook.core.metrics.metric import Metric
from prcbook.core.metrics.query import AVERAGES, Query, resolve

_NUMBER = r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]{1,3})?"
_FIGURE = re.compile(
    rf"(?P<name>\w[\w +−-]*?) *(?:\( *(?P<parameter>[a-z]+) *= *(?P<setting>{_NUMBER}) *\) *)?"
    r"(?:\[(?P<label>.+)\])?",
    re.DOTALL,
)
_LIMIT = re.compile(rf"(?P<operator>>=|<=|>|<|≥|≤) *(?P<bound>{_NUMBER}) *(?P<percent>%?)\Z")
_SPELLINGS = {"≥": ">=", "≤": "<="}
_EXAMPLES = "'precision>=0.95', 'recall[cat]>=90%', 'f1_macro>0.8' or 'fbeta(beta=2)>=0.7'"
# An average that is 0.95 on paper may be a rounding error below it in floating point.
_SLACK = 1e-12


@dataclass(frozen=True)
class Limit:
    """A comparison and a number. `text` is the whole requirement."""

    text: str
    operator: str
    bound: float

    @property
    def at_most(self) -> bool:
        return self.operator[0] == "<"

    def margin(self, value: float) -> float:
        """How much a value has to spare. An undefined one has the least."""
        margin = self.bound - value if self.at_most else value - self.bound
        return -math.inf if math.isnan(margin) else margin

    def holds_for(self, value: float) -> bool:
        """False for an undefined value."""
        margin = self.margin(value)
        return margin >= -_SLACK if "=" in self.operator else margin > _SLACK


@dataclass(frozen=True)
class Requirement(Limit):
    query: Query


def parse_figure(
    figure: str | Metric, predictions: AnyPredictions, custom: Sequence[Metric] = ()
) -> Query:
    """A figure written as its key: `f1_macro`, `recall[cat]` or `fbeta(beta=2)`."""
    if not isinstance(figure, str):
        return resolve(predictions, figure)
    found = _FIGURE.fullmatch(figure.strip()) if len(figure) < MAX_LABEL_LENGTH + 200 else None
    if found is None:
        raise InputError(
            f"{quote(figure)} does not name a figure. Write one as in 'f1_macro', 'recall[cat]' "
            "or 'fbeta(beta=2)'."
        )
    parameters: dict[str, Any] = {}
    if found["parameter"]:
        if found["parameter"] not in ("beta", "k"):
            raise InputError(f"No metric takes {found['parameter']}. Use beta or k.")
        setting = float(found["setting"])
        parameters[found["parameter"]] = int(setting) if setting.is_integer() else setting
    name, label = found["name"], found["label"]
    own = {metric.name: metric for metric in custom}
    stem, _, average = name.rpartition("_")
    if name not in own and stem in own and average in AVERAGES:
        return resolve(predictions, own[stem], label, average, **parameters)
    return resolve(predictions, own.get(name, name), label, None, **parameters)


def split_requirement(text: str) -> tuple[str, Limit]:
    """The figure as it is written, and its limit."""
    found = _LIMIT.search(text.strip()) if isinstance(text, str) and len(text) < 5000 else None
    if found is None:
        raise InputError(
            f"The requirement {quote(text)} is not a metric, a comparison and a number. Write it "
            f"as in {_EXAMPLES}, in quotes if you type it in a shell."
        )
    bound = float(found["bound"]) / (100 if found["percent"] else 1)
    operator = _SPELLINGS.get(found["operator"], found["operator"])
    return text.strip()[: found.start()].strip(), Limit(text.strip(), operator, bound)


def parse_requirement(
    text: str, predictions: AnyPredictions, custom: Sequence[Metric] = ()
) -> Requirement:
    """A figure, a comparison and a number."""
    return requirement_on(*split_requirement(text), predictions, custom)


def requirement_on(
    figure: str, limit: Limit, predictions: AnyPredictions, custom: Sequence[Metric] = ()
) -> Requirement:
    """Check a figure against the task, and the limit against the figure's range."""
    text, bound = limit.text, limit.bound
    try:
        query = parse_figure(figure, predictions, custom)
    except InputError as error:
        hint = " In a requirement, write recall[CLASS] or recall_macro."
        message = f"The requirement {quote(text)} cannot be checked. {error}"
        raise InputError(message + hint * (error.argument == "label")) from error
    low, high = query.metric.range
    if not (low <= bound <= high and math.isfinite(bound)):
        fix = f"For {bound:g}%, write {bound / 100:g}." if 1 < bound <= 100 else "Correct it."
        raise InputError(
            f"The requirement {quote(text)} is out of range: {query.metric.name} runs from "
            f"{low:g} to {high:g}. {fix}"
        )
    return Requirement(text, limit.operator, bound, query)
