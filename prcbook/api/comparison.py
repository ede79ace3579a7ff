"""Two or more models on the same items, or one model in two periods."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from prcbook._utils.errors import InputError, MissingInputError, listing, quote
from prcbook._utils.formatting import UNCLASSIFIED
from prcbook._utils.types import Array
from prcbook.api.base import BaseEvaluation, Figures, flatten
from prcbook.api.displayable import Displayable
from prcbook.api.requirements import Requirements
from prcbook.api.storing import FORMAT, number
from prcbook.core.data.labels import position
from prcbook.core.data.resampling import DRAWS, SEED, ResamplingPlan
from prcbook.core.metrics.metric import Metric
from prcbook.core.metrics.query import Query, resolve
from prcbook.core.metrics.requirements import parse_figure
from prcbook.core.policy import pairing
from prcbook.core.policy.decisions import Decisions
from prcbook.core.tally.curves import AXES, CurveKind
from prcbook.display.blocks import View
from prcbook.display.views import comparison, verdicts
from prcbook.gates.baseline import not_worse
from prcbook.uncertainty.comparison import Difference, ModelComparison
from prcbook.uncertainty.estimates import z_of
from prcbook.uncertainty.shifts import LABEL_OUTCOMES, matrix_change

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from prcbook.explorers.models.widget import ComparisonExplorer


class ComparisonWarning(UserWarning):
    """The class shares differ, so precision would differ even for the same model."""


def compare(
    models: Mapping[Any, BaseEvaluation] | Sequence[BaseEvaluation],
    *,
    paired: bool = True,
    metrics: Figures = (),
    confidence_level: float = 0.95,
) -> Comparison:
    """Compare evaluations or operating points, by name, with the first of them.

    Paired models have the same items, matched by their ids or else by their order. Two periods
    need `paired=False`. The first of `metrics` gives the verdict.

    >>> import prcbook as pb
    >>> old = pb.evaluate([1, 1, 0, 0], y_pred=[1, 0, 1, 0])
    >>> new = pb.evaluate([1, 1, 0, 0], y_pred=[1, 1, 1, 0])
    >>> pb.compare({"old": old, "new": new}).difference("accuracy")
    {'new': 0.25}
    """
    z_of(confidence_level)
    if paired not in (True, False):
        raise InputError(f"`paired=` is {quote(paired)}. Give True or False.")
    named = _by_name(models)
    decisions = {str(name): model._decisions for name, model in named.items()}
    (first, baseline), *others = decisions.items()
    orders: dict[str, Array] = {}
    for name, other in others:
        pairing.check_same_task(baseline.predictions, other.predictions, (first, name))
        if paired:
            decisions[name], order = _paired(baseline, other, (first, name))
            orders |= {} if order is None else {name: order}
    figures = flatten([metrics])
    queries = [parse_figure(figure, baseline.predictions) for figure in figures]
    compared = ModelComparison(decisions, bool(paired), confidence_level, queries)
    result = Comparison(named, compared, figures, orders)
    for text in result.warnings:
        warnings.warn(text, ComparisonWarning, stacklevel=2)
    return result


def _paired(
    first: Decisions, other: Decisions, names: tuple[str, str]
) -> tuple[Decisions, Array | None]:
    """The other model with its rows in the order of the first's, and that order if ids gave it."""
    from prcbook.reading.models.aligning import matching_rows

    ours, theirs = pairing.rows_to_pair(first.predictions, other.predictions)
    order = matching_rows(ours, theirs, names)
    if order is not None and (order[1:] < order[:-1]).any():
        theirs = theirs.take(order)
        other = Decisions(theirs, other.policy)
    pairing.check_same_items(ours, theirs, names, by_id=order is not None)
    return other, order


def _by_name(models: Any) -> dict[Any, BaseEvaluation]:
    if isinstance(models, list | tuple):
        models = {f"model {number}": model for number, model in enumerate(models, 1)}
    if not isinstance(models, Mapping) or len(models) < 2:
        raise InputError('compare needs two or more models, as in {"old": a, "new": b}.')
    if len(set(map(str, models))) < len(models):
        raise InputError(f"The names {listing(models)} read alike. Give each model its own.")
    for name, model in models.items():
        if not isinstance(model, BaseEvaluation):
            raise InputError(
                f"{quote(name)} is a {type(model).__name__}. Give what pb.evaluate() or pb.read() "
                "returns, or an operating point."
            )
    return dict(models)


class Comparison(Displayable):
    """What `compare` returns. Each figure maps the later models to their value against the first.

    >>> import prcbook as pb
    >>> old, new = (pb.read(pb.datasets.payments(model=name)) for name in ("old", "new"))
    >>> pb.compare({"old": old, "new": new}).p_value("roc_auc")["new"] < 0.05
    True
    """

    def __init__(
        self,
        models: Mapping[Any, BaseEvaluation],
        model_comparison: ModelComparison,
        figures: Sequence[str | Metric],
        orders: Mapping[str, Array],
    ) -> None:
        self._models, self._model_comparison = dict(models), model_comparison
        self._asked, self._orders = list(figures), dict(orders)

    @property
    def models(self) -> dict[Any, BaseEvaluation]:
        """What was compared, by name."""
        return dict(self._models)

    @property
    def paired(self) -> bool:
        return self._model_comparison.paired

    @property
    def summary(self) -> str:
        """Which is better, and whether that is more than noise."""
        return verdicts.headline(self._model_comparison)

    @property
    def warnings(self) -> list[str]:
        """Why some figures are not comparable."""
        return verdicts.share_warnings(self._model_comparison)

    def check(self) -> Requirements:
        """Require that no later model is worse than the first by more than noise.

        >>> import prcbook as pb
        >>> old, new = (pb.read(pb.datasets.payments(model=name)) for name in ("old", "new"))
        >>> pb.compare({"new": new, "old": old}).check().failed
        ['old no worse than new']
        """
        compared = self._model_comparison
        return Requirements([not_worse(compared, name) for name in compared.others])

    @property
    def _later(self) -> list[Any]:
        return list(self._models)[1:]

    def _query(self, name: str | Metric, details: dict[str, Any]) -> Query:
        return resolve(self._model_comparison.baseline.predictions, name, **details)

    def difference(self, name: str | Metric, **details: Any) -> dict[Any, float]:
        """Each model's figure less the first's. This takes what `metric` takes."""
        model_comparison, query = self._model_comparison, self._query(name, details)
        before = model_comparison.value(model_comparison.first, query)
        return {model: model_comparison.value(str(model), query) - before for model in self._later}

    def interval(
        self,
        name: str | Metric,
        *,
        confidence_level: float | None = None,
        draws: int = DRAWS,
        seed: int = SEED,
        **details: Any,
    ) -> dict[Any, tuple[float, float]]:
        """The interval of each difference, by default at the comparison's own level."""
        model_comparison, query, plan = (
            self._model_comparison,
            self._query(name, details),
            ResamplingPlan(draws, seed),
        )
        level = model_comparison.level if confidence_level is None else confidence_level
        return {
            k: model_comparison.spread(str(k), query, plan).interval(level) for k in self._later
        }

    def p_value(
        self, name: str | Metric, *, draws: int = DRAWS, seed: int = SEED, **details: Any
    ) -> dict[Any, float]:
        """The two-sided chance of each difference, or a larger one, between equally good models."""
        model_comparison, query, plan = (
            self._model_comparison,
            self._query(name, details),
            ResamplingPlan(draws, seed),
        )
        return {k: model_comparison.spread(str(k), query, plan).p_value() for k in self._later}

    def to_frame(self) -> pd.DataFrame:
        """A row for each later model and figure, with its difference, interval and verdict."""
        import pandas as pd

        rows = [{"model": model, **row} for model in self._later for row in self._figures(model)]
        return pd.DataFrame(rows).set_index(["model", "metric"])

    def per_class(self, model: Any = None) -> pd.DataFrame:
        """Each class's F1, or its recall where shares differ, the largest fall first.

        The p-values and verdicts allow for testing every class.
        """
        import pandas as pd

        return pd.DataFrame(self._classes(self._one(model))).set_index("label")

    def confusion_change(self, model: Any = None) -> pd.DataFrame:
        """A model's matrix less the first's: in items if paired, else in shares of each row."""
        import pandas as pd

        model_comparison = self._model_comparison
        found = matrix_change(
            model_comparison.baseline,
            model_comparison.models[self._one(model)],
            model_comparison.paired,
        )
        if found.is_multilabel:
            index = pd.Index(found.labels, name="label")
            return pd.DataFrame(found.change, index, list(LABEL_OUTCOMES))
        across = [*found.labels, UNCLASSIFIED] if found.abstains else found.labels
        axes = pd.Index(found.labels, name="true"), pd.Index(across, name="predicted")
        return pd.DataFrame(found.change[:, : len(across)], *axes)

    def to_dict(self) -> dict[str, Any]:
        """The comparison as JSON holds it."""
        model_comparison = self._model_comparison

        def stored(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
            return [
                {key: number(x) if isinstance(x, float) else x for key, x in row.items()}
                for row in rows
            ]

        return {
            "format": FORMAT,
            "summary": self.summary,
            "paired": model_comparison.paired,
            "confidence_level": model_comparison.level,
            "baseline": model_comparison.first,
            "warnings": self.warnings,
            "models": [
                {
                    "name": name,
                    "metrics": stored(self._figures(name)),
                    "per_class": stored(self._classes(name)) if model_comparison.all_decide else [],
                }
                for name in model_comparison.others
            ],
        }

    def plot(self, ax: Axes | None = None, *, kind: str | None = None, label: Any = None) -> Axes:
        """The models' "pr", "roc" or "coverage" curves overlaid, or their "differences".

        Without `label`, a curve is that of the positive class, or else of all classes together.
        """
        model_comparison, predictions = (
            self._model_comparison,
            self._model_comparison.baseline.predictions,
        )
        kind = kind or next(iter(comparison.curve_kinds(model_comparison)), "differences")
        if kind == "differences":
            return comparison.plot_differences(model_comparison, ax)
        curve: CurveKind | None = next((known for known in AXES if known == kind), None)
        if curve is None:
            raise InputError(f"`kind=` is {quote(kind)}. Use {listing([*AXES, 'differences'])}.")
        if curve == "coverage" and predictions.task == "multilabel":
            raise MissingInputError("A multilabel task has no coverage curve. Use 'pr' or 'roc'.")
        implied = None if curve == "coverage" else predictions.pos
        index = implied if label is None else position(label, predictions.labels)
        return comparison.plot_overlay(model_comparison, curve, index, ax)

    def explore(self, *, label: Any = None, terms: str = "standard") -> ComparisonExplorer:
        """A widget with the models' curves overlaid, and a handle for each model.

        With many classes, the handles are minimum scores, or else thresholds for one `label`
        against the rest. It stays alive in exported HTML.

        >>> import prcbook as pb
        >>> old, new = (pb.read(pb.datasets.payments(500, model=name)) for name in ("old", "new"))
        >>> pb.compare({"old": old, "new": new.at(pb.Threshold(0.3))}).explore().policies
        {'old': Threshold(0.5), 'new': Threshold(0.3)}
        """
        from prcbook.explorers.models.page import Page
        from prcbook.explorers.models.widget import ComparisonExplorer

        paired = dict(zip(self._models, self._model_comparison.models.values(), strict=True))
        return ComparisonExplorer(Page(paired, self.paired, label, terms))

    def _one(self, model: Any) -> str:
        others = self._model_comparison.others
        if model is None and len(others) == 1:
            return others[0]
        if model is None or str(model) not in others:
            raise InputError(f"Name the model to set against the first: one of {listing(others)}.")
        return str(model)

    def _figures(self, model: Any) -> list[dict[str, Any]]:
        model_comparison, name = self._model_comparison, str(model)
        return [
            {
                "metric": gap.query.key,
                **_record(gap),
                "comparable": model_comparison.is_comparable(name, gap.query),
            }
            for gap in model_comparison.gaps[name]
        ]

    def _classes(self, name: str) -> list[dict[str, Any]]:
        return [
            {"label": gap.query.label, "metric": gap.query.metric.name, **_record(gap)}
            for gap in self._model_comparison.class_gaps(name)
        ]

    def _view(self) -> View:
        return comparison.comparison_view(self._model_comparison)


def model_comparison_of(result: Comparison) -> ModelComparison:
    return result._model_comparison


def figures_asked_of(result: Comparison) -> list[str | Metric]:
    return result._asked


def orders_of(result: Comparison) -> dict[str, Array]:
    """For each model that was paired by id, its row for each of the first model's."""
    return result._orders


def _record(gap: Difference) -> dict[str, Any]:
    return {
        "baseline": gap.before,
        "value": gap.after,
        "difference": gap.difference,
        "low": gap.interval[0],
        "high": gap.interval[1],
        "p_value": gap.p_value,
        "method": gap.method,
        "verdict": gap.verdict,
    }
