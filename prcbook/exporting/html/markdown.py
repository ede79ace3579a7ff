"""Markdown with TeX maths, as JupyterLab reads it."""

import re
import unicodedata

import mistune
from bs4 import Tag
from bs4.element import NavigableString

from prcbook.exporting.html.code import highlight
from prcbook.exporting.html.gfm import github_flavour
from prcbook.exporting.html.maths import formula
from prcbook.exporting.html.offline import left_out
from prcbook.exporting.html.problems import warn
from prcbook.exporting.html.soup import classes, element, elements, parse
from prcbook.exporting.html.tex import Macros

# Maths is lifted out first, since Markdown would take its _, * and | for its own.
_MATHS = re.compile(
    r"""
      (?P<fence>^[ \t>]*(?P<bar>`{3,}(?=[^`\n]*$)|~{3,}).*?(?:^[ \t>]*(?P=bar)|\Z))
    | (?P<ticks>`+)(?:[^\n]|\n(?!\s*\n))+?(?<!`)(?P=ticks)(?!`)
    | \$\$(?P<display>(?:\\.|[^\\`])+?)\$\$
    | \\\\\[(?P<bracketed>[^`]+?)\\\\\]
    | \\\\\((?P<parenthesised>[^`]+?)\\\\\)
    | (?P<environment>\\begin\{(?P<name>[a-zA-Z]+\*?)\}.*?\\end\{(?P=name)\})
    | (?P<dollar>\\\\\$)
    | \\.
    # "$5 to $6" is two prices, but "$\pm$2" and "$2\times$3" hold formulas.
    | \$(?P<formula_like>(?=\\|[^\s\d$][^$]*(?<!\s)\$|[^$\s]*\\[a-zA-Z]))?
      (?P<inline>(?:\\.|[^\\$`\n]|\n(?![ \t]*(?:\n|[-*+|]\ )))+?)\$(?(formula_like)|(?!\d))
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_KINDS = {
    "display": True, "bracketed": True, "environment": True, "inline": False,
    "parenthesised": False,
}  # fmt: skip
_VERBATIM = ("code", "pre", "script", "style", "textarea")
# Outputs hold data, so "($) or ($)", "$5-$6" and "$$$" must stay text.
_MATHS_IN_HTML = re.compile(
    r"""
      (?<!\$)\$\$(?P<display>[^$]*[\\^_=][^$]*)\$\$
    | \\\[(?P<bracketed>.+?)\\\]
    | \\\((?P<parenthesised>.+?)\\\)
    | (?P<environment>\\begin\{(?P<name>[a-zA-Z]+\*?)\}.*?\\end\{(?P=name)\})
    | (?<![\\$])\$(?![\s)\],/])(?!\d[^$\\]*\$\d)(?P<inline>[^$]+)(?<![\s\\])\$(?!\$)
    """,
    re.VERBOSE | re.DOTALL,
)
_NOT_TYPESET = {"tex2jax_ignore", "mathjax_ignore", "prcbook"}


class _Renderer(mistune.HTMLRenderer):
    def block_code(self, code: str, info: str | None = None) -> str:
        language = (info or "").strip().partition(" ")[0]
        if language == "mermaid":
            warn("A Mermaid diagram could not be drawn and is shown as its source.")
            return f"<p>{left_out('Diagram, shown as its source')}</p>{highlight(code, '')}"
        return highlight(code, language)


def markdown_to_html(source: str, macros: Macros) -> Tag:
    """The rendered fragment, not yet made safe.

    >>> str(markdown_to_html("From *$5* to $6", {})).strip()
    '<p>From <em>$5</em> to $6</p>'
    """
    marker = "prcbookmath"
    while marker in source:
        marker += "q"
    lifted: list[re.Match[str]] = []

    def lift(match: re.Match[str]) -> str:
        if not any(match[kind] for kind in (*_KINDS, "dollar")):
            return match[0]
        lifted.append(match)
        return f"{marker}{len(lifted) - 1}x"

    # Links and raw HTML are vetted on the tree, where one rule covers both.
    renderer = _Renderer(escape=False, allow_harmful_protocols=True)
    plugins = ["strikethrough", "url", "task_lists"]
    convert = mistune.create_markdown(renderer=renderer, plugins=plugins)
    github_flavour(convert)
    fragment = parse(str(convert(_MATHS.sub(lift, source))))
    if lifted:
        _put_back(fragment, re.compile(marker + r"(\d+)x"), lifted, macros)
    if not source.isascii():
        for block in fragment.find_all(("p", "ul", "ol", "h1", "h2", "h3", "h4", "h5", "h6")):
            if _reads_right_to_left(block.get_text()):
                block["dir"] = "rtl"
    return fragment


def latex_to_html(source: str, macros: Macros) -> Tag:
    """A `text/latex` output: formulas, with any text between them left as it is."""
    source = re.sub(r"(?<!\\)\\[\[\]]", "$$", re.sub(r"(?<!\\)\\[()]", "$", source.strip()))
    if "$" not in source and "\\" in source:
        source = f"$${source}$$"
    fragment = parse("<p></p>")
    paragraph, done = elements(fragment)[0], 0
    for match in _MATHS.finditer(source):
        if any(match[kind] for kind in _KINDS):
            paragraph.extend([source[done : match.start()], _formula(match, macros)])
            done = match.end()
    paragraph.append(source[done:])
    return fragment


def typeset_html(fragment: Tag, macros: Macros) -> Tag:
    """Draw the formulas in an HTML output, such as those in a DataFrame's headings."""
    for node in list(fragment.descendants):
        if type(node) is not NavigableString or not _MATHS_IN_HTML.search(node):
            continue
        if node.find_parent((*_VERBATIM, "svg", "option")) or any(
            _NOT_TYPESET.intersection(classes(parent)) for parent in node.parents
        ):
            continue
        parts: list[str | Tag] = []
        done = 0
        for match in _MATHS_IN_HTML.finditer(node):
            parts += [node[done : match.start()], _formula(match, macros)]
            done = match.end()
        node.replace_with(*parts, node[done:])
    return fragment


def _put_back(
    fragment: Tag, marker: re.Pattern[str], lifted: list[re.Match[str]], macros: Macros
) -> None:
    def as_written(text: str) -> str:
        return marker.sub(lambda found: lifted[int(found[1])][0], text)

    for node in list(fragment.descendants):
        if isinstance(node, Tag):
            for name, value in node.attrs.items():
                node[name] = as_written(str(value))
        elif type(node) is NavigableString and marker.search(node):
            if node.find_parent(_VERBATIM):
                node.replace_with(as_written(node))
            else:
                parts = enumerate(marker.split(node))
                node.replace_with(
                    *(_formula(lifted[int(s)], macros) if i % 2 else s for i, s in parts)
                )


def _formula(match: re.Match[str], macros: Macros) -> Tag:
    kind = next((kind for kind in _KINDS if match[kind]), None)
    if kind is None:
        return element("span", "$")
    tex = match[kind]
    line = match.string[match.string.rfind("\n", 0, match.start()) + 1 : match.start()]
    if line.lstrip().startswith(">"):
        tex = re.sub(r"\n[ \t]*(?:> ?)+", "\n", tex)
    return formula(tex, macros, display=_KINDS[kind])


def _reads_right_to_left(text: str) -> bool:
    directions = [unicodedata.bidirectional(char) for char in text]
    return directions.count("R") + directions.count("AL") > 2 * directions.count("L")
