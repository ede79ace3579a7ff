"""Scores such as distances, where lower means positive.

Such a score is kept as it is and taken for the other class's, so the positive class is ranked by
its negation. `as_given` turns a cut on that ranking back into the user's units.
"""

from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from prcbook._utils.errors import InputError
from prcbook.core.data.model_outputs import OutputSpec

Data = TypeVar("Data")


def with_lower_positive(data: Data, asker: str = "`lower_is_positive=`") -> Data:
    """The same outputs, in which the lowest scores are the most positive."""
    if not isinstance(data, OutputSpec) or data.score_ndim != 1 or data.has_top:
        raise InputError(
            f"{asker} needs two classes and one score for each item. Name that one as `score=`; "
            "scores for each class or label must be negated instead."
        )
    meaning = {"score_class": 1 - data.positive(), "is_probability": False}
    lowered: Any = data.reinterpreted(lower_is_positive=True, **meaning)  # type: ignore[arg-type]
    if waiting := getattr(lowered, "unlabelled", None):
        lowered = replace(lowered, unlabelled=partial(_lowered, waiting))
    return lowered  # type: ignore[no-any-return]


def _lowered(unlabelled: Any) -> Any:
    rows = unlabelled()
    return rows and with_lower_positive(rows)


def sign_of(data: object, index: int | None = None) -> int:
    """-1 if a class, by default the positive one, is ranked by the user's score negated."""
    if not isinstance(data, OutputSpec) or not data.lower_is_positive:
        return 1
    return 1 if (data.pos if index is None else index) == data.score_class else -1


def as_given(scores: Any, sign: int) -> Any:
    """Scores or cuts of a ranking in the user's units. A zero keeps no minus sign."""
    return scores if sign > 0 else 0 - scores
