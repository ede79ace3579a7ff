"""Numbers as people read them."""

import math
from collections.abc import Iterable

UNDEFINED = "undefined"
UNCLASSIFIED = "unable to classify"


def percent(share: float, digits: int = 1) -> str:
    """A share as a percentage that is never rounded to all or nothing.

    >>> percent(0.75), percent(2 / 3), percent(0.99996), percent(0.9504)
    ('75%', '66.7%', '99.996%', '95.0%')
    """
    if math.isnan(share):
        return UNDEFINED
    value = 100 * share
    if math.isinf(value) or abs(value - round(value)) < 1e-9:
        return f"{value + 0.0:.0f}%".replace("-0%", "0%")
    while digits < 9 and round(value, digits) in (0, 100):
        digits += 1
    return f"{value:.{digits}f}%"


def amount(value: float) -> str:
    """A count, or a sum of weights.

    >>> amount(1234), amount(2.5), amount(1234.56)
    ('1,234', '2.5', '1,234.6')
    """
    if math.isnan(value):
        return UNDEFINED
    # A whole sum of weights reads the same in whichever order it was added up.
    if math.isinf(value) or abs(value - round(value)) <= 1e-12 * abs(value):
        return f"{value + 0.0:,.0f}"
    return f"{value:,.1f}" if abs(value) >= 100 else f"{value:.3g}"


def decimal(value: float, digits: int = 3) -> str:
    """A figure that is not a share, such as an area or a loss."""
    if math.isnan(value):
        return UNDEFINED
    if math.isinf(value):
        return score(value)
    if abs(value) >= 1000:
        return amount(value)
    return f"{round(value, digits) + 0.0:.{digits}f}"


def fraction(part: float, whole: float) -> str:
    """The counts behind a rate."""
    return f"{amount(part)}/{amount(whole)}"


def rate(part: float, whole: float) -> str:
    """A rate with the counts behind it.

    >>> rate(3, 4), rate(0, 0)
    ('75% (3/4)', 'undefined (0/0)')
    """
    return f"{percent(part / whole if whole else math.nan)} ({fraction(part, whole)})"


def score(value: float) -> str:
    """A threshold, with enough digits to tell it from 0 and from 1.

    >>> score(0.7), score(0.123456), score(0.9999312), score(3.2e-7)
    ('0.70', '0.1235', '0.9999312', '3.2e-07')
    """
    if not math.isfinite(value):
        return UNDEFINED if math.isnan(value) else "∞" if value > 0 else "−∞"
    if value == round(value, 2):
        return f"{value:,.2f}"
    gap = abs(1 - value)
    digits = min(17, 2 - math.floor(math.log10(gap))) if gap < 0.01 else 4
    text = f"{value:.{digits}g}" if abs(value) < 100 else f"{value:,.2f}"
    return f"{value:.2f}" if float(text.replace(",", "")) == round(value, 2) else text


def counted(number: float, noun: str, plural: str | None = None) -> str:
    """A number with its noun.

    >>> counted(1, "item"), counted(2000, "class", "classes")
    ('1 item', '2,000 classes')
    """
    return f"{amount(number)} {noun if number == 1 else plural or noun + 's'}"


def named(label: object) -> str:
    """A class name inside a sentence."""
    return f"“{label}”"


def joined(parts: Iterable[str], most: int = 6) -> str:
    """Phrases joined as in a sentence.

    >>> joined("abc"), joined("abcd", most=2)
    ('a, b and c', 'a, b and 2 more')
    """
    items = list(parts)
    if len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return "".join(items) if len(items) < 2 else f"{', '.join(items[:-1])} and {items[-1]}"
