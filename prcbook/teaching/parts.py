"""The parts of an answer, each of which is one field of its form."""

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

from prcbook._utils.errors import InputError, listing, quote
from prcbook.teaching.arguments import number
from prcbook.teaching.matching import Between, matches, plain

Mistakes = Mapping[Any, str] | Iterable[tuple[Any, str]]
TOLERANCE = 0.005


class Part:
    """One value of an answer, with its own usual mistakes.

    With `choices` the learner picks it, or ticks several if it is a set. With `explorer=True` it
    follows the threshold of the explorer above the form.

    >>> from prcbook.teaching import Exercise
    >>> parts = {"FP": Part(25, mistakes={10: "That is FN."}), "FN": Part(10)}
    >>> Exercise(parts, hint="Read the axes.", solution="25 and 10.").check(10, 10).message
    '1 of 2 right. FP: That is FN.'
    """

    def __init__(
        self,
        answer: Any,
        *,
        mistakes: Mistakes = (),
        choices: Sequence[str] = (),
        tolerance: float | None = None,
        explorer: bool = False,
    ) -> None:
        self.answer, self.explorer = plain(answer), bool(explorer)
        self.mistakes = [(plain(wrong), message) for wrong, message in pairs(mistakes)]
        self.choices = list(choices)
        self.tolerance = None if tolerance is None else read_tolerance(tolerance)
        if isinstance(choices, str) or not all(isinstance(one, str) for one in self.choices):
            raise InputError('`choices=` must list texts, such as ["Higher", "Lower"].')
        if self.choices and isinstance(self.answer, Set):
            self.mistakes = [(set(wrong), message) for wrong, message in self.mistakes]
        for value in [self.answer, *(wrong for wrong, _ in self.mistakes)] if self.choices else ():
            for one in value if isinstance(value, Set) else [value]:
                if not any(matches(choice, one, 0) for choice in self.choices):
                    raise InputError(f"{quote(one)} is not among the choices {listing(choices)}.")

    def matches(self, given: Any, value: Any) -> bool:
        return matches(given, value, TOLERANCE if self.tolerance is None else self.tolerance)


class Matrix:
    """An answer in the cells of a table. A cell is a value or a `Part`.

    >>> from prcbook.teaching import Exercise
    >>> cells = Matrix([[4, 0], [2, 2]], rows=["Truly 0", "Truly 1"], columns=["Said 0", "Said 1"])
    >>> Exercise(cells, hint="Count.", solution="Two misses.").check([[4, 0], [1, 2]]).message
    '3 of 4 right. Look again at Truly 1, Said 0.'
    """

    def __init__(self, cells: Any, *, rows: Sequence[str], columns: Sequence[str]) -> None:
        self.cells = plain(cells)
        self.rows, self.columns = [str(row) for row in rows], [str(column) for column in columns]
        is_table = isinstance(self.cells, list) and all(type(row) is list for row in self.cells)
        if not is_table or [len(row) for row in self.cells] != [len(columns)] * len(rows):
            raise InputError(
                f"The names make a matrix of {len(rows)} by {len(columns)}. Give its cells as a "
                "list for each row."
            )


def named_parts(answer: Any, name: str = "") -> list[tuple[str, Any]]:
    """The values and `Part`s inside an answer, in reading order, by the names that a form shows."""
    if isinstance(answer, Matrix):
        names = [f"{row}, {column}" for row in answer.rows for column in answer.columns]
        return list(zip(names, (cell for row in answer.cells for cell in row), strict=True))
    if isinstance(answer, dict):
        inner = [(str(key), part) for key, part in answer.items()]
    elif isinstance(answer, list):
        word = "row" if any(isinstance(part, list) for part in answer) else "value"
        inner = [(f"{word} {place}", part) for place, part in enumerate(answer, 1)]
    else:
        return [(name, answer)]
    prefix = f"{name}, " if name else ""
    return [pair for own, part in inner for pair in named_parts(part, prefix + own)]


def bare(answer: Any) -> Any:
    """The answer with plain values in place of its `Part`s and `Matrix`."""
    if isinstance(answer, Part | Matrix):
        return answer.answer if isinstance(answer, Part) else bare(answer.cells)
    if isinstance(answer, dict):
        return {key: bare(part) for key, part in answer.items()}
    return [bare(part) for part in answer] if isinstance(answer, list) else answer


def split(given: Any, answer: Any) -> list[Any] | None:
    """What was given for each of `named_parts`, or None if it has another shape."""
    if isinstance(answer, Matrix):
        answer = answer.cells
    if isinstance(answer, dict):
        if isinstance(given, dict) and given.keys() == answer.keys():
            given = [given[key] for key in answer]
        elif not any(isinstance(part, Part) for part in answer.values()):
            return None
        answer = list(answer.values())
    if not isinstance(answer, list):
        return [given]
    if not isinstance(given, list) or len(given) != len(answer):
        return None
    inner = [split(*pair) for pair in zip(given, answer, strict=True)]
    return None if None in inner else [value for values in inner for value in values or ()]


def example(value: Any) -> Any:
    """Something that a learner could give for this answer or mistake."""
    return value.high if isinstance(value, Between) else value


def pairs(mistakes: Any) -> list[tuple[Any, str]]:
    try:
        given = mistakes.items() if isinstance(mistakes, Mapping) else mistakes
        return [(wrong, str(message)) for wrong, message in given]
    except (TypeError, ValueError):
        raise InputError(
            "`mistakes=` must map each wrong answer to a message, or list such pairs."
        ) from None


def read_tolerance(tolerance: Any) -> float:
    return number(tolerance, "tolerance", 0, float("inf"))
