"""The cuts at which a target is guaranteed, and the best of them, for the page to show."""

from dataclasses import fields, replace
from typing import Any

import numpy as np

from prcbook._utils.errors import InputError
from prcbook._utils.types import Array
from prcbook.choosing.band.search import allowed_ends
from prcbook.choosing.choosers import choose_band, choose_min_score, choose_threshold, target_for
from prcbook.choosing.min_score.coverage_table import CoverageTables
from prcbook.choosing.min_score.search import shared_indices
from prcbook.choosing.targets import TargetTest, demands, share
from prcbook.choosing.threshold.search import allowed_thresholds
from prcbook.core.data.direction import sign_of
from prcbook.core.data.predictions import Predictions
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.policies import Band, MinScore, Policy, spread
from prcbook.core.policy.target import Target, targets_of
from prcbook.explorers.payload import Payload
from prcbook.explorers.rules import anchor_of, joined
from prcbook.explorers.stops import as_written
from prcbook.uncertainty.guarantee.approximate import RankedRows

# That of the cards' intervals, for a target that names none.
CONFIDENCE = 0.95
# Near its edge a guarantee may come and go at every score, in runs too narrow to see.
_MOST_RANGES = 40
_CHOOSERS: dict[str, Any] = {
    "threshold": choose_threshold,
    "band": choose_band,
    "min_score": choose_min_score,
}


def guarantee_of(
    payload: Payload, decisions: Decisions, target: Target | None, label: int | None = None
) -> dict[str, Any] | None:
    """What js/panels/guarantee.js shows. With `label`, the target is that one label's."""
    if target is None or not target.rates:
        return None
    policy, predictions = decisions.policy, payload.predictions
    assert policy is not None
    is_own = target.confidence_level is not None and policy.chosen_on == predictions.fingerprint
    target = replace(
        target, confidence_level=target.confidence_level or CONFIDENCE, approximate=False
    )
    kind = _kind(payload, policy if label is None else decisions.members[label].policy, target)
    asked = {part.name: getattr(target, part.name) for part in fields(target)}
    items = predictions if label is None else payload.member(label)
    try:
        target = target_for(items, asked, by_class=kind != "min_score")
        choice = _CHOOSERS[kind](items, **asked)
    except InputError:
        return None  # There is no such guarantee, as with weights or for a band's recall.
    # A policy that was guaranteed on this data is the best by an aim that it does not record.
    best = policy if is_own else choice.policy
    if label is not None:
        members = [member.policy for member in decisions.members]
        members[label] = best if choice.reached else members[label]
        best = joined(members, payload.labels).bound_to(predictions)
    if kind == "min_score":
        lines = {0: _of_answers(payload, target, best, choice.reached)}
    elif label is not None or payload.kind == "binary":
        lines = {label or 0: _of_class(payload, label or 0, kind, target, 1)}
    else:
        own = enumerate(target.for_each(payload.labels))
        lines = {k: _of_class(payload, k, kind, each, payload.size) for k, each in own}
    return {
        "kind": "each" if kind == "min_score" and target.per_class else kind,
        "isOfOneLabel": label is not None,
        "lines": {str(k): line for k, line in lines.items()},
        "best": anchor_of(payload, Decisions(predictions, best)) if choice.reached else None,
    }


def _kind(payload: Payload, policy: Policy | None, target: Target) -> str:
    if payload.kind == "multiclass":
        return "min_score"
    fits_threshold = target.levels.keys() <= set(targets_of("threshold"))
    return "band" if isinstance(policy, Band) or not fits_threshold else "threshold"


def _of_class(payload: Payload, index: int, kind: str, target: Target, of: int) -> dict[str, Any]:
    member, tally = payload.member(index), payload.tally(index)
    test = TargetTest.of(target, of).on(RankedRows.of_class(member, member.positive()))
    # A band's review queue depends on both of its ends, which the shading cannot show.
    scope = " in all labels at once" * (of > 1 and target.jointly)
    promise = _promise(replace(target, max_review=None), scope)
    if kind == "threshold":
        allowed = allowed_thresholds(tally, target, test)
        if member.dropped is not None:
            # As the chooser does, leave room for the rows without a score where a cut can.
            lost = member.dropped.support(2)
            dropped = float(lost[member.positive()]), float(lost[1 - member.positive()])
            roomy = allowed_thresholds(tally, target, replace(test, dropped=dropped))
            allowed = roomy if roomy.any() else allowed
        return _line(_ranges(tally.thresholds, allowed), "threshold", promise)
    uppers, lowers = allowed_ends(tally, target, test)
    if not (uppers.any() and lowers.any()):
        return _line([], "band", promise)
    upper, lower = _ranges(tally.thresholds, uppers[1:]), _ranges(tally.thresholds, lowers[:-1])
    if target.npv is None:
        return _line(upper, ("upper end", "lower end")[sign_of(member) < 0], promise)
    if target.precision is None:
        return _line(lower, ("lower end", "upper end")[sign_of(member) < 0], promise)
    above, below = ("an upper", "a lower")[:: sign_of(member)]
    text = f"{above.capitalize()} end shaded above the line, with {below} end shaded below it, "
    text += f"{promise}."
    return {"text": text, "ranges": [upper, lower], "isReached": True}


def _of_answers(payload: Payload, target: Target, best: Policy, is_reached: bool) -> dict[str, Any]:
    promise = _promise(target)
    if not is_reached:
        return _line([], "minimum score", promise)
    if target.per_class:
        assert isinstance(best, MinScore)
        cuts = spread(best.min_score, payload.labels)
        text = f"One set of minimum scores {promise}."
        if left := sum(cut is None for cut in cuts):
            text += f" It never answers {left:,} of the {len(cuts):,} classes."
        return {"text": text, "ranges": [[], []], "isReached": True}
    assert isinstance(payload.predictions, Predictions)
    pools = None if target.pool is None else list(target.pools(payload.labels).values())
    tables = CoverageTables(payload.predictions, count_items=target.min_count > 1, pools=pools)
    tables = tables if pools is None else tables.on_one_grid()
    test = TargetTest.of(target, len(tables.units) if target.every_class else 1)
    allowed = shared_indices(tables, target, test)[1:]
    return _line(_ranges(tables.overall.tally.thresholds, allowed), "minimum score", promise)


def _promise(target: Target, scope: str = "") -> str:
    assert target.confidence_level is not None
    verb = "approximately guarantees" if target.approximate else "guarantees"
    # A budget is met on this data, and is no part of the guarantee.
    unset: dict[str, Any] = dict.fromkeys(target.budgets)
    shown = replace(target, **unset)
    level, within = share(target.confidence_level), ", within the budget" * bool(target.budgets)
    return f"{verb} {demands(shown)}, with {level} confidence{scope}{within}"


def _line(ranges: list[list[float]], noun: str, promise: str) -> dict[str, Any]:
    """`ranges` has those of the lane above the axis and of the lane below it."""
    text = f"A shaded {noun} {promise}." if ranges else f"On this data, no {noun} {promise}."
    return {"text": text, "ranges": [ranges, ranges], "isReached": bool(ranges)}


def _ranges(descending: Array, allowed: Array) -> list[list[float]]:
    """The lowest and the highest score of each run that is allowed.

    >>> _ranges(np.array([0.9, 0.8, 0.7, 0.6]), np.array([True, True, False, True]))
    [[0.8, 0.9], [0.6, 0.6]]
    """
    starts, ends = np.flatnonzero(np.diff(allowed, prepend=False, append=False)).reshape(-1, 2).T
    if len(starts) > _MOST_RANGES:
        kept = np.union1d(np.argsort(starts - ends)[:_MOST_RANGES], [0, len(starts) - 1])
        starts, ends = starts[kept], ends[kept]
    found: list[list[float]] = as_written(descending[np.c_[ends - 1, starts]]).tolist()
    return found
