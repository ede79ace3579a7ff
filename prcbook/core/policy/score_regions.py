"""The score regions that a policy defines, and the items in each, for plots."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from prcbook._utils import formatting
from prcbook._utils.types import Array
from prcbook.core.data.direction import as_given, sign_of
from prcbook.core.data.predictions import Predictions
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.policies import Abstain, Band, MinScore, Threshold, spread
from prcbook.core.tally.tally import Tally

Answer = Literal["positive", "negative", "kept", "none"]


@dataclass(frozen=True)
class ScoreRegion:
    """The scores from `start` (above it, if `strictly`) up to the next zone get one answer."""

    answer: Answer
    start: float = -math.inf
    strictly: bool = False


def cuts_positive_score(decisions: Decisions) -> bool:
    """Whether the positive class's score decides, and not the top score."""
    predictions, policy = decisions.predictions, decisions.policy
    if policy is None or isinstance(policy, Abstain):
        by_threshold = predictions.default_threshold is not None or not predictions.has_top_score
        return predictions.pos is not None and predictions.has_scores and by_threshold
    return isinstance(policy, Threshold | Band)


def scores_decide(decisions: Decisions) -> bool:
    """False for a lone logit without a policy, even where predicted classes were given."""
    return decisions.policy is not None or decisions.members[0].predictions.has_top_score


def zones(decisions: Decisions, predicted: int | None = None) -> list[ScoreRegion]:
    """From the lowest scores up. A minimum for each class has zones only within one class."""
    policy, predictions = decisions.policy and decisions.policy.oriented, decisions.predictions
    if isinstance(policy, Abstain) or not scores_decide(decisions):
        return [ScoreRegion("none")]
    if isinstance(policy, MinScore):
        cut = spread(policy.min_score, predictions.labels)[predicted or 0]
        return (
            [ScoreRegion("none")]
            if cut is None
            else [ScoreRegion("none"), ScoreRegion("kept", cut)]
        )
    if not cuts_positive_score(decisions):
        return [ScoreRegion("kept")]
    if isinstance(policy, Band):
        assert isinstance(policy.lower, float)
        assert isinstance(policy.upper, float)
        closed = policy.include_lower and policy.lower < policy.upper
        return [
            ScoreRegion("negative"),
            ScoreRegion("none", policy.lower, closed),
            ScoreRegion("positive", policy.upper),
        ]
    threshold = policy.threshold if isinstance(policy, Threshold) else predictions.default_threshold
    assert isinstance(threshold, float)
    return [ScoreRegion("negative"), ScoreRegion("positive", threshold)]


def cut_text(decisions: Decisions, zone: ScoreRegion) -> str:
    """Where a zone starts, in the user's units."""
    sign = sign_of(decisions.predictions)
    mark = {1: "≥>", -1: "≤<"}[sign][zone.strictly]
    return f"{mark} {formatting.score(as_given(zone.start, sign))}"


def deciding_tally(decisions: Decisions) -> Tally:
    """The tally of the score that decides."""
    predictions = decisions.predictions
    assert isinstance(predictions, Predictions)
    if cuts_positive_score(decisions):
        return predictions.class_tally(predictions.positive())
    return predictions.top_tally


def histogram(tally: Tally, edges: Array, cut_into: list[ScoreRegion]) -> Array:
    """`[zone, side, bin]`: the weight of positives (side 0) and negatives in each bin and zone."""
    above_edge = np.column_stack(tally.above(edges)).astype(np.float64)
    above_edge[0], above_edge[-1] = (tally.positives, tally.negatives), 0
    limits = [*(tally.above(zone.start, zone.strictly) for zone in cut_into), (0, 0)]
    return np.array(
        [
            -np.diff(np.clip(above_edge, limits[number + 1], limits[number]), axis=0).T
            for number in range(len(cut_into))
        ]
    )
