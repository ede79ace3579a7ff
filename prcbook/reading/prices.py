"""A cost matrix from a CSV file."""

import csv
from pathlib import Path

from prcbook._utils.errors import InputError, quote

_FIX = (
    "Put the predicted classes in the first row, the true classes in the first column, and a "
    "price with a decimal point in every other cell."
)


def read_prices(path: Path) -> dict[str, dict[str, float]]:
    """The price of each true class (outer key) being given each class (inner key)."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as stream:
            header, *rows = [row for row in csv.reader(stream) if any(row)] or [[]]
    except OSError as error:
        raise InputError(f"Could not read {path}: {error.strerror}. Check the path.") from error
    except (UnicodeError, csv.Error) as error:
        raise InputError(f"{path} is not a UTF-8 CSV file ({error}). {_FIX}") from error
    names = header[1:]
    square = all(len(row) == len(header) for row in rows) and len(rows) == len(names) >= 2
    if not square or len({row[0] for row in rows}) != len(rows) or len(set(names)) != len(names):
        raise InputError(f"{path} does not have one row and one column for each class. {_FIX}")
    return {
        row[0]: dict(zip(names, (_price(t, path) for t in row[1:]), strict=True)) for row in rows
    }


def _price(text: str, path: Path) -> float:
    try:
        return float(text)
    except ValueError as error:
        raise InputError(f"{path} has {quote(text)} in place of a price. {_FIX}") from error
