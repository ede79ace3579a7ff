"""From the values of a column, or the names of files, to periods in time order."""

import calendar
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from prcbook._utils.errors import InputError, listing, quote
from prcbook._utils.types import Array
from prcbook.reading.values.dates import LOOKS_LIKE_A_DATE, read_dates

MAX_PERIODS = 2_000
# The frequency in pandas, and how a period is named after its start.
EVERY = {
    "hour": ("h", "%Y-%m-%d %H:00"),
    "day": ("D", "%Y-%m-%d"),
    "week": ("W", "%Y-%m-%d"),
    "month": ("M", "%Y-%m"),
    "quarter": ("Q", "%Y-Q"),
    "year": ("Y", "%Y"),
}
_GAPS = ("", "na", "n/a", "nan", "nat", "null", "none")
_MONTHS = {
    name.lower(): number
    for names in (calendar.month_name, calendar.month_abbr)
    for number, name in enumerate(names)
    if name
}
_DATE_IN_A_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?!\d)")
# A first or last period may lack this share of its length before it counts as partial.
_SLACK = 0.05


@dataclass(frozen=True)
class Calendar:
    """The periods in order, and the period of each value, or -1 for a missing one."""

    keys: list[Any]
    codes: Array
    every: str | None = None
    partial: tuple[int, ...] = ()
    notes: Sequence[str] = ()


def periods_of(
    columns: Sequence[Any],
    what: str,
    every: str | None,
    timezone: str | None = None,
    date_format: str | None = None,
) -> Calendar:
    """One calendar for the distinct values in several parts of a column, laid end to end.

    >>> periods_of([["2024-01-03", "2024-01-17"]], "'date'", "week").keys
    ['2024-01-01', '2024-01-08', '2024-01-15']
    """
    if every is not None and every not in list(EVERY):
        raise InputError(f"`every=` is {quote(every)}. Use one of {listing(EVERY)}.")
    values = pd.concat([pd.Series(one) for one in columns if len(one)] or [pd.Series([])])
    values = values.reset_index(drop=True)
    known, is_text = values.notna(), values.dtype.kind not in "Miufb"
    if isinstance(values.dtype, pd.PeriodDtype):
        values, is_text = values.dt.start_time, False
    if is_text:
        known &= ~values.astype(str).str.strip().str.lower().isin(_GAPS)
    if not known.any():
        raise InputError(f"{what} is empty. Name a column of dates, or of periods in an order.")
    values, codes = values[known].reset_index(drop=True), np.full(len(known), -1)
    asked = any(option is not None for option in (every, timezone, date_format))
    if isinstance(values.dtype, pd.CategoricalDtype) and values.cat.ordered and not asked:
        codes[known] = values.cat.codes
        return Calendar(values.cat.categories.tolist(), codes)
    is_dated = values.dtype.kind == "M"
    if is_text:
        values = values.astype(str).str.strip()
        is_dated = values.head(1000).str.match(LOOKS_LIKE_A_DATE).mean() >= 0.5
        if date_format is None and not is_dated and values.str.fullmatch(r"-?\d+(\.0*)?").all():
            values = pd.to_numeric(values)
    is_stamp = values.dtype.kind in "iuf" and float(values.min()) >= 19_000_000
    if asked or is_dated or is_stamp:
        times, notes = read_dates(values, what, timezone, date_format)
        every = every or ("month" if _are_month_starts(times) else "week")
        keys, codes[known], partial = _by_date(times, every, what)
        return Calendar(keys, codes, every, partial, notes)
    keys = _in_order(values.drop_duplicates().tolist(), what)
    codes[known] = pd.Index(keys).get_indexer(pd.Index(values))
    return Calendar(keys, codes)


def _are_month_starts(times: "pd.Series[Any]") -> bool:
    return bool((times.dt.day == 1).all())


def _by_date(
    times: "pd.Series[Any]", every: str, what: str
) -> tuple[list[str], Array, tuple[int, ...]]:
    frequency, layout = EVERY[every]
    ordinals = pd.PeriodIndex(times, freq=frequency).asi8  # type: ignore[attr-defined, unused-ignore]
    codes = ordinals - ordinals.min()
    if codes.max() >= MAX_PERIODS:
        raise InputError(
            f"{what} runs from {times.min():%Y-%m-%d} to {times.max():%Y-%m-%d}, which is "
            f"{codes.max() + 1:,} {every}s, and the limit is {MAX_PERIODS:,}. Give a longer "
            "`every=`, or correct a stray date."
        )
    periods = pd.period_range(times.min(), times.max(), freq=frequency)
    keys = [
        f"{one.start_time:{layout}}" + str(one.quarter) * (every == "quarter") for one in periods
    ]
    return keys, codes, _partial(times, codes, periods)


def _partial(times: "pd.Series[Any]", codes: Array, periods: Any) -> tuple[int, ...]:
    """The first and last period, if the data start later or end sooner in it than in any other."""
    seen = times.groupby(codes).agg(["min", "max"])
    periods = periods[seen.index]
    has_clock = (times != times.dt.normalize()).any()
    ends = seen["max"] + pd.Timedelta(days=0 if has_clock else 1)
    length = (periods.end_time - periods.start_time).to_numpy()
    late = (seen["min"].to_numpy() - periods.start_time.to_numpy()) / length
    early = (periods.end_time.to_numpy() - ends.to_numpy()) / length
    slack = _SLACK if has_clock else 1e-6
    found = {
        0: late[0] > late[1:].max(initial=0) + slack,
        int(codes.max()): early[-1] > early[:-1].max(initial=0) + slack,
    }
    if len(seen) == 1:
        found = {0: max(late[0], early[0]) > slack}
    return tuple(at for at, is_partial in found.items() if is_partial)


def _in_order(values: list[Any], what: str) -> list[Any]:
    if len(values) > MAX_PERIODS:
        raise InputError(
            f"{what} has {len(values):,} values, and the limit is {MAX_PERIODS:,} periods. If they "
            "are dates, give `every=`; if not, group them first."
        )
    if not isinstance(values[0], str):
        if any(value != int(value) for value in values if np.isfinite(value)) or np.inf in values:
            return sorted(values)
        whole = sorted(map(int, values))
        # A few missing numbers are empty periods. Many, as from 202452 to 202501, are not.
        is_dense = whole[-1] - whole[0] < min(1.4 * len(whole), MAX_PERIODS)
        return list(range(whole[0], whole[-1] + 1)) if is_dense else whole
    if all(value.lower() in _MONTHS for value in values):
        return sorted(values, key=lambda value: _MONTHS[value.lower()])
    if (ordered := _by_numbers(values)) is None:
        raise InputError(
            f"{what} has {listing(values, 3)}, which have no evident order. Use dates, numbers or "
            "an ordered categorical. For values without an order, slice with `by=`."
        )
    return ordered


def _by_numbers(names: Sequence[str]) -> list[str] | None:
    """Names that differ only in their numbers, in the order of those. A year decides first."""
    if len({re.sub(r"\d+", "0", name).casefold() for name in names}) > 1:
        return None

    def numbers(name: str) -> tuple[list[int], list[int]]:
        found = [int(digits) for digits in re.findall(r"\d+", name)]
        return [number for number in found if is_dated and 1900 <= number < 2100], found

    is_dated = all(re.search(r"(?<!\d)(19|20)\d\d(?!\d)", name) for name in names)
    return sorted(names, key=numbers)


def in_time_order(keys: Sequence[Any], date_format: str | None = None) -> Calendar:
    """Periods that are named after files, or by the caller.

    Dates and numbers in the names set the order, and other names keep theirs. Days, weeks or
    months that are missing between dates become periods too.

    >>> in_time_order(["week 10", "week 9"]).keys
    ['week 9', 'week 10']
    """
    names, every = [str(key) for key in keys], None
    dates = _dates_in(names, date_format)
    if dates is None:
        ordered = _by_numbers(names) or names
        if all(isinstance(key, int | float) for key in keys):
            ordered = [str(key) for key in sorted(keys)]
        elif all(name.lower() in _MONTHS for name in names):
            ordered = names  # They may run over the end of a year.
        placed = [keys[names.index(name)] for name in ordered]
    else:
        own = dict(sorted(zip(dates, keys, strict=True), key=lambda pair: pair[0]))
        steps = {later - earlier for earlier, later in pairwise(own)}
        units = {"month": "MS"} if _are_month_starts(pd.Series(dates)) else {}
        for name, days in (("day", 1), ("week", 7)):
            unit = pd.Timedelta(days=days)
            if steps and min(steps) == unit and not any(step % unit for step in steps):
                units = {name: f"{days}D"}
        placed = list(own.values())
        for every, frequency in units.items():
            grid = pd.date_range(min(own), max(own), freq=frequency)
            if len(grid) <= MAX_PERIODS and set(own) <= set(grid):
                placed = [own.get(day, f"{day:{EVERY[every][1]}}") for day in grid]
    return Calendar(placed, np.array([placed.index(key) for key in keys]), every)


def _dates_in(names: list[str], date_format: str | None) -> list[pd.Timestamp] | None:
    """The date in each name, if each has one and no two are the same."""
    found = [_DATE_IN_A_NAME.search(name) for name in names]
    texts = pd.Series([re.sub(r"^\D*?(?=\d\d?[./-]\d\d?[./-]\d{4})", "", name) for name in names])
    if date_format or texts.str.match(r"\d\d?[./-]\d\d?[./-]\d{4}").all():
        times = read_dates(texts, "The list of periods", None, date_format)[0]
    elif all(found):
        days = pd.Series(["-".join(one.groups()) for one in found if one])
        times = pd.to_datetime(days, format="%Y-%m-%d", errors="coerce")
    elif texts.str.match(LOOKS_LIKE_A_DATE).all():
        times = pd.to_datetime(texts, format="mixed", errors="coerce", utc=True)
        times = times.dt.tz_localize(None)
    else:
        return None
    return times.tolist() if times.notna().all() and times.is_unique else None
