"""PR, ROC and precision-coverage curves."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from prcbook._utils import formatting
from prcbook._utils.types import Array
from prcbook.core.metrics.curve_data import CurveData
from prcbook.core.tally.curves import AXES, CurveKind, columns_to_draw
from prcbook.display import theme
from prcbook.display.plots import figures
from prcbook.uncertainty.curve_bands import CurveBands, has_bands
from prcbook.uncertainty.estimates import z_of

_AXIS_NAMES = {
    "precision": "Precision",
    "recall": "Recall",
    "fpr": "False positive rate",
    "coverage": "Coverage",
}
_TITLES = {"pr": "Precision and recall", "roc": "ROC curve", "coverage": "Precision and coverage"}
_AREA_NAMES = {"pr": "AP", "roc": "AUC", "coverage": "AURC"}
_LEGEND_PLACES = {"pr": "lower left", "roc": "lower right", "coverage": "lower left"}
_FEW_POINTS = 30
_MOST_NAMED = 8
_CURVE = "prcbook-curve"


def plot_curve(
    curve: CurveData,
    ax: Axes | None,
    name: str | None = None,
    interpolate: bool = False,
    band: float | None = None,
    **style: Any,
) -> Axes:
    """One curve. On axes that already have one, it takes the next colour.

    `band` is the confidence level of a band around it.
    """
    with figures.drawing(ax) as ax:
        earlier = sum(str(line.get_gid()).startswith(_CURVE) for line in ax.lines)
        if name is None:
            name = "all classes" if curve.label is None else figures.short_name(curve.label)
        line = _draw(ax, curve, _with_area(curve, name), interpolate, {**_series(earlier), **style})
        line.set_gid(f"{_CURVE}-{earlier}")
        _band(ax, curve, line.get_color(), band, is_named=not earlier)
        _chance(ax, curve, line.get_color() if earlier else theme.UNCLASSIFIED)
        _mark(ax, curve, line.get_color(), "operating point")
        _frame(ax, curve.kind)
        if curve.kind == "coverage" and not earlier:
            lowest = np.nanmin(np.r_[line.get_ydata(), 1.0])
            figures.share_axis(ax, "y", "Precision", max(0.0, np.floor(lowest * 10 - 0.5) / 10))
    return ax


def plot_curves(curves: Sequence[CurveData], ax: Axes | None, band: float | None = None) -> Axes:
    """A curve for each class. Of many, the weakest are named and the others are grey."""
    with figures.drawing(ax) as ax:
        drawn = [curve for curve in curves if not np.isnan(curve.area)]
        named = drawn
        if len(drawn) > _MOST_NAMED:
            named = sorted(drawn, key=lambda curve: curve.area)[:4]
            others = [curve for curve in drawn if curve not in named]
            # A hundred lines already show the spread, and more would only weigh.
            others = sorted(others, key=lambda curve: curve.area)[:: -(-len(others) // 100)]
            # One line with gaps is far lighter than a line for each class.
            parts = [np.c_[_points(curve, False, 600 // len(others) + 20)] for curve in others]
            x, y = np.concatenate([np.r_[part, [[np.nan] * 2]] for part in parts]).T
            rest = f"{len(drawn) - len(named):,} other classes"
            steps = "steps-pre" if curves[0].kind == "pr" else "default"
            ax.plot(x, y, color="#B9C0C8", linewidth=0.7, label=rest, drawstyle=steps)
        for number, curve in enumerate(named):
            name = _with_area(curve, figures.short_name(curve.label, 18, 1))
            line = _draw(ax, curve, name, False, _series(number), cells=150)
            _band(ax, curve, line.get_color(), band, is_named=curve is named[-1])
            _mark(ax, curve, line.get_color(), None)
        if named and named[0].operating_point:
            ax.plot([], [], label="operating point", **_marker(theme.UNCLASSIFIED))
        if curves[0].kind == "roc":
            _chance(ax, curves[0], theme.UNCLASSIFIED)
        elif named:
            for number, curve in enumerate(named):
                color = _series(number)["color"]
                ax.axhline(curve.base_rate, color=color, linestyle=":", linewidth=0.7, alpha=0.7)
            level = level_name(curves[0].kind)
            ax.plot([], [], ":", color=theme.UNCLASSIFIED, linewidth=1, label=level)
        _frame(ax, curves[0].kind, beside=True)
    return ax


def plot_against_threshold(curve: CurveData, ax: Axes | None, interpolate: bool = False) -> Axes:
    """Both rates of a curve as the threshold moves."""
    columns = curve.in_given_units(columns_to_draw(curve.kind, curve.tally, "threshold", 300))
    rates = AXES[curve.kind][::-1]
    rows = np.flatnonzero(np.isfinite(columns["threshold"]))
    with figures.drawing(ax) as ax:
        for number, name in enumerate(rates):
            ax.plot(
                columns["threshold"][rows],
                columns[name][rows],
                label=_AXIS_NAMES[name] + (", interpolated" if interpolate else ""),
                drawstyle="default" if interpolate else "steps-post",
                **_dots(len(rows)),
                **_series(number),
            )
        if curve.kind == "pr":
            _chance(ax, curve, theme.UNCLASSIFIED)
        for cut in curve.cuts:
            ax.axvline(cut, color=theme.INK, linewidth=1, label=f"cut at {formatting.score(cut)}")
        scale = "Minimum score" if curve.kind == "coverage" else "Threshold"
        whose = "" if curve.label is None else f" for {figures.short_name(curve.label, 30, 1)}"
        ax.set_xlabel(scale + whose)
        figures.share_axis(ax, "y", " and ".join(_AXIS_NAMES[n] for n in rates).capitalize())
        figures.title(ax, f"Moving the {scale.lower()}")
        ax.grid(color=theme.GRID, linewidth=0.7)
        figures.legend(ax, loc="best" if len(rows) else "center")
    return ax


def plot_net_benefit(risks: Array, lines: Mapping[str, Array], ax: Axes | None) -> Axes:
    """A decision curve. The last line is that of treating everyone."""
    with figures.drawing(ax) as ax:
        for number, (name, benefit) in enumerate(lines.items(), 1):
            look = _series(number - 1)
            if number == len(lines):
                look |= {"color": theme.UNCLASSIFIED, "linewidth": 1.2}
            ax.plot(risks, benefit, label=name, **look, **_dots(len(risks)))
        ax.axhline(0, color=theme.INK, linewidth=0.9, label="Treat none", zorder=1)
        # Losses grow without bound, and only the start of them bears on a decision.
        top = max(benefit.max() for benefit in lines.values())
        if top > 0:
            ax.set_ylim(-0.2 * top, 1.08 * top)
        ax.xaxis.set_major_formatter(lambda risk, _: f"{round(100 * risk, 4):g}%")
        ax.set(xlabel="Risk threshold", ylabel="Net benefit")
        figures.title(ax, "Decision curve")
        ax.grid(color=theme.GRID, linewidth=0.7)
        figures.legend(ax, loc="best")
    return ax


def _band(ax: Axes, curve: CurveData, color: Any, level: float | None, is_named: bool) -> None:
    if level is None:
        return
    bands = CurveBands(curve, z_of(level), interpolate=curve.kind == "roc")
    if has_bands(curve):
        name = f"{formatting.percent(level)} interval" if is_named else None
        ax.fill_between(*bands.outline(), color=color, alpha=0.16, linewidth=0, label=name)


def level_name(kind: CurveKind) -> str:
    """What the dotted line stands for. On a coverage curve it is the model's own accuracy."""
    return "answering everything" if kind == "coverage" else "chance"


def _series(number: int) -> dict[str, Any]:
    return {
        "color": theme.SERIES[number % len(theme.SERIES)],
        "linestyle": theme.DASHES[number % len(theme.DASHES)],
        "linewidth": 1.7,
    }


def _dots(points: int) -> dict[str, Any]:
    return {"marker": "o", "markersize": 3.5} if points <= _FEW_POINTS else {}


def _marker(color: Any) -> dict[str, Any]:
    ring = {"markeredgecolor": theme.INK, "markeredgewidth": 1.1, "markersize": 7}
    return {"marker": "D", "linestyle": "none", "color": color, "zorder": 5, **ring}


def _with_area(curve: CurveData, name: str) -> str:
    if curve.kind == "coverage":
        return name
    return f"{name} ({_AREA_NAMES[curve.kind]} {formatting.decimal(curve.area)})"


def _points(curve: CurveData, interpolate: bool, cells: int) -> tuple[Array, Array]:
    columns = columns_to_draw(curve.kind, curve.outline, AXES[curve.kind][0], cells)
    x, y = (columns[name] for name in AXES[curve.kind])
    if curve.kind == "roc" or interpolate or not len(x):
        return x, y
    return np.r_[0, x], np.r_[y[0], y]


def _draw(
    ax: Axes,
    curve: CurveData,
    name: str,
    interpolate: bool,
    style: dict[str, Any],
    cells: int = 400,
) -> Any:
    x, y = _points(curve, interpolate, cells)
    # No threshold reaches the straight line between two points of these curves.
    stepped = curve.kind != "roc" and not interpolate
    dots = {**_dots(len(x)), "markevery": slice(int(stepped), None)}
    (line,) = ax.plot(x, y, **{"drawstyle": "steps-pre" if stepped else "default", **dots, **style})
    figures.label_for_legend(line, name + (", interpolated" if interpolate else ""))
    return line


def _chance(ax: Axes, curve: CurveData, color: Any) -> None:
    look: dict[str, Any] = {"linestyle": ":", "linewidth": 1.1, "zorder": 1}
    if curve.kind == "roc":
        ax.plot([0, 1], [0, 1], label="chance", color=theme.UNCLASSIFIED, **look)
    elif not np.isnan(curve.base_rate):
        name = f"{level_name(curve.kind)} ({formatting.percent(curve.base_rate)})"
        ax.axhline(curve.base_rate, label=name, color=color, **look)


def _mark(ax: Axes, curve: CurveData, color: Any, name: str | None) -> None:
    if point := curve.operating_point:
        x, y = (point[axis] for axis in AXES[curve.kind])
        if not np.isnan(x + y):
            ax.plot([x], [y], label=name, **_marker(color))


def _frame(ax: Axes, kind: CurveKind, beside: bool = False) -> None:
    for which, name in zip("xy", AXES[kind], strict=True):
        figures.share_axis(ax, which, _AXIS_NAMES[name])
    figures.title(ax, _TITLES[kind])
    ax.grid(color=theme.GRID, linewidth=0.7)
    if beside:
        figures.legend(ax, loc="upper left", bbox_to_anchor=(1, 1))
    else:
        figures.legend(ax, loc=_LEGEND_PLACES[kind] if kind == "roc" else "best")
