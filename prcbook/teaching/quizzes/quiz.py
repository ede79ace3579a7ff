"""`quiz` and what it returns."""

from __future__ import annotations

import copy
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from prcbook._utils.types import Array
from prcbook.api.displayable import Displayable
from prcbook.display.blocks import Lead, Table, Text, View
from prcbook.teaching.arguments import one_of, seeded, whole_number
from prcbook.teaching.datasets.drawing import frame
from prcbook.teaching.exercises import Exercise, Feedback
from prcbook.teaching.quizzes import binary, multiclass
from prcbook.teaching.quizzes.question import DullDrawError, Question

if TYPE_CHECKING:
    import pandas as pd

_KINDS = {"binary": binary, "multiclass": multiclass}


def quiz(seed: int, *, task: Literal["binary", "multiclass"] = "binary") -> Quiz:
    """Eight fresh items and eight questions to work by hand. A seed always gives the same quiz.

    Items are redrawn until no usual mistake gives the right answer.

    >>> sheet = quiz(7)
    >>> len(sheet.items), len(sheet.questions)
    (8, 8)
    >>> sheet.check(2, sheet.answers[1]).status
    'right'
    """
    one_of(task, "task", _KINDS)
    random = seeded(seed)
    while True:
        with suppress(DullDrawError):
            return Quiz(int(seed), task, *_KINDS[task].draw(random))


@dataclass(frozen=True, repr=False, eq=False)
class Quiz(Displayable):
    """Displays as the question sheet; see `quiz` for an example."""

    seed: int
    task: str
    _columns: dict[str, Array]
    _questions: list[Question]
    _with_answers: bool = False

    @property
    def items(self) -> pd.DataFrame:
        """The eight items, as `pb.read` takes them."""
        return frame(self._columns)

    @property
    def questions(self) -> tuple[str, ...]:
        return tuple(question.text for question in self._questions)

    @property
    def answers(self) -> tuple[Any, ...]:
        answers = (question.exercise.answer for question in self._questions)
        return tuple(list(one.values()) if isinstance(one, dict) else one for one in answers)

    def exercise(self, number: int) -> Exercise:
        """A question's exercise, counting from 1. It displays as a form."""
        place = whole_number(number, "number", 1, len(self._questions)) - 1
        exercise = copy.copy(self._questions[place].exercise)
        # Two quizzes often share an answer and its working, but not what the learner typed.
        exercise._source = f"{self.task} quiz {self.seed}, question {number}"  # noqa: SLF001
        return exercise

    def check(self, number: int, answer: Any = ..., *more: Any) -> Feedback:
        """Judge the answer to a question, or its parts in order."""
        return self.exercise(number).check(answer, *more)

    def key(self) -> Quiz:
        """The same sheet with each answer and its working."""
        return Quiz(self.seed, self.task, self._columns, self._questions, _with_answers=True)

    @property
    def _title(self) -> str:
        return f"{self.task.capitalize()} quiz {self.seed}" + ": answer key" * self._with_answers

    @property
    def _rule(self) -> str:
        return str(_KINDS[self.task].RULE)

    @property
    def _item_rows(self) -> list[list[str]]:
        rows = [["Item", *"ABCDEFGH"]]
        for name, values in self._columns.items():
            cells = [str(value) if name == "truth" else f"{value:.2f}" for value in values]
            rows.append([name.replace("_", " for class ").capitalize(), *cells])
        return rows

    def _view(self) -> View:
        head, *items = self._item_rows
        rows = [
            [str(number), question.text, *[question.exercise.solution] * self._with_answers]
            for number, question in enumerate(self._questions, 1)
        ]
        columns = ["", "Question", *["Answer"] * self._with_answers]
        questions = Table(columns, rows, align="rll")
        return [Lead(self._title), Table(head, items), Text(self._rule), questions]
