"""A CSV file cut between its rows, so that each piece can be parsed as a whole file is."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from prcbook.reading.formats import delimited
from prcbook.reading.formats.grid import filled_rows, repeats_note

# A row that runs on for longer has a quote mark that is never closed, which the parser reports.
_LONGEST_ROW = 2**27


def whole_lines(texts: Iterable[str]) -> Iterator[str]:
    """The same text, in pieces that end where a line does.

    >>> list(whole_lines(["a\\nb\\r", "\\nc"]))
    ['a\\n', 'b\\r\\n', 'c']
    """
    rest = ""
    for text in texts:
        text = rest + text
        end = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1
        rest = text[end:]
        if end:
            yield text[:end]
    if rest:
        yield rest


class DelimitedPieces:
    """Iterates over the columns of each piece, with its rows' lines. `notes` is then complete."""

    def __init__(
        self, texts: Callable[[], Iterator[str]], sep: str | None, wanted: Collection[str]
    ) -> None:
        self._texts = texts
        opening = ""
        for text in whole_lines(texts()):
            opening += text
            if len(opening) > delimited.OPENING_CHARACTERS:
                break
        self._head = delimited.read_head(opening, sep, wanted)
        self.header, self.sep, self.notes = self._head.header, self._head.sep, [*self._head.notes]

    def __iter__(self) -> Iterator[tuple[list[pa.ChunkedArray], NDArray[np.int64]]]:
        head, line = self._head, self._head.next_line
        quoted = not delimited.quotes_are_text(head, self._body)
        short: list[int] = []
        repeats: list[int] = []
        for text in self._whole_rows(self._body()) if quoted else self._body():
            cells = delimited.read_cells(text.rstrip("\r\n"), head, line, quoted)
            rows, again = filled_rows(self.header, cells.columns, line == head.next_line)
            short += cells.short
            repeats += cells.lines[again].tolist()
            if len(rows):
                yield [column.take(rows) for column in cells.columns], cells.lines[rows]
            if len(self.notes) == len(head.notes):
                self.notes += cells.notes
            line += delimited.count_breaks(text)
        self.notes += delimited.short_note(short)
        if repeats:
            self.notes.append(repeats_note(len(repeats), f"line {repeats[0]}"))

    def _body(self) -> Iterator[str]:
        skip = self._head.size
        for text in whole_lines(self._texts()):
            if len(text) > skip:
                yield text[skip:]
            skip = max(skip - len(text), 0)

    def _whole_rows(self, texts: Iterable[str]) -> Iterator[str]:
        """A quoted cell may hold line breaks, and a piece must not end at one of those."""
        sep = re.escape(self.sep)
        cell = rf'(?: *+"(?:[^"]++|"")*+"|(?! *+"))[^{sep}\r\n]*+'
        rows = re.compile(rf'(?:[^"\r\n]*+[\r\n]|{cell}(?:{sep}{cell})*+[\r\n])*+')
        rest = ""
        for text in texts:
            text = rest + text
            match = rows.match(text) if '"' in text else None
            end = match.end() if match else len(text)
            rest = text[end:]
            if end:
                yield text[:end]
            if len(rest) > _LONGEST_ROW:
                break
        if rest:
            yield rest
