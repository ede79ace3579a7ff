"""A Shiryaev-Roberts alarm for a rate that falls under its floor.

For each of several worse rates, M = (M + 1) L in each period, where L is the binomial likelihood
ratio of that rate against the floor. While the floor holds, L has mean at most 1, so the mean of
the Ms less the number of periods is a supermartingale. By Doob's inequality it reaches
horizon / false_alarm within the horizon with probability at most false_alarm.
"""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral, Real
from typing import Any

import numpy as np

from prcbook._utils.errors import InputError, listing, quote
from prcbook._utils.types import Array
from prcbook.core.metrics.requirements import Requirement, parse_requirement
from prcbook.uncertainty import estimates
from prcbook.uncertainty.estimates import Estimate
from prcbook.uncertainty.intervals import Uncertainty
from prcbook.uncertainty.trends.history import History
from prcbook.uncertainty.trends.periods import Period, effective_size

# How many times the allowed odds of an error the worse rates have.
_ODDS = np.array([1.05, 1.2, 1.4, 1.7, 2.25, 4.0])
_RISK_OF_FALSE_RECOVERY = 0.05


def log_likelihood_ratios(errors: Array, items: Array, allowed: float) -> Array:
    """For each period, and on a new last axis for each worse rate."""
    ratios: Array = errors[..., None] * np.log(_ODDS)
    return np.asarray(ratios - items[..., None] * np.log1p(allowed * (_ODDS - 1)))


def log_statistic(errors: Array, items: Array, allowed: float) -> Array:
    """The logarithm of the statistic after each period, which is the last axis.

    >>> np.exp(log_statistic(np.array([0.0, 40]), np.array([0.0, 200]), 0.1)).round().tolist()
    [0.0, 1618.0]
    """
    ratios = log_likelihood_ratios(errors, items, allowed)
    each, path = np.full(ratios[..., 0, :].shape, -np.inf), np.empty(errors.shape)
    for at in range(errors.shape[-1]):
        each = np.where(items[..., at, None] > 0, np.logaddexp(each, 0) + ratios[..., at, :], each)
        path[..., at] = np.logaddexp.reduce(each, axis=-1) - math.log(len(_ODDS))
    return path


@dataclass(frozen=True, eq=False)
class Alarm:
    """One requirement, watched from the period `first` on.

    `overlap` divides each period's effective size, for groups that have rows in several.
    """

    requirement: Requirement
    periods: Sequence[Period]
    level: float
    first: int = 0
    overlap: Array | float = 1.0

    @property
    def is_ceiling(self) -> bool:
        return self.requirement.operator[0] == "<"

    @property
    def _allowed(self) -> float:
        return self.requirement.bound if self.is_ceiling else 1 - self.requirement.bound

    @cached_property
    def _trials(self) -> tuple[Array, Array]:
        """The effective errors and items of each period."""
        pairs = [self._of(one) for one in self.periods[self.first :]]
        parts, items = np.array([(0.0, 0.0)] * self.first + pairs).T / self.overlap
        return parts if self.is_ceiling else items - parts, items

    def _of(self, period: Period) -> tuple[float, float]:
        query = self.requirement.query
        part, whole, worth = period.fraction(query, self.is_ceiling)
        if not period.waiting:
            return part * worth, whole * worth
        # Without their decisions, any of the unlabelled items might be in the rate.
        unknown = (0 if self.is_ceiling else period.waiting, period.waiting, False)
        more, of, is_certain = period.if_all_right(query) or unknown
        if is_certain and of and period.unlabelled and (own := period.own(query)):
            size = effective_size(Uncertainty(period.unlabelled).if_known(own))
            return part * worth + size * more / of, whole * worth + size
        # Mistakes are often labelled first. Taking the rest as right can only delay an alarm.
        is_judged = whole and (is_certain or query.metric.better)
        return ((part + more) * worth, (whole + of) * worth) if is_judged else (0.0, 0.0)

    @property
    def judged(self) -> Array:
        return self._trials[1] > 0

    @cached_property
    def evidence(self) -> Array:
        """The statistic after each period as a share of the level, at most 1."""
        path = log_statistic(*self._trials, self._allowed)
        shares: Array = np.exp(np.minimum(path - math.log(self.level), 0))
        return shares

    @cached_property
    def raised(self) -> int | None:
        """The first period that raised it."""
        reached = np.flatnonzero(self.evidence >= 1)
        return int(reached[0]) if len(reached) else None

    @cached_property
    def stretch(self) -> tuple[int, int | None]:
        """The likeliest first period of the fall that raised it, and its last if it has ended."""
        assert self.raised is not None
        ratios, at = log_likelihood_ratios(*self._trials, self._allowed), self.raised
        back = np.cumsum(ratios[at::-1], axis=0).max(axis=1)
        start = at - int(back.argmax())
        on = np.cumsum(ratios[start:], axis=0).max(axis=1)[at - start :]
        end = at + int(on.argmax())
        # The end was picked where the rest looks best, so any of the later periods was a try.
        gap = estimates.gap_between(self.rate(start, end), self.rate(end + 1))
        is_clear = gap.p_value() * (len(on) - 1) < _RISK_OF_FALSE_RECOVERY
        is_known = (self.judged & ~self.is_hopeful)[end + 1 :].any()
        return start, end if is_clear and is_known else None

    @cached_property
    def is_hopeful(self) -> Array:
        """For each period, whether it was judged with some unlabelled items taken as right."""
        query = self.requirement.query
        unsure = [
            bool(x.waiting) and not (x.if_all_right(query) or (0, 0, 0))[2] for x in self.periods
        ]
        return np.asarray(unsure & self.judged)

    def rate(self, start: int, end: int | None = None) -> Estimate:
        """The rate over the periods from `start` to `end`, or to the last.

        Hopeful periods would flatter it, so they count only where there are no others.
        """
        counted = np.zeros(len(self.periods), bool)
        counted[start : None if end is None else end + 1] = True
        if (sure := counted & self.judged & ~self.is_hopeful).any():
            counted = sure
        errors, items = (float(x[counted].sum()) for x in self._trials)
        return estimates.wilson(errors if self.is_ceiling else items - errors, items)


def set_alarms(
    history: History, texts: Sequence[Any], false_alarm: float, horizon: int, since: Any
) -> list[Alarm]:
    """An alarm for each requirement. They share the chance of a false alarm equally."""
    if not texts:
        raise InputError("There is nothing to watch. Give a floor, such as 'precision>=0.9'.")
    if not (isinstance(false_alarm, Real) and 0 < false_alarm < 1):
        raise InputError(f"`false_alarm=` is {quote(false_alarm)}. Give a chance such as 0.05.")
    if isinstance(horizon, bool) or not (isinstance(horizon, Integral) and horizon >= 1):
        raise InputError(f"`horizon=` is {quote(horizon)}. Give a number of periods, such as 52.")
    if not history.has_decisions:
        raise InputError(
            "These scores make no decisions to watch. Apply a policy, such as pb.Threshold."
        )
    floors = [_floor(x, history) for x in dict.fromkeys(_one_by_one(texts, history))]
    level, first = float(horizon / false_alarm) * len(floors), _place(history, since)
    return [Alarm(x, history.periods, level, first, history.overlap(x.query)) for x in floors]


def _one_by_one(texts: Sequence[Any], history: History) -> Iterator[Any]:
    """With a floor for each class in place of one on `[*]`."""
    for text in texts:
        if not isinstance(text, str):
            yield text
        elif re.fullmatch(r"\s*met\s*|(cost|unclassified)\W.*|.*\.(low|high)\b[^]]*", text):
            raise InputError(
                f"{quote(text)} can be required, but not watched. An alarm takes a plain rate, as "
                "in 'precision>=0.9' or 'coverage>=0.8', and allows for noise itself."
            )
        elif "[*]" in text and "*" not in history.like.labels:
            yield from (text.replace("[*]", f"[{label}]") for label in history.like.labels)
        else:
            yield text


def _floor(text: Any, history: History) -> Requirement:
    found = parse_requirement(text, history.like)
    metric, is_ceiling = found.query.metric, found.operator[0] == "<"
    if (
        not metric.is_share
        or metric.kind not in ("class", "overall", "item")
        or found.query.average not in (None, "micro")
    ):
        raise InputError(
            f"{quote(text)} cannot be watched, since {found.query.key} is not a share of items. "
            "Watch a rate such as precision, recall, recall[CLASS], accuracy, fpr or coverage."
        )
    if metric.better == ("higher" if is_ceiling else "lower"):
        raise InputError(
            f"{quote(text)} would raise an alarm when the model gets better. Write "
            f"'{found.query.key}{'>=' if is_ceiling else '<='}{found.bound:g}'."
        )
    if not 0 < found.bound < 1:
        raise InputError(f"{quote(text)} leaves no room for noise. Give a bound between 0 and 1.")
    return found


def _place(history: History, since: Any) -> int:
    """The period with this key or, among dates, the first that starts on or after it."""
    names = [str(period.key) for period in history.periods]
    if since is None or str(since) in names:
        return 0 if since is None else names.index(str(since))
    day = str(since).removesuffix(" 00:00:00")
    if all(re.fullmatch(r"\d{4}-\d\d(-\d\d)?( \d\d:00)?", name) for name in (day, *names)):
        return bisect_left([f"{name}-01"[:16] if len(name) == 7 else name for name in names], day)
    raise InputError(f"`since=` is {quote(since)}. Use one of the periods: {listing(names)}.")
