"""An exercise as the JSON from which the browser builds its form and marks it."""

import hashlib
import json
import math
from collections.abc import Sequence, Set
from numbers import Integral
from typing import Any

from prcbook.teaching.marking import WORDS, Scheme
from prcbook.teaching.matching import Between, as_number, spellings
from prcbook.teaching.parts import Matrix, Part

Spec = dict[str, Any]


class _CannotBeTypedError(Exception):
    """The value is a policy or another object that only code can give."""


def spec_of(
    kind: str, source: str, words: dict[str, str], scheme: Scheme, names: Sequence[str], shape: Any
) -> Spec:
    """`fields` is empty if the answer cannot be typed. `id` names the answer in the browser."""
    spec: Spec = {"kind": kind, **words, "words": WORDS, "fields": [], "slips": []}
    try:
        fields = [_field(*pair) for pair in zip(names, scheme.parts, strict=True)]
        slips = [
            {**vars(slip), "values": list(map(_test, slip.values, scheme.parts))}
            for slip in scheme.slips
        ]
        spec |= {"fields": fields, "slips": slips}
    except _CannotBeTypedError:
        pass
    if isinstance(shape, Matrix):
        spec |= {"rows": shape.rows, "columns": shape.columns}
    # A better hint or message keeps what the learner has answered.
    asked = [
        source,
        words["question"],
        words["solution"],
        [[f["name"], f["test"]] for f in spec["fields"]],
    ]
    return {"id": hashlib.sha256(json.dumps(asked).encode()).hexdigest()[:16], **spec}


def _field(name: str, part: Part) -> Spec:
    return {
        "name": name,
        "test": _test(part.answer, part),
        "mistakes": [[_test(wrong, part), message] for wrong, message in part.mistakes],
        "choices": part.choices or ["Yes", "No"] * isinstance(part.answer, bool),
        "explorer": part.explorer,
    }


def _test(value: Any, part: Part) -> Spec:
    """How judge.js tells that a field holds this value."""
    if isinstance(value, Set):
        return {"members": sorted((_test(one, part) for one in value), key=json.dumps)}
    if isinstance(value, bool | str | None):
        return {"spellings": spellings(value)}
    if isinstance(value, Between):
        return {"above": float(value.low), "number": float(value.high)}
    if (number := as_number(value)) is None or not math.isfinite(number):
        raise _CannotBeTypedError
    is_whole = isinstance(value, Integral)
    return {
        "number": number,
        "within": 0 if is_whole else min(part.tolerance or 0, 1e300),
        "whole": is_whole,
    }
