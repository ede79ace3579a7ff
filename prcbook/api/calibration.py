"""The calibration result: predicted probabilities against observed rates."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from prcbook._utils.types import Array
from prcbook.api.displayable import Displayable
from prcbook.api.storing import FORMAT, number
from prcbook.display.blocks import View
from prcbook.display.views import calibration
from prcbook.uncertainty.reliability import Reliability

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class Calibration(Displayable):
    """How often items with about the same probability turn out to be hits.

    >>> import prcbook as pb
    >>> found = pb.evaluate([1, 0, 0, 0], [0.75, 0.75, 0.25, 0.25]).calibration()
    >>> found.ece, found.brier
    (0.25, 0.1875)
    """

    def __init__(self, found: Reliability) -> None:
        self._found = found

    @property
    def ece(self) -> float:
        """The expected calibration error: each bin's gap, weighted by its items."""
        return self._found.bins.expected_error

    @property
    def brier(self) -> float:
        """The Brier score of the task, or of the one class that was asked for."""
        return self._found.brier

    @property
    def p_value(self) -> float:
        """The chance that perfect probabilities would show an error as large on this sample."""
        return float(self._found.p_value)

    @property
    def summary(self) -> str:
        """How far off the probabilities are, and whether that is more than noise."""
        return calibration.calibration_sentence(self._found)

    def _columns(self) -> dict[str, Array]:
        bins = self._found.bins
        columns = {
            "lower": bins.edges[:-1],
            "upper": bins.edges[1:],
            "n": bins.weight,
            "mean_score": bins.mean_score,
            "observed": bins.observed,
            "low": self._found.intervals[:, 0],
            "high": self._found.intervals[:, 1],
        }
        return {name: column[bins.weight > 0] for name, column in columns.items()}

    def to_frame(self) -> pd.DataFrame:
        """A row for each bin that has items. `low` and `high` are the interval of `observed`."""
        import pandas as pd

        return pd.DataFrame(self._columns())

    def to_dict(self) -> dict[str, Any]:
        """The figures and the bins as JSON holds them."""
        columns = self._columns()
        rows = zip(*columns.values(), strict=True)
        return {
            "format": FORMAT,
            "summary": self.summary,
            "label": self._found.label,
            "ece": self.ece,
            "brier": self.brier,
            "p_value": self.p_value,
            "bins": [dict(zip(columns, map(number, row), strict=True)) for row in rows],
        }

    def plot(self, ax: Axes | None = None, *, name: str | None = None) -> Axes:
        """The reliability plot. Several can share axes, each with a `name` for the legend."""
        return calibration.plot_reliability(self._found, ax, name)

    def _view(self) -> View:
        return calibration.calibration_view(self._found)
