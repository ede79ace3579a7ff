"""Decisions among subclasses, with credit for the right parent."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from prcbook._utils.errors import MissingInputError
from prcbook._utils.formatting import UNCLASSIFIED
from prcbook.api.displayable import Displayable
from prcbook.api.storing import FORMAT, number
from prcbook.display.blocks import View
from prcbook.display.views import hierarchy
from prcbook.uncertainty.hierarchical import NAMES, OUTCOMES, HierarchicalMetrics

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class Hierarchy(Displayable):
    """Hierarchical precision, recall and F1, and the mistakes within and across parents.

    >>> import prcbook as pb
    >>> ev = pb.evaluate(["cat", "dog", "oak"], y_pred=["cat", "cat", "oak"])
    >>> found = ev.rollup({"cat": "animal", "dog": "animal", "oak": "plant"}).hierarchy()
    >>> round(found.f1, 3), found.to_frame()["wrong_subclass"].to_dict()
    (0.833, {'animal': 1, 'plant': 0})
    """

    def __init__(self, hierarchical: HierarchicalMetrics) -> None:
        self._hierarchical = hierarchical

    @property
    def precision(self) -> float:
        """Of the nodes on the paths to the answers, the share that are on the true paths."""
        return self._hierarchical.figure(NAMES[0]).value

    @property
    def recall(self) -> float:
        """Of the nodes on the true paths, the share that are on the paths to the answers."""
        return self._hierarchical.figure(NAMES[1]).value

    @property
    def f1(self) -> float:
        """The harmonic mean of `precision` and `recall`."""
        return self._hierarchical.figure(NAMES[2]).value

    @property
    def summary(self) -> str:
        """The shares that are exactly right, nearly right and plain wrong."""
        return hierarchy.hierarchy_sentence(self._hierarchical)

    def to_frame(self) -> pd.DataFrame:
        """For each true parent: right, wrong_subclass, wrong and unclassified."""
        import pandas as pd

        index = pd.Index(self._hierarchical.tree.parents, name="parent")
        return pd.DataFrame(self._hierarchical.outcomes, index, list(OUTCOMES), copy=True)

    def matrix(self) -> pd.DataFrame:
        """The confusion matrix of the subclasses, with both axes grouped by parent."""
        import pandas as pd

        if self._hierarchical.is_multilabel:
            raise MissingInputError("A multilabel task has no single matrix. Use to_frame().")
        tree, confusion = self._hierarchical.tree, self._hierarchical.decisions.confusion
        order = np.argsort(tree.parent_of, kind="stable").tolist()
        names = [(tree.judged_as[k], confusion.labels[k]) for k in order]
        across = [*names, (UNCLASSIFIED, "")] if confusion.unclassified.any() else names
        return pd.DataFrame(
            confusion.table[np.ix_(order, [*order, len(order)][: len(across)])],
            pd.MultiIndex.from_tuples(names, names=["true parent", "true"]),
            pd.MultiIndex.from_tuples(across, names=["predicted parent", "predicted"]),
        )

    def to_dict(self) -> dict[str, Any]:
        """The figures and each parent's outcomes as JSON holds them."""
        hierarchical = self._hierarchical
        figures = {name: hierarchical.figure(name) for name in NAMES}
        rows = zip(hierarchical.tree.parents, hierarchical.outcomes.tolist(), strict=True)
        return {
            "format": FORMAT,
            "summary": self.summary,
            "metrics": {name: number(figure.value) for name, figure in figures.items()},
            "intervals": {name: [*map(number, f.interval())] for name, f in figures.items()},
            "parents": [{"label": k, **dict(zip(OUTCOMES, row, strict=True))} for k, row in rows],
        }

    def plot(self, ax: Axes | None = None) -> Axes:
        """The matrix grouped by parent or, for a multilabel task, each parent's outcomes."""
        draw = (
            hierarchy.plot_outcomes if self._hierarchical.is_multilabel else hierarchy.plot_grouped
        )
        return draw(self._hierarchical, ax)

    def _view(self) -> View:
        return hierarchy.hierarchy_view(self._hierarchical)
