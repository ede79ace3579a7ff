"""A guess that the learner commits to before she sees a result."""

from collections.abc import Sequence, Set
from typing import Any

from prcbook._utils import formatting
from prcbook._utils.errors import InputError
from prcbook.teaching.exercises import Exercise, form_of
from prcbook.teaching.forms.markup import cover
from prcbook.teaching.keys import stored_text
from prcbook.teaching.matching import Between
from prcbook.teaching.parts import TOLERANCE, Mistakes, named_parts


class Prediction(Exercise):
    """A question that gets one guess. The cells tagged "reveal" after it wait for that guess.

    The answer is declared as an `Exercise`'s is. `solution` is the sentence that states it.

    >>> guess = Prediction("Will precision rise or fall?", "Fall", choices=["Rise", "Fall"])
    >>> guess.check("fall").message
    'The answer: Fall.'
    """

    _kind = "prediction"

    def __init__(
        self,
        question: str,
        answer: Any,
        *,
        choices: Sequence[str] = (),
        mistakes: Mistakes = (),
        tolerance: float = TOLERANCE,
        solution: str = "",
    ) -> None:
        given: dict[str, Any] = {"choices": choices, "mistakes": mistakes, "tolerance": tolerance}
        super().__init__(answer, question=question, hint="", solution=solution, **given)
        if not form_of(self)["fields"]:
            raise InputError("A prediction's answer must be a number, text or a choice.")
        if not solution:
            parts = zip(named_parts(self._shape), self._scheme.parts, strict=True)
            stated = [f"{name} {_stated(part.answer)}".strip() for (name, _), part in parts]
            self.solution = f"The answer: {'; '.join(stated).rstrip('.')}."

    def __repr__(self) -> str:
        return f"Predict. {self.question}"

    def cover(self, text: str | None = None) -> None:
        """Hide the rest of a cell's output until the guess is in. `prcbook lessons` adds the call.

        `text` is the name under which the notebook stores an explanation to show there.
        """
        from IPython.display import display

        shown = [{"text/html": cover(form_of(self)["id"]), "text/plain": "After your guess:"}]
        shown += [{"text/markdown": stored_text(text)}] if text else []
        display(*shown, raw=True)  # type: ignore[no-untyped-call]


def _stated(value: Any) -> str:
    if isinstance(value, Between):
        return f"between {value.low:g} and {value.high:g}"
    if isinstance(value, Set):
        return formatting.joined(sorted(map(_stated, value)))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{round(value, 3):g}" if isinstance(value, float) else str(value)
