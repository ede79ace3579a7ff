"""What other layers may read of a result. These are functions, so that users do not see them."""

from prcbook.api.base import BaseEvaluation
from prcbook.api.point import Call, OperatingPoint
from prcbook.api.requirements import Requirements
from prcbook.api.sections import Section
from prcbook.api.tables import MetricTable
from prcbook.choosing.costs import Costs
from prcbook.core.metrics.scorecard import Entry
from prcbook.gates.outcome import Outcome


def source_of(subject: BaseEvaluation) -> BaseEvaluation:
    """The evaluation that a point's policy was applied to. An evaluation is its own source."""
    return subject._source if isinstance(subject, OperatingPoint) else subject


def chooser_call_of(subject: BaseEvaluation) -> Call | None:
    """The chooser that made a point, and its arguments."""
    return subject._call if isinstance(subject, OperatingPoint) else None


def costs_of(subject: BaseEvaluation) -> Costs | None:
    return subject._costs


def has_hierarchy(subject: BaseEvaluation) -> bool:
    return subject._hierarchical is not None


def outcomes_of(requirements: Requirements) -> tuple[Outcome, ...]:
    return requirements._outcomes


def entries_of(table: MetricTable) -> list[Entry]:
    return table._entries


def rows_of(section: Section) -> list[list[str]]:
    return section._rows
