"""Labels in a file, where everything is text: which are numbers, and which mean "missing"."""

import re
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from prcbook._utils.types import Array, Label
from prcbook.core.data.labels import Coded, clean, factorize, tidy
from prcbook.core.data.spelling import fold, spell, whole_number
from prcbook.reading.values.role_values import LISTS
from prcbook.reading.values.series import code_series, is_arrow_list

_NEVER_CLASSES = frozenset(
    {"nan", "<na>", "\\n", "#n/a", "#value!", "#ref!", "#div/0!", "#name?", "#num!", "#null!"}
)
# North America, or a severity of None: these are classes if the rest of the table says so.
_PERHAPS_CLASSES = frozenset({"NA", "N/A", "n/a", "null", "NULL", "None"})
_PLACEHOLDERS = frozenset(
    {"na", "n/a", "n.a.", "null", "none", "nil", "-", "--", "–", "—", "?", "."}
)
_FRACTION = re.compile(r"-?\d*[.,]\d+(?:[eE][+-]?\d+)?|-?\d[eE]-\d+")
_MANY_FRACTIONS = 30
_BOOLEANS = {"false": False, "true": True}
_INDICATORS = {
    **dict.fromkeys(("0", "false", "no", "n", "f"), 0.0),
    **dict.fromkeys(("1", "true", "yes", "y", "t"), 1.0),
}


def holds_lists(cells: "pd.Series[Any]") -> bool:
    """Whether any cell is a real list or mapping, as opposed to text that spells one."""
    if cells.dtype != object:
        return is_arrow_list(cells)
    return any(issubclass(kind, (*LISTS, dict)) for kind in set(map(type, cells.to_numpy())))


def code_cells(cells: "pd.Series[Any]", spelled: bool, what: str) -> Coded:
    """A column of single labels. Where types say little (`spelled`), every label becomes text."""
    coded = code_series(cells, what)
    return as_text(coded) if spelled else coded


def as_text(coded: Coded) -> Coded:
    return factorize(Coded(coded.codes, [spell(value) for value in coded.values]), "")


def _as_number(text: str) -> Label | None:
    if (whole := whole_number(text)) is not None:
        return whole
    if _FRACTION.fullmatch(text):
        return tidy(float(text.replace(",", ".")))
    return _BOOLEANS.get(text.casefold())


def typed(texts: Collection[str]) -> dict[str, Label]:
    """The class that each text spells. They are numbers or booleans only if all of them are.

    >>> typed(["1", "1.0", "0"]), typed(["1.0", "1", "other"])
    ({'1': 1, '1.0': 1, '0': 0}, {'1.0': '1', '1': '1', 'other': 'other'})
    """
    numbers = {text: number for text in texts if (number := _as_number(text)) is not None}
    fractions = [number for number in numbers.values() if isinstance(number, float)]
    # 1.1 and 1.10 are different sections of a catalogue.
    if len(numbers) == len(texts) and len(set(fractions)) == len(fractions):
        if all(isinstance(number, bool) for number in numbers.values()):
            return numbers
        return {text: int(x) if isinstance(x, bool) else x for text, x in numbers.items()}
    if len(fractions) >= _MANY_FRACTIONS and 0.9 * len(texts) < len(numbers) < len(texts):
        return {text: numbers.get(text, text) for text in texts}  # measurements, refused later
    shortest: dict[int, str] = {}
    wholes = {text: whole for text in texts if (whole := whole_number(text)) is not None}
    for text in sorted(wholes, key=len):
        shortest.setdefault(wholes[text], text)
    return {text: shortest[wholes[text]] if text in wholes else text for text in texts}


def find_gaps(
    sides: Sequence[Collection[str]], declared: Collection[Any], lone_score: bool
) -> tuple[set[str], set[str]]:
    """The texts that stand for a missing label, and those that might but are kept as classes.

    `sides` are the texts of the truth and of the predictions. `declared` are the classes that
    `labels` or the score columns name.
    """
    named = {fold(str(label)) for label in declared}
    texts = {text for side in sides for text in side}
    free = {text for text in texts if fold(text) not in named}
    gaps = {text for text in free if text.casefold() in _NEVER_CLASSES}
    placeholders = {text for text in free if text.casefold() in _PLACEHOLDERS}
    rest = texts - gaps - placeholders
    numbers = {text for text in rest if _as_number(text) is not None}
    if lone_score and len({_as_number(text) for text in numbers}) == 2:
        return gaps | (free - numbers), set()
    if (rest and numbers == rest) or len(named) > 1 or (lone_score and len(rest) > 1):
        return gaps | placeholders, set()
    doubtful = free & _PERHAPS_CLASSES
    kept = {text for text in doubtful if all(text in side for side in sides)}
    return gaps | (doubtful - kept), kept


def is_blank(cell: Any) -> bool:
    """Whether a cell that is no class is empty, or one of the usual marks for that."""
    return tidy(cell) is None or str(tidy(cell)).casefold() in _NEVER_CLASSES | _PLACEHOLDERS


def indicator_values(cells: "pd.Series[Any]") -> Array:
    """A column of 0 and 1, true and false, or yes and no. Other text gives NaN."""
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "biuf":
        return cells.to_numpy()
    if holds_lists(cells):
        return np.full(len(cells), np.nan)
    coded = code_cells(cells, True, "")
    values = [_INDICATORS.get(text.casefold(), _as_number(clean(text))) for text in coded.values]
    return np.array([*values, None], dtype=np.float64)[coded.codes]
