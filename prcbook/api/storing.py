"""Figures as JSON holds them. The keys are a released format: add to them, never change them."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from prcbook.core.measure import measure
from prcbook.core.missed import unanswered_items
from prcbook.core.policy_files import policy_to_dict
from prcbook.core.scorecard import stored_queries

if TYPE_CHECKING:
    from prcbook.api.judged import Judged

FORMAT = 1


def number(value: float) -> float | None:
    """JSON has no NaN, so an undefined value is null."""
    return float(value) if math.isfinite(value) else None


def figures_to_dict(judged: Judged) -> dict[str, Any]:
    """The object that `prcbook metrics --json` prints."""
    from prcbook.choosing.judging import met

    decisions = judged._decisions
    matrix = judged.confusion() if decisions.exist else None
    return {
        "format": FORMAT,
        "task": judged.task,
        "n": judged.n,
        "labels": judged.labels,
        "pos_label": judged.pos_label,
        "metrics": {
            query.key: number(measure(decisions, query).value)
            for query in stored_queries(decisions)
        },
        "per_class": judged.per_class(confidence_level=None).to_list(),
        "confusion": None if matrix is None else matrix.counts.tolist(),
        "unclassified": None if matrix is None else matrix.unclassified.tolist(),
        "unanswered": unanswered_items(decisions),
        "policy": None if decisions.policy is None else policy_to_dict(decisions.policy),
        "met": met(decisions),
        "requirements": [],
        "notes": judged.notes,
    }
