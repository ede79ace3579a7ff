"""What to tell a learner about the values that she gave. forms/judge.js says the same."""

import copy
from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import Any

from prcbook._utils import formatting
from prcbook._utils.errors import InputError, quote
from prcbook.teaching.matching import Between, as_number
from prcbook.teaching.parts import Part, example, named_parts, split

WORDS = {
    "wrong": "That is not the answer. Check your working, or open the hint.",
    "number": "Give a number, such as 12, 0.4, 2/5 or 40%.",
    "percent": "That looks like a percentage. Add the % sign, or give a share between 0 and 1.",
}


@dataclass(frozen=True)
class Slip:
    """A usual mistake over the whole answer. `places` are the parts that it gets wrong."""

    values: list[Any]
    places: list[int]
    message: str


class Scheme:
    """The parts of an answer and its usual mistakes, by which given values are marked."""

    def __init__(self, answer: Any, mistakes: list[tuple[Any, str]], tolerance: float) -> None:
        named = named_parts(answer)
        self.names = [name for name, _ in named]
        self.parts = [copy.copy(one) if isinstance(one, Part) else Part(one) for _, one in named]
        for part in self.parts:
            part.tolerance = tolerance if part.tolerance is None else part.tolerance
            for wrong, message in part.mistakes:
                _require_difference(not _overlap(part, wrong), message)
        self.slips = []
        for wrong, message in mistakes:
            if (values := split(wrong, answer)) is not None:
                places = [i for i, one in enumerate(values) if not _overlap(self.parts[i], one)]
                _require_difference(bool(places), message)
                self.slips.append(Slip(values, places, message))

    def wrong_places(self, given: Sequence[Any]) -> list[int]:
        return [i for i, part in enumerate(self.parts) if not part.matches(given[i], part.answer)]

    def remark(self, given: Sequence[Any], names: Sequence[str]) -> tuple[str, bool]:
        """The words for a wrong answer, and whether they name a declared mistake."""

        def makes(slip: Slip, places: Sequence[int]) -> bool:
            return all(self.parts[i].matches(given[i], slip.values[i]) for i in places)

        for slip in self.slips:
            if makes(slip, range(len(given))):
                return slip.message, True
        wrong = self.wrong_places(given)
        own = {i: said for i in wrong if (said := _own_mistake(self.parts[i], given[i]))}
        if len(given) == 1:
            return own.get(0) or _advice(self.parts[0], given[0]) or WORDS["wrong"], bool(own)
        remarks = [f"{names[i]}: {said}" for i, said in own.items()]
        left = [i for i in wrong if i not in own]
        for slip in self.slips:
            if set(slip.places) <= set(left) and makes(slip, slip.places):
                where = formatting.joined([names[i] for i in slip.places], len(names))
                remarks.append(f"{where}: {slip.message}")
                left = [i for i in left if i not in slip.places]
        recognised = bool(remarks)
        advice = {i: said for i in left if (said := _advice(self.parts[i], given[i]))}
        remarks += [f"{names[i]}: {said}" for i, said in advice.items()]
        if rest := [names[i] for i in left if i not in advice]:
            remarks.append(f"Look again at {formatting.joined(rest, len(rest))}.")
        return f"{len(given) - len(wrong)} of {len(given)} right. {' '.join(remarks)}", recognised


def _own_mistake(part: Part, given: Any) -> str | None:
    return next((said for wrong, said in part.mistakes if part.matches(given, wrong)), None)


def _advice(part: Part, given: Any) -> str | None:
    """What can be said of the way that a value is written, without giving the answer away."""
    expected = part.answer
    if isinstance(expected, str):
        name = getattr(given, "__name__", "") if callable(given) else ""
        return f'Without quotes, {name} is a function. Write "{name}".' if name else None
    if isinstance(expected, Set):
        is_listed = isinstance(given, list | Set | str)
        return None if is_listed else "Give a set or a list, such as {1, 2}."
    if (target := as_number(example(expected))) is None:
        return None
    if (value := as_number(given)) is None:
        kind = type(given).__name__
        return WORDS["number"] if isinstance(given, str) else f"Give one number, not a {kind}."
    is_share = 0 < target <= 1 and not isinstance(expected, int)
    return WORDS["percent"] if is_share and part.matches(value / 100, expected) else None


def _overlap(part: Part, wrong: Any) -> bool:
    hides_answer = isinstance(wrong, Between) and part.matches(example(part.answer), wrong)
    return hides_answer or part.matches(example(wrong), part.answer)


def _require_difference(differs: bool, message: str) -> None:
    if not differs:
        raise InputError(
            f"The mistake {quote(message)} gives the right answer, so the two cannot be "
            "told apart. Change the exercise's numbers, or lower `tolerance=`."
        )
