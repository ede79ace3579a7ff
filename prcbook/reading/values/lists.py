"""Lists written into one cell of text: [0.2, 0.8], ['a', 'b'] or a|b."""

import ast
import json
import re
import warnings
from collections.abc import Sequence
from typing import Any

from prcbook.core.data.labels import clean
from prcbook.core.data.spelling import fold, whole_number
from prcbook.reading.limits import MAX_JSON_DEPTH

_WRAPPED = re.compile(
    r"(?:array|tensor|DenseVector|frozenset)\((.*[\]}])(?:,[^\]}]*)?\)", re.DOTALL
)
_NUMPY_SCALAR = re.compile(r"np\.\w+\(('[^']*'|[^()]*)\)")
_QUOTED = re.compile(r"""'([^'\\]*)'|"([^"\\]*)\"""")
_DECIMAL_COMMA = re.compile(r"-?\d+(?:,\d+)?")
_SPACED_IDS = re.compile(r"\d+(?: \d+)*")
_LONGEST_LITERAL = 2**20
_SEPARATORS = ("|", ";", ",", " ")


def parse_list(text: str) -> Any:
    """The list or mapping in a cell, as JSON, Python, NumPy or Spark print it; else None.

    >>> parse_list("[0.2 0.8]"), parse_list("['a' 'b']"), parse_list("[a, b]"), parse_list("a")
    (['0.2', '0.8'], ['a', 'b'], ['a', 'b'], None)
    """
    text = text.strip()
    if text in ("set()", "frozenset()"):
        return []
    if wrapped := _WRAPPED.fullmatch(text):
        text = wrapped[1]
    if text[:1] + text[-1:] not in ("[]", "{}", "()"):
        return None
    if len(text) - len(text.lstrip("[({ ")) > MAX_JSON_DEPTH:
        return None
    text = _NUMPY_SCALAR.sub(r"\1", text)
    inner = text[1:-1].strip()
    if not inner:
        return []
    # Python would join NumPy's ['a' 'b'] into one string.
    if not _QUOTED.sub("", inner).strip():
        return [single or double for single, double in _QUOTED.findall(inner)]
    value = _literal(text)
    if isinstance(value, list | tuple | set):
        return list(value)
    if isinstance(value, dict):
        return value
    if text[0] == "(" or set(inner) & set("[]{}"):
        return None
    if mark := next((mark for mark in ";," if mark in inner), None):
        return [part.strip() for part in inner.split(mark)]
    is_numbers = re.fullmatch(r"[-+.\deE\s]+", inner)
    return inner.split() if is_numbers else [inner]


def _literal(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        if len(text) > _LONGEST_LITERAL:
            return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError, OverflowError):
        return None


def are_bracketed(cells: Sequence[str]) -> bool:
    """Whether these distinct cells are lists. A class such as [deleted] or (0, 5] is not."""
    filled = [cell for cell in cells if cell]
    if not any(cell[-1] in "])}" for cell in filled):
        return False
    lists = [cell for cell in filled[:200] if parse_list(cell) is not None]
    if 2 * len(lists) <= len(filled[:200]):
        return False
    if all(re.fullmatch(r"\([-\d., ]+\)", cell) and cell.count(",") == 1 for cell in lists):
        return any(cell.endswith(",)") for cell in lists)
    return any(set(cell) & set(",;'\"") or len(parse_list(cell)) != 1 for cell in lists)


def find_separator(cells: Sequence[str], named: set[str], comma_is_decimal: bool) -> str | None:
    """The character that joins labels in these distinct cells, if the labels bear it out.

    A cell is joined if each of its parts also stands alone or has a column (`named`, folded).

    >>> find_separator(["a", "b", "a|b"], (), False), find_separator(["a|x", "a|y"], (), False)
    ('|', None)
    """
    filled = [cell for cell in dict.fromkeys(cells) if cell]
    if all(whole_number(x) is not None or fold(x) in ("true", "false") for x in filled):
        return None
    if all(map(_SPACED_IDS.fullmatch, filled)) and not named.intersection(filled):
        ids = [part for cell in filled for part in set(cell.split())]
        return " " if len(set(ids)) < len(ids) else None
    alone = {fold(cell) for cell in filled}
    for mark in _SEPARATORS:
        if mark == "," and comma_is_decimal and all(map(_DECIMAL_COMMA.fullmatch, filled)):
            continue
        joined = [
            [fold(part) for part in split_labels(cell, mark)]
            for cell in filled
            if mark in cell and fold(cell) not in named
        ]
        for parts in joined:
            words_apart = mark == " " and not all(map(str.isdigit, parts))
            known = all(part in named or (part in alone and not words_apart) for part in parts)
            if len(set(parts)) > 1 and known:
                return mark
        # The levels of a path such as animal|cat keep their places; labels do not.
        firsts = {parts[0] for parts in joined if parts}
        if mark in "|;" and any(
            firsts.intersection(set(parts[1:]) - {parts[0]}) for parts in joined if parts
        ):
            return mark
    return None


def split_labels(cell: str, mark: str) -> list[str]:
    return [label for part in cell.split(mark) if (label := clean(part))]
