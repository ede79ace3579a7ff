"""How names and labels are compared: what counts as the same spelling."""

import re
import unicodedata

from prcbook.core.data.labels import clean

_WHOLE = re.compile(r"(-?(?:0|[1-9][0-9]{0,17}))(?:[.,]0+)?")
_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2},000")
_SCIENTIFIC = re.compile(r"-?[0-9](?:\.[0-9]+)?[eE][+-][0-9]{2}")
_NOT_WORD = re.compile(r"[\W_]+")


def fold(text: str) -> str:
    """The text without regard to case or letter width."""
    return unicodedata.normalize("NFKC", clean(text)).casefold()


def words(text: str) -> str:
    """A column name reduced to its words.

    >>> words(" True Label"), words("trueLabel"), words(".pred_class")
    ('true_label', 'true_label', 'pred_class')
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", "_", text)
    return _NOT_WORD.sub("_", fold(spaced)).strip("_")


def whole_number(text: str) -> int | None:
    """The integer that the text spells, or None. Codes such as 007 are not numbers.

    >>> [whole_number(text) for text in ("1", "1.0", "1.00e+00", "007", "1.5")]
    [1, 1, 1, None, None]
    """
    if (match := _WHOLE.fullmatch(text)) and not _THOUSANDS.fullmatch(text):
        return int(match[1])
    if _SCIENTIFIC.fullmatch(text) and float(text).is_integer() and abs(float(text)) < 2**53:
        return int(float(text))
    return None


def spell(value: object) -> str:
    """A cell of a spreadsheet or of JSON as it would be written in a CSV file."""
    if value is None or (isinstance(value, float) and value != value):
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    return str(value)
