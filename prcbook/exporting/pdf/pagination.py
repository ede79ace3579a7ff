"""Keeping a heading and its introduction on the same page as what they introduce.

Every block is one line of the Typst source, so this needs no parsing.
"""

import re

TURN_PAGE = "#page(flipped: true)["
_HEADINGS = ("#section(", "#minor-heading(", "#lead-in(")
_PARAGRAPHS = ('#"', "#text(")
_EXHIBITS = (
    "#data-table(",
    "#table-",
    "#picture(",
    "#side-by-side",
    "#cards(",
    "#equation(",
    "#unbroken(",
    "#listing(",
)
_WORDS = re.compile(r'#"((?:[^"\\]|\\.)*)"')
_LONGEST_INTRODUCTION = 450


def keep_together(source: str) -> str:
    lines: list[str] = []
    for line in source.split("\n"):
        block, at = line.strip(), len(lines)
        if block == TURN_PAGE:
            at = _start_of_introduction(lines)
        elif block.startswith(_EXHIBITS):
            for earlier in range(_start_of_introduction(lines), at):
                if lines[earlier].startswith(_PARAGRAPHS):
                    lines[earlier] = f"#introduction[{lines[earlier]}]"
        lines.insert(at, line)
    return "\n".join(lines)


def _start_of_introduction(lines: list[str]) -> int:
    """Where the headings, and the few sentences under them, that end `lines` begin."""
    start, budget = len(lines), _LONGEST_INTRODUCTION
    for at in range(len(lines) - 1, -1, -1):
        block = lines[at].strip()
        if block.startswith(_HEADINGS):
            start = at
            if block.startswith("#section("):
                budget = 0
        elif block.startswith(_PARAGRAPHS):
            words = "".join(_WORDS.findall(block))
            budget -= len(words) + 1
            if budget < 0:
                break
            if words.endswith(":") and start == len(lines):
                start = at
        elif block and not block.startswith("#anchor("):
            break
    return start
