"""What a trend and its alarms say in sentences."""

import math
from typing import Any

import numpy as np

from prcbook._utils import formatting
from prcbook._utils.formatting import counted, percent
from prcbook.display.blocks import Note
from prcbook.display.views.slices import in_sentence
from prcbook.uncertainty.estimates import Estimate
from prcbook.uncertainty.trends.alarms import Alarm
from prcbook.uncertainty.trends.changes import Change
from prcbook.uncertainty.trends.history import History


def when(key: Any, noun: str) -> str:
    """A period's name in a sentence."""
    if noun == "week" and str(key)[:4].isdigit():
        return f"the week of {key}"
    return f"period {key}" if isinstance(key, int | float) else str(key)


def _during(history: History, change: Change) -> str:
    first, last = (when(history.periods[at].key, history.noun) for at in (change.start, change.end))
    if change.start == change.end:
        return f"in {first}"
    goes_on = not any(period.is_labelled for period in history.periods[change.end + 1 :])
    return f"since {first}" if goes_on else f"from {first} to {last}"


def findings(history: History) -> list[str]:
    """Whether the model changed, and whether the class shares did."""
    changes, noun = history.changes, history.noun
    if changes.compared < 2:
        return [f"Fewer than two {noun}s have all their labels, so there is nothing to compare."]
    model, shares, among = changes.model, changes.shares, counted(changes.compared, noun)
    if model is None and shares is None:
        return [f"Over {among}, neither the model nor the class shares changed by more than noise."]
    said = [f"Over {among}, the model did not change by more than noise."]
    if model is not None and (figure := model.figure) is not None:
        is_better = (model.inside > model.outside) == figure.metric.higher_is_better
        said = [
            f"The model changed: {in_sentence(figure)} {'improved' if is_better else 'worsened'} "
            f"to {figure.format(model.inside)} {_during(history, model)}, against "
            f"{figure.format(model.outside)} in the other {noun}s. "
            "Class shares do not move that figure."
        ]
    if shares is None:
        return [*said, "The class shares held steady."]
    said.append(
        f"The class shares changed: {formatting.named(shares.label)} was {percent(shares.inside)} "
        f"of the items {_during(history, shares)}, against {percent(shares.outside)}."
    )
    return [*said, *_effect(history, shares)]


def _effect(history: History, shares: Change) -> list[str]:
    if history.adjusted is None:
        return []
    figure, adjusted = history.adjusted
    rows = [
        (period.estimate(figure).value, adjusted[at], period.labelled)
        for at, period in enumerate(history.periods)
        if shares.start <= at <= shares.end and period.is_labelled
    ]
    known = np.array([row for row in rows if not math.isnan(sum(row))])
    if not len(known):
        return []
    seen, usual = np.average(known[:, :2], axis=0, weights=known[:, 2])
    return [
        f"{figure.title} averaged {percent(seen)} then, and would have been {percent(usual)} at "
        "the usual shares."
    ]


def _rate(rate: Estimate) -> str:
    low, high = rate.interval()
    return f"{percent(rate.value)} ({percent(low)} to {percent(high)})"


def notice(alarm: Alarm, noun: str, one_of_several: bool) -> Note:
    """Whether one alarm stands, since when, and how large the fall seems."""
    figure, bound = alarm.requirement.query, alarm.requirement.bound
    limit = f"its {'ceiling' if alarm.is_ceiling else 'floor'} of {percent(bound)}"
    side, judged = "over" if alarm.is_ceiling else "under", np.flatnonzero(alarm.judged)
    if not len(judged):
        text = f"No {noun} has labelled items by which to hold {in_sentence(figure)} to {limit}."
        return Note(text, "caution", "Not judged.")
    names = [when(period.key, noun) for period in alarm.periods]
    if alarm.raised is None:
        text = (
            f"{counted(len(judged), noun)} up to {names[judged[-1]]} "
            f"{'gives' if len(judged) == 1 else 'give'} too little evidence that "
            f"{in_sentence(figure)} is {side} {limit}. "
            f"Over that time it is {_rate(alarm.rate(0))}."
        )
        if partly := alarm.is_hopeful.sum():
            text += f" In {counted(partly, noun)}, items without a label were taken as right."
        return Note(text, "right", f"No alarm{f' on {in_sentence(figure)}' * one_of_several}.")
    start, end = alarm.stretch
    rate = alarm.rate(start, end)
    during = (
        f"From {names[start]} to {names[end]} it was"
        if end is not None
        else f"From {names[start]} on it is"
    )
    text = (
        f"{figure.title} went {side} {limit}. {during} about {_rate(rate)}, "
        f"{100 * abs(rate.value - bound):.1f} points {side}."
    )
    if end is not None:
        text += f" Since then it is {_rate(alarm.rate(end + 1))}."
    return Note(text, "wrong", f"Alarm since {names[alarm.raised]}.")


def rule(noun: str, false_alarm: float, horizon: int, since: Any) -> str:
    start = "" if since is None else f" The watch starts at {since}."
    return (
        f"While the floors hold, the chance of any alarm in {counted(horizon, noun)} is at most "
        f"{percent(false_alarm)}, however often one looks.{start}"
    )
