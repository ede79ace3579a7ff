"""Curves as users hold them: tables that can be read off and plotted."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from prcbook._utils import formatting
from prcbook._utils.errors import InputError, listing, quote
from prcbook._utils.types import Label
from prcbook.api.displayable import Displayable
from prcbook.api.storing import number
from prcbook.core.data.labels import position
from prcbook.core.metrics.curve_data import CurveData
from prcbook.core.metrics.registry import METRICS, definition_of
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.target import check_share
from prcbook.core.tally.curves import AXES, CurveKind, read_off
from prcbook.display.blocks import Lead, Picture, Row, Table, Text, View
from prcbook.display.views import sentences
from prcbook.uncertainty.curve_bands import CurveBands, has_bands
from prcbook.uncertainty.estimates import z_of

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

CURVE_NAMES = {"pr": "PR curve", "roc": "ROC curve", "coverage": "Precision-coverage curve"}
_MOST_LISTED = 12


class CurvePoint(Displayable, Mapping[str, float]):
    """A place on a curve: its `threshold` and its two rates, as attributes or by name.

    They are NaN if no threshold reaches the target.

    >>> import prcbook as pb
    >>> point = pb.read(pb.datasets.toy_binary()).pr_curve().at(precision=0.9)
    >>> point.threshold, point["recall"], point.interpolated
    (0.7, 0.5, False)
    """

    def __init__(self, data: CurveData, fixed: str, target: float, interpolate: bool) -> None:
        self._asked = fixed, target
        if fixed == "specificity":
            fixed, target = "fpr", round(1 - target, 15)
        reading = read_off(data.kind, data.tally, fixed, target, interpolate)
        self._values: dict[str, float] = data.in_given_units(reading.values)
        self.interpolated = reading.interpolated
        self._data, self._fixed, self._target, self._joined = data, fixed, target, interpolate
        if self._asked[0] != fixed:
            self._values |= {"specificity": 1 - self._values["fpr"]}
        self._free = next(axis for axis in AXES[data.kind] if axis != fixed)

    def interval(self, name: str, *, confidence_level: float = 0.95) -> tuple[float, float]:
        """The range of the rate that was not fixed, allowing for an estimated threshold.

        It is wider than that of a policy at this threshold, whose other rate would vary too.

        >>> import prcbook as pb
        >>> point = pb.read(pb.datasets.payments()).roc_curve().at(fpr=0.05)
        >>> low, high = point.interval("recall")
        >>> low < point.recall < high
        True
        """
        bands = CurveBands(self._data, z_of(confidence_level), self._joined)
        asked, known = definition_of(name).name, [self._free]
        known += ["specificity"] * (self._free == "fpr")
        if asked not in known:
            raise InputError(
                f"This point fixes {self._fixed}, so it has an interval for {listing(known)} only."
            )
        low, high = bands.around(self._fixed, self._target, self._values)
        return (low, high) if asked == self._free else (1 - high, 1 - low)

    def to_dict(self) -> dict[str, Any]:
        """The target, the point and the free rate's 95% interval, as JSON holds them."""
        values = {name: number(value) for name, value in self._values.items()}
        ends = {self._free: [*map(number, self._interval or (math.nan, math.nan))]}
        return {"target": dict([self._asked]), **values, "intervals": ends}

    @cached_property
    def _interval(self) -> tuple[float, float] | None:
        return self.interval(self._free) if has_bands(self._data) else None

    def __getitem__(self, name: str) -> float:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __getattr__(self, name: str) -> float:
        if name.startswith("_") or name not in self._values:
            raise AttributeError(name)
        return self._values[name]

    def _view(self) -> View:
        fixed, target = self._asked
        hidden = "fpr" if fixed == "specificity" else None
        threshold, *rates = (pair for pair in self._values.items() if pair[0] != hidden)
        if math.isnan(threshold[1]):
            return [Text("No threshold reaches this target.")]
        figures = " and ".join(f"{name} is {formatting.percent(value)}" for name, value in rates)
        text = f"At a threshold of {formatting.score(threshold[1])}, {figures}."
        caveat = " This is interpolated: no threshold gives exactly these figures on this data."
        if self._interval:
            low, high = map(formatting.percent, self._interval)
            text += (
                f" With {fixed} held at {formatting.percent(target)}, the 95% interval "
                f"of {self._free} is {low} to {high}."
            )
        return [Text(text + caveat * self.interpolated)]


class Curve(Displayable):
    """A PR, ROC or precision-coverage curve: one row for each distinct score, highest first.

    >>> import prcbook as pb
    >>> pb.evaluate([0, 1, 1], [0.2, 0.5, 0.7]).pr_curve().to_frame()["recall"].tolist()
    [0.5, 1.0, 1.0]
    """

    def __init__(self, data: CurveData) -> None:
        self._data = data
        _ = data.outline  # Missing scores are refused now, and not when the curve is shown.

    @property
    def label(self) -> Label | None:
        """The class, or None for all classes together."""
        return self._data.label

    @property
    def area(self) -> float:
        """Average precision, ROC AUC, or the area under the risk-coverage curve."""
        return self._data.area

    def at(
        self,
        *,
        precision: float | None = None,
        recall: float | None = None,
        fpr: float | None = None,
        specificity: float | None = None,
        coverage: float | None = None,
        interpolate: bool = False,
    ) -> CurvePoint:
        """The best point that meets a target on one of this curve's two rates."""
        given = {"precision": precision, "recall": recall, "fpr": fpr, "coverage": coverage}
        given["specificity"] = specificity
        targets = {name: value for name, value in given.items() if value is not None}
        kind = self._data.kind
        known = {*AXES[kind], *["specificity"] * (kind == "roc")}
        if len(targets) != 1 or not targets.keys() <= known:
            first, second = AXES[kind]
            raise InputError(f"Give one target for this curve: `{second}=` or `{first}=`.")
        ((name, value),) = targets.items()
        target = 0.0 if name == "fpr" and value == 0 else check_share(value, name)
        return CurvePoint(self._data, name, target, interpolate)

    def to_frame(self) -> pd.DataFrame:
        """The threshold, the two rates and the counts behind them."""
        import pandas as pd

        return pd.DataFrame(self._data.columns)

    def plot(
        self,
        ax: Axes | None = None,
        *,
        x: str | None = None,
        name: str | None = None,
        interpolate: bool = False,
        band: bool = False,
        confidence_level: float = 0.95,
        **style: Any,
    ) -> Axes:
        """Draw the curve or, with `x="threshold"`, both of its rates against the threshold.

        `name` is the curve's name in the legend, and `style` goes to matplotlib's `plot`.
        `interpolate` joins the points with straight lines in place of steps. `band` shades the
        interval of a ROC or PR curve's height at each point.
        """
        from prcbook.display.plots import curve_plots

        if x == "threshold":
            if band:
                raise InputError("A band goes around the curve itself. Leave out `x=` or `band=`.")
            return curve_plots.plot_against_threshold(self._data, ax, interpolate)
        _check_axis(x, self._data.kind)
        name = style.pop("label", name)
        level = confidence_level if band else None
        return curve_plots.plot_curve(self._data, ax, name, interpolate, level, **style)

    @property
    def _summary(self) -> str:
        data = self._data
        whose = "all classes" if data.label is None else formatting.named(data.label)
        opening = f"{CURVE_NAMES[data.kind]} of {whose}"
        if math.isnan(data.area):
            return f"{opening}: undefined, since {METRICS[data.area_name].undefined}."
        if data.kind == "coverage":
            right = formatting.rate(data.outline.positives, data.outline.total)
            return f"{opening}: precision is {right} when every item is answered."
        name, chance = (
            ("ROC AUC", 0.5) if data.kind == "roc" else ("average precision", data.base_rate)
        )
        area, chance_area = formatting.decimal(data.area), formatting.decimal(chance)
        return f"{opening}: {name} {area}, against {chance_area} by chance."

    def _picture(self, x: str | None = None) -> Picture:
        alt = self._summary if x is None else "The curve's two rates at each threshold."
        band = x is None and has_bands(self._data)
        return Picture(partial(self.plot, x=x, band=band), alt)

    def _view(self) -> View:
        data = self._data
        view: View = [Lead(self._summary), Row([self._picture(), self._picture("threshold")])]
        if len(data.tally) > _MOST_LISTED:
            return [*view, Text(f"to_frame() has its {len(data.tally):,} thresholds.", muted=True)]
        columns, rates = data.columns, AXES[data.kind][::-1]
        rows = [
            [
                formatting.score(float(threshold)),
                *(formatting.percent(columns[r][row]) for r in rates),
            ]
            for row, threshold in enumerate(columns["threshold"])
        ]
        return [*view, Table(["Threshold", *(METRICS[name].title for name in rates)], rows)]


class Curves(Displayable, Mapping[Label, Curve]):
    """The curve of each class against the rest, by class.

    >>> import prcbook as pb
    >>> pb.read(pb.datasets.toy_multiclass()).roc_curve()[3].area
    1.0
    """

    def __init__(self, kind: CurveKind, decisions: Decisions) -> None:
        self._kind, self._decisions = kind, decisions
        self._labels = decisions.predictions.labels
        decisions.predictions.rank_classes()
        _ = next(self._curve_data()).outline  # Missing scores are refused now.

    def _curve_data(self) -> Iterator[CurveData]:
        return (CurveData(self._kind, self._decisions, index) for index in range(len(self)))

    def __getitem__(self, label: Any) -> Curve:
        try:
            return Curve(CurveData(self._kind, self._decisions, position(label, self._labels)))
        except InputError as error:
            raise KeyError(label) from error

    def __iter__(self) -> Iterator[Label]:
        return iter(self._labels)

    def __len__(self) -> int:
        return len(self._labels)

    def at(self, **target: Any) -> dict[Label, CurvePoint]:
        """`Curve.at` for each class."""
        return {label: curve.at(**target) for label, curve in self.items()}

    def to_frame(self) -> pd.DataFrame:
        """Every class's curve in one long table, with a column `label`."""
        import pandas as pd

        frames = (pd.DataFrame({"label": t.label, **t.columns}) for t in self._curve_data())
        return pd.concat(frames, ignore_index=True)

    def plot(
        self,
        ax: Axes | None = None,
        *,
        x: str | None = None,
        band: bool = False,
        confidence_level: float = 0.95,
    ) -> Axes:
        """All curves on one pair of axes. Of more than eight, the weakest get names and bands."""
        from prcbook.display.plots.curve_plots import plot_curves

        if x == "threshold":
            raise InputError(
                f"Thresholds are plotted for one class. Give `label=`: one of {listing(self)}."
            )
        _check_axis(x, self._kind)
        return plot_curves(list(self._curve_data()), ax, confidence_level if band else None)

    def _picture(self) -> Picture:
        name = next(self._curve_data()).area_name
        mean = sentences.figure(self._decisions, name, average="macro")
        lead = (
            f"{CURVE_NAMES[self._kind]} of each class against the rest. {mean.query.title}: {mean}."
        )
        return Picture(self.plot, lead, (7.0, 3.3))

    def _view(self) -> View:
        picture = self._picture()
        return [Lead(picture.alt), picture]


def _check_axis(x: str | None, kind: CurveKind) -> None:
    if x not in (None, AXES[kind][0]):
        raise InputError(f"`x=` is {quote(x)}. Use 'threshold' or {AXES[kind][0]!r}.")
