"""The decision curve, as users hold it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from prcbook._utils import formatting
from prcbook._utils.types import Array
from prcbook.api.displayable import Displayable
from prcbook.api.storing import FORMAT
from prcbook.core.metrics.net_benefit import net_benefits
from prcbook.core.policy.decisions import Decisions
from prcbook.display.blocks import Lead, Picture, Row, Table, Text, View

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_MOST_LISTED = 8
_USUALLY_LISTED = (0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75)
_MEANING = (
    "A risk threshold of 10% says that one true positive is worth nine false ones. Net benefit is "
    "the true positives for each item, less the false positives at that rate. Higher is better."
)


class DecisionCurve(Displayable):
    """Net benefit at each risk threshold, beside that of treating everyone and no one.

    >>> import prcbook as pb
    >>> curve = pb.evaluate([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1]).decision_curve(thresholds=[0.2])
    >>> curve.to_frame().loc[0.2].to_dict()
    {'model': 0.4375, 'treat_all': 0.375, 'treat_none': 0.0}
    """

    def __init__(self, decisions: Decisions, index: int, thresholds: Any) -> None:
        self._columns = net_benefits(decisions, index, thresholds)
        self._label = decisions.predictions.labels[index]
        fixed = "Given predictions" if decisions.policy is None else "Policy"
        titles = {"model": "Model", "decisions": fixed, "treat_all": "Treat all"}
        self._titles = {key: title for key, title in titles.items() if key in self._columns}

    @property
    def summary(self) -> str:
        """The risk thresholds at which the model beats treating everyone and no one."""
        key, risks = next(iter(self._titles)), self._columns["threshold"]
        beats = self._columns[key] > np.maximum(self._columns["treat_all"], 0) + 1e-12
        opening = f"Acting on the model for {formatting.named(self._label)} beats treating"
        if not beats.any():
            return f"{opening} both everyone and no one at none of these risk thresholds."
        starts, stops = np.flatnonzero(np.diff(np.r_[0, beats, 0])).reshape(-1, 2).T
        runs = (_span(risks[start:stop]) for start, stop in zip(starts, stops, strict=True))
        return f"{opening} everyone and no one at risk thresholds of {formatting.joined(runs, 3)}."

    def to_frame(self) -> pd.DataFrame:
        """A row for each risk threshold, and a column for each way to decide."""
        import pandas as pd

        return pd.DataFrame(self._columns).set_index("threshold")

    def to_dict(self) -> dict[str, Any]:
        """The columns as JSON holds them."""
        columns = {name: column.tolist() for name, column in self._columns.items()}
        return {"format": FORMAT, "label": self._label, "summary": self.summary, **columns}

    def plot(self, ax: Axes | None = None) -> Axes:
        """Net benefit against the risk threshold."""
        from prcbook.display.plots.curve_plots import plot_net_benefit

        lines = {title: self._columns[key] for key, title in self._titles.items()}
        return plot_net_benefit(self._columns["threshold"], lines, ax)

    def _view(self) -> View:
        risks = self._columns["threshold"]
        listed = np.flatnonzero(np.isin(risks, _USUALLY_LISTED))
        if len(risks) <= _MOST_LISTED or len(listed) < 3:
            listed = np.arange(len(risks))[:: -(-len(risks) // _MOST_LISTED)]
        rows = [
            [
                formatting.percent(risks[row]),
                *(formatting.decimal(self._columns[key][row]) for key in self._titles),
            ]
            for row in listed
        ]
        table = Table(["Risk threshold", *self._titles.values()], rows)
        picture = Picture(self.plot, self.summary)
        return [Lead(self.summary), Row([picture, table]), Text(_MEANING, muted=True)]


def _span(risks: Array) -> str:
    return " to ".join(dict.fromkeys(map(formatting.percent, risks[[0, -1]])))
