"""Rewrite the TeX that MathJax accepts into the subset that latex2mathml converts correctly.

What that subset cannot say travels as a private-use character, which `mathml` then acts on.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

OPERATOR, OPERATOR_WITH_LIMITS, ROW_RULE, COLUMNS, NEGATION = map(chr, range(0xF0100, 0xF0105))
# Characters of \text{} that the converter would take for TeX or XML.
_PROTECTED = {ord(char): 0xF0000 + ord(char) for char in "<>&%#_${}|"}
UNPROTECTED = {hidden: char for char, hidden in _PROTECTED.items()}

_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|\S", re.DOTALL)
_DEFINITION = re.compile(
    r"\\(?P<kind>(?:re)?newcommand|providecommand|DeclareMathOperator|def)(?P<star>\*?)\s*"
    r"(?P<brace>\{)?\s*(?P<name>\\[a-zA-Z]+)\s*(?(brace)\})\s*"
    r"(?:\[(?P<count>\d)\]\s*(?:\[(?P<default>[^\]]*)\])?|(?P<parameters>(?:#\d)+))?"
)
_OPTION = re.compile(r"\s*\[([^\]]*)\]")
_LIMITS = re.compile(r"\s*\\(no)?limits(?![a-zA-Z])")
_MOST_EXPANSIONS = 1000
_ENVIRONMENTS = {
    **dict.fromkeys(("equation", "displaymath", "math"), ""),
    **dict.fromkeys(("align", "aligned", "alignat", "alignedat", "flalign"), "align*"),
    **dict.fromkeys(("eqnarray", "split"), "align*"),
    **dict.fromkeys(("gather", "gathered", "multline"), "matrix"),
    **{f"{kind}matrix": f"{kind}matrix" for kind in ("", "p", "b", "B", "v", "V", "small")},
    "array": "array",
    "cases": "cases",
}


class Macro(NamedTuple):
    body: str
    parameters: int
    default: str | None


# Definitions by name. As in Jupyter, one holds for the rest of the notebook.
Macros = dict[str, Macro]


class TexError(ValueError):
    """A formula is malformed, or would not be drawn as MathJax draws it."""


def take_definitions(tex: str, macros: Macros) -> str:
    """Move the formula's definitions to `macros`, and return the rest without comments."""
    tex = re.sub(r"(\\.|\\text[a-z]*\{[^{}]*\})|%.*", lambda found: found[1] or "", tex)
    while found := _DEFINITION.search(tex):
        body, rest = _argument(tex[found.end() :])
        if found["kind"] == "DeclareMathOperator":
            body = rf"\operatorname{found['star']}{{{body}}}"
        count = int(found["count"] or (found["parameters"] or "").count("#"))
        macros[found["name"]] = Macro(body, count, found["default"])
        tex = tex[: found.start()] + rest
    return tex.strip()


def expand(tex: str, macros: Macros) -> str:
    r"""Replace each macro by its body.

    >>> expand(r"\half x", {r"\half": Macro(r"\frac{#1}{2}", 1, None)}).strip()
    '\\frac{x}{2}'
    """
    for _ in range(_MOST_EXPANSIONS):
        found = next((token for token in _TOKEN.finditer(tex) if token[0] in macros), None)
        if found is None:
            return tex
        macro, rest, given = macros[found[0]], tex[found.end() :], []
        if macro.default is not None:
            option = _OPTION.match(rest)
            given.append(option[1] if option else macro.default)
            rest = rest[option.end() :] if option else rest
        while len(given) < macro.parameters:
            argument, rest = _argument(rest)
            given.append(argument)
        values = {f"#{number}": value for number, value in enumerate(given, 1)}
        body = "".join(values.get(part, part) for part in re.split(r"(#\d)", macro.body))
        tex = f"{tex[: found.start()]}{body} {rest}"
        if len(tex) > 100 * _MOST_EXPANSIONS:
            break
    raise TexError("A macro refers to itself.")


def normalise(tex: str) -> str:
    r"""The same formula in the converter's subset.

    >>> normalise(r"a \\[2pt] b \label{second}")
    'a \\\\ b'
    """
    done = []
    while found := _TOKEN.search(tex):
        token, rest = found[0], tex[found.end() :]
        done.append(tex[: found.start()])
        if token == "}":
            raise TexError("A brace closes nothing.")
        if token == "{":
            group, rest = _argument(token + rest)
            token = f"{{{normalise(group)}}}"
        elif token in _REWRITES:
            token, rest = _REWRITES[token](token, rest)
        done.append(_REPLACEMENTS.get(token, token))
        tex = rest
    return " ".join("".join(done).split())


def _argument(tex: str) -> tuple[str, str]:
    """The next group or token, and what follows it."""
    depth = start = 0
    for token in _TOKEN.finditer(tex):
        if depth == 0 and token[0] != "{":
            return token[0], tex[token.end() :]
        start = start or token.end()
        depth += (token[0] == "{") - (token[0] == "}")
        if depth == 0:
            return tex[start : token.start()], tex[token.end() :]
    raise TexError("An argument is missing or not closed.")


def _marker(text: str) -> str:
    return rf"\text{{{text.translate(_PROTECTED)}}}"


def _text(command: str, rest: str) -> tuple[str, str]:
    content, rest = _argument(rest)
    parts = []
    for index, part in enumerate(re.split(r"(?<!\\)\$", content)):
        if index % 2:
            parts.append(f"{{{normalise(part)}}}")
        elif part:
            words = re.sub(r"\\([%#_$&{} ])|[{}]", lambda found: found[1] or "", part)
            parts.append(f"{command}{{{words.replace('~', ' ').translate(_PROTECTED)}}}")
    return f"{{{''.join(parts)}}}", rest


def _operator(command: str, rest: str) -> tuple[str, str]:
    has_limits = command == r"\mathop" or rest.lstrip().startswith("*")
    name, rest = _argument(rest.lstrip().removeprefix("*"))
    if found := _LIMITS.match(rest):
        has_limits, rest = not found[1], rest[found.end() :]
    name = normalise(name)
    if command == r"\operatorname":
        name = rf"\mathrm{{{name}}}".replace("-", r"\text{-}")
    return f"{{{_marker(OPERATOR_WITH_LIMITS if has_limits else OPERATOR)}{name}}}", rest


def _environment(command: str, rest: str) -> tuple[str, str]:
    written, rest = _argument(rest)
    written = written.removesuffix("*")
    if written not in _ENVIRONMENTS:
        raise TexError(f"The environment {written} is unknown.")
    name = _ENVIRONMENTS[written]
    tex = f"{command}{{{name}}}" if name else ""
    if command == r"\begin" and written in ("array", "alignat", "alignedat"):
        columns, rest = _argument(rest)
        if written == "array":
            columns = columns.replace(" ", "")
            if not re.fullmatch(r"[lcr|]+", columns):
                raise TexError("Only l, c, r and | describe columns.")
            tex += f"{{{columns.replace('|', '')}}}{_marker(COLUMNS + columns)}"
    return tex, rest


def _tag(_: str, rest: str) -> tuple[str, str]:
    label, after = _argument(rest.removeprefix("*"))
    label = label if rest.startswith("*") else f"({label})"
    return r"\qquad ", rf"\text{{{label}}}{after}"


def _new_row(command: str, rest: str) -> tuple[str, str]:
    return f"{command} ", re.sub(r"^\*?(?:\[\s*-?[\d.]+\s*[a-z]{2}\s*\])?", "", rest)


_REWRITES: dict[str, Callable[[str, str], tuple[str, str]]] = {
    **{rf"\text{style}": _text for style in ("", "rm", "bf", "it", "sf", "tt", "normal")},
    r"\mbox": _text,
    r"\operatorname": _operator,
    r"\mathop": _operator,
    r"\begin": _environment,
    r"\end": _environment,
    r"\tag": _tag,
    r"\label": lambda _, rest: ("", _argument(rest)[1]),
    r"\sqrt": lambda command, rest: (command, re.sub(r"^\s*(\d)", r"{\1}", rest)),
    "\\\\": _new_row,
    ":": lambda colon, rest: (r"\coloneq ", rest[1:]) if rest.startswith("=") else (colon, rest),
}
_REPLACEMENTS = {
    r"\nonumber": "",
    r"\notag": "",
    r"\hline": _marker(ROW_RULE),
    r"\not": _marker(NEGATION),
    r"\bmod": r"\;\text{mod}\;",
    # The spaces keep ziamath's own rewriting away, which miscounts braces and joins two bars.
    r"\binom": r"\binom ",
    "|": "| ",
}
