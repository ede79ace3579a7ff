"""The questions of `pb.recommend` as a widget."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict
from itertools import product
from pathlib import Path
from typing import Any, Generic, TypeVar

import traitlets

from prcbook._utils.errors import InputError, listing
from prcbook.api.displayable import Displayable, view_of
from prcbook.display.blocks import Table
from prcbook.display.html import to_html
from prcbook.explorers.live_widget import LiveWidget
from prcbook.teaching.advice.questions import QUESTIONS, Needs
from prcbook.teaching.arguments import one_of

_HERE = Path(__file__).parent
Advice = TypeVar("Advice", bound=Displayable)


class Recommender(LiveWidget, Generic[Advice]):
    """`answers` can be read, set and observed, and `recommendation` follows them.

    >>> import prcbook as pb
    >>> asker = pb.recommend().explore()
    >>> asker.answers = {"abstain": True}
    >>> asker.recommendation.metrics[0]
    'coverage'
    """

    _esm = _HERE / "recommender.js"
    _css = _HERE.parent / "widgets" / "widgets.css"
    answers = traitlets.Dict().tag(sync=True)
    _sheet = traitlets.Dict().tag(sync=True)

    def __init__(
        self,
        needs: Needs,
        advise: Callable[[Needs], Advice],
        texts_of: Callable[[Advice], list[str]],
    ) -> None:
        self._advise = advise
        super().__init__(
            answers=asdict(needs), _sheet=_every_case(lambda one: texts_of(advise(one)))
        )

    @traitlets.validate("answers")
    def _complete(self, proposal: Any) -> dict[str, Any]:
        if unknown := proposal["value"].keys() - QUESTIONS.keys():
            raise InputError(f"There is no question {listing(unknown)}. Use {listing(QUESTIONS)}.")
        answers = {**self.answers, **proposal["value"]}
        for name, answer in answers.items():
            one_of(answer, name, QUESTIONS[name].choices)
        return answers

    @property
    def recommendation(self) -> Advice:
        return self._advise(Needs(**self.answers))

    def _picture(self) -> str:
        rows = [[q.text, q.choices[self.answers[name]]] for name, q in QUESTIONS.items()]
        return to_html([Table([], rows, align="ll"), *view_of(self.recommendation)])

    def __repr__(self) -> str:
        return repr(self.recommendation)


def _every_case(texts_for: Callable[[Needs], list[str]]) -> dict[str, Any]:
    """The advice for all answers, so that the browser only looks it up. Each text is sent once."""
    texts: dict[str, int] = {}
    cases = []
    for answers in product(*(question.choices for question in QUESTIONS.values())):
        cases.append([texts.setdefault(text, len(texts)) for text in texts_for(Needs(*answers))])
    questions = [
        [name, q.text, list(map(list, q.choices.items()))] for name, q in QUESTIONS.items()
    ]
    return {"questions": questions, "cases": cases, "texts": list(texts)}
