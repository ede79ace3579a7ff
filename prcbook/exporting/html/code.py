"""Source code and terminal output as preformatted HTML."""

import re

import pygments
from markupsafe import Markup
from nbconvert.filters.ansi import ansi2html
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

_PRE = Markup('<pre class="{}">{}</pre>')
# Escape sequences other than colours: cursor movement, window titles, hyperlinks.
_NOT_A_COLOR = re.compile(r"\x1b\[[0-9;?]*[A-Za-ln-z]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)")


def highlight(code: str, language: str) -> str:
    """A `<pre>` with the tokens marked, if Pygments knows the language."""
    code = code.strip("\n")
    try:
        lexer = get_lexer_by_name(language, ensurenl=False)
    except ClassNotFound:
        return _PRE.format("source", code)
    marked = pygments.highlight(code, lexer, HtmlFormatter(nowrap=True, classprefix="token-"))
    return _PRE.format("source", Markup(marked.rstrip("\n")))


def terminal(text: str, kind: str) -> str:
    r"""A `<pre>` of what a terminal would be left showing.

    >>> print(terminal("10%\r100%\n", "stdout"))
    <pre class="stdout">100%</pre>
    """
    lines = map(_overwritten, _NOT_A_COLOR.sub("", text).split("\n"))
    shown = "\n".join(lines).strip("\n")
    return _PRE.format(kind, Markup(ansi2html(shown)))  # type: ignore[no-untyped-call]


def _overwritten(line: str) -> str:
    shown = ""
    for part in line.split("\r"):
        if "\b" in part:
            kept: list[str] = []
            for char in part:
                kept[len(kept) - (char == "\b") :] = [] if char == "\b" else [char]
            part = "".join(kept)
        shown = part if "\x1b" in part + shown and part else part + shown[len(part) :]
    return shown
