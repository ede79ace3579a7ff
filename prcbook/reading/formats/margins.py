"""The margins of a table: a first row of units, last rows of totals, and empty columns."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from prcbook._utils.errors import quote
from prcbook.core.data.labels import clean
from prcbook.core.data.spelling import words

# One column's cells from a start row to a stop row, in pieces, as they may not fit in memory.
Cells = Callable[[int, int, int], Iterable[pa.ChunkedArray]]

FRACTION = re.compile(r"[+-]?[0-9]*[.,][0-9]*[1-9][0-9]*(?:[eE][+-]?[0-9]+)?%?")
NUMBER = re.compile(r"[+-]?[0-9]*[.,]?[0-9]+(?:[eE][+-]?[0-9]+)?")
BLANK = r"^[\s\x{a0}\x{3000}\x{feff}\x00\x1a]*$"
_MOST_SUMMARIES = 3
_FEWEST_SUMMED = 3
_UNIT = re.compile(r"|[-–—%]|\(.*\)|\[.*\]|units?", re.IGNORECASE)
_SUMMARY = re.compile(
    r"(?:grand_|sub_?)?(?:totals?|sum|summe|gesamt|totale|totaal|average|avg|mean|overall"
    r"|итого|всего|合計|合计|总计)(?:_rows|_items|_n)?(?:_[0-9]+)?(?:_rows|_items)?"
)


@dataclass(frozen=True)
class Margins:
    """The rows from `start` to `stop` hold the items, in the `columns` headed `header`."""

    start: int
    stop: int
    columns: list[int]
    header: list[str]
    notes: list[str]


@dataclass(frozen=True)
class _Rows:
    cells: Cells
    width: int
    start: int
    stop: int
    seen: dict[int, list[str]] = field(default_factory=dict)

    def __len__(self) -> int:
        return self.stop - self.start

    def but_first(self) -> "_Rows":
        return replace(self, start=self.start + 1)

    def but_last(self) -> "_Rows":
        return replace(self, stop=self.stop - 1)

    def row(self, row: int) -> list[str]:
        if row not in self.seen:
            pieces = (piece for at in range(self.width) for piece in self.cells(at, row, row + 1))
            self.seen[row] = [clean(piece[0].as_py()) for piece in pieces]
        return self.seen[row]

    def column(self, at: int) -> Iterable[pa.ChunkedArray]:
        return self.cells(at, self.start, self.stop)

    def has(self, at: int, text: str) -> bool:
        trimmed = map(pc.utf8_trim_whitespace, self.column(at))
        return any(pc.any(pc.equal(piece, text)).as_py() for piece in trimmed)

    def all_match(self, at: int, pattern: str) -> bool:
        matches = (pc.match_substring_regex(piece, pattern) for piece in self.column(at))
        return all(pc.all(each, min_count=0).as_py() for each in matches)

    def total(self, at: int) -> float:
        """A column's sum, or NaN unless every cell is a number."""
        plain = (pc.replace_substring(pc.utf8_trim(x, "% "), ",", ".") for x in self.column(at))
        try:
            return float(sum(pc.sum(piece.cast(pa.float64())).as_py() for piece in plain))
        except pa.ArrowInvalid:
            return np.nan


def find_margins(
    header: Sequence[str],
    cells: Cells,
    count: int,
    where: Callable[[int], str],
    verbatim: bool = False,
) -> Margins:
    """Find the items among `count` filled rows. With `verbatim`, a row that could be one is."""
    rows = filled = _Rows(cells, len(header), 0, count)
    verb = "Gave no decision to" if verbatim else "Skipped"
    header, notes = list(header), []
    if len(rows) > 1 and _holds_units(rows):
        notes.append(f"{verb} {where(0)}, which holds units rather than data.")
        for at, unit in enumerate(rows.row(0)):
            header[at] += " (%)" if unit.strip("()[] ") == "%" else ""
        rows = rows.but_first()
    for _ in range(_MOST_SUMMARIES):
        if len(rows) > 2 and (reason := _why_summary(rows, verbatim)):
            notes.append(f"{verb} {where(rows.stop - 1)}, a summary row {reason}.")
            rows = rows.but_last()
    shown = filled if verbatim else rows
    used = [at for at, name in enumerate(header) if clean(name) or not shown.all_match(at, BLANK)]
    return Margins(rows.start, rows.stop, used, [header[at] for at in used], notes)


def _holds_units(rows: _Rows) -> bool:
    """Only dashes and brackets, none of which comes up again: "-" can also be a class."""
    first, second = rows.row(rows.start), rows.row(rows.start + 1)
    if not all(map(_UNIT.fullmatch, first)):
        return False
    marked = [at for at, cell in enumerate(first) if cell]
    return any(NUMBER.fullmatch(second[at]) for at in marked) and not any(
        rows.but_first().has(at, first[at]) for at in marked
    )


def _why_summary(rows: _Rows, by_sums: bool) -> str | None:
    if word := _summary_word(rows, by_sums):
        return f"marked {quote(word)}"
    last, above = rows.row(rows.stop - 1), rows.but_last()
    filled = [at for at, cell in enumerate(last) if cell]
    if last[0] or len(above) < _FEWEST_SUMMED or above.has(0, ""):
        return None
    sums = all(_sums_up(above, at, last[at], or_mean=False) for at in filled)
    has_fraction = any(FRACTION.fullmatch(last[at]) for at in filled)
    return "of column sums" if sums and has_fraction else None


def _summary_word(rows: _Rows, by_sums: bool) -> str | None:
    """The word that marks the last row as totals, if the rest of the row bears it out.

    With `by_sums`, a row that has figures must bear it out with them, and not just with gaps.
    """
    last, above = rows.row(rows.stop - 1), rows.but_last()
    first = next((at for at, cell in enumerate(last) if cell), None)
    if first is None or not _SUMMARY.fullmatch(words(last[first])):
        return None
    if above.has(first, last[first]):
        return None
    others = [at for at in range(len(last)) if at != first]
    if any(above.has(at, last[at]) for at in others if last[at][:1].isalpha()):
        return None  # it carries a class, so it is an item whose text happens to be "total"
    by_look = not (by_sums and any(last[at] for at in others))
    if by_look and above.all_match(first, f"^ *{NUMBER.pattern} *$"):
        return last[first]
    for at in others:
        if by_look and not last[at] and not above.has(at, ""):
            return last[first]
        if last[at] == str(len(above)) and not above.has(at, last[at]):
            return last[first]
        if _sums_up(above, at, last[at]):
            return last[first]
    return None


def _sums_up(rows: _Rows, at: int, summary: str, or_mean: bool = True) -> bool:
    summary = summary.rstrip("% ")
    if not NUMBER.fullmatch(summary):
        return False
    total = rows.total(at)
    if not np.isfinite(total):
        return False
    stated = float(summary.replace(",", "."))
    decimals = len(re.split("[.,]", summary + ".")[1])
    slack = max(0.51 * 10.0**-decimals if decimals else 0, 1e-9 * abs(stated))
    is_mean = or_mean and decimals > 1 and abs(total / len(rows) - stated) <= slack
    return is_mean or abs(total - stated) <= slack
