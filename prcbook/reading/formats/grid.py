"""Finding the table within a grid of cells: below the titles, above the totals."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from prcbook.core.errors import InputError, quote
from prcbook.core.labels import clean
from prcbook.core.wording import counted
from prcbook.reading.limits import MAX_HEADER_LINE
from prcbook.reading.names import kind_of
from prcbook.reading.text import fold, words

Rows = NDArray[np.intp]

_FRACTION = re.compile(r"[+-]?[0-9]*[.,][0-9]*[1-9][0-9]*(?:[eE][+-]?[0-9]+)?%?")
_NUMBER = re.compile(r"[+-]?[0-9]*[.,]?[0-9]+(?:[eE][+-]?[0-9]+)?")
_BLANK = r"^[\s\x{a0}\x{3000}\x{feff}\x00\x1a]*$"
_RULE = r"^\s*(?:[-=:+]{3,})?\s*$"
_MOST_SUMMARIES = 3
_FEWEST_SUMMED = 3
_UNIT = re.compile(r"|[-–—%]|\(.*\)|\[.*\]|units?", re.IGNORECASE)
_SUMMARY = re.compile(
    r"(?:grand_|sub_?)?(?:totals?|sum|summe|gesamt|totale|totaal|average|avg|mean|overall"
    r"|итого|всего|合計|合计|总计)(?:_rows|_items|_n)?(?:_[0-9]+)?(?:_rows|_items)?"
)


@dataclass(frozen=True)
class Header:
    """A row's claim to be the header. A greater `strength` is a better claim."""

    row: int
    strength: tuple[int, int, bool]


def find_header(rows: Sequence[Sequence[str]], wanted: Collection[str]) -> Header | None:
    """The first row that best names the `wanted` columns, or else the usual ones."""
    reach = [_reach(row) for row in rows]
    widths = Counter(filter(None, reach))
    if not widths:
        return None
    usual = max(widths, key=lambda width: (widths[width], width))
    asked = {fold(name) for name in wanted}
    best = None
    for at, row in enumerate(rows[:MAX_HEADER_LINE]):
        if not reach[at]:
            continue
        named = len(asked.intersection(map(fold, row))) if asked else 0
        if best and not named and any(_FRACTION.fullmatch(cell.strip()) for cell in row):
            continue
        kinds = {
            kind
            for column, cell in enumerate(row)
            if (kind := kind_of(cell)) and not (best and _recurs(rows, at, column))
        }
        claim = Header(at, (named, min(len(kinds), 2), reach[at] >= usual))
        if best is None or claim.strength > best.strength:
            best = claim
        if best.strength == (len(asked), 2, True):
            break
    return best


def _reach(row: Sequence[str]) -> int:
    return next((at for at in range(len(row), 0, -1) if row[at - 1].strip()), 0)


def _recurs(rows: Sequence[Sequence[str]], at: int, column: int) -> bool:
    """A class called "y" or "target" comes up again in its column; a column's name does not."""
    cell = rows[at][column]
    return any(
        len(row) > column and row[column] == cell and row != rows[at] for row in rows[at + 1 :]
    )


def check_header(header: Sequence[str], where: str) -> None:
    cells = [cell.strip() for cell in header if cell.strip()]
    if all(map(_NUMBER.fullmatch, cells)) and any(map(_FRACTION.fullmatch, cells)):
        raise InputError(
            f"The table has no header: {where} holds numbers. "
            "Add a first row of column names, such as truth,score."
        )


def title_note(above: Sequence[Sequence[str]], where: str) -> list[str]:
    count = sum(1 for row in above if _reach(row))
    return [f"Skipped {counted(count, 'row')} above the header, which is {where}."] if count else []


@dataclass(frozen=True)
class Body:
    """The rows and columns below a header that hold data; `aside` are rows of units and totals."""

    rows: Rows
    aside: list[int]
    columns: list[int]
    header: list[str]
    notes: list[str]


def find_body(
    header: Sequence[str],
    columns: Sequence[pa.ChunkedArray],
    where: Callable[[int], str],
    verbatim: bool = False,
) -> Body:
    """Leave out empty rows and columns, ruled lines, repeated headers, units and totals.

    With `verbatim`, units and totals are set aside, and a last row that could be an item is one.
    """
    every = np.arange(len(columns[0]))
    keep = np.ones(len(every), dtype=bool)
    keep[_rows_where(columns, every, lambda _, cells: _matches(cells, _BLANK))] = False
    keep[_rows_where(columns, every[:1], lambda _, cells: _matches(cells, _RULE))] = False
    notes = []
    again = _rows_where(
        columns,
        every,
        lambda at, cells: pc.equal(pc.utf8_trim(cells, " \ufeff"), header[at].strip(" \ufeff")),
    )
    if len(again):
        keep[again] = False
        notes.append(
            f"Skipped {counted(len(again), 'repeat')} of the header, from {where(again[0])} on."
        )
    rows = filled = every[keep]
    verb = "Gave no decision to" if verbatim else "Skipped"
    header = list(header)
    if len(rows) > 1 and _holds_units(columns, rows):
        notes.append(f"{verb} {where(rows[0])}, which holds units rather than data.")
        for at, unit in enumerate(_cells(columns, rows[0])):
            header[at] += " (%)" if unit.strip("()[] ") == "%" else ""
        rows = rows[1:]
    for _ in range(_MOST_SUMMARIES):
        if len(rows) > 2 and (reason := _why_summary(columns, rows, verbatim)):
            notes.append(f"{verb} {where(rows[-1])}, a summary row {reason}.")
            rows = rows[:-1]
    aside = np.setdiff1d(filled, rows, assume_unique=True).tolist() if verbatim else []
    shown = filled if verbatim else rows
    used = [
        at
        for at, cells in enumerate(columns)
        if clean(header[at]) or pc.all(_matches(cells.take(shown), _BLANK)).as_py() is False
    ]
    return Body(rows, aside, used, [header[at] for at in used], notes)


def _matches(cells: pa.ChunkedArray, pattern: str) -> pa.ChunkedArray:
    return pc.match_substring_regex(cells, pattern)


def _rows_where(
    columns: Sequence[pa.ChunkedArray],
    rows: Rows,
    test: Callable[[int, pa.ChunkedArray], pa.ChunkedArray],
) -> Rows:
    """The rows whose every cell passes. Few survive the first column, so this is quick."""
    for at, cells in enumerate(columns):
        if not len(rows):
            break
        chosen = cells if len(rows) == len(cells) else cells.take(rows)
        rows = rows[test(at, chosen).to_numpy()]
    return rows


def _cells(columns: Sequence[pa.ChunkedArray], row: int) -> list[str]:
    return [clean(cells[int(row)].as_py()) for cells in columns]


def _occurs(cells: pa.ChunkedArray, rows: Rows, text: str) -> bool:
    return bool(pc.any(pc.equal(pc.utf8_trim_whitespace(cells.take(rows)), text)).as_py())


def _holds_units(columns: Sequence[pa.ChunkedArray], rows: Rows) -> bool:
    """Only dashes and brackets, none of which comes up again: "-" can also be a class."""
    first, second = _cells(columns, rows[0]), _cells(columns, rows[1])
    if not all(map(_UNIT.fullmatch, first)):
        return False
    marked = [at for at, cell in enumerate(first) if cell]
    return any(_NUMBER.fullmatch(second[at]) for at in marked) and not any(
        _occurs(columns[at], rows[1:], first[at]) for at in marked
    )


def _why_summary(columns: Sequence[pa.ChunkedArray], rows: Rows, by_sums: bool) -> str | None:
    if word := _summary_word(columns, rows, by_sums):
        return f"marked {quote(word)}"
    last, above = _cells(columns, rows[-1]), rows[:-1]
    filled = [at for at, cell in enumerate(last) if cell]
    if last[0] or len(above) < _FEWEST_SUMMED or _occurs(columns[0], above, ""):
        return None
    sums = all(_sums_up(columns[at].take(above), last[at], or_mean=False) for at in filled)
    has_fraction = any(_FRACTION.fullmatch(last[at]) for at in filled)
    return "of column sums" if sums and has_fraction else None


def _summary_word(columns: Sequence[pa.ChunkedArray], rows: Rows, by_sums: bool) -> str | None:
    """The word that marks the last row as totals, if the rest of the row bears it out.

    With `by_sums`, a row that has figures must bear it out with them, and not just with gaps.
    """
    last, above = _cells(columns, rows[-1]), rows[:-1]
    first = next((at for at, cell in enumerate(last) if cell), None)
    if first is None or not _SUMMARY.fullmatch(words(last[first])):
        return None
    if _occurs(columns[first], above, last[first]):
        return None
    others = [at for at in range(len(last)) if at != first]
    if any(_occurs(columns[at], above, last[at]) for at in others if last[at][:1].isalpha()):
        return None  # it carries a class, so it is an item whose text happens to be "total"
    by_look = not (by_sums and any(last[at] for at in others))
    numbered = pc.all(_matches(columns[first].take(above), f"^ *{_NUMBER.pattern} *$")).as_py()
    if by_look and numbered:
        return last[first]
    for at in others:
        if by_look and not last[at] and not _occurs(columns[at], above, ""):
            return last[first]
        if last[at] == str(len(above)) and not _occurs(columns[at], above, last[at]):
            return last[first]
        if _sums_up(columns[at].take(above), last[at]):
            return last[first]
    return None


def _sums_up(cells: pa.ChunkedArray, summary: str, or_mean: bool = True) -> bool:
    summary = summary.rstrip("% ")
    if not _NUMBER.fullmatch(summary):
        return False
    try:
        plain = pc.replace_substring(pc.utf8_trim(cells, "% "), ",", ".")
        values = plain.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return False
    if not np.isfinite(values).all():
        return False
    stated = float(summary.replace(",", "."))
    decimals = len(re.split("[.,]", summary + ".")[1])
    slack = max(0.51 * 10.0**-decimals if decimals else 0, 1e-9 * abs(stated))
    with np.errstate(all="ignore"):
        is_mean = or_mean and decimals > 1 and abs(values.mean() - stated) <= slack
        return bool(is_mean or abs(values.sum() - stated) <= slack)
