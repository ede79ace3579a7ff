"""Exercises that check themselves."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Any, Literal

from prcbook._utils import formatting
from prcbook._utils.errors import InputError, listing, quote
from prcbook.api.displayable import Displayable
from prcbook.display.blocks import Details, Note, Text, View
from prcbook.display.theme import Tone
from prcbook.teaching.arguments import number
from prcbook.teaching.matching import as_number, has_blank, matches, paired, plain

Status = Literal["not tried", "wrong", "right"]

NOT_TRIED = "Not tried yet."
_LOOKS: dict[Status, tuple[Tone, str]] = {
    "not tried": ("unclassified", NOT_TRIED),
    "wrong": ("wrong", "✗ Not yet."),
    "right": ("right", "✓ Right."),
}


@dataclass(frozen=True, repr=False)
class Feedback(Displayable):
    """What `Exercise.check` says. It is true only for a right answer.

    `recognised` tells whether a wrong answer is one of the exercise's `mistakes`.
    """

    status: Status
    message: str
    exercise: "Exercise" = field(compare=False)
    recognised: bool = False

    def __bool__(self) -> bool:
        return self.status == "right"

    def _view(self) -> View:
        view: View = [Note(self.message, *_LOOKS[self.status])]
        if not self:
            solution = Details("Still stuck? Show the solution", [Text(self.exercise.solution)])
            view.append(Details("Show a hint", [Text(self.exercise.hint), solution]))
        return view


class Exercise:
    """A question's answer, the usual mistakes, a hint and a solution.

    The answer is a number, text, a bool, a policy, or a list, set or dict of those. With `cases`
    it is a function, and the learner's must agree with it on each tuple of arguments.

    `mistakes` maps a wrong answer to what to tell the learner; give pairs where the answer
    cannot be a dict key. Integers must match exactly, and other numbers within `tolerance`.

    >>> recall = Exercise(
    ...     3 / 4,
    ...     mistakes={3 / 5: "That is precision."},
    ...     hint="Divide by the items that are truly positive.",
    ...     solution="3 of the 4 positives were found.",
    ... )
    >>> [recall.check(answer).status for answer in (..., 0.6, "75%")]
    ['not tried', 'wrong', 'right']
    >>> recall.check(0.6)
    ✗ Not yet. That is precision.
    """

    def __init__(
        self,
        answer: Any,
        *,
        hint: str,
        solution: str,
        mistakes: Mapping[Any, str] | Iterable[tuple[Any, str]] = (),
        cases: Sequence[Any] = (),
        tolerance: float = 0.005,
    ) -> None:
        self.answer, self.hint, self.solution = answer, str(hint), str(solution)
        self.mistakes = _pairs(mistakes)
        self._cases = [case if isinstance(case, tuple) else (case,) for case in cases]
        self._tolerance = number(tolerance, "tolerance", 0, float("inf"))
        answers = [answer, *(wrong for wrong, _ in self.mistakes)]
        if any(callable(one) != bool(self._cases) for one in answers):
            raise InputError(
                "`cases=` goes with an answer and mistakes that are all functions. "
                "Give the arguments to try, as in `cases=[(3, 1), (2, 2)]`, or give plain values."
            )
        self._expected = self._value(answer)
        if has_blank(self._expected):
            raise InputError("An exercise's answer cannot hold `...`, which means not tried.")
        self._slips = [(self._value(wrong), message) for wrong, message in self.mistakes]
        for wrong, message in self._slips:
            if self._same(wrong, self._expected):
                raise InputError(
                    f"The mistake {quote(message)} gives the right answer, so the two cannot be "
                    "told apart. Change the exercise's numbers, or lower `tolerance=`."
                )

    def __repr__(self) -> str:
        return "<Exercise: call .check(your_answer)>"

    def check(self, answer: Any = ...) -> Feedback:
        """Judge an answer, in which `...` means not tried. A wrong one never raises."""
        if self._cases and answer is not ... and not callable(answer):
            return Feedback("wrong", "Give the function itself, without calling it.", self)
        try:
            given = answer if answer is ... else self._value(answer)
        except Exception as error:  # The learner's function may fail in any way.
            return Feedback("wrong", f"Your function raised {error!r}.", self)
        if has_blank(given):
            return Feedback("not tried", "Replace each ... and run the cell again.", self)
        if self._same(given, self._expected):
            return Feedback("right", self.solution, self)
        for wrong, message in self._slips:
            if self._same(given, wrong):
                return Feedback("wrong", message, self, recognised=True)
        return Feedback("wrong", self._diagnosis(given), self)

    def _value(self, answer: Any) -> Any:
        return plain([answer(*case) for case in self._cases] if self._cases else answer)

    def _same(self, given: Any, expected: Any) -> bool:
        return matches(given, expected, self._tolerance)

    def _diagnosis(self, given: Any) -> str:
        """What can be said of an unforeseen answer without giving the right one away."""
        expected = self._expected
        if self._cases:
            for case, got, wanted in zip(self._cases, given, expected, strict=True):
                if not self._same(got, wanted):
                    ask = " Does it have a return?" if got is None else ""
                    return f"For {listing(case)}, your function gives {quote(got)}.{ask}"
        if isinstance(expected, dict | list):
            return self._diagnosis_of_parts(given, expected)
        if isinstance(expected, Set) and not isinstance(given, list | Set):
            return "Give a set or a list, such as {1, 2}."
        if (target := as_number(expected)) is not None and not isinstance(expected, str):
            if (value := as_number(given)) is None:
                return f"Give one number, not a {type(given).__name__}."
            if 0 < target <= 1 and abs(value / 100 - target) <= self._tolerance:
                return "That looks like a percentage. Give it as a share, between 0 and 1."
        return f"{quote(given)} is not the answer. Check your working, or open the hint."

    def _diagnosis_of_parts(self, given: Any, expected: dict[Any, Any] | list[Any]) -> str:
        parts = paired(given, expected)
        if parts is None:
            if isinstance(expected, dict):
                return f"Give a dict with the keys {listing(expected)}."
            return f"Give {formatting.counted(len(expected), 'value')}, in the order asked for."
        names = (
            [quote(key) for key in expected]
            if isinstance(expected, dict)
            else [f"value {place}" for place in range(1, len(expected) + 1)]
        )
        wrong = [name for name, part in zip(names, parts, strict=True) if not self._same(*part)]
        right = f"{len(parts) - len(wrong)} of {len(parts)} right."
        return f"{right} Look again at {formatting.joined(wrong)}."


def _pairs(mistakes: Any) -> list[tuple[Any, str]]:
    try:
        pairs = mistakes.items() if isinstance(mistakes, Mapping) else mistakes
        return [(wrong, str(message)) for wrong, message in pairs]
    except (TypeError, ValueError):
        raise InputError(
            "`mistakes=` must map each wrong answer to a message, or list such pairs."
        ) from None
