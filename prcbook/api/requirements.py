"""Requirements, each passed or failed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from prcbook._utils import formatting
from prcbook.api.displayable import Displayable
from prcbook.api.storing import number
from prcbook.display.blocks import Lead, Table, View
from prcbook.display.views.requirements import name_of, outcomes_table
from prcbook.gates.outcome import Outcome

if TYPE_CHECKING:
    import pandas as pd


class Requirements(Displayable):
    """What `check` returns. It is true if every requirement passed, and `+` joins two.

    >>> import prcbook as pb
    >>> checked = pb.evaluate([1, 0, 1], [0.9, 0.6, 0.7]).check("recall>=0.9", "precision>=0.9")
    >>> checked.passed, checked.failed
    (False, ['precision>=0.9'])
    """

    def __init__(self, outcomes: Sequence[Outcome], unanswered: int = 0) -> None:
        self._outcomes, self._unanswered = tuple(outcomes), unanswered

    @property
    def passed(self) -> bool:
        return not self.failed

    @property
    def failed(self) -> list[str]:
        """The requirements that failed, as they were written, each with its slice if it has one."""
        return [name_of(outcome) for outcome in self._outcomes if outcome.passed is False]

    @property
    def skipped(self) -> list[str]:
        """Each requirement with a slice that was too small to judge it."""
        return [name_of(outcome) for outcome in self._outcomes if outcome.passed is None]

    @property
    def summary(self) -> str:
        judged = len(self._outcomes) - len(self.skipped)
        total = formatting.counted(judged, "requirement")
        said = f"Passed: {judged:,} of {total} met."
        if self.failed:
            said = f"Failed: {len(self.failed):,} of {total} not met."
        if self._unanswered:
            said += (
                f" That counts {formatting.counted(self._unanswered, 'unanswered item')} as missed."
            )
        if small := {one.where for one in self._outcomes if one.passed is None}:
            said += f" Too small to judge: {formatting.counted(len(small), 'slice')}."
        return said

    def __bool__(self) -> bool:
        return self.passed

    def __add__(self, other: Requirements) -> Requirements:
        if not isinstance(other, Requirements):
            return NotImplemented
        unanswered = max(self._unanswered, other._unanswered)
        return Requirements(self._outcomes + other._outcomes, unanswered)

    def to_list(self) -> list[dict[str, Any]]:
        """The `requirements` of a JSON report: those that were judged."""
        return [_stored(outcome) for outcome in self._outcomes if outcome.passed is not None]

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        rows = self.to_list()
        columns = ["requirement", "metric", "operator", "bound", "value", "passed"]
        columns += [x for x in ("column", "slice", "failing") if any(x in row for row in rows)]
        frame = pd.DataFrame(rows, columns=columns)
        return frame.astype({"value": float}).set_index("requirement")

    def _table(self) -> Table:
        return outcomes_table(self._outcomes)

    def _view(self) -> View:
        return [Lead(self.summary), self._table()]


def skipped_list(requirements: Requirements) -> list[dict[str, Any]]:
    """The `skipped_requirements` of a JSON report."""
    return [
        {"requirement": outcome.text, **_slice(outcome), "reason": outcome.measured}
        for outcome in requirements._outcomes
        if outcome.passed is None
    ]


def _stored(outcome: Outcome) -> dict[str, Any]:
    limit, failing = outcome.limit, outcome.failing_classes
    return {
        "requirement": outcome.text,
        "metric": outcome.key,
        "operator": limit and limit.operator,
        "bound": limit and limit.bound,
        "value": number(outcome.value),
        "passed": outcome.passed,
        **_slice(outcome),
        **({} if failing is None else {"failing": list(failing)}),
    }


def _slice(outcome: Outcome) -> dict[str, Any]:
    if outcome.where is None:
        return {}
    column, value = outcome.where
    return {"column": column, "slice": list(value) if isinstance(value, tuple) else value}
