"""A view as GitHub-flavoured Markdown, for a pull request. Pictures are left out."""

import re
from collections.abc import Sequence

from prcbook.display import blocks
from prcbook.display.blocks import Block, Cell, Table, placed
from prcbook.display.text import printable

_MARKUP = re.compile(r"[\\`*_\[\]<>|$~&#!{}]|^[-+=]|(?<=^\d)[.)]")
# GitHub links mentions, addresses and emoji names even when they are escaped.
_LINKED = re.compile(r"@(?=\w)|:(?=[\w/+])|(?<=www)\.")


def to_markdown(view: Sequence[Block]) -> str:
    return "\n\n".join(filter(None, map(_block, view)))


def literal(text: str) -> str:
    """Text that Markdown shows as it is."""
    lines = (_MARKUP.sub(r"\\\g<0>", printable(line)) for line in text.split("\n"))
    return "<br>".join(_LINKED.sub(r"\g<0><span></span>", line) for line in lines)


def _block(block: Block) -> str:
    match block:
        case blocks.Lead():
            return f"**{literal(block.text)}**"
        case blocks.Heading():
            return f"### {literal(block.text)}"
        case blocks.Text():
            return literal(block.text)
        case blocks.Note():
            return f"> {literal(f'{block.title} {block.text}'.strip())}"
        case blocks.Bullets():
            return "\n".join(f"- {literal(item)}" for item in block.items)
        case blocks.Cards():
            values = [Cell(card.value, ", ".join(card.details)) for card in block.cards]
            titles = [card.title for card in block.cards]
            return _table(Table(titles, [values], align="c" * len(titles)))
        case Table():
            return _table(block)
        case blocks.Row():
            return to_markdown(block.blocks)
    return ""


def _table(table: Table) -> str:
    marks = {"left": ":--", "center": ":-:", "right": "--:"}
    rule = [marks[table.aligned(cell, column)] for column, cell in placed(table.head)]
    rows = [
        [
            literal(cell.text) + (f"<br><sub>{literal(cell.detail)}</sub>" if cell.detail else "")
            for _, cell in placed(row)
        ]
        for row in (table.head, *table.body, *table.foot)
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in (rows[0], rule, *rows[1:]))
