"""CSV and its relatives. Arrow parses regular files; the csv module takes the untidy ones.

Arrow can only skip or refuse a row of another length, and cannot skip spaces before a quote.
"""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv
from numpy.typing import NDArray

from prcbook._utils.errors import InputError
from prcbook._utils.formatting import counted
from prcbook.core.data.names import is_id, kind_of
from prcbook.reading.formats.grid import (
    check_header,
    find_body,
    find_header,
    numbered,
    title_note,
    without_header,
)
from prcbook.reading.formats.margins import FRACTION, NUMBER
from prcbook.reading.limits import MAX_BYTES, MAX_HEADER_LINE, check_shape
from prcbook.reading.table import Table, make_table

_SEPARATORS = (",", ";", "\t", "|")
_SEP_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_SAMPLE_LINES = 2 * MAX_HEADER_LINE
_SAMPLE_CHARACTERS = 2**20
# Enough of a file for `read_head` to find what it finds in the whole.
OPENING_CHARACTERS = 5 * _SAMPLE_CHARACTERS
_BATCH_CELLS = 200_000


@dataclass
class _Cells:
    """Rows below the header, as columns of text. The `short` lines lacked some cells."""

    columns: list[pa.ChunkedArray]
    lines: NDArray[np.int64]
    short: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Head:
    """The first `size` characters of a file, which end with its header."""

    size: int
    sep: str
    header: list[str]
    next_line: int
    has_quotes: bool
    notes: list[str]


@dataclass(frozen=True)
class _Start:
    """Where the table starts when cells are split at `sep`."""

    sep: str
    above: list[list[str]]
    header: list[str]
    line: int
    last_line: int
    strength: tuple[int, int, bool, int]


def read_delimited(
    text: str, sep: str | None, wanted: Collection[str], verbatim: bool = False
) -> Table:
    """The table in a text, with every cell as it was written."""
    head = read_head(text, sep, wanted)
    header, is_list = head.header, len(head.header) == 1 and not verbatim
    # A lone column is joined to another file by line, so its blank lines keep their place.
    body = text[head.size :] if is_list else text[head.size :].rstrip("\r\n")
    check_shape(count_breaks(body) + 1, len(header))
    cells = read_cells(body, head, head.next_line, not quotes_are_text(head, lambda: [body]))
    found = find_body(header, cells.columns, lambda row: f"line {cells.lines[row]}", verbatim)
    if is_list and len(found.rows):
        found = replace(without_header(cells.columns), header=header)
    table = pa.table({str(at): cells.columns[at] for at in found.columns})
    aside = None
    if found.aside:
        aside = table.take(found.aside).to_pandas().set_axis(cells.lines[found.aside])
        aside.columns = [header[at] for at in found.columns]
    if found.columns and len(found.rows) < len(cells.lines):
        table = table.take(found.rows)
    items = make_table(
        table.to_pandas(),
        found.header,
        spelled=True,
        lines=cells.lines[found.rows],
        unit="line",
        sep=head.sep,
        notes=[*head.notes, *cells.notes, *short_note(cells.short), *found.notes],
    )
    return replace(items, aside=aside, headed=True)


def read_headerless(text: str, sep: str | None, decimal: str | None, named: bool) -> Table:
    """A table whose first line is an item. Unless a separator is regular, each line is one cell.

    Labels hold spaces too, so those part cells only if columns were `named` or end in a number.
    """
    check_shape(count_breaks(text) + 1, 1)
    sample = [line for line in islice(_lines(text), _SAMPLE_LINES) if line.strip()]
    if not sample:
        raise InputError("The file is empty. Check the step that wrote it.")
    spaced = named or all(NUMBER.fullmatch(line.split()[-1]) for line in sample)
    for mark in [sep] if sep else ["\t", ";", *[","] * (decimal != ","), "|", *[" "] * spaced]:
        with _long_cells_allowed():
            rows = csv.reader(sample, delimiter=mark, skipinitialspace=True)
            widths = [len(row) - (mark == " " and not row[-1]) for row in rows]
        if sep or sum(width > 1 for width in widths) >= 0.8 * len(widths):
            head = Head(0, mark, numbered(max(widths)), 1, False, [])
            break
    else:
        # The ASCII unit separator is in no text, so no line is split.
        head = Head(0, "\x1f", numbered(1), 1, False, [])
    check_shape(count_breaks(text) + 1, len(head.header))
    text = text.rstrip("\r\n") if len(head.header) > 1 else text
    is_plain = head.sep == "\x1f" and any(x.count('"') % 2 for x in _lines(text) if x[0] == '"')
    cells = read_cells(text, head, 1, not (is_plain or quotes_are_text(head, lambda: [text])))
    found = without_header(cells.columns)
    frame = pa.table(cells.columns, found.header).take(found.rows).to_pandas()
    notes = [*cells.notes, *short_note(cells.short)]
    lines = cells.lines[found.rows]
    return make_table(frame, spelled=True, lines=lines, unit="line", sep=head.sep, notes=notes)


def read_head(text: str, sep: str | None, wanted: Collection[str]) -> Head:
    """Find the separator and the header."""
    skipped = 0
    if declared := _SEP_LINE.match(text):
        sep, skipped = sep or declared[1], declared.end()
        text = text[skipped:]
    with _long_cells_allowed():
        start = _find_start(text, sep, wanted)
        check_header(start.header, f"line {start.line}")
        offset = sum(len(line[0]) for line in islice(_LINE.finditer(text), start.last_line))
        unnamed = [""] * _has_row_names(text[:offset], text[offset:], start)
    return Head(
        size=skipped + offset,
        sep=start.sep,
        header=[*unnamed, *start.header],
        next_line=start.last_line + 1,
        has_quotes='"' in text[:offset],
        notes=title_note(start.above, f"line {start.line}"),
    )


@contextmanager
def _long_cells_allowed() -> Iterator[None]:
    before = csv.field_size_limit(MAX_BYTES - 1)
    try:
        yield
    finally:
        csv.field_size_limit(before)


def _lines(text: str) -> Iterator[str]:
    return (line[0] for line in _LINE.finditer(text))


def count_breaks(text: str) -> int:
    return text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)


def _find_start(text: str, sep: str | None, wanted: Collection[str]) -> _Start:
    sample: list[str] = []
    size = 0
    for line in islice(_lines(text), _SAMPLE_LINES):
        if size > _SAMPLE_CHARACTERS:
            break
        sample.append(line[: 4 * _SAMPLE_CHARACTERS])
        size += len(line)
    tried = (_try_separator(sample, each, wanted) for each in ([sep] if sep else _SEPARATORS))
    starts = [start for start in tried if start]
    if not starts:
        raise InputError("The file is empty. Check the step that wrote it.")
    best = max(starts, key=lambda start: start.strength)
    if sep is None and len(best.header) == 1:
        spaced = _try_separator(sample, " ", wanted)
        if spaced and spaced.strength[2] and spaced.strength > best.strength:
            best = spaced
    check_shape(1, len(best.header))
    return best


def _try_separator(sample: list[str], sep: str, wanted: Collection[str]) -> _Start | None:
    reader = csv.reader(sample, delimiter=sep, skipinitialspace=True)
    rows: list[list[str]] = []
    ends = [0]
    for row in reader:
        if not rows:
            check_shape(1, len(row))
        rows.append(row)
        ends.append(reader.line_num)
    found = find_header(rows, wanted)
    if found is None:
        return None
    header = rows[found.row]
    below = [len(row) for row in rows[found.row + 1 :] if any(row)]
    regular = sum(width == len(header) for width in below) >= 0.8 * len(below)
    regular |= len(header) > 1 and set(below) == {len(header) + 1} and sep == " "  # R's row names
    strength = (*found.strength[:2], regular, len(header))
    return _Start(
        sep, rows[: found.row], header, ends[found.row] + 1, ends[found.row + 1], strength
    )


def _has_row_names(head: str, body: str, start: _Start) -> bool:
    """R's write.table puts a name before each row, and gives that column no heading."""
    rows = list(islice(csv.reader(_lines(body), delimiter=start.sep), _SAMPLE_LINES))
    rows = [row for row in rows if "".join(row).strip()]
    last = max(at for at, name in enumerate(start.header) if name.strip())
    if not all(len(row) == len(start.header) + 1 for row in rows):
        return False
    if not any(row[last + 1] for row in rows):
        return False
    firsts = {row[0] for row in rows}
    if len(firsts) < len(rows):
        return False
    if head.startswith('"') and body.startswith('"'):
        return True
    # Without quotes, the extra cell may as well be a decimal comma's, or an unnamed last column.
    if start.sep == "," and not any("." in x and NUMBER.fullmatch(x) for row in rows for x in row):
        return False
    if len(rows) < 3 or is_id(start.header[0]) or any(map(FRACTION.fullmatch, firsts)):
        return False
    # The headings must fit the cells better once they are moved along.
    has_repeats = len({row[1] for row in rows}) < len(rows)
    ends_in_scores = kind_of(start.header[last]) == "score" and not any(
        FRACTION.fullmatch(row[last]) for row in rows
    )
    kind = kind_of(start.header[0])
    return ends_in_scores or kind == "score" or (kind is not None and has_repeats)


def read_cells(body: str, head: Head, first_line: int, quoted: bool) -> _Cells:
    """Some whole rows. Unless cells may be `quoted`, a quote mark is only a character."""
    sep, width = head.sep, len(head.header)
    with _long_cells_allowed():
        if not quoted:
            return _read_untidy(body, sep, width, first_line, csv.QUOTE_NONE)
        cells = _read_regular(body, sep, width, first_line) or _read_untidy(
            body, sep, width, first_line, csv.QUOTE_MINIMAL
        )
    spans = np.flatnonzero(np.diff(cells.lines, append=first_line + count_breaks(body) + 1) > 1)
    if len(spans) and width > 1 and _each_line_is_a_row(body, sep, width):
        cells.notes.append(
            f"A quoted cell at line {cells.lines[spans[0]]} runs over lines that look like rows. "
            "It was read as one cell; check for a stray quote mark."
        )
    return cells


def _each_line_is_a_row(body: str, sep: str, width: int) -> bool:
    return all(line.count(sep) == width - 1 for line in _lines(body) if line.strip())


def quotes_are_text(head: Head, pieces: Callable[[], Iterable[str]]) -> bool:
    """Many TSV writers never quote, so a quote mark in their cells is only a character."""
    width = len(head.header)
    if head.sep != "\t" or head.has_quotes or width == 1:
        return False
    opened = r'(?:^|(?<=[\t\r\n]))"[^\t\r\n]*'
    cells = (cell[0] for text in pieces() if '"' in text for cell in re.finditer(opened, text))
    has_stray = any(not re.fullmatch(r'"(?:[^"]|"")*" *', cell) for cell in cells)
    return has_stray and all(_each_line_is_a_row(text, "\t", width) for text in pieces())


def _read_regular(body: str, sep: str, width: int, first_line: int) -> _Cells | None:
    """None unless every quote is in order and every row is full: Arrow forgives too much."""
    if not body or sep == " " or not sep.isascii() or body.startswith("\ufeff") or "\0" in body:
        return None
    raw = body.encode()
    if '"' in body:
        mark = f"\\x{ord(sep):02x}"
        cell = rf'(?:"(?:[^"]|"")*"| *(?:[^" {mark}\r\n][^{mark}\r\n]*)?)'
        pattern = rf"\A(?:{cell}[{mark}\r\n])*{cell}\z"
        if not pc.match_substring_regex(pa.scalar(raw, pa.large_binary()), pattern).as_py():
            return None
    names = [str(at) for at in range(width)]
    try:
        table = arrow_csv.read_csv(
            io.BytesIO(raw),
            arrow_csv.ReadOptions(column_names=names, block_size=2**22),
            arrow_csv.ParseOptions(
                delimiter=sep, newlines_in_values='"' in body, ignore_empty_lines=False
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        return None
    lines = np.arange(first_line, first_line + table.num_rows, dtype=np.int64)
    if count_breaks(body) + (body[-1] not in "\r\n") > table.num_rows:
        for cells in table.columns:
            lines[1:] += np.cumsum(pc.count_substring_regex(cells, r"\r\n?|\n").to_numpy())[:-1]
    return _Cells(table.columns, lines)


def _read_untidy(body: str, sep: str, width: int, first_line: int, quoting: int) -> _Cells:
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    lines: list[int] = []
    short: list[int] = []
    rows = _rows(body, sep, first_line, quoting)
    while batch := list(islice(rows, max(1, _BATCH_CELLS // width))):
        for line, row in batch:
            lines.append(line)
            if len(row) < width:
                short += [line] if "".join(row).strip("\x1a\0 \t") else []
                row += [""] * (width - len(row))
            elif "".join(row[width:]).strip():
                raise InputError(
                    f"Line {line} has {len(row)} cells but the header has {width}. Put quotes "
                    f"around cells that hold {sep!r} (decimal commas too), or give the `sep=`."
                )
        for column, cells in zip(
            chunks, zip(*(row for _, row in batch), strict=False), strict=False
        ):
            column.append(pa.array(cells, pa.large_string()))
    columns = [pa.chunked_array(column, pa.large_string()) for column in chunks]
    return _Cells(columns, np.array(lines, dtype=np.int64), short)


def short_note(short: Sequence[int]) -> list[str]:
    return [
        f"{counted(len(short), 'line')} had fewer cells than the header, the first being line "
        f"{line}. The cells absent at the end were read as empty."
        for line in short[:1]
    ]


def _rows(body: str, sep: str, first_line: int, quoting: int) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line. A quote left open would swallow rows, so that is an error."""
    taken: list[str] = []

    def source() -> Iterator[str]:
        for text in _lines(body):
            taken.append(text)
            yield text

    padded = sep == " " or ' "' in body
    reader = csv.reader(
        source(),
        delimiter=sep,
        quoting=quoting,  # type: ignore[arg-type]
        skipinitialspace=padded,
        strict=True,
    )
    line = first_line
    while True:
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if len(taken) > 1 or taken[0].count('"') % 2:
                raise InputError(
                    f"A quote mark on line {line} is not closed where its cell ends. Close it, "
                    'and double any quote mark ("") inside a quoted cell.'
                ) from error
            row = next(csv.reader(taken, delimiter=sep, skipinitialspace=True))
        yield line, row
        line += len(taken)
        taken.clear()
