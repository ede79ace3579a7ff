"""A model period by period, and alarms on it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from prcbook._utils.errors import InputError, listing, quote
from prcbook._utils.version import __version__
from prcbook.api.displayable import Displayable
from prcbook.api.sections import Section
from prcbook.api.storing import FORMAT, number
from prcbook.core.metrics.requirements import parse_figure
from prcbook.core.policy.decisions import Decisions
from prcbook.display.blocks import Cell, Note, Table, Text, View
from prcbook.display.views import trend_words, trends
from prcbook.uncertainty.trends.alarms import Alarm, set_alarms
from prcbook.uncertainty.trends.history import History
from prcbook.uncertainty.trends.periods import MeasuredPeriod, Period

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_IN_A_YEAR = {"hour": 8760, "day": 365, "month": 12, "quarter": 4, "year": 1}


class _OverTime(Displayable):
    _history: History
    _alarms: Sequence[Alarm] = ()

    def _notices(self) -> list[Note]:
        noun, several = self._history.noun, len(self._alarms) > 1
        return [trend_words.notice(alarm, noun, several) for alarm in self._alarms]

    def _opening(self) -> tuple[list[Note], View, list[str]]:
        """For the first page of a report: any alarms, a picture, and what changed."""
        history = self._history
        raised = [alarm.requirement.query for alarm in self._alarms if alarm.raised is not None]
        picture = trends.figure_picture(history, (raised or history.figures)[0], self._alarms)
        return self._notices(), [picture], [" ".join(trend_words.findings(history))]

    def glossary(self) -> Section:
        """The meaning and formula of each figure."""
        metrics = {figure.metric.title: figure.metric for figure in self._history.figures}
        rows = [(title, one.meaning, one.formula) for title, one in metrics.items()]
        table = Table(["Term", "Meaning", "Formula"], rows, align="lll")
        return Section([table], ["term", "meaning", "formula"], rows)

    def provenance(self) -> Section:
        """The file that each period's predictions were read from, and its hash."""
        found = [(one.key, *one.source) for one in self._history.periods if one.volume]
        rows = [(str(key), name or "data in memory", sha or "") for key, name, sha in found]
        cells = [[Cell(key), Cell(name), Cell(sha[:16], code=True)] for key, name, sha in rows]
        table = Table(["Period", "Source", "SHA-256 begins"], cells, align="lll")
        view: View = [table, Text(f"prcbook {__version__}", muted=True)]
        return Section(view, ["period", "file", "sha256"], rows)


class Trend(_OverTime):
    """Figures, volume and shares for each period, in time order. `over` and `trend` make one.

    >>> import prcbook as pb
    >>> trend = pb.read(pb.datasets.claims()).over("date", every="quarter")
    >>> list(trend)
    ['2024-Q1', '2024-Q2', '2024-Q3', '2024-Q4']
    >>> trend["2024-Q4"].metric("precision") < 0.8
    True
    """

    def __init__(
        self,
        history: History,
        wrap: Callable[[Decisions], Any],
        made_by: tuple[Any, Mapping[str, Any]],
    ) -> None:
        # `made_by` is what was cut or listed, and the arguments, for a report's notebook.
        self._history, self._wrap, self._made_by = history, wrap, made_by

    def __iter__(self) -> Iterator[Any]:
        return (period.key for period in self._history.periods)

    def __len__(self) -> int:
        return len(self._history.periods)

    def __getitem__(self, key: Any) -> Any:
        """The evaluation or the point of one period's labelled items."""
        period = next((one for one in self._history.periods if one.key == key), None)
        if period is None:
            raise KeyError(f"There is no period {quote(key)}. Use one of {listing(self)}.")
        if not (isinstance(period, MeasuredPeriod) and period.labelled):
            raise KeyError(f"The period {quote(key)} has no labelled rows here. See to_frame().")
        return self._wrap(period.decisions)

    @property
    def summary(self) -> str:
        """Whether the model changed, and whether the class shares did."""
        return " ".join(trend_words.findings(self._history))

    def watch(
        self,
        *requirements: str | Sequence[str],
        false_alarm: float = 0.05,
        horizon: int | None = None,
        since: Any = None,
    ) -> Watch:
        """Raise an alarm once there is evidence that a rate has fallen under its floor.

        While every requirement holds, the chance of any alarm within `horizon` periods is at most
        `false_alarm`, however often you look. The horizon is a year, or else 52 periods. `since`
        is the first period to watch, as after a repair. See `Watch` for an example.
        """
        history = self._history
        texts = [
            x for one in requirements for x in (one if isinstance(one, list | tuple) else [one])
        ]
        horizon = _IN_A_YEAR.get(history.noun, 52) if horizon is None else horizon
        alarms = set_alarms(history, texts, false_alarm, horizon, since)
        settings = {"false_alarm": false_alarm, "horizon": horizon, "since": since}
        return Watch(self, alarms, settings)

    def to_frame(self) -> pd.DataFrame:
        """A row for each period. A figure's interval is in `<name>_low` and `<name>_high`."""
        return _frame(self._history)

    def to_dict(self) -> dict[str, Any]:
        """The trend as JSON holds it."""
        return _stored(self._history)

    def plot(self, what: str | None = None, ax: Axes | None = None) -> Axes:
        """One figure with its interval: by default the first. Or else "volume" or "shares"."""
        return _plot(self._history, (), what, ax)

    def _view(self) -> View:
        return trends.trend_view(self._history, ())


class Watch(_OverTime):
    """A trend with its alarms. An alarm stands until a later `since` starts the watch again.

    >>> import prcbook as pb
    >>> trend = pb.read(pb.datasets.claims()).over("date", every="week")
    >>> trend.watch("precision>=0.85").alarm
    '2024-09-23'
    >>> trend.watch("recall>=0.8").alarm is None
    True
    """

    def __init__(self, trend: Trend, alarms: Sequence[Alarm], settings: Mapping[str, Any]) -> None:
        self.trend, self._alarms, self._settings = trend, alarms, settings
        history = trend._history
        watched = [alarm.requirement.query for alarm in alarms]
        figures = {figure.key: figure for figure in (*watched, *history.figures)}
        self._history = replace(history, chosen=list(figures.values()))

    @property
    def alarm(self) -> Any:
        """The key of the first period that raised an alarm, or None."""
        raised = [alarm.raised for alarm in self._alarms if alarm.raised is not None]
        return self._history.periods[min(raised)].key if raised else None

    @property
    def failed(self) -> list[str]:
        """The requirements whose alarm stands."""
        return [alarm.requirement.text for alarm in self._alarms if alarm.raised is not None]

    @property
    def summary(self) -> str:
        """Whether an alarm stands, since when, and how large the fall seems."""
        return " ".join(f"{note.title} {note.text}" for note in self._notices())

    def to_frame(self) -> pd.DataFrame:
        """The trend's frame with `alarm`, and `evidence`, which raises it on reaching 1."""
        import numpy as np

        evidence = np.max([alarm.evidence for alarm in self._alarms], axis=0)
        return _frame(self._history).assign(
            judged=np.any([alarm.judged for alarm in self._alarms], axis=0),
            evidence=evidence,
            alarm=np.maximum.accumulate(evidence >= 1),
        )

    def to_dict(self) -> dict[str, Any]:
        """The trend as JSON holds it, with its `watch`."""
        watch = {
            "alarm": _plain(self.alarm),
            "summary": self.summary,
            **{name: _plain(value) for name, value in self._settings.items()},
            "requirements": [_stored_alarm(alarm) for alarm in self._alarms],
        }
        return _stored(self._history) | {"watch": watch}

    def plot(self, what: str | None = None, ax: Axes | None = None) -> Axes:
        """As `Trend.plot`, with the floor and the alarm drawn in."""
        return _plot(self._history, self._alarms, what, ax)

    def _view(self) -> View:
        rule = trend_words.rule(self._history.noun, **self._settings)
        return [*self._notices(), *trends.trend_view(self._history, self._alarms, rule)]


def history_of(result: Trend | Watch) -> History:
    return result._history


def made_by(result: Trend | Watch) -> tuple[Any, Mapping[str, Any]]:
    """The evaluation that was cut or the sources that were listed, and the arguments."""
    return (result.trend if isinstance(result, Watch) else result)._made_by


def watch_call_of(watch: Watch) -> tuple[list[str], Mapping[str, Any]]:
    return [alarm.requirement.text for alarm in watch._alarms], watch._settings


def verdicts_of(watch: Watch) -> list[tuple[str, bool | None, str]]:
    """Each floor, whether it is free of an alarm or else None if never judged, and the words."""
    return [
        (
            alarm.requirement.text,
            alarm.raised is None if alarm.judged.any() else None,
            f"{note.title} {note.text}",
        )
        for alarm, note in zip(watch._alarms, watch._notices(), strict=True)
    ]


def _plot(history: History, alarms: Sequence[Alarm], what: str | None, ax: Axes | None) -> Axes:
    from prcbook.display.plots import trend_plots

    if what in ("volume", "shares"):
        return (trend_plots.plot_volume if what == "volume" else trend_plots.plot_shares)(
            history, ax
        )
    if not isinstance(what, str | None):
        raise InputError("Name a figure, 'volume' or 'shares' first, and give axes as `ax=`.")
    shown = {figure.key: figure for figure in history.figures}
    figure = history.figures[0] if what is None else shown.get(what)
    return trend_plots.plot_figure(
        history, figure or parse_figure(str(what), history.like), alarms, ax
    )


def _plain(key: Any) -> Any:
    return key if isinstance(key, int | float | None) else str(key)


def _shares(history: History, period: Period) -> dict[str, float]:
    positive = history.like.pos_label
    shares = {f"share[{label}]": period.class_share(label) for label in history.labels}
    if positive is not None:
        shares = {
            "prevalence": period.class_share(positive),
            "flagged": period.given_share(positive),
        }
    else:
        shares |= {f"given[{label}]": period.given_share(label) for label in history.labels}
    return shares | {"reviewed": period.reviewed_share}


def _adjusted(history: History, at: int) -> dict[str, float]:
    found = history.adjusted
    return {f"{found[0].key}_at_usual_shares": found[1][at]} if found else {}


def _frame(history: History) -> pd.DataFrame:
    import pandas as pd

    rows = []
    for at, period in enumerate(history.periods):
        row: dict[str, Any] = {"n": period.volume, "labelled": period.labelled}
        for figure in history.figures:
            found, key = period.estimate(figure), figure.key
            low, high = found.interval(history.confidence_level)
            row |= {key: found.value, f"{key}_low": low, f"{key}_high": high}
        row |= _adjusted(history, at) | _shares(history, period)
        rows.append(row | {"status": ", ".join(period.marks) or "complete"})
    keys = [period.key for period in history.periods]
    return pd.DataFrame(rows, pd.Index(keys, name=history.noun, tupleize_cols=False))


def _stored(history: History) -> dict[str, Any]:
    rows = []
    for at, period in enumerate(history.periods):
        found = {figure.key: period.estimate(figure) for figure in history.figures}
        values = {key: one.value for key, one in found.items()} | _adjusted(history, at)
        rows.append(
            {
                "period": _plain(period.key),
                "n": period.volume,
                "labelled": period.labelled,
                "marks": period.marks,
                "metrics": {key: number(value) for key, value in values.items()},
                "intervals": {
                    key: [*map(number, one.interval(history.confidence_level))]
                    for key, one in found.items()
                },
                "shares": {key: number(x) for key, x in _shares(history, period).items()},
            }
        )
    changes = {
        kind: change
        and {
            "of": change.figure.key if change.figure else change.label,
            "first": _plain(history.periods[change.start].key),
            "last": _plain(history.periods[change.end].key),
            "value": number(change.inside),
            "otherwise": number(change.outside),
        }
        for kind, change in (("model", history.changes.model), ("shares", history.changes.shares))
    }
    return {
        "format": FORMAT,
        "every": history.every,
        "summary": " ".join(trend_words.findings(history)),
        "confidence_level": history.confidence_level,
        "changes": changes,
        "periods": rows,
        "notes": list(history.notes),
        "watch": None,
    }


def _stored_alarm(alarm: Alarm) -> dict[str, Any]:
    stored = {"requirement": alarm.requirement.text, "judged": int(alarm.judged.sum())}
    if alarm.raised is None:
        return stored | dict.fromkeys(("alarm", "began", "value", "interval"))
    rate = alarm.rate(*alarm.stretch)
    return stored | {
        "alarm": _plain(alarm.periods[alarm.raised].key),
        "began": _plain(alarm.periods[alarm.stretch[0]].key),
        "value": number(rate.value),
        "interval": [*map(number, rate.interval())],
    }
