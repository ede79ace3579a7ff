"""Names, labels and numbers as SQL, for each database that spells them differently."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from prcbook._utils.errors import InputError, listing, quote
from prcbook._utils.types import Label

# SQLite limits a function's arguments and an expression's depth, so long lists are nested.
_GROUP = 100


@dataclass(frozen=True)
class SqlDialect:
    """`greatest` names the row-wise maximum, and `float32` is what typeof() calls that type."""

    name_quote: str = '"'
    greatest: str | None = None
    float32: str | None = "FLOAT"
    backslash_escapes: bool = False

    def name(self, column: str) -> str:
        if not isinstance(column, str) or not column or "\0" in column:
            raise InputError(f"{quote(column)} cannot name a column in SQL. Give its name as text.")
        if self.backslash_escapes and "${" in column:
            raise InputError(f"Spark would read {quote(column)} as a variable. Rename the column.")
        mark = self.name_quote
        return mark + column.replace(mark, mark * 2) + mark

    def label(self, label: Label) -> str:
        if not isinstance(label, str):
            return str(label).upper() if isinstance(label, int) else number(label)
        if "\0" in label:
            raise InputError(f"SQL cannot hold the class {quote(label)}. Rename it.")
        if self.backslash_escapes:
            # Spark substitutes ${name} even inside quotes.
            escaped = label.replace("\\", "\\\\").replace("'", "\\'").replace("${", "$\\u007B")
            return f"'{escaped}'"
        return "'" + label.replace("'", "''") + "'"

    def largest(self, values: Sequence[str]) -> str:
        if len(values) > _GROUP:
            values = [self.largest(group) for group in _groups(values)]
        return values[0] if len(values) == 1 else f"{self.greatest}({', '.join(values)})"

    def as_float32(self, value: str) -> str:
        if self.float32 is not None:
            return f"CAST({value} AS REAL)"
        # SQLite has doubles only. Veltkamp's splitting, by 2**29 + 1, rounds one to 24 bits.
        return f"({value} * 536870913e0 - ({value} * 536870913e0 - {value}))"


DIALECTS = {
    "standard": SqlDialect(),
    "duckdb": SqlDialect(greatest="GREATEST"),
    # In double quotes, SQLite would take a misspelt column for text.
    "sqlite": SqlDialect(name_quote="`", greatest="MAX", float32=None),
    "spark": SqlDialect("`", "GREATEST", "float", backslash_escapes=True),
}


def find_dialect(name: str) -> SqlDialect:
    if str(name).lower() not in DIALECTS:
        raise InputError(f"`dialect=` is {quote(name)}. Give one of {listing(DIALECTS)}.")
    return DIALECTS[name.lower()]


def number(value: float) -> str:
    """A literal that is read as exactly this double. Without an exponent it would be a DECIMAL.

    >>> number(0.7), number(1e-9)
    ('0.7e0', '1e-09')
    """
    text = repr(value)
    # SQLite rounds twice, and can misread digits that lie nearly halfway between two doubles.
    below = abs(value - math.nextafter(value, 0))
    if abs(Fraction(text) - Fraction(value)) > 0.48 * below:
        text = f"{value:.18g}"
    return text if "e" in text else f"{text}e0"


def all_of(conditions: Sequence[str]) -> str:
    if len(conditions) > _GROUP:
        conditions = [f"({all_of(group)})" for group in _groups(conditions)]
    return " AND ".join(conditions)


def _groups(parts: Sequence[str]) -> list[Sequence[str]]:
    return [parts[at : at + _GROUP] for at in range(0, len(parts), _GROUP)]
