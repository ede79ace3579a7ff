"""A request for one figure: a metric, whose class or which average, and its parameters."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral, Real
from typing import Any

from prcbook._utils import formatting
from prcbook._utils.errors import InputError, MissingInputError, listing, quote
from prcbook._utils.types import Label
from prcbook.core.data.labels import position
from prcbook.core.data.multilabel import AnyPredictions
from prcbook.core.metrics.metric import Definition, Metric
from prcbook.core.metrics.ordinal import need_places
from prcbook.core.metrics.registry import METRICS, definition_of

AVERAGES = ("macro", "micro", "weighted", "samples", "ovo")


@dataclass(frozen=True)
class Query:
    """`index` is the class meant; `label` is its name, if the caller named it.

    `over_labels` marks an average over the labels of a multilabel task.
    """

    metric: Definition
    index: int | None = None
    label: Label | None = None
    average: str | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)
    over_labels: bool = False

    @property
    def key(self) -> str:
        """The name in JSON and in requirements: `f1_macro`, `precision[cat]`, `fbeta(beta=2)`."""
        given = ", ".join(f"{name}={value:g}" for name, value in self.parameters.items())
        return (
            self.metric.name
            + (f"_{self.average}" if self.average else "")
            + (f"({given})" if given else "")
            + ("" if self.label is None else f"[{self.label}]")
        )

    @property
    def title(self) -> str:
        """The name for readers."""
        title = self.metric.title
        if "k" in self.parameters:
            title = title.replace("-k", f"-{self.parameters['k']}")
        if "beta" in self.parameters:
            title = f"F{self.parameters['beta']:g}"
        if self.label is not None:
            return f"{title} of {formatting.named(self.label)}"
        how = {"samples": "per item", "ovo": "one against one"}.get(
            self.average or "", self.average
        )
        return f"{title}, {how}" if how else title

    def format(self, value: float) -> str:
        """A value of this figure as it is shown."""
        if self.metric.style == "percent":
            return formatting.percent(value)
        whole = self.metric.style == "amount" and float(value).is_integer()
        return formatting.amount(value) if whole else formatting.decimal(value)


def resolve(
    predictions: AnyPredictions,
    metric: str | Metric | Definition,
    label: Any = None,
    average: str | None = None,
    **parameters: Any,
) -> Query:
    """Check a request against the task. A name may end in its average, as in "f1_macro"."""
    if isinstance(metric, str) and average is None:
        stem, _, ending = metric.rpartition("_")
        if stem and ending.casefold() in AVERAGES:
            metric, average = stem, ending.casefold()
    definition = definition_of(metric)
    multilabel = predictions.task == "multilabel"
    if multilabel and label is None and "multilabel" in definition.variants:
        meant = METRICS[definition.variants["multilabel"]]
        title = f"{definition.title} ({meant.title.lower()})"
        definition = replace(meant, name=definition.name, title=title)
    if average in AVERAGES and average in definition.variants:
        definition, average = METRICS[definition.variants[average]], None
    checked = _check_parameters(definition, parameters)
    if label is not None and average is not None:
        raise InputError(
            "Give `label=` for one class or `average=` for all of them, not both.", argument="label"
        )
    index = None if label is None else position(label, predictions.labels)
    if definition.averaging:
        if average is not None:
            _check_average(definition, average, multilabel)
        elif index is None:
            return Query(definition, _implied_class(predictions, definition), parameters=checked)
    else:
        if definition.kind == "ordinal":
            need_places(predictions, definition.name)
        _check_whole(definition, index, average, multilabel)
    name = None if index is None else predictions.labels[index]
    return Query(definition, index, name, average, checked, multilabel and average is not None)


def _implied_class(predictions: AnyPredictions, metric: Definition) -> int:
    if predictions.pos is not None:
        return predictions.pos
    if predictions.task != "binary":
        raise InputError(
            f"{metric.name} is a figure of one class, and there are {len(predictions.labels):,}. "
            "Give `label=` for one of them, or `average=`: 'macro', 'micro' or 'weighted', "
            f"as in {metric.name}_macro.",
            argument="label",
        )
    if metric.averaging == "pairs":
        first, second = (metric.compute(areas) for areas in predictions.class_areas)
        if math.isnan(first) or abs(first - second) < 1e-12:
            return 1
    raise MissingInputError(
        f"{metric.name} needs a positive class. Give `pos_label=` when you read the data, or "
        f"`label=` here: one of {listing(predictions.labels)}.",
        argument="label",
    )


def _check_average(metric: Definition, average: str, multilabel: bool) -> None:
    allowed = ["macro", "micro", "weighted"]
    if multilabel and metric.averaging in ("zero", "support"):
        allowed.append("samples")
    if not multilabel and metric.averaging == "pairs":
        allowed.append("ovo")
    if average not in allowed:
        raise InputError(
            f"`average=` is {quote(average)}, but {metric.name} here takes {listing(allowed)}. "
            "For each class's own figure, use per_class()."
        )


def _check_whole(
    metric: Definition, index: int | None, average: str | None, multilabel: bool
) -> None:
    name = metric.name
    if multilabel and (metric.kind == "top" or (metric.kind == "loss" and metric.is_share)):
        raise MissingInputError(
            f"{name} needs one class for each item, but this task is multilabel. For rankings of "
            "labels, use pb.precision_at_k() or pb.map_at_k()."
        )
    if not multilabel and metric.kind == "item":
        raise MissingInputError(f"{name} is for multilabel tasks. Use accuracy here.")
    by_label = metric.of_class or metric.kind == "top" or (multilabel and metric.kind != "item")
    if average is not None or (index is not None and not by_label):
        raise InputError(
            f"{name} is one figure for all classes. Leave out `label=` and `average=`, or use "
            "one_vs_rest() for one class.",
            argument="label",
        )
    if multilabel and metric.kind == "overall" and not metric.of_class and index is None:
        raise InputError(
            f"In a multilabel task, {name} is a figure of one label. Give `label=`.",
            argument="label",
        )


def _check_parameters(metric: Definition, given: Mapping[str, Any]) -> dict[str, Any]:
    if unknown := [name for name in given if name not in metric.parameters]:
        raise InputError(f"{metric.name} takes no `{unknown[0]}=`. Leave it out.")
    checked: dict[str, Any] = {}
    for name in metric.parameters:
        value: Any = given.get(name)
        whole = name == "k"
        is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
        if not is_number or not 0 < value < 1e9:
            noun = "whole number" if whole else "number"
            raise InputError(f"{metric.name} needs `{name}=`, a {noun} above 0, such as {name}=2.")
        checked[name] = int(value) if whole else float(value)
    return checked
