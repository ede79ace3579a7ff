"""From the options of time to a trend and its alarms."""

from typing import Any

from prcbook._utils.errors import InputError
from prcbook.api.base import BaseEvaluation
from prcbook.api.trends.results import Trend, Watch

_OF_A_WATCH = ("false_alarm", "horizon", "since")


def check_time_options(options: dict[str, Any], is_cut: bool, has_periods: bool) -> None:
    """Refuse an option that would have no effect."""
    needs_over = ["every", "timezone", *([] if has_periods else ["date_format", "watch"])]
    for name in needs_over:
        if options.get(name) and not is_cut:
            raise InputError(f"`{name}=` needs `over=`, the column of dates.")
    for name in _OF_A_WATCH:
        if options.get(name) is not None and not options["watch"]:
            raise InputError(f"`{name}=` needs `watch=`, such as 'precision>=0.9'.")


def cut_by_time(subject: BaseEvaluation, options: dict[str, Any]) -> Trend | Watch:
    dates = {name: options[name] for name in ("every", "timezone", "date_format")}
    return watched(subject.over(options["over"], **dates), options)


def watched(trend: Trend, options: dict[str, Any]) -> Trend | Watch:
    settings = {name: options[name] for name in _OF_A_WATCH if options[name] is not None}
    return trend.watch(*options["watch"], **settings) if options["watch"] else trend
