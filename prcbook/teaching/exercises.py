"""Exercises that check themselves."""

import ast
import inspect
import linecache
from collections.abc import Sequence
from dataclasses import dataclass, field
from types import FrameType
from typing import Any, Literal

from prcbook._utils import formatting
from prcbook._utils.errors import InputError, listing, quote
from prcbook.api.displayable import Displayable
from prcbook.display.blocks import Details, Note, Text, View
from prcbook.display.theme import Tone
from prcbook.teaching.forms.markup import METADATA, standalone
from prcbook.teaching.forms.spec import Spec, spec_of
from prcbook.teaching.marking import Scheme
from prcbook.teaching.matching import has_blank, listed, matches, plain
from prcbook.teaching.parts import (
    TOLERANCE,
    Matrix,
    Mistakes,
    Part,
    bare,
    named_parts,
    pairs,
    read_tolerance,
    split,
)

Status = Literal["not tried", "wrong", "right"]
Bundle = tuple[dict[str, str], dict[str, Any]]

_LOOKS: dict[Status, tuple[Tone, str]] = {
    "not tried": ("unclassified", "Not tried yet."),
    "wrong": ("wrong", "✗ Not yet."),
    "right": ("right", "✓ Right."),
}


@dataclass(frozen=True, repr=False)
class Feedback(Displayable):
    """What `Exercise.check` says. It is true only for a right answer.

    `recognised` tells whether a wrong answer holds one of the exercise's `mistakes`.
    """

    status: Status
    message: str
    exercise: "Exercise" = field(compare=False)
    recognised: bool = False
    _names: Sequence[str] = field(default=(), compare=False)

    def __bool__(self) -> bool:
        return self.status == "right"

    def _view(self) -> View:
        view: View = [Note(self.message, *_LOOKS[self.status])]
        if not self and self.exercise.hint:
            solution = Details("Still stuck? Show the solution", [Text(self.exercise.solution)])
            view.append(Details("Show a hint", [Text(self.exercise.hint), solution]))
        return view

    def _repr_mimebundle_(self, **_: Any) -> Bundle:
        """An exported course puts the form where the cell asks for a try."""
        if self.status != "not tried":
            return {}, {}
        form = form_of(self.exercise, self._names)
        return {}, {METADATA: {"form": form, "replaces_code": self.exercise.form is not None}}


class Exercise:
    """A question's answer, the usual mistakes, a hint and a solution. It displays as a form.

    The answer is a number, text, a bool, a policy, or a list, set or dict of those, of `Part`s,
    or a `Matrix`. With `cases` it is a function, and the learner's must agree with it on each tuple
    of arguments. `form` is the exercise that an exported page asks in place of one in code.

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

    _kind = "exercise"
    _source = ""

    def __init__(
        self,
        answer: Any,
        *,
        hint: str,
        solution: str,
        mistakes: Mistakes = (),
        cases: Sequence[Any] = (),
        tolerance: float = TOLERANCE,
        question: str = "",
        choices: Sequence[str] = (),
        form: "Exercise | None" = None,
    ) -> None:
        self.hint, self.solution, self.question = str(hint), str(solution), str(question)
        self.mistakes, self.form = pairs(mistakes), form
        self._cases = [case if isinstance(case, tuple) else (case,) for case in cases]
        self._tolerance = read_tolerance(tolerance)
        answers = [answer, *(wrong for wrong, _ in self.mistakes)]
        if any(callable(one) != bool(self._cases) for one in answers):
            raise InputError(
                "`cases=` goes with an answer and mistakes that are all functions. "
                "Give the arguments to try, as in `cases=[(3, 1), (2, 2)]`, or give plain values."
            )
        if form is not None and not (isinstance(form, Exercise) and form_of(form)["fields"]):
            raise InputError("`form=` must be an Exercise whose answer can be typed or picked.")
        self._slips = [(self._value(wrong), message) for wrong, message in self.mistakes]
        self._shape: Any
        if choices:
            self._shape, self._slips = Part(answer, choices=choices, mistakes=self._slips), []
        else:
            self._shape = self._value(answer)
        is_plain = not isinstance(self._shape, Matrix) and not any(
            isinstance(part, Part) for _, part in named_parts(self._shape)
        )
        self.answer = answer if is_plain else bare(self._shape)
        if has_blank(bare(self._shape)):
            raise InputError("An exercise's answer cannot hold `...`, which means not tried.")
        self._scheme = Scheme(self._shape, self._slips, self._tolerance)

    def __repr__(self) -> str:
        return "<Exercise: call .check(your_answer)>"

    def _repr_mimebundle_(self, **_: Any) -> Bundle:
        form = form_of(self)
        return {"text/html": standalone(form)}, {METADATA: {"form": form, "replaces_code": True}}

    def check(self, answer: Any = ..., *more: Any) -> Feedback:
        """Judge an answer, or its parts in order. `...` is not tried. A wrong one never raises."""
        if self._cases and answer is not ... and not callable(answer):
            return Feedback("wrong", "Give the function itself, without calling it.", self)
        try:
            given = answer if answer is ... else self._value([answer, *more] if more else answer)
        except Exception as error:  # The learner's function may fail in any way.
            return Feedback("wrong", f"Your function raised {error!r}.", self)
        names = self._names(inspect.currentframe())
        if has_blank(given):
            return Feedback(
                "not tried", "Replace each ... and run the cell again.", self, False, names
            )
        if isinstance(given, str) and len(names) > 1:
            given = listed(given)
        values = split(given, self._shape)
        if values is None:
            return self._misshapen(given)
        wrong = self._scheme.wrong_places(values)
        if not wrong:
            return Feedback("right", self.solution, self)
        if self._cases:
            return self._wrong_function(given)
        message, recognised = self._scheme.remark(values, names)
        return Feedback("wrong", message, self, recognised)

    def _value(self, answer: Any) -> Any:
        return plain([answer(*case) for case in self._cases] if self._cases else answer)

    def _names(self, frame: FrameType | None) -> Sequence[str]:
        """The parts by the names that the learner sees: for a plain list, her variables."""
        names = self._scheme.names
        if self._cases and len(names) == len(self._cases):
            return [_arguments(self.answer, case) for case in self._cases]
        if isinstance(self._shape, list) and frame and frame.f_back:
            variables = _checked_variables(frame.f_back)
            return variables if len(variables) == len(names) else names
        return names

    def _known_slip(self, given: Any) -> Feedback | None:
        for wrong, message in self._slips:
            if matches(given, wrong, self._tolerance):
                return Feedback("wrong", message, self, recognised=True)
        return None

    def _misshapen(self, given: Any) -> Feedback:
        if (known := self._known_slip(given)) is not None:
            return known
        if self._cases:
            return self._wrong_function(given)
        expected = bare(self._shape)
        if isinstance(expected, dict) and split(list(expected), self._shape) is None:
            return Feedback("wrong", f"Give a dict with the keys {listing(expected)}.", self)
        word = "row" if self._scheme.names[:1] == ["row 1, value 1"] else "value"
        count = formatting.counted(
            len(expected), "row" if isinstance(self._shape, Matrix) else word
        )
        order = formatting.joined(list(expected)) if isinstance(expected, dict) else ""
        return Feedback("wrong", f"Give {count}, in the order {order or 'asked for'}.", self)

    def _wrong_function(self, given: Any) -> Feedback:
        if (known := self._known_slip(given)) is not None:
            return known
        results = zip(self._cases, given, self._shape, strict=True)
        case, got = next((c, g) for c, g, due in results if not matches(g, due, self._tolerance))
        ask = " Does it have a return?" if got is None else ""
        return Feedback(
            "wrong", f"For {listing(case)}, your function gives {quote(got)}.{ask}", self
        )


def form_of(exercise: Exercise, names: Sequence[str] = ()) -> Spec:
    """The form that asks an exercise. That of a function asks for its value in each case."""
    # ruff: noqa: SLF001 (a further display of an Exercise)
    if exercise.form is not None:
        return form_of(exercise.form)
    question = exercise.question or "What does the function give for these?" * bool(exercise._cases)
    words = {"question": question, "hint": exercise.hint, "solution": exercise.solution}
    names = names or exercise._names(None)
    return spec_of(
        exercise._kind, exercise._source, words, exercise._scheme, names, exercise._shape
    )


def _arguments(function: Any, case: tuple[Any, ...]) -> str:
    code = getattr(function, "__code__", None)
    names = code.co_varnames[: code.co_argcount] if code else ()
    if len(names) < len(case):
        return listing(case)
    return ", ".join(f"{name} = {quote(value)}" for name, value in zip(names, case, strict=False))


def _checked_variables(frame: FrameType) -> list[str]:
    """The names in the `check([a, b])` or `check(a, b)` that a frame is running, if it has them."""
    try:
        tree = ast.parse("".join(linecache.getlines(frame.f_code.co_filename)))
    except SyntaxError:
        return []
    for call in ast.walk(tree):
        is_check = isinstance(call, ast.Call) and getattr(call.func, "attr", "") == "check"
        if is_check and call.lineno == frame.f_lineno and call.args:  # type: ignore[attr-defined]
            given: Any = getattr(call.args[0], "elts", call.args)  # type: ignore[attr-defined]
            return [one.id for one in given if isinstance(one, ast.Name)]
    return []
