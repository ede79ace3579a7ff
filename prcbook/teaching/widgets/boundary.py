"""A straight boundary that the reader moves through a cloud of patients."""

from __future__ import annotations

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import traitlets

from prcbook._utils import formatting
from prcbook._utils.errors import InputError
from prcbook._utils.types import Array
from prcbook.api.entry import evaluate
from prcbook.core.metrics.registry import METRICS
from prcbook.display import theme
from prcbook.display.blocks import Picture, Row
from prcbook.display.html import to_html
from prcbook.explorers.live_widget import LiveWidget
from prcbook.teaching.arguments import number

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from prcbook.api.evaluation import Evaluation

_HERE = Path(__file__).parent
_MARKERS, _LABELS = ["marker_a", "marker_b"], ["healthy", "sick"]
_MOST_PATIENTS = 2000
# The browser's cosine may differ in its last bit; a patient on the line is sick in both.
_ON_THE_LINE = 1e-9
# The cells above and below the line of each fraction.
_RATES = {
    "accuracy": ("tp tn", "tp fp fn tn"),
    "recall": ("tp", "tp fn"),
    "specificity": ("tn", "tn fp"),
    "precision": ("tp", "tp fp"),
    "npv": ("tn", "tn fn"),
}


class Boundary(LiveWidget):
    """The patients of `pb.datasets.disease`, a line to drag and turn, and its mistakes.

    Patients on one side are called sick. `angle` is that side's direction in degrees, and `offset`
    moves the line that way from the middle of the cloud. Both can be read, set and observed.

    >>> import prcbook as pb
    >>> line = Boundary(pb.datasets.disease(), offset=-10)
    >>> line.evaluation.metric("recall")
    1.0
    """

    _esm = _HERE / "boundary.js"
    _css = _HERE / "widgets.css"
    angle = traitlets.Float(45.0).tag(sync=True)
    offset = traitlets.Float(0.0).tag(sync=True)
    # Saved notebooks hold this trait by name.
    _scene = traitlets.Dict().tag(sync=True)

    def __init__(self, patients: pd.DataFrame, *, angle: float = 45, offset: float = 0) -> None:
        self._points, self._truth = _read(patients)
        low, high = math.floor(self._points.min()), math.floor(self._points.max()) + 1
        payload = {
            "points": self._points.tolist(),
            "sick": (self._truth == "sick").tolist(),
            "centre": np.round(self._points.mean(axis=0), 1).tolist(),
            "range": [low, high],
            "slack": _ON_THE_LINE,
            "rates": [
                [METRICS[name].title, *map(str.split, cells)] for name, cells in _RATES.items()
            ],
        }
        super().__init__(_scene=payload, angle=angle, offset=offset)

    @traitlets.validate("angle", "offset")
    def _finite(self, proposal: Any) -> float:
        return number(proposal["value"], proposal["trait"].name, -1e6, 1e6)

    @property
    def evaluation(self) -> Evaluation:
        """The decisions of the line where it is now."""
        called = np.where(self._called_sick, "sick", "healthy")
        return evaluate(self._truth, y_pred=called, labels=_LABELS, pos_label="sick")

    def plot(self, ax: Axes | None = None) -> Axes:
        """A static picture of the line where it is now."""
        from prcbook.display.plots import figures

        sick, called = self._truth == "sick", self._called_sick
        groups = [
            ("sick, found", sick & called, "^", theme.RIGHT, theme.RIGHT, 16),
            ("healthy, cleared", ~sick & ~called, "o", theme.RIGHT, "none", 16),
            ("sick, missed", sick & ~called, "^", theme.WRONG, theme.WRONG, 52),
            ("healthy, false alarm", ~sick & called, "o", theme.WRONG, "none", 52),
        ]
        with figures.drawing(ax, (5.6, 3.6)) as ax:
            for name, rows, shape, edge, face, size in groups:
                look: dict[str, Any] = {"marker": shape, "edgecolors": edge, "facecolors": face}
                label = f"{name} ({rows.sum()})"
                x, y = self._points[rows].T
                ax.scatter(x, y, s=size, linewidths=1.1, label=label, **look)
            on_line = self._scene["centre"] + self.offset * self._direction
            along = self._direction[::-1] * [-1, 1]
            ax.axline(tuple(on_line), tuple(on_line + along), color=theme.INK, label="boundary")
            limits = self._scene["range"]
            ax.set(xlim=limits, ylim=limits, xlabel="Marker A", ylabel="Marker B", aspect="equal")
            figures.legend(ax, loc="upper left", bbox_to_anchor=(1, 1))
        return ax

    @property
    def _direction(self) -> Array:
        return np.array([math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))])

    @property
    def _called_sick(self) -> Array:
        along: Array = (self._points - self._scene["centre"]) @ self._direction
        return along >= self.offset - _ON_THE_LINE

    def _picture(self) -> str:
        return to_html([Row([Picture(self.plot, repr(self), (5.6, 3.6))])])

    def __repr__(self) -> str:
        mistakes = int((self._called_sick != (self._truth == "sick")).sum())
        patients = formatting.counted(len(self._truth), "patient")
        return (
            f"A boundary at angle {self.angle:g} and offset {self.offset:g} makes "
            f"{formatting.counted(mistakes, 'mistake')} on {patients}."
        )


def _read(patients: pd.DataFrame) -> tuple[Array, Array]:
    problem = "Give patients as pb.datasets.disease() makes them"
    try:
        points, truth = patients[_MARKERS].to_numpy(float), patients["truth"].to_numpy(str)
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{problem}, with marker_a, marker_b and truth.") from error
    if not (np.isfinite(points).all() and np.isin(truth, _LABELS).all()):
        raise InputError(f'{problem}: every marker a number, every truth "sick" or "healthy".')
    if not 0 < len(truth) <= _MOST_PATIENTS:
        raise InputError(f"The picture holds 1 to {_MOST_PATIENTS:,} patients, not {len(truth):,}.")
    return points, truth
