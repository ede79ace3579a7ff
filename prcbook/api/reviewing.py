"""Finding the trouble: slices, the rows behind mistakes, calibration, prevalence and trees."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, cast

from prcbook.api.calibration import Calibration
from prcbook.api.hierarchy import Hierarchy
from prcbook.api.judged import Figures, Judged, flatten
from prcbook.api.slices import Slices
from prcbook.core import hierarchy, listing, wording
from prcbook.core.decisions import Decisions
from prcbook.core.errors import InputError, MissingInputError
from prcbook.core.labels import position
from prcbook.core.metric import Metric
from prcbook.core.prevalence import reweighted
from prcbook.core.requirements import parse_figure
from prcbook.core.types import Array
from prcbook.display import sentences
from prcbook.display.blocks import Heading, Text, View
from prcbook.uncertainty.kinship import NAMES, Kinship
from prcbook.uncertainty.reliability import reliability
from prcbook.uncertainty.resampling import Plan
from prcbook.uncertainty.slices import SliceReview, slice_queries
from prcbook.uncertainty.spreads import z_of

if TYPE_CHECKING:
    import pandas as pd


class Reviewing(Judged):
    """The review methods of evaluations and operating points."""

    def by(
        self, column: Any, *, metrics: Figures = (), confidence_level: float = 0.95
    ) -> Slices[Self]:
        """The same decisions for each value of a column, worst first on the first of `metrics`.

        `column` is a name in the data, a list of names, or one value for each row.

        >>> import prcbook as pb
        >>> list(pb.read(pb.datasets.payments()).by("channel"))[0]
        'phone'
        """
        z_of(confidence_level)
        decisions, predictions = self._decisions, self._predictions
        queries = [parse_figure(figure, predictions) for figure in flatten([metrics])]
        parts = {
            value: Decisions(part, decisions.policy)
            for value, part in predictions.slices(column).items()
        }
        review = SliceReview(
            decisions, parts, queries or slice_queries(decisions), confidence_level
        )
        return Slices(self, review, _name_of(column, self.n, parts))

    def rows(self, true: Any = None, pred: Any = None, *, label: Any = None) -> pd.DataFrame:
        """Your own rows with a true and a predicted class, most confident mistakes first.

        Either may be left out. In a multilabel task, `label` picks one label, and `true` and
        `pred` are then True or False.

        >>> import prcbook as pb
        >>> ev = pb.evaluate([0, 0, 1], [0.6, 0.9, 0.8])
        >>> ev.rows(true=0, pred=1).index.tolist()
        [1, 0]
        """
        decisions = self._listed(label)
        if decisions.predictions.task == "multilabel" and (true is not None or pred is not None):
            raise InputError(
                "In a multilabel task, give `label=` and then True or False, as in "
                f"rows(label={self.labels[0]!r}, true=True, pred=False)."
            )
        classes = decisions.predictions.labels if label is None else (False, True)
        row = None if true is None else position(true, classes, "`true=`")
        if isinstance(pred, str) and pred == wording.UNCLASSIFIED and pred not in classes:
            column: int | None = len(classes)
        else:
            column = None if pred is None else position(pred, classes, "`pred=`")
        return frame_of(decisions, listing.cell_rows(decisions, row, column))

    def review_queue(self, *, label: Any = None) -> pd.DataFrame:
        """Your own rows that got no answer. The surest are first; the truth plays no part.

        >>> import prcbook as pb
        >>> point = pb.evaluate([1, 1, 0, 0], [0.9, 0.6, 0.55, 0.1]).at(pb.Band(0.2, 0.7))
        >>> point.review_queue().index.tolist()
        [1, 2]
        """
        decisions = self._listed(label)
        return frame_of(decisions, listing.review_rows(decisions))

    def _listed(self, label: Any) -> Decisions:
        self._predictions.need_rows("Listing items")
        return self._decisions if label is None else self._member(label, "A listing")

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

    def _derived(self, decisions: Decisions) -> Self:
        predictions = decisions.predictions
        if self._decisions.optimistic and not decisions.optimistic:
            notes = (*predictions.notes, sentences.OPTIMISTIC)
            decisions = Decisions(replace(predictions, notes=notes), decisions.policy)
        if decisions.policy is None and self._decisions.policy is not None:
            from prcbook.api.evaluation import Evaluation

            # Thresholds for each label are no rule for their parents: only the answers carry over.
            return cast("Self", Evaluation(decisions))
        return self._like(decisions)

    def hierarchy(self) -> Hierarchy:
        """Of a rollup: its figures with partial credit. See `Hierarchy` for an example."""
        if self._kinship is None:
            raise MissingInputError(
                "Hierarchical figures need a tree of classes. Call rollup() last, after any policy."
            )
        return Hierarchy(self._kinship)

    @cached_property
    def _kinship(self) -> Kinship | None:
        found = hierarchy.subclasses_of(self._decisions)
        return None if found is None or not found[0].exist else Kinship(*found)

    def _hierarchy_view(self) -> View:
        if self._kinship is None:
            return []
        view = self.hierarchy()._view()
        return [Heading("Within the tree"), Text(self.hierarchy().summary), *view[1:]]

    def metric(
        self,
        name: str | Metric,
        *,
        label: Any = None,
        average: str | None = None,
        **parameters: float,
    ) -> float:
        if name in NAMES and label is None and average is None and not parameters:
            return self.hierarchy()._kinship.figure(str(name)).value
        return super().metric(name, label=label, average=average, **parameters)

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
        if name in NAMES and label is None and average is None and not parameters:
            figure = self.hierarchy()._kinship.figure(str(name), Plan(draws, seed))
            return figure.interval(confidence_level)
        asked: dict[str, Any] = {"label": label, "average": average, "draws": draws, "seed": seed}
        asked.update(parameters)
        return super().interval(name, confidence_level=confidence_level, **asked)

    metric.__doc__, interval.__doc__ = Judged.metric.__doc__, Judged.interval.__doc__


def _name_of(column: Any, items: int, parts: Mapping[Any, Decisions]) -> str:
    """What to call the column in a sentence."""
    first = next(iter(parts))
    if isinstance(first, tuple):
        return " and ".join(map(str, column))
    if isinstance(column, list | tuple) and len(column) == 1 < items:
        column = column[0]
    name = column if isinstance(column, str) else getattr(column, "name", None)
    return name if isinstance(name, str) and name else "slice"


def frame_of(decisions: Decisions, rows: Array) -> pd.DataFrame:
    """The user's own columns and index, then what happened to each row."""
    import pandas as pd

    predictions, added = decisions.predictions, listing.describe(decisions, rows)
    if predictions.data is None:
        frame = pd.DataFrame(index=pd.Index(listing.input_positions(predictions, rows), name="row"))
        given = {"sample_weight": predictions.sample_weight, "counts": predictions.counts}
        added |= {name: column[rows] for name, column in given.items() if column is not None}
    else:
        frame = predictions.table.iloc[rows].copy()
    for name, values in added.items():
        column = pd.Series(values, frame.index, getattr(values, "dtype", object))
        if name in frame.columns and frame[name].astype(object).equals(column.astype(object)):
            continue
        while name in frame.columns:
            name = f"prcbook_{name}"
        frame[name] = column if column.isna().any() else column.infer_objects()
    return frame
