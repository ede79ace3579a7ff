"""Dates as people write them, as times on one clock."""

import warnings
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd

from prcbook._utils.errors import InputError, quote

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_NUMERIC = r"^(\d{1,2})[./-] ?(\d{1,2})[./-] ?(\d{4}|\d\d)(?:,?[ T]+(.*))?$"
_YEAR_FIRST = r"\d{4}[./-]\d{1,2}(?:[./-]\d{1,2}|$)|\d{8}T\d"
_IN_WORDS = rf"(?=.*{_MONTH})(?=.*\b\d{{4}}\b)|\d{{1,2}}[ -]{_MONTH}[ -]\d\d\b"
LOOKS_LIKE_A_DATE = rf"(?i){_YEAR_FIRST}|\d{{1,2}}[./-] ?\d{{1,2}}[./-] ?\d\d|{_IN_WORDS}"
_ZONE = (
    r"^(?P<local>.*?\d:\d\d(?::\d\d)?(?:[.,]\d+)?(?: ?[AaPp][Mm])?|\d{8}T\d+) ?(?![AaPp][Mm])"
    r"(?P<name>[A-Z]{1,4})? ?(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?(?:\[.*\])?$"
)
_ZONE_HOURS = {"Z": 0, "UTC": 0, "GMT": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3}
_ZONE_HOURS |= {"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "JST": 9}
# Numbers in each range are dates from about 1973 to 2100 in that unit.
_UNIX = {"s": 1e8, "ms": 1e11, "us": 1e14, "ns": 1e17}
_EXCEL_DAYS = (26_000, 73_000)

Times = tuple["pd.Series[Any]", list[str]]


def read_dates(
    values: "pd.Series[Any]", what: str, timezone: str | None, date_format: str | None
) -> Times:
    """Each value as a local time without a zone, and notes on how they were read.

    >>> read_dates(pd.Series(["31/01/2024", "1/2/2024"]), "", None, None)[0].dt.month.tolist()
    [1, 2]
    """
    zone = _zone(timezone)
    if values.dtype.kind == "M":
        times = pd.Series(pd.DatetimeIndex(values))
        if times.dt.tz is not None:
            times = (times.dt.tz_convert(zone) if zone else times).dt.tz_localize(None)
        return times, []
    if values.dtype.kind in "iuf" and date_format is None:
        return _from_numbers(values, what, zone), []
    if values.dtype.kind == "f":
        values = values.astype("int64")
    texts = values.astype(str).str.strip()
    if date_format is None and not texts.str.contains(r"[Z+]|:.*[-A-Za-z]|T.*-").any():
        quick = pd.to_datetime(texts, format="ISO8601", errors="coerce")
        if quick.notna().all():
            return quick, []
    local, hours = _without_zones(texts, what, zone is not None)
    if date_format is None:
        times = _parsed(local, what)
    else:
        plain = date_format.replace("%z", "").replace("%Z", "").strip()
        try:
            times = pd.to_datetime(local, format=plain, errors="coerce", exact=False)
        except ValueError as error:
            raise InputError(f"`date_format=` is wrong: {error}. Write as in '%d/%m/%Y'.") from None
    if times.isna().any():
        raise InputError(
            f"{what} has {quote(texts[times.isna()].iloc[0])}, which cannot be read as a date. "
            "Correct it, or give `date_format=`, such as '%d/%m/%Y'."
        )
    return _on_one_clock(times, hours, zone, what)


def _zone(timezone: str | None) -> ZoneInfo | None:
    try:
        return None if timezone is None else ZoneInfo(timezone)
    except (ZoneInfoNotFoundError, ValueError, TypeError, OSError):
        raise InputError(
            f"`timezone=` is {quote(timezone)}. Give a name such as 'UTC' or 'Europe/Paris'."
        ) from None


def _from_numbers(values: "pd.Series[Any]", what: str, zone: ZoneInfo | None) -> "pd.Series[Any]":
    low, high = values.min(), values.max()
    for unit, least in _UNIX.items():
        if least <= low and high < 41 * least:
            times = pd.to_datetime(values, unit=unit, utc=True)  # type: ignore[call-overload]
            return pd.Series(times.dt.tz_convert(zone or "UTC").dt.tz_localize(None))
    if _EXCEL_DAYS[0] <= low and high <= _EXCEL_DAYS[1]:
        return pd.Series(pd.to_datetime(values, unit="D", origin="1899-12-30"))
    for layout, digits in (("%Y%m%d", 8), ("%Y%m", 6)):
        if 19 * 10 ** (digits - 2) <= low and high < 21 * 10 ** (digits - 2):
            texts = values.astype("int64").astype(str)
            if (times := pd.to_datetime(texts, format=layout, errors="coerce")).notna().all():
                return pd.Series(times)
    raise InputError(
        f"{what} has numbers from {low} to {high}, which are not dates. To take each as a period, "
        "leave out `every=`."
    )


def _without_zones(
    texts: "pd.Series[Any]", what: str, converting: bool
) -> tuple["pd.Series[Any]", "pd.Series[Any]"]:
    """Each text without its zone, and the zone's hours ahead of UTC, or NaN."""
    found = texts.str.extract(_ZONE)
    offset = found["hours"].astype(float) + found["minutes"].astype(float).fillna(0) / 60
    hours = offset.where(found["sign"] != "-", -offset).fillna(found["name"].map(_ZONE_HOURS))
    unknown = found["name"][hours.isna()].dropna()
    if len(unknown) and (converting or found["name"].nunique() > 2 or hours.notna().any()):
        raise InputError(
            f"{what} has the time zone {quote(unknown.iloc[0])}, which has no certain offset. "
            "Write offsets in its place, as in -06:00."
        )
    return found["local"].fillna(texts), hours.astype(float)


def _parsed(texts: "pd.Series[Any]", what: str) -> "pd.Series[Any]":
    parts = texts.str.extract(_NUMERIC).dropna(subset=[0])
    if len(parts):
        numeric = texts.loc[parts.index]
        first, second, year = (parts[at].astype(int) for at in range(3))
        day_first, month_first = (first > 12).any(), (second > 12).any()
        if day_first and month_first:
            one, other = (quote(numeric[part > 12].iloc[0]) for part in (first, second))
            raise InputError(
                f"{what} has the day first in {one} but second in {other}. Write all dates one "
                "way, best as in 2024-01-31."
            )
        if not (day_first or month_first) and (first != second).any():
            example = numeric[first != second].iloc[0]
            mark = next(char for char in example if not char.isdigit())
            code = "%Y" if year.max() > 99 else "%y"
            raise InputError(
                f"{what} has {quote(example)}, and no date shows whether the day or the month is "
                f"first. Give `date_format=`: '%d{mark}%m{mark}{code}' or '%m{mark}%d{mark}{code}'."
            )
        day, month = (parts[0], parts[1]) if day_first else (parts[1], parts[0])
        year = year + np.select([year < 69, year < 100], [2000, 1900], 0)
        clock = (" " + parts[3]).fillna("")
        texts = texts.copy()
        texts[parts.index] = year.astype(str) + "-" + month + "-" + day + clock
    times = pd.to_datetime(texts, format="ISO8601", errors="coerce").dt.as_unit("us")
    others = times.isna() & texts.str.match(LOOKS_LIKE_A_DATE)
    with warnings.catch_warnings(action="ignore"):
        rest = pd.to_datetime(texts[others], format="mixed", errors="coerce", utc=True)
    return times.fillna(rest.dt.tz_localize(None).dt.as_unit("us"))


def _on_one_clock(
    times: "pd.Series[Any]", hours: "pd.Series[Any]", zone: ZoneInfo | None, what: str
) -> Times:
    # Offsets within an hour of each other are one place, in summer and in winter.
    if zone is None and not hours.max() - hours.min() > 1:
        return times, []
    notes = [] if zone else [f"{what} mixes time zones, so its periods are those of UTC."]
    utc = (times - pd.to_timedelta(hours, unit="h")).dt.tz_localize("UTC")
    return utc.dt.tz_convert(zone or "UTC").dt.tz_localize(None).fillna(times), notes
