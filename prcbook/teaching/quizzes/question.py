"""One question of a quiz."""

from dataclasses import dataclass
from typing import Any

from prcbook._utils import formatting
from prcbook.teaching.exercises import Exercise

ITEMS = 8
TARGET = 0.9
_SAME = 0.01


class DullDrawError(Exception):
    """These items would let a usual mistake pass for the answer, or have no single answer."""


@dataclass(frozen=True)
class Question:
    text: str
    exercise: Exercise


def require(condition: Any) -> None:
    if not condition:
        raise DullDrawError


def share_question(
    text: str, part: float, whole: float, working: str, hint: str, mistakes: dict[str, float]
) -> Question:
    """A question whose answer is a fraction. `mistakes` maps a remark to the value it is for."""
    require(whole and all(abs(wrong - part / whole) > _SAME for wrong in mistakes.values()))
    exercise = Exercise(
        float(part / whole),
        hint=hint,
        solution=f"{working}: {formatting.rate(part, whole)}.",
        mistakes=[(float(wrong), remark) for remark, wrong in mistakes.items()],
    )
    return Question(text, exercise)
