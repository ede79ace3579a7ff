"""Requirements, each passed or failed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from prcbook._utils import formatting
from prcbook.api.displayable import Displayable
from prcbook.api.storing import number
from prcbook.core.metrics.requirements import Outcome
from prcbook.display.blocks import Cell, Lead, Table, View

if TYPE_CHECKING:
    import pandas as pd


class Requirements(Displayable):
    """What `check` returns. It is true if every requirement passed.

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
        """The requirements that failed, as they were written."""
        return [outcome.requirement.text for outcome in self._outcomes if not outcome.passed]

    @property
    def summary(self) -> str:
        total = formatting.counted(len(self._outcomes), "requirement")
        said = f"Passed: {len(self._outcomes)} of {total} met."
        if self.failed:
            said = f"Failed: {len(self.failed)} of {total} not met."
        if self._unanswered:
            said += (
                f" That counts {formatting.counted(self._unanswered, 'unanswered item')} as missed."
            )
        return said

    def __bool__(self) -> bool:
        return self.passed

    def to_list(self) -> list[dict[str, Any]]:
        """The `requirements` of a JSON report."""
        return [
            {
                "requirement": outcome.requirement.text,
                "metric": outcome.requirement.query.key,
                "operator": outcome.requirement.operator,
                "bound": outcome.requirement.bound,
                "value": number(outcome.measurement.value),
                "passed": outcome.passed,
            }
            for outcome in self._outcomes
        ]

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        columns = ["requirement", "metric", "operator", "bound", "value", "passed"]
        frame = pd.DataFrame(self.to_list(), columns=columns)
        return frame.astype({"value": float}).set_index("requirement")

    def _table(self) -> Table:
        rows = [
            [
                Cell("✓ passed", tone="right")
                if outcome.passed
                else Cell("✗ failed", tone="wrong"),
                Cell(outcome.requirement.text),
                Cell(_measured(outcome)),
            ]
            for outcome in self._outcomes
        ]
        return Table(["Result", "Requirement", "Measured"], rows, align="lll")

    def _view(self) -> View:
        return [Lead(self.summary), self._table()]


def _measured(outcome: Outcome) -> str:
    """With more digits where rounding would make a failure look like a pass, or the reverse."""
    found, requirement = outcome.measurement, outcome.requirement
    close = 0 < abs(found.value - requirement.bound) < 5e-4
    return f"{found}, or {found.value:.9g}" if close else str(found)
