"""The metrics of an explorer, each traced from its declaration for the browser to replay."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from prcbook._utils.errors import InputError, quote
from prcbook.core.data.multilabel import AnyPredictions
from prcbook.core.metrics.measure import class_members, fraction_from_counts, value_from_counts
from prcbook.core.metrics.metric import Contrast, Metric
from prcbook.core.metrics.query import AVERAGES, Query, resolve
from prcbook.core.metrics.registry import METRICS, definition_of
from prcbook.core.tally.counts import Counts
from prcbook.display.terms import CLINICAL_RATES, Wording
from prcbook.explorers.tracing import UntraceableError, to_json_number, trace, with_branches

POSITIVE = 1
_OF_DECISIONS = [
    metric
    for metric in METRICS.values()
    if metric.kind in ("class", "overall") and not metric.parameters
]
_AVERAGED = ("precision", "recall", "f1")
_USUAL_CARDS = {
    "threshold": ["precision", "recall", "f1", "fpr", "npv", "accuracy"],
    "band": ["precision", "recall", "npv", "recall_overall", "coverage"],
    "multiclass": ["accuracy", "coverage", "precision_macro", "recall_macro", "f1_macro"],
    "multilabel": [f"{name}_{how}" for how in ("micro", "macro") for name in _AVERAGED],
}
_BY_SLICE = {
    "band": ["precision", "npv", "coverage"],
    "multiclass": ["accuracy", "coverage", "f1_macro"],
}
_CLINICAL_CARDS = {
    "threshold": [*CLINICAL_RATES, "positive_likelihood_ratio", "negative_likelihood_ratio"],
    "band": [*CLINICAL_RATES, "recall_overall", "coverage"],
}


@dataclass(frozen=True)
class Figures:
    """What can be shown or aimed at, about `one` class against the rest and about `all` of them.

    Both map a key to its query. In `one`, the class is number `POSITIVE` of two.
    """

    kind: str
    one: dict[str, Query]
    all: dict[str, Query]
    asked: dict[str, list[str]]
    wording: Wording

    @classmethod
    def of(
        cls, predictions: AnyPredictions, kind: str, metrics: Any, terms: str = "standard"
    ) -> "Figures":
        one = {m.name: Query(m, POSITIVE if m.kind == "class" else None) for m in _OF_DECISIONS}
        one["class_coverage"] = Query(METRICS["coverage"], POSITIVE)
        whole: dict[str, Query] = {}
        if kind != "binary":
            names = [f"{name}_{how}" for how in ("micro", "macro") for name in _AVERAGED]
            overall = [m.name for m in _OF_DECISIONS if m.kind == "overall"]
            names += overall if kind == "multiclass" else ["coverage", "jaccard_micro"]
            whole = {name: resolve(predictions, name) for name in names}
        asked: dict[str, list[str]] = {"one": [], "all": []}
        for metric in _listed(metrics):
            for scope, query in _queries_for(predictions, kind, metric).items():
                # The prefix keeps a user's own "precision" apart from ours.
                key = f"own:{query.key}" if query.metric.is_custom else query.key
                (one if scope == "one" else whole)[key] = query
                asked[scope].append(key)
        own = [query.title for query in one.values() if query.metric.is_custom]
        return cls(kind, one, whole, asked, Wording(terms, own, map(str, predictions.labels)))

    def cards(self, layout: str) -> list[str]:
        """The keys shown with a "threshold" or a "band", or for the whole task."""
        asked = self.asked["one" if layout in ("threshold", "band") else "all"]
        usual = _USUAL_CARDS | (_CLINICAL_CARDS if self.wording.terms == "clinical" else {})
        return list(dict.fromkeys([*usual.get(layout, []), *asked]))

    def by_slice(self, layout: str) -> list[str]:
        """The keys in the table of slices."""
        return _BY_SLICE.get(layout) or self.cards(layout)[:3]

    @cached_property
    def described(self) -> dict[str, dict[str, dict[str, Any]]]:
        pooled = self.kind == "multilabel"
        whole = {key: _described(query, pooled) for key, query in self.all.items()}
        if self.kind == "multiclass":
            # Over all classes, the precision of the answers is their accuracy.
            whole["accuracy"] |= {"title": "Precision", "keyword": "precision"}
            whole["accuracy"]["names"].append("precision")
        one = {key: _described(query, False) for key, query in self.one.items()}
        for key, figure in [*one.items(), *whole.items()]:
            if not key.startswith("own:"):
                figure |= {part: self.wording.text(figure[part]) for part in ("title", "hint")}
                figure["names"] = [
                    *dict.fromkeys([*figure["names"], *map(self.wording.text, figure["names"])])
                ]
        return {"one": one, "all": whole}

    def untraced(self, scope: str) -> dict[str, Query]:
        """The figures that only Python can compute."""
        queries = self.one if scope == "one" else self.all
        return {key: queries[key] for key in queries if not self.described[scope][key]["steps"]}


def of_positive(query: Query, member: Any) -> Query:
    """A query about the positive class, wherever that stands among a member's labels."""
    return query if query.index is None else replace(query, index=member.pos)


def _listed(metrics: Any) -> list[str | Metric]:
    if metrics is None or isinstance(metrics, str | Metric):
        return [] if metrics is None else [metrics]
    if not isinstance(metrics, Iterable):
        raise InputError(f"`metrics=` is {quote(metrics)}. Give a list of names or pb.Metric.")
    return list(metrics)


def _queries_for(predictions: AnyPredictions, kind: str, metric: str | Metric) -> dict[str, Query]:
    """A metric of one class is shown for the open class, and as a macro average."""
    if isinstance(metric, str) and metric.rpartition("_")[2].casefold() in AVERAGES:
        query = resolve(predictions, metric)
        definition, queries = query.metric, {"one" if kind == "binary" else "all": query}
    else:
        definition, queries = definition_of(metric), {}
    if definition.kind == "ordinal":
        raise InputError(f"An explorer cannot show {definition.name}. Use 'kappa' or 'mcc'.")
    if not definition.is_of_decisions:
        raise InputError(
            f"{definition.name} comes from the scores alone, so no handle moves it. Give "
            "`metrics=` metrics of decisions, such as 'mcc' or a pb.Metric."
        )
    if definition.parameters:
        raise InputError(
            f"{definition.name} needs a parameter, which `metrics=` cannot carry. Give its "
            'formula, as in pb.Metric("F2", lambda c: 5 * c.tp / (5 * c.tp + 4 * c.fn + c.fp)).'
        )
    if queries:
        return queries
    of_class = definition.kind == "class"
    if definition.kind != "item":
        queries["one"] = Query(definition, POSITIVE if of_class else None)
    if definition.kind == "item" or kind == "multiclass" or (kind == "multilabel" and of_class):
        queries["all"] = resolve(predictions, metric, average="macro" if of_class else None)
    return queries


def _described(query: Query, pooled: bool) -> dict[str, Any]:
    metric = query.metric
    names = [metric.name, metric.title, *metric.synonyms]
    if query.average:
        forms = ("{0} {1}", "{1} {0}", "{0}, {1}")
        names = [form.format(name, query.average) for name in names for form in forms]
    formula = f"{metric.title} = {metric.formula}" if metric.formula else ""
    return {
        "title": query.title,
        "names": names,
        "hint": " ".join(filter(None, [metric.meaning, formula])),
        "undefined": metric.undefined,
        "style": "custom" if metric.is_custom else metric.style,
        "isRate": metric.range == (0.0, 1.0),
        "isBetter": 1 if metric.higher_is_better else -1,
        "interval": _interval(query, pooled),
        **_traced(query, pooled),
    }


def _interval(query: Query, pooled: bool) -> dict[str, Any]:
    """The `method` by which js/counts/intervals.js gets an interval from the figures it is `of`.

    It is `exact` if that is Python's own method for independent rows.
    """
    metric, kind = query.metric, query.metric.interval
    method, of = None, []
    if metric.is_custom or metric.kind == "item" or query.average in ("weighted", "samples"):
        pass
    elif kind == "recalls_bootstrap":
        method, of = "macro", ["recall"]
    elif query.average == "macro":
        if _interval(replace(query, average=None, index=POSITIVE), False)["method"]:
            method, of = "macro", [metric.name]
    elif kind in ("wilson", "class_wilson"):
        method = "wilson"
    elif kind == "jaccard":
        # Where each item has one class, a micro F1 is the share of right answers.
        overlap = "jaccard_micro" if pooled else "jaccard"
        is_accuracy = query.average == "micro" and not pooled
        method, of = ("wilson", ["accuracy"]) if is_accuracy else ("jaccard", [overlap])
    elif isinstance(kind, Contrast) and query.index is not None:
        method, of = kind.operation, [kind.first, kind.second]
    is_resampled = pooled or method == "macro" or (bool(query.average) and kind == "class_wilson")
    return {
        "method": method,
        "of": of,
        "exact": bool(method) and not is_resampled,
        "isOfClass": metric.kind == "class" and query.index is not None,
        "range": [to_json_number(end) for end in metric.range],
    }


def _traced(query: Query, pooled: bool) -> dict[str, Any]:
    if query.metric.kind == "item" or query.average == "samples":
        return {"steps": None}
    if query.metric.is_custom:
        query = replace(query, metric=_as_plain_arithmetic(query))
    try:
        steps = {"steps": trace(lambda counts: value_from_counts(query, counts))}
    except UntraceableError:
        return {"steps": None}
    if query.average in ("macro", "weighted") and query.metric.averaging != "defined":
        return steps | {"zeroed": trace(lambda counts: _undefined_members(query, counts))}
    if not query.metric.is_share:
        return steps

    def fraction(counts: Counts) -> Any:
        # Every class sees all items, so one of them gives the fraction of the coverage.
        once = query.metric.of_class and query.index is None and not pooled
        return fraction_from_counts(query, counts.of_class(0) if once else counts)

    return steps | {
        "part": trace(lambda counts: fraction(counts)[0]),
        "whole": trace(lambda counts: fraction(counts)[1]),
    }


def _undefined_members(query: Query, counts: Counts) -> Any:
    """How many classes an average counts as 0, which its card has to say."""
    members, weights = class_members(query, counts)
    return ((weights > 0) & np.isnan(members)).sum(axis=-1)


def _as_plain_arithmetic(query: Query) -> Any:
    """A user's metric without the wrapper that calls it on arrays, but with the same NaNs."""

    def finite(counts: Counts) -> Any:
        value = with_branches(query.metric.function, counts)
        return np.where(np.isfinite(value), value, np.nan)

    return replace(query.metric, name="custom", function=finite, form="value")
