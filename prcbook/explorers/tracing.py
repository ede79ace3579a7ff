"""Recording the arithmetic of a Python function, so that the browser can repeat it.

A band has too many positions to tabulate, and a prevalence is any number. So each metric's own
declaration is run once on symbols, and js/counts/formulas.js replays the steps on counts. A step is
`[operation, *positions of earlier steps]`, `["count", name]` or `["number", value]`.
"""

import math
from collections.abc import Callable
from dataclasses import fields
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from prcbook.core.tally.counts import Counts

Step = list[Any]

# NumPy's names for what js/counts/formulas.js can do.
OPERATIONS = frozenset(
    {"add", "subtract", "multiply", "divide", "power", "negative", "absolute", "minimum"}
    | {"maximum", "sqrt", "log", "log2", "log10", "log1p", "exp", "isnan", "isfinite"}
    | {"equal", "not_equal", "less", "less_equal", "greater", "greater_equal"}
    | {"logical_and", "logical_or", "logical_not"}
)
_OF_TRUTH_VALUES = {
    "bitwise_and": "logical_and",
    "bitwise_or": "logical_or",
    "invert": "logical_not",
}
_MOST_BRANCHES = 32


class UntraceableError(Exception):
    """The function does something other than arithmetic, comparisons and `if`."""


class Symbol(NDArrayOperatorsMixin):
    """The result of one step. It stands for a number, or for one number for each class."""

    def __init__(self, recorder: "_Recorder", position: int) -> None:
        self.recorder, self.position = recorder, position

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        name = _OF_TRUTH_VALUES.get(ufunc.__name__, ufunc.__name__)
        # `x += y` arrives with out=(x,), and Python rebinds x to what is returned.
        if method != "__call__" or name not in OPERATIONS or options.keys() - {"out"}:
            raise UntraceableError(name)
        return self.recorder.apply(name, *inputs)

    def __array_function__(self, function: Any, types: Any, given: Any, options: Any) -> Any:
        if function is np.broadcast_arrays:
            return given
        if function is np.where:
            return self.recorder.apply("where", *given)
        if function is np.nan_to_num and options.keys() <= {"nan"}:
            return np.where(np.isnan(self), options.get("nan", 0.0), given[0])
        if function in (np.sum, np.max) and options == {"axis": -1}:
            return self.recorder.apply(function.__name__, self)
        raise UntraceableError(function.__name__)

    def __array__(self, *given: Any, **options: Any) -> Any:
        raise UntraceableError("array")

    def __bool__(self) -> bool:
        return self.recorder.branch(self)

    def __getitem__(self, index: Any) -> "Symbol":
        return self if index == () else self.recorder.apply("class", self, index[-1])

    def sum(self, axis: int) -> "Symbol":
        return self.recorder.apply("sum", self)


class _Recorder:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self._known: dict[tuple[Any, ...], Symbol] = {}
        self._answers: list[bool] = []
        self._asked: list[Symbol] = []
        self._branches = 0

    def step(self, *step: Any) -> Symbol:
        if step not in self._known:
            self._known[step] = Symbol(self, len(self.steps))
            self.steps.append(list(step))
        return self._known[step]

    def symbol(self, value: Any) -> Symbol:
        if isinstance(value, Symbol):
            return value
        if not isinstance(value, int | float | np.number | np.bool_):
            raise UntraceableError(type(value).__name__)
        return self.step("number", to_json_number(float(value)))

    def apply(self, name: str, *inputs: Any) -> Symbol:
        return self.step(name, *(self.symbol(value).position for value in inputs))

    def branch(self, condition: Symbol) -> bool:
        self._asked.append(condition)
        if len(self._asked) > len(self._answers):
            raise _UnansweredError
        return self._answers[len(self._asked) - 1]

    def follow(self, run: Callable[[], Any], answers: list[bool]) -> Symbol:
        """Run with these answers to its `if`s, and with both answers to the next one."""
        self._answers, self._asked = answers, []
        try:
            return self.symbol(run())
        except _UnansweredError:
            condition = self._asked[-1]
        self._answers, self._asked = [], []
        self._branches += 1
        if self._branches > _MOST_BRANCHES:
            raise UntraceableError("if")
        yes, no = (self.follow(run, [*answers, answer]) for answer in (True, False))
        return self.apply("where", condition, yes, no)


class _UnansweredError(BaseException):
    """Not an Exception, so that a `try` in the traced function does not swallow it."""


def trace(function: Callable[[Counts], Any]) -> list[Step]:
    """The steps of a function of counts; the last one is its value.

    >>> trace(lambda c: 40 * c.tp - c.fp)[-2:]
    [['multiply', 2, 0], ['subtract', 3, 1]]
    """
    recorder = _Recorder()
    counts = Counts(*(recorder.step("count", part.name) for part in fields(Counts)))
    try:
        result = recorder.symbol(function(counts))
    except (Exception, _UnansweredError) as error:
        raise UntraceableError(str(error)) from error
    return _needed(recorder.steps, result.position)


def with_branches(function: Callable[[Counts], Any], counts: Counts) -> Symbol:
    """Call a function of one class's counts during a trace, with each `if` as a `where`."""
    result: Symbol = counts.tp.recorder.follow(lambda: function(counts), [])
    return result


def _needed(steps: list[Step], result: int) -> list[Step]:
    def inputs(step: Step) -> list[int]:
        return [] if step[0] in ("count", "number") else step[1:]

    used = {result}
    for position in range(result, -1, -1):
        if position in used:
            used.update(inputs(steps[position]))
    moved = {old: new for new, old in enumerate(sorted(used))}
    return [
        [step[0], *(moved[old] for old in inputs(step))] if inputs(step) else step
        for step in (steps[position] for position in moved)
    ]


def to_json_number(value: float) -> float | str:
    """A float, or the name that JavaScript's `Number` reads where JSON has no such number."""
    if math.isfinite(value):
        return value
    return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
