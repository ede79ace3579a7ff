"""The same items, weighted as if the classes had other shares."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from prcbook._utils import formatting
from prcbook._utils.errors import InputError, listing, quote
from prcbook._utils.types import Array
from prcbook.core.data.labels import position
from prcbook.core.data.multilabel import AnyPredictions, MultilabelPredictions

_SUM_SLACK = 1e-6
_MOST_ROUNDS = 500


class _SharesNote(str):
    """The note on reweighting, which a later reweighting replaces."""


def reweighted(predictions: AnyPredictions, class_shares: Mapping[Any, float]) -> AnyPredictions:
    """Scale each class's weight to a share of the same total. The effective sizes are kept."""
    shares = _by_position(predictions, class_shares)
    if isinstance(predictions, MultilabelPredictions):
        weighted: AnyPredictions = predictions.scaled(_raked(predictions, shares))
    else:
        weighted = predictions.reweighted(_class_factors(predictions, shares))
    named = (
        f"{formatting.percent(share)} {formatting.named(predictions.labels[index])}"
        for index, share in shares.items()
    )
    note = _SharesNote(
        f"Reweighted to {formatting.joined(named)}. This assumes that only the shares change, and "
        "that each class's items stay as they are here."
    )
    earlier = (text for text in weighted.notes if not isinstance(text, _SharesNote))
    return replace(weighted, notes=(*earlier, note))


def _by_position(predictions: AnyPredictions, class_shares: Any) -> dict[int, float]:
    if not hasattr(class_shares, "items") or not len(class_shares):
        example = quote(
            predictions.labels[-1] if predictions.pos is None else predictions.pos_label
        )
        raise InputError(f"`class_shares=` must map classes to shares, such as {{{example}: 0.1}}.")
    shares: dict[int, float] = {}
    for label, share in class_shares.items():
        index = position(label, predictions.labels, "A key of `class_shares=`")
        if isinstance(share, bool) or not isinstance(share, Real) or not 0 <= float(share) <= 1:
            raise InputError(
                f"`class_shares=` has {quote(share)} for {quote(label)}. Give a number from 0 to 1."
            )
        if index in shares:
            raise InputError(f"`class_shares=` names {quote(label)} twice. Name each class once.")
        shares[index] = float(share)
    return shares


def _class_factors(predictions: AnyPredictions, shares: dict[int, float]) -> Array:
    support, labels = predictions.support, predictions.labels
    wanted = np.zeros(len(labels))
    wanted[list(shares)] = list(shares.values())
    unnamed = [k for k in range(len(labels)) if k not in shares]
    if len(labels) == 2 and unnamed:
        wanted[unnamed] = 1 - wanted.sum()
    elif missing := [labels[k] for k in unnamed if support[k]]:
        raise InputError(f"`class_shares=` has nothing for {listing(missing)}. Name every class.")
    if abs(wanted.sum() - 1) > _SUM_SLACK:
        raise InputError(f"`class_shares=` adds up to {wanted.sum():.7g}. Make it add up to 1.")
    if absent := [labels[k] for k in np.flatnonzero((wanted > 0) & (support == 0))]:
        raise InputError(
            f"No item is {listing(absent)}, so nothing shows how the model treats that class. "
            "Give it a share of 0, or add such items."
        )
    factors: Array = wanted / wanted.sum() * support.sum() / np.where(support > 0, support, 1)
    return factors


def _raked(predictions: MultilabelPredictions, shares: dict[int, float]) -> Array:
    """Labels overlap, so fit each one's share in turn until all hold at once."""
    base = np.ones(len(predictions.truth)) if predictions.weights is None else predictions.weights
    factors = np.ones(len(base))
    for _ in range(_MOST_ROUNDS):
        furthest = 0.0
        for index, share in shares.items():
            # The rows where the label is unknown come last, and keep their weight.
            side = predictions.truth[:, index] % 3
            known = np.bincount(side, base * factors, 3)[:2]
            sides = known / (known.sum() or 1)
            wanted = np.array([1 - share, share])
            furthest = max(furthest, float(np.abs(sides - wanted).max()))
            factors *= np.append(wanted / np.where(sides > 0, sides, 1), 1)[side]
        if furthest < 1e-10:
            return factors
    raise InputError(
        "No weighting of these items gives all of `class_shares=` at once. Name fewer labels, or "
        "check that each has items with and without it."
    )
