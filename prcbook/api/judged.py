"""What evaluations and operating points share: the figures of a set of decisions."""

from functools import cached_property
from typing import Any, Self

from prcbook.api.shown import Shown
from prcbook.core.decisions import Decisions
from prcbook.core.measure import measure
from prcbook.core.metric import Metric
from prcbook.core.multilabel import AnyPredictions
from prcbook.core.query import resolve
from prcbook.core.types import Label, Task


class Judged(Shown):
    def __init__(self, decisions: Decisions) -> None:
        self._decisions = decisions

    @property
    def _predictions(self) -> AnyPredictions:
        return self._decisions.predictions

    def _like(self, decisions: Decisions) -> Self:
        return type(self)(decisions)

    def metric(self, name: str | Metric, *, label: Any = None, average: str | None = None, **parameters: float) -> float:
        return measure(self._decisions, resolve(self._predictions, name, label, average, **parameters)).value
