"""Writing Typst. Whatever a user wrote goes in as a string literal, never as markup."""

import re

from prcbook.reporting.pages.colors import Color

TURN_PAGE = "#page(flipped: true)["
_SPECIAL = re.compile('["\\\\\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]')
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": " ", "\u2028": "\\n", "\u2029": "\\n"}
_LONGEST_INTRODUCTION = 700


def literal(text: object) -> str:
    r"""A Typst string that stays on one line, without control characters.

    >>> print(literal('#panic("x") \\'))
    "#panic(\"x\") \\"
    """
    return '"' + _SPECIAL.sub(lambda char: _ESCAPES.get(char[0], ""), str(text)) + '"'


def paint(color: Color) -> str:
    return f'rgb("{color.hex}")'


def call(function: str, body: str, **arguments: str | None) -> str:
    """`#function(name: value)[body]`, leaving out the arguments that are None."""
    given = (f"{name}: {value}" for name, value in arguments.items() if value is not None)
    return f"#{function}({', '.join(given)})[{body}]"


def keep_headings_with_turned_pages(source: str) -> str:
    """Move the start of each landscape page above the heading that introduces its table.

    Every block is one line of the source, so this needs no parsing.
    """
    lines: list[str] = []
    for line in source.split("\n"):
        start = len(lines)
        if line.strip() == TURN_PAGE:
            budget = _LONGEST_INTRODUCTION
            for at in range(len(lines) - 1, -1, -1):
                earlier = lines[at].strip()
                if earlier.startswith("#section("):
                    start, budget = at, 0
                elif earlier and not earlier.startswith("#anchor("):
                    budget -= len(earlier)
                    if budget < 0 or not earlier.startswith(('#"', "#text(")):
                        break
        lines.insert(start, line)
    return "\n".join(lines)
