"""What evaluations and operating points share: every method that reads a set of decisions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from prcbook._utils.errors import InputError, MissingInputError, quote
from prcbook._utils.types import Label, Task
from prcbook.api import sections
from prcbook.api.calibration import Calibration
from prcbook.api.curves import Curve, Curves
from prcbook.api.decision_curves import DecisionCurve
from prcbook.api.displayable import Displayable
from prcbook.api.hierarchy import Hierarchy
from prcbook.api.matrices import ConfusionMatrix, LabelMatrices, matrix_of, stored_matrix
from prcbook.api.requirements import Requirements
from prcbook.api.rows import cell_frame, frame_of
from prcbook.api.sections import Section
from prcbook.api.slices import Slices, slice_by
from prcbook.api.storing import FORMAT, number
from prcbook.api.tables import ClassTable, MetricTable
from prcbook.api.trends.results import Trend
from prcbook.choosing.costs import Costs
from prcbook.choosing.judging import met
from prcbook.core.data.labels import position
from prcbook.core.data.multilabel import AnyPredictions
from prcbook.core.data.prevalence import reweighted
from prcbook.core.data.resampling import ResamplingPlan
from prcbook.core.data.slicing import Binned
from prcbook.core.metrics import hierarchy, scorecard
from prcbook.core.metrics.curve_data import CurveData
from prcbook.core.metrics.measure import measure
from prcbook.core.metrics.metric import Metric
from prcbook.core.metrics.missed import unanswered_items
from prcbook.core.metrics.notes import diagnose
from prcbook.core.metrics.query import resolve
from prcbook.core.metrics.requirements import parse_figure
from prcbook.core.policy import listing
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.policies import Policy
from prcbook.core.policy.policy_files import policy_to_dict
from prcbook.core.tally.curves import CurveKind
from prcbook.display.blocks import Heading, Text, View
from prcbook.display.views import sentences
from prcbook.gates.checking import check_whole
from prcbook.gates.rules import Batch
from prcbook.uncertainty.hierarchical import NAMES, HierarchicalMetrics
from prcbook.uncertainty.intervals import interval
from prcbook.uncertainty.reliability import reliability

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from prcbook.explorers.widget import Explorer

Figures = str | Metric | Iterable[str | Metric]


class BaseEvaluation(Displayable):
    """Decisions about labelled items, and everything that can be measured of them."""

    _costs: Costs | None = None

    def __init__(self, decisions: Decisions) -> None:
        self._decisions = decisions

    @property
    def _predictions(self) -> AnyPredictions:
        return self._decisions.predictions

    def _like(self, decisions: Decisions) -> Self:
        return type(self)(decisions)

    @property
    def task(self) -> Task:
        """ "binary", "multiclass" or "multilabel"."""
        return self._predictions.task

    @property
    def labels(self) -> list[Label]:
        """The classes, in the order of the matrix."""
        return list(self._predictions.labels)

    @property
    def pos_label(self) -> Label | None:
        """The positive class of a binary task, if it has one."""
        return self._predictions.pos_label

    @property
    def n(self) -> int:
        """The number of items."""
        return self._predictions.n

    @property
    def notes(self) -> list[str]:
        """How the input was read, and what to watch in it."""
        return [*self._predictions.notes, *self._cautions]

    @cached_property
    def _cautions(self) -> list[str]:
        return diagnose(self._decisions)

    def metric(
        self,
        name: str | Metric,
        *,
        label: Any = None,
        average: str | None = None,
        **parameters: float,
    ) -> float:
        """One figure, or NaN if it is undefined.

        With more than two classes, a figure of one class needs `label` or `average`.

        >>> import prcbook as pb
        >>> ev = pb.read(pb.datasets.toy_multiclass())
        >>> ev.metric("recall", label=2), ev.metric("recall", average="macro")
        (0.5, 0.75)
        """
        if name in NAMES and label is None and average is None and not parameters:
            return self.hierarchy()._hierarchical.figure(str(name)).value
        query = resolve(self._predictions, name, label, average, **parameters)
        return measure(self._decisions, query).value

    def interval(
        self,
        name: str | Metric,
        *,
        confidence_level: float = 0.95,
        label: Any = None,
        average: str | None = None,
        draws: int = 1000,
        seed: int = 0,
        **parameters: float,
    ) -> tuple[float, float]:
        """The range that a figure probably has on new data. `draws` and `seed` set a bootstrap.

        >>> import prcbook as pb
        >>> low, high = pb.evaluate([1, 1, 1, 0], y_pred=[1, 1, 1, 0]).interval("precision")
        >>> round(low, 2), high
        (0.44, 1.0)
        """
        if name in NAMES and label is None and average is None and not parameters:
            figure = self.hierarchy()._hierarchical.figure(str(name), ResamplingPlan(draws, seed))
            return figure.interval(confidence_level)
        query = resolve(self._predictions, name, label, average, **parameters)
        return interval(self._decisions, query, confidence_level, draws=draws, seed=seed)

    def metrics(
        self, *names: Figures, extra: Figures = (), confidence_level: float | None = 0.95
    ) -> MetricTable:
        """A table of the usual figures or of those named, and then any `extra` ones.

        >>> import prcbook as pb
        >>> dict(pb.read(pb.datasets.toy_multiclass()).metrics("accuracy", "recall[2]"))
        {'accuracy': 0.75, 'recall[2]': 0.5}
        """
        queries = [] if names else scorecard.table_queries(self._decisions)
        for figure in flatten([*names, extra]):
            whole = isinstance(figure, Metric) and self.pos_label is None
            labels = self.labels if whole else ()
            queries += [resolve(self._predictions, figure, label) for label in labels] or [
                parse_figure(figure, self._predictions)
            ]
        return MetricTable(self._decisions, queries, confidence_level)

    def per_class(
        self, *names: Figures, extra: Figures = (), confidence_level: float | None = 0.95
    ) -> ClassTable:
        """A table with a row for each class. See `ClassTable` for an example."""
        chosen = names or scorecard.class_metrics(self._decisions)
        return ClassTable(self._decisions, flatten([*chosen, extra]), confidence_level)

    def confusion(
        self, normalize: str | None = None, *, errors_only: bool = False, label: Any = None
    ) -> ConfusionMatrix | LabelMatrices:
        """The confusion matrix; `normalize` shows shares of each "row", "column" or "all".

        A multilabel task has a matrix for each label, and `label` picks one.

        >>> import prcbook as pb
        >>> pb.read(pb.datasets.toy_multiclass()).confusion().counts.tolist()
        [[3, 1, 0], [1, 1, 0], [0, 0, 2]]
        """
        if self.task == "multilabel":
            matrices = LabelMatrices(self._decisions, normalize, errors_only)
            return matrices if label is None else matrices[self.labels[self._index(label)]]
        if label is not None:
            raise InputError("`label=` is for multilabel tasks. Use one_vs_rest() for one class.")
        return ConfusionMatrix(matrix_of(self._decisions, normalize, errors_only))

    def pr_curve(self, label: Any = None, *, average: str | None = None) -> Curve | Curves:
        """Precision and recall at every threshold. See `Curve` for an example.

        With more than two classes and no `label`, this gives the curve of each class, or with
        `average="micro"` one curve of them all.
        """
        return self._curve("pr", label, average)

    def roc_curve(self, label: Any = None, *, average: str | None = None) -> Curve | Curves:
        """Recall and the false positive rate at every threshold. It takes what `pr_curve` takes.

        >>> import prcbook as pb
        >>> pb.read(pb.datasets.toy_binary()).roc_curve().at(fpr=0.25).recall
        0.75
        """
        return self._curve("roc", label, average)

    def coverage_curve(self, label: Any = None) -> Curve:
        """Precision and coverage at every minimum score, overall or within one predicted class.

        >>> import prcbook as pb
        >>> pb.read(pb.datasets.toy_multiclass()).coverage_curve().at(precision=0.95).coverage
        0.5
        """
        if self.task != "multilabel":
            index = None if label is None else self._index(label)
            return Curve(CurveData("coverage", self._decisions, index))
        return Curve(CurveData("coverage", self._member(label, "A coverage curve"), None))

    def decision_curve(self, label: Any = None, *, thresholds: Any = None) -> DecisionCurve:
        """Net benefit at each risk threshold, 1% to 99% unless `thresholds` lists them.

        It is of the positive class, or else of `label`. See `DecisionCurve` for an example.
        """
        index = self._predictions.pos if label is None else self._index(label)
        if index is None:
            raise MissingInputError(
                "A decision curve is for one class. Give `label=`, or `pos_label=` for two classes."
            )
        return DecisionCurve(self._decisions, index, thresholds)

    def plot(self, ax: Axes | None = None, *, by_class: bool = False, label: Any = None) -> Axes:
        """The items ranked by score, with the cuts drawn in; `by_class` splits by prediction.

        A multilabel task needs `label` for this. Without it, or without scores, the picture is
        precision beside recall for each class.

        >>> import prcbook as pb
        >>> pb.read(pb.datasets.toy_binary()).at(pb.Threshold(0.3)).plot().get_xlabel()
        'Items by score for 1, lowest first. Each shows its true class.'
        """
        from prcbook.display.plots.ranked_plots import plot_ranked

        decisions = self._decisions if label is None else self._member(label, "This picture")
        if not scorecard.can_rank(decisions):
            return self.per_class().plot(ax)
        return plot_ranked(decisions, ax, by_class)

    def check(
        self, *requirements: str | Iterable[str], extra: Sequence[Metric] = ()
    ) -> Requirements:
        """Judge requirements such as "recall[cat]>=0.9". They may name the `extra` metrics.

        "met" is the policy's own target, "precision.low>=0.8" the end of an interval, and
        "recall[*]>=0.6" every class. "unclassified<=200" and "cost<=5000" limit those totals.
        An undefined value fails, and an item that was dropped or has a blank prediction counts as
        unanswered and missed. See `Requirements` for an example.
        """
        texts: list[Any] = flatten(requirements)
        outcomes = check_whole(Batch(self._decisions, self._costs), texts, extra)
        return Requirements(outcomes, unanswered_items(self._decisions))

    def by(
        self,
        column: Any,
        *,
        bins: Sequence[float] | None = None,
        metrics: Figures = (),
        confidence_level: float = 0.95,
    ) -> Slices[Self]:
        """The same decisions for each value of a column, worst first on the first of `metrics`.

        `column` is a name in the data, a list of names, or one value for each row. `bins` cuts a
        column of numbers into ranges that start at these edges.

        >>> import prcbook as pb
        >>> list(pb.read(pb.datasets.payments()).by("channel"))[0]
        'phone'
        """
        whole = Batch(self._decisions, self._costs)
        return slice_by(whole, column, bins, flatten([metrics]), confidence_level, self._like)

    def over(
        self,
        column: Any,
        every: str | None = None,
        *,
        metrics: Figures = (),
        timezone: str | None = None,
        date_format: str | None = None,
        confidence_level: float = 0.95,
    ) -> Trend:
        """The same decisions period by period, by a column of dates or of ordered values.

        `every` is "hour", "day", "week", "month", "quarter" or "year". `timezone` is where periods
        begin and end, and `date_format`, such as "%d/%m/%Y", settles dates that are ambiguous. Rows
        that `drop_missing` left out for want of a truth count in the volume and the flagged share.
        See `Trend` for an example.
        """
        from prcbook.api.trends.cutting import cut

        named = flatten([metrics])
        dates = {"every": every, "timezone": timezone, "date_format": date_format}
        history = cut(self._decisions, column, named, confidence_level, **dates)
        given = {"column": column, **dates, "metrics": named, "confidence_level": confidence_level}
        return Trend(history, self._like, (self, given))

    def rows(self, true: Any = None, pred: Any = None, *, label: Any = None) -> pd.DataFrame:
        """Your own rows with a true and a predicted class, most confident mistakes first.

        Either may be left out. In a multilabel task, `label` picks one label, and `true` and
        `pred` are then True or False.

        >>> import prcbook as pb
        >>> ev = pb.evaluate([0, 0, 1], [0.6, 0.9, 0.8])
        >>> ev.rows(true=0, pred=1).index.tolist()
        [1, 0]
        """
        return cell_frame(self._listed(label), true, pred, label is not None)

    def review_queue(self, *, label: Any = None) -> pd.DataFrame:
        """Your own rows that got no answer. The surest are first; the truth plays no part.

        >>> import prcbook as pb
        >>> point = pb.evaluate([1, 1, 0, 0], [0.9, 0.6, 0.55, 0.1]).at(pb.Band(0.2, 0.7))
        >>> point.review_queue().index.tolist()
        [1, 2]
        """
        decisions = self._listed(label)
        return frame_of(decisions, listing.review_rows(decisions))

    def calibration(
        self,
        label: Any = None,
        *,
        bins: int = 10,
        strategy: str = "uniform",
        confidence_level: float = 0.95,
    ) -> Calibration:
        """Whether the probabilities mean what they say. See `Calibration` for an example.

        Without `label`, this judges the positive class, or else the top score, or all labels of
        a multilabel task together. With `strategy="quantile"`, the bins are about equally full.
        """
        index = self._predictions.pos if label is None else self._index(label)
        return Calibration(reliability(self._predictions, index, bins, strategy, confidence_level))

    def reweight(self, class_shares: Mapping[Any, float]) -> Self:
        """What to expect where the classes have other shares. A binary task needs only one.

        >>> import prcbook as pb
        >>> ev = pb.evaluate([1, 1, 0, 0], y_pred=[1, 1, 1, 0])
        >>> round(ev.reweight({1: 0.1}).metric("precision"), 3)
        0.182
        """
        return self._derived(
            Decisions(reweighted(self._predictions, class_shares), self._decisions.policy)
        )

    def rollup(self, tree: Mapping[Any, Any] | str, *, level: int | None = None) -> Self:
        """The same decisions, judged at the parent classes or at a `level` (1 is the top).

        `tree` maps classes and groups to their parents, or parents to lists of their children, or
        is the separator in names such as "animal/cat". A class without a parent stays as it is.

        >>> import prcbook as pb
        >>> ev = pb.evaluate(["cat", "dog", "oak"], y_pred=["dog", "dog", "oak"])
        >>> ev.rollup({"cat": "animal", "dog": "animal"}).metric("accuracy")
        1.0
        """
        parents = hierarchy.tree_of(self._predictions.labels, tree, level)
        return self._derived(hierarchy.roll_up(self._decisions, parents))

    def hierarchy(self) -> Hierarchy:
        """Of a rollup: its figures with partial credit. See `Hierarchy` for an example."""
        if self._hierarchical is None:
            raise MissingInputError(
                "Hierarchical figures need a tree of classes. Call rollup() last, after any policy."
            )
        return Hierarchy(self._hierarchical)

    def findings(
        self, *others: Any, chosen: BaseEvaluation | None = None, metrics: Figures = ()
    ) -> Section:
        """How good the model is against chance, where it fails and what to watch, in sentences.

        Results of `check`, `compare` and `by` can be given, to have their say too. `chosen` is the
        point, on other data, that chose the policy. `metrics` replace the leading figures.

        >>> import prcbook as pb
        >>> pb.read(pb.datasets.toy_multiclass()).findings()
        The model is right on 75% (6/8) of the items, against 50% for always answering “1”...
        """
        earlier = None if chosen is None else chosen._decisions
        cards = [parse_figure(figure, self._predictions) for figure in flatten([metrics])]
        return sections.findings(self._decisions, others, earlier, self._cautions, cards)

    def plots(self) -> Section:
        """The curves and pictures that suit this task, together.

        >>> import prcbook as pb
        >>> list(pb.read(pb.datasets.toy_binary()).plots().to_frame().index)
        [1, 2, 3, 4]
        """
        return sections.plots(self._decisions)

    def mistakes(self, n: int = 20) -> Section:
        """The `n` most confident mistakes with your own columns, as a display. `rows` has all.

        >>> import prcbook as pb
        >>> pb.read(pb.datasets.toy_binary()).mistakes().to_frame().index.tolist()
        ['6', '3']
        """
        return sections.mistakes(self._listed(None), n)

    def glossary(self, extra: Sequence[str | Metric] = ()) -> Section:
        """The meaning and formula of each metric that this task's tables use, and of `extra` ones.

        >>> import prcbook as pb
        >>> pb.read(pb.datasets.toy_binary()).glossary().to_frame().loc["Recall", "formula"]
        'TP / (TP + FN)'
        """
        return sections.glossary(self._decisions, extra)

    def provenance(self) -> Section:
        """The file, its hash and rows, the options and the version. `Section` has an example."""
        return sections.provenance(self._decisions)

    def explore(
        self,
        policy: Policy | None = None,
        *,
        by: Any = None,
        bins: Sequence[float] | None = None,
        metrics: Figures | None = None,
        costs: Costs | None = None,
        embed_rows: bool | int = False,
        terms: str = "standard",
    ) -> Explorer:
        """A widget with thresholds to drag, which stays alive in exported HTML.

        It opens at `policy`, or else at this operating point. `metrics` are shown beside the usual
        ones. Your rows are listed by the kernel and kept out of the notebook and its exports,
        unless `embed_rows` is True, or a number of the most confident rows of each cell.
        With `terms="clinical"`, it shows sensitivity, specificity, PPV and NPV.
        `by` and `bins` make slices as `by()` does, for a picker and a table of their figures.

        >>> import prcbook as pb
        >>> ev = pb.read(pb.datasets.toy_binary())
        >>> explorer = ev.explore(pb.Band(0.1, 0.7))
        >>> ev.at(explorer.policy).coverage
        0.375
        """
        from prcbook.explorers.widget import Explorer

        decisions = self._decisions if policy is None else Decisions.at(self._predictions, policy)
        costs = self._costs if costs is None else costs
        if by is None and bins is not None:
            raise InputError("`bins=` cuts a column into ranges. Name the column in `by=`.")
        by = by if bins is None else Binned.of(by, bins)
        return Explorer(decisions, metrics, costs, embed_rows, terms, by)

    def to_frame(self) -> pd.DataFrame:
        """The same as `metrics().to_frame()`."""
        return self.metrics().to_frame()

    def to_dict(self) -> dict[str, Any]:
        """The figures as `prcbook metrics --json` prints them.

        >>> import prcbook as pb
        >>> pb.read(pb.datasets.toy_binary()).to_dict()["metrics"]["accuracy"]
        0.75
        """
        decisions = self._decisions
        return {
            "format": FORMAT,
            "task": self.task,
            "n": self.n,
            "labels": self.labels,
            "pos_label": self.pos_label,
            "metrics": {
                query.key: number(measure(decisions, query).value)
                for query in scorecard.stored_queries(decisions)
            },
            "per_class": self.per_class(confidence_level=None).to_list(),
            **stored_matrix(decisions),
            "unanswered": unanswered_items(decisions),
            "policy": None if decisions.policy is None else policy_to_dict(decisions.policy),
            "met": met(decisions),
            "requirements": [],
            "notes": self.notes,
        }

    def _listed(self, label: Any) -> Decisions:
        self._predictions.need_rows("Listing items")
        return self._decisions if label is None else self._member(label, "A listing")

    def _derived(self, decisions: Decisions) -> Self:
        predictions = decisions.predictions
        if self._decisions.optimistic and not decisions.optimistic:
            notes = (*predictions.notes, sentences.OPTIMISTIC)
            decisions = Decisions(replace(predictions, notes=notes), decisions.policy)
        return self._like(decisions)

    @cached_property
    def _hierarchical(self) -> HierarchicalMetrics | None:
        found = hierarchy.subclasses_of(self._decisions)
        return None if found is None or not found[0].exist else HierarchicalMetrics(*found)

    def _hierarchy_view(self) -> View:
        if self._hierarchical is None:
            return []
        view = self.hierarchy()._view()
        return [Heading("Within the tree"), Text(self.hierarchy().summary), *view[1:]]

    def _index(self, label: Any) -> int:
        return position(label, self._predictions.labels)

    def _member(self, label: Any, what: str) -> Decisions:
        if self.task != "multilabel":
            raise InputError("`label=` is for multilabel tasks. Use one_vs_rest() for one class.")
        if label is None:
            raise InputError(f"{what} is for one label of a multilabel task. Give `label=`.")
        return self._decisions.members[self._index(label)]

    def _curve(self, kind: CurveKind, label: Any, average: str | None) -> Curve | Curves:
        if average is not None:
            if average != "micro" or label is not None:
                raise InputError(
                    f"`average=` is {quote(average)}. A curve takes either `label=` or the average "
                    "'micro'; with neither, there is a curve for each class."
                )
            return Curve(CurveData(kind, self._decisions, None))
        if label is not None:
            return Curve(CurveData(kind, self._decisions, self._index(label)))
        if self.task == "binary":
            return Curve(CurveData(kind, self._decisions, self._predictions.positive()))  # type: ignore[union-attr]
        return Curves(kind, self._decisions)


def flatten(given: Iterable[Figures]) -> list[str | Metric]:
    """Names and metrics, whether they came one by one or in lists."""
    return [
        one
        for part in given
        for one in (part if isinstance(part, Iterable) and not isinstance(part, str) else [part])
    ]
