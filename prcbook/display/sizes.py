"""How large pictures are. A view needs this before anything is drawn, so no matplotlib here."""

from collections.abc import Mapping

from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.policies import MinScore

MOST_ROWS = 30
_FEW_ITEMS = 16


def rows_size(rows: int) -> tuple[float, float]:
    """In inches, for a picture with a row for each class."""
    return 6.4, 1.1 + 0.21 * min(rows, MOST_ROWS)


def dots_size(rows: int) -> tuple[float, float]:
    return 5.6, 0.95 + 0.22 * rows


def ranked_size(decisions: Decisions, by_class: bool = False) -> tuple[float, float]:
    """In inches, for the picture of ranked items."""
    predictions = decisions.predictions
    lanes = len(predictions.labels) if splits_by_class(decisions, by_class) else 1
    if has_few_items(decisions):
        return max(5.0, 0.5 * predictions.n + 1.2), 1.05 + 1.0 * lanes
    return rows_size(lanes) if lanes > 1 else (4.6, 3.3)


def splits_by_class(decisions: Decisions, asked: bool) -> bool:
    """A minimum score for each class has no one cut, and nor have blanks, so those always split."""
    policy, predictions = decisions.policy, decisions.predictions
    if policy is None and predictions.abstains and predictions.has_top_score:
        return True
    return asked or (isinstance(policy, MinScore) and isinstance(policy.min_score, Mapping))


def has_few_items(decisions: Decisions) -> bool:
    """Whether each item can be drawn."""
    predictions = decisions.predictions
    few = predictions.n <= _FEW_ITEMS and len(predictions.labels) <= 8
    return few and predictions.has_rows and predictions.need_rows().weights is None
