"""Tools for a workshop: self-checking exercises, quizzes, and the pieces of our own lessons."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from prcbook.teaching.advice.samples import data_for
    from prcbook.teaching.advice.table import metric_table
    from prcbook.teaching.exercises import Exercise, Feedback
    from prcbook.teaching.keys import load_key
    from prcbook.teaching.matching import Between
    from prcbook.teaching.parts import Matrix, Part
    from prcbook.teaching.predictions import Prediction
    from prcbook.teaching.quizzes.quiz import Quiz, quiz
    from prcbook.teaching.widgets.boundary import Boundary

__all__ = [
    "Between",
    "Boundary",
    "Exercise",
    "Feedback",
    "Matrix",
    "Part",
    "Prediction",
    "Quiz",
    "data_for",
    "load_key",
    "metric_table",
    "quiz",
]

# Loaded on first use, so that `import prcbook` stays quick and leaves ipywidgets alone.
_HOMES = {
    "Between": "matching",
    "Boundary": "widgets.boundary",
    "Exercise": "exercises",
    "Feedback": "exercises",
    "Matrix": "parts",
    "Part": "parts",
    "Prediction": "predictions",
    "Quiz": "quizzes.quiz",
    "data_for": "advice.samples",
    "load_key": "keys",
    "metric_table": "advice.table",
    "quiz": "quizzes.quiz",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
