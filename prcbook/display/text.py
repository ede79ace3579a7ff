"""A view as plain text for a terminal."""

import re
import textwrap
import unicodedata
from collections.abc import Sequence

from prcbook.display import blocks
from prcbook.display.blocks import Block, Cell, Table, placed

WIDTH = 100
_WIDEST_CELL = 46
_GAP = "  "
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def to_text(view: Sequence[Block]) -> str:
    """Paragraphs and aligned tables. Pictures are left out."""
    return "\n\n".join(filter(None, map(_block, view)))


def printable(text: str) -> str:
    """Text with its control characters spelled out, so that none can steer a terminal."""
    return _CONTROLS.sub(lambda found: repr(found[0])[1:-1], text)


def _block(block: Block) -> str:
    match block:
        case blocks.Lead() | blocks.Text():
            return _wrap(block.text)
        case blocks.Heading():
            return _wrap(block.text) + ":"
        case blocks.Note():
            return _wrap(f"{block.title or 'Note:'} {block.text}")
        case blocks.Bullets():
            return "\n".join(_wrap(item, "- ") for item in block.items)
        case blocks.Code():
            return "\n".join(f"    {printable(line)}" for line in block.text.split("\n"))
        case blocks.Cards():
            rows = [[card.title, card.value, ", ".join(card.details)] for card in block.cards]
            return _table(Table([], rows, align="lrl"))
        case Table():
            return _table(block)
        case blocks.Row():
            return to_text(block.blocks)
    return ""


def _wrap(text: str, bullet: str = "") -> str:
    return textwrap.fill(
        printable(text),
        WIDTH,
        initial_indent=bullet,
        subsequent_indent=" " * len(bullet),
        break_long_words=False,
        break_on_hyphens=False,
    )


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    wide = sum(unicodedata.east_asian_width(char) in "WF" for char in text)
    return len(text) + wide - sum(unicodedata.combining(char) > 0 for char in text)


def _lines(cell: Cell) -> list[str]:
    parts = [printable(cell.text), *([printable(cell.detail)] if cell.detail else [])]
    if len(parts) > 1 and len(parts[1]) <= 12:
        parts = [f"{parts[0]} ({parts[1]})"]
    return [line for part in parts for line in textwrap.wrap(part, _WIDEST_CELL)] or [""]


def _table(table: Table) -> str:
    heads = [row for row in (table.above, table.head) if row]
    rows = [
        [(column, cell, _lines(cell)) for column, cell in placed(row)]
        for row in (*heads, *table.body, *table.foot)
    ]
    widths: dict[int, int] = {}
    for column, cell, lines in (entry for row in rows for entry in row):
        own = max(map(_width, lines)) if cell.columns == 1 else 0
        widths[column] = max(widths.get(column, 0), own)
    printed = []
    for row in rows:
        lines = [""] * max((len(entry[2]) for entry in row), default=0)
        for column, cell, parts in row:
            spanned = range(column, column + cell.columns)
            room = sum(widths.get(k, 0) + len(_GAP) for k in spanned) - len(_GAP)
            on_left = table.aligned(cell, column) == "left" or cell.columns > 1
            for number in range(len(lines)):
                text = parts[number] if number < len(parts) else ""
                padding = " " * (room - _width(text))
                lines[number] += (text + padding if on_left else padding + text) + _GAP
        printed.append("\n".join(line.rstrip() for line in lines))
    rule = "-" * (sum(widths.values()) + len(_GAP) * (len(widths) - 1))
    if table.foot:
        printed.insert(-len(table.foot), rule)
    if heads:
        printed.insert(len(heads), rule)
    return "\n".join([*([_wrap(table.caption)] if table.caption else []), *printed])
