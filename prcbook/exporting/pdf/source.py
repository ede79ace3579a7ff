"""Writing Typst. Whatever a user wrote goes in as a string literal, never as markup."""

import re

from prcbook.exporting.html.colors import Color

_SPECIAL = re.compile('["\\\\\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]')
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": " ", "\u2028": "\\n", "\u2029": "\\n"}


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
