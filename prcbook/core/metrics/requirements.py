"""Requirements such as `precision[cat]>=0.95`. They are parsed, never evaluated."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from prcbook._utils.errors import InputError, quote
from prcbook._utils.limits import MAX_LABEL_LENGTH
from prcbook.core.data.multilabel import AnyPredictions
from prcbook.core.metrics.measure import Measurement
from prcbook.core.metrics.metric import Metric
from prcbook.core.metrics.missed import readings
from prcbook.core.metrics.query import AVERAGES, Query, resolve
from prcbook.core.policy.decisions import Decisions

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
class Requirement:
    text: str
    query: Query
    operator: str
    bound: float

    def holds_for(self, value: float) -> bool:
        """False for an undefined value."""
        margin = value - self.bound if self.operator[0] == ">" else self.bound - value
        return margin >= -_SLACK if "=" in self.operator else margin > _SLACK


@dataclass(frozen=True)
class Outcome:
    requirement: Requirement
    measurement: Measurement

    @property
    def passed(self) -> bool:
        return self.requirement.holds_for(self.measurement.value)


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


def parse_requirement(
    text: str, predictions: AnyPredictions, custom: Sequence[Metric] = ()
) -> Requirement:
    """A figure, a comparison and a number."""
    limit = _LIMIT.search(text.strip()) if isinstance(text, str) and len(text) < 5000 else None
    if limit is None:
        raise InputError(
            f"The requirement {quote(text)} is not a metric, a comparison and a number. Write it "
            f"as in {_EXAMPLES}, in quotes if you type it in a shell."
        )
    try:
        query = parse_figure(text.strip()[: limit.start()], predictions, custom)
    except InputError as error:
        hint = " In a requirement, write recall[CLASS] or recall_macro."
        message = f"The requirement {quote(text)} cannot be checked. {error}"
        raise InputError(message + hint * (error.argument == "label")) from error
    bound = float(limit["bound"]) / (100 if limit["percent"] else 1)
    low, high = query.metric.range
    if not (low <= bound <= high and math.isfinite(bound)):
        fix = f"For {bound:g}%, write {bound / 100:g}." if 1 < bound <= 100 else "Correct it."
        raise InputError(
            f"The requirement {quote(text)} is out of range: {query.metric.name} runs from "
            f"{low:g} to {high:g}. {fix}"
        )
    operator = _SPELLINGS.get(limit["operator"], limit["operator"])
    return Requirement(text.strip(), query, operator, bound)


def check_requirements(
    decisions: Decisions, texts: Iterable[str], custom: Sequence[Metric] = ()
) -> list[Outcome]:
    """Parse every requirement, then measure them."""
    parsed = [parse_requirement(text, decisions.predictions, custom) for text in texts]
    return [_judged(decisions, one) for one in parsed]


def _judged(decisions: Decisions, requirement: Requirement) -> Outcome:
    found = readings(decisions, requirement.query, at_most=requirement.operator[0] == "<")
    failing = (one for one in found if not requirement.holds_for(one.value))
    return Outcome(requirement, next(failing, found[0]))
