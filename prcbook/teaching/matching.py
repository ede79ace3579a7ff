"""Whether a learner's answer is the expected one, however they wrote it."""

import math
import re
from collections.abc import Mapping, Set
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np

from prcbook._utils.errors import InputError
from prcbook.core.metrics.registry import definition_of

_SLACK = 1e-9
_WRITTEN = re.compile(r"(-?\d*\.?\d+)\s*(?:(%)|/\s*(\d*\.?\d+))?")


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
    written = _WRITTEN.fullmatch(value.strip()) if isinstance(value, str) else None
    if not written:
        return None
    divisor = 100 if written[2] else float(written[3] or 1)
    return float(written[1]) / divisor if divisor else math.nan


def matches(answer: Any, expected: Any, tolerance: float) -> bool:
    """Compare plain values. Whole numbers must be exact; others are within the tolerance."""
    if isinstance(expected, dict | list):
        parts = paired(answer, expected)
        return parts is not None and all(matches(*part, tolerance) for part in parts)
    if isinstance(expected, Set):
        if not isinstance(answer, list | Set):
            return False
        same = np.array([[matches(a, e, tolerance) for e in expected] for a in answer], bool)
        same = same.reshape(len(answer), len(expected))
        return bool(same.any(axis=0).all() and same.any(axis=1).all())
    if isinstance(expected, bool):
        words = ("yes", "true") if expected else ("no", "false")
        return answer is expected or (isinstance(answer, str) and _wording(answer) in words)
    if isinstance(expected, str):
        return isinstance(answer, str) and _wording(answer) == _wording(expected)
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


def _wording(text: str) -> str:
    """Case, spacing and a metric's synonyms make no difference."""
    try:
        return definition_of(text).name
    except InputError:
        return " ".join(re.sub(r"[_-]", " ", text).casefold().split()).rstrip(".")
