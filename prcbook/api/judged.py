"""What evaluations and operating points share: the figures of a set of decisions."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from prcbook.api.curves import Curve, Curves
from prcbook.api.matrices import ConfusionMatrix, LabelMatrices, matrix_of
from prcbook.api.requirements import Requirements
from prcbook.api.shown import Shown
from prcbook.api.storing import figures_to_dict
from prcbook.api.tables import ClassTable, MetricTable
from prcbook.core import scorecard
from prcbook.core.curves import CurveKind
from prcbook.core.decisions import Decisions
from prcbook.core.diagnosis import diagnose
from prcbook.core.errors import InputError, quote
from prcbook.core.labels import position
from prcbook.core.measure import measure
from prcbook.core.metric import Metric
from prcbook.core.missed import unanswered_items
from prcbook.core.multilabel import AnyPredictions
from prcbook.core.query import resolve
from prcbook.core.requirements import check_requirements, parse_figure
from prcbook.core.traces import Trace
from prcbook.core.types import Label, Task

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

Figures = str | Metric | Iterable[str | Metric]


class Judged(Shown):
    """Decisions about labelled items, and everything that can be measured of them."""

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
        from prcbook.uncertainty.intervals import interval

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
            return Curve(Trace("coverage", self._decisions, index))
        return Curve(Trace("coverage", self._member(label, "A coverage curve"), None))

    def plot(self, ax: Axes | None = None, *, by_class: bool = False, label: Any = None) -> Axes:
        """The items ranked by score, with the cuts drawn in; `by_class` splits by prediction.

        A multilabel task needs `label` for this. Without it, or without scores, the picture is
        precision beside recall for each class.

        >>> import prcbook as pb
        >>> pb.read(pb.datasets.toy_binary()).at(pb.Threshold(0.3)).plot().get_xlabel()
        'Items by score for 1, lowest first. Each shows its true class.'
        """
        from prcbook.display.ranked_plots import plot_ranked

        decisions = self._decisions if label is None else self._member(label, "This picture")
        if not scorecard.can_rank(decisions):
            return self.per_class().plot(ax)
        return plot_ranked(decisions, ax, by_class)

    def check(
        self, *requirements: str | Iterable[str], extra: Sequence[Metric] = ()
    ) -> Requirements:
        """Judge requirements such as "recall[cat]>=0.9". They may name the `extra` metrics.

        An undefined value fails, and an item that was dropped or has a blank prediction counts as
        unanswered and missed. See `Requirements` for an example.
        """
        texts: list[Any] = flatten(requirements)
        outcomes = check_requirements(self._decisions, texts, extra)
        return Requirements(outcomes, unanswered_items(self._decisions))

    def to_frame(self) -> pd.DataFrame:
        """The same as `metrics().to_frame()`."""
        return self.metrics().to_frame()

    def to_dict(self) -> dict[str, Any]:
        """The figures as `prcbook metrics --json` prints them.

        >>> import prcbook as pb
        >>> pb.read(pb.datasets.toy_binary()).to_dict()["metrics"]["accuracy"]
        0.75
        """
        return figures_to_dict(self)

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
            return Curve(Trace(kind, self._decisions, None))
        if label is not None:
            return Curve(Trace(kind, self._decisions, self._index(label)))
        if self.task == "binary":
            return Curve(Trace(kind, self._decisions, self._predictions.positive()))  # type: ignore[union-attr]
        return Curves(kind, self._decisions)


def flatten(given: Iterable[Figures]) -> list[str | Metric]:
    """Names and metrics, whether they came one by one or in lists."""
    return [
        one
        for part in given
        for one in (part if isinstance(part, Iterable) and not isinstance(part, str) else [part])
    ]
