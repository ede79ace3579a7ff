"""Whether a learner's answer is the expected one, however they wrote it.

forms/judge.js does the same in the browser, and a test holds the two together.
"""

import math
import re
from collections.abc import Mapping, Set
from dataclasses import dataclass
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np

from prcbook._utils.errors import InputError
from prcbook.core.metrics.registry import definition_of

_SLACK = 1e-9
_WRITTEN = re.compile(r"(-?)[$€£]?(\d*\.?\d+)\s*(?:(%)|/\s*(\d*\.?\d+))?", re.ASCII)
_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?!\d)", re.ASCII)


@dataclass(frozen=True)
class Between:
    """Any number above `low`, up to and including `high`, as an answer or as a mistake.

    The thresholds between two neighbouring scores, which all decide alike, are such a range.

    >>> [matches(threshold, Between(0.2, 0.3), 0) for threshold in (0.2, 0.25, 0.3)]
    [False, True, True]
    """

    low: float
    high: float

    def __post_init__(self) -> None:
        ends = [math.nan if isinstance(end, str) else as_number(end) for end in vars(self).values()]
        if None in ends or not -math.inf < ends[0] < ends[1] < math.inf:  # type: ignore[operator]
            raise InputError(f"{self} is no range. Give two finite numbers, the lower first.")


def plain(value: Any) -> Any:
    """Arrays, frames and NumPy scalars as lists and numbers."""
    if hasattr(value, "to_numpy") and not isinstance(value, type):
        value = value.to_numpy()
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: plain(part) for key, part in value.items()}
    return [plain(part) for part in value] if isinstance(value, list | tuple | range) else value


def has_blank(answer: Any) -> bool:
    """Whether a `...` is left anywhere in a plain answer."""
    if isinstance(answer, dict):
        return any(map(has_blank, answer.values()))
    if isinstance(answer, list | Set):
        return any(map(has_blank, answer))
    return answer is ... or (isinstance(answer, str) and answer.strip() in ("...", "…"))


def as_number(value: Any) -> float | None:
    """A number, also from text such as "75%" or "3/4"."""
    if isinstance(value, Real | Decimal) and not isinstance(value, bool):
        try:
            return float(value)
        except OverflowError:
            return math.inf
    if not isinstance(value, str):
        return None
    # A comma that does not group thousands is a decimal point.
    text = _THOUSANDS.sub(lambda digits: digits[0].replace(",", ""), value.strip())
    if not (written := _WRITTEN.fullmatch(text.replace(",", ".").replace("−", "-"))):
        return None
    divisor = 100 if written[3] else float(written[4] or 1)
    return float(written[1] + written[2]) / divisor if divisor else math.nan


def matches(answer: Any, expected: Any, tolerance: float) -> bool:
    """Compare plain values. Whole numbers must be exact; others are within the tolerance."""
    if isinstance(expected, dict | list):
        parts = paired(answer, expected)
        return parts is not None and all(matches(*part, tolerance) for part in parts)
    if isinstance(expected, Set):
        if isinstance(answer, str):
            answer = listed(answer)
        if not isinstance(answer, list | Set):
            return False
        same = np.array([[matches(a, e, tolerance) for e in expected] for a in answer], bool)
        same = same.reshape(len(answer), len(expected))
        return bool(same.any(axis=0).all() and same.any(axis=1).all())
    if isinstance(expected, bool | str | None):
        is_named = isinstance(answer, str) and wording(answer) in spellings(expected)
        return answer is expected or is_named
    if isinstance(expected, Between) and (given := as_number(answer)) is not None:
        return expected.low + _SLACK < given <= expected.high + _SLACK
    if (target := as_number(expected)) is not None:
        given = as_number(answer)
        if given is None:
            return False
        if not math.isfinite(target):
            return given == target or (math.isnan(given) and math.isnan(target))
        return abs(given - target) <= (0 if isinstance(expected, Integral) else tolerance) + _SLACK
    return type(answer) is type(expected) and bool(answer == expected)


def paired(answer: Any, expected: dict[Any, Any] | list[Any]) -> list[tuple[Any, Any]] | None:
    """Each part of the answer beside the expected part, or None if their shapes differ."""
    if isinstance(expected, dict):
        if isinstance(answer, dict) and answer.keys() == expected.keys():
            return [(answer[key], part) for key, part in expected.items()]
    elif isinstance(answer, list) and len(answer) == len(expected):
        return list(zip(answer, expected, strict=True))
    return None


def listed(text: str) -> list[str]:
    """The values of a text such as "2, 1, 2, 3"."""
    return [part.strip() for part in text.split(",") if part.strip()]


def wording(text: str) -> str:
    """Case, spacing and quotation marks make no difference."""
    return " ".join(re.sub(r"[_−-]", " ", text).lower().split()).strip("\"'").rstrip(".")


def spellings(expected: bool | str | None) -> list[str]:
    """Each `wording` that means this, with a metric's synonyms."""
    if not isinstance(expected, str):
        return {True: ["yes", "true"], False: ["no", "false"], None: ["none"]}[expected]
    try:
        metric = definition_of(expected)
    except InputError:
        return [wording(expected)]
    return sorted(
        {wording(name) for name in (expected, metric.name, metric.title, *metric.synonyms)}
    )
