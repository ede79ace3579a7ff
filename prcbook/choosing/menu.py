"""A few sensible operating points, for a reader who has not named a target."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from prcbook.choosing.choice import Choice
from prcbook.choosing.choosers import choose_band, choose_min_score, choose_threshold
from prcbook.choosing.targets import share
from prcbook.core.data.multilabel import AnyPredictions, MultilabelPredictions
from prcbook.core.data.predictions import Predictions
from prcbook.core.policy.policies import Policy

# A point that rests on fewer items than this says little, unless the whole sample is tiny.
_ENOUGH_ITEMS = 20
_ROUND_TARGETS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999)


@dataclass(frozen=True)
class Suggestion:
    """An operating point, what it is good for, and the method call that gives it."""

    name: str
    purpose: str
    policy: Policy
    call: str


def menu(predictions: AnyPredictions) -> list[Suggestion]:
    """Up to five distinct points that this data reaches; none where there are no scores."""
    if isinstance(predictions, MultilabelPredictions):
        offers = _for_labels(predictions) if predictions.has_scores else iter(())
    elif predictions.pos is not None and predictions.has_scores:
        offers = _for_two_classes(predictions)
    else:
        offers = _for_top_scores(predictions) if predictions.has_top_score else iter(())
    distinct: dict[Policy, Suggestion] = {}
    for offer in filter(None, offers):
        distinct.setdefault(offer.policy, offer)
    return list(distinct.values())


def _offer(
    name: str,
    purpose: str,
    chooser: Callable[..., Choice],
    predictions: AnyPredictions,
    **request: Any,
) -> Suggestion | None:
    chosen = chooser(predictions, **request)
    arguments = ", ".join(f"{key}={value!r}" for key, value in request.items()).replace("'", '"')
    call = f"{chooser.__name__}({arguments})"
    return Suggestion(name, purpose, chosen.policy, call) if chosen.reached else None


def _best_f1(predictions: AnyPredictions) -> Suggestion | None:
    purpose = "The best F1, for when false alarms and misses matter about equally."
    return _offer("Balanced", purpose, choose_threshold, predictions, maximize="f1")


def _few_alarms(predictions: AnyPredictions, level: float) -> Suggestion | None:
    purpose = f"For when acting on a flag is costly: at least {share(level)} of flags are right."
    return _offer("Few false alarms", purpose, choose_threshold, predictions, precision=level)


def _few_misses(predictions: AnyPredictions, level: float) -> Suggestion | None:
    purpose = f"For screening: it finds at least {share(level)} of the positives."
    return _offer("Few misses", purpose, choose_threshold, predictions, recall=level)


def _stricter_than(rate: float) -> list[float]:
    """Round targets that are clearly above a rate, the nearest first."""
    return [level for level in _ROUND_TARGETS if 1 - level <= 0.75 * (1 - rate)]


def _usual_first(levels: list[float]) -> list[float]:
    return sorted(levels, key=lambda level: (level < 0.9, abs(level - 0.9)))


def _for_two_classes(predictions: Predictions) -> Iterator[Suggestion | None]:
    tally = predictions.class_tally(predictions.positive())
    balanced = _best_f1(predictions)
    if balanced is None or not (tally.positives and tally.negatives):
        return
    yield balanced
    tp, fp = tally.above(balanced.policy.oriented.rule["threshold"])
    if tp == tally.positives and not fp:
        return
    for level in _usual_first(_stricter_than(tp / (tp + fp))):
        offer = _few_alarms(predictions, level)
        if (
            offer
            and tally.above(offer.policy.oriented.rule["threshold"])[0] >= 0.1 * tally.positives
        ):
            yield offer
            break
    for level in _usual_first(_stricter_than(tp / tally.positives))[:1]:
        yield _few_misses(predictions, level)
    if predictions.n >= _ENOUGH_ITEMS:
        purpose = "People check the hardest 10% of items, and the rest is as accurate as it can be."
        yield _offer("Review the hardest", purpose, choose_band, predictions, max_review=0.1)


def _for_labels(predictions: MultilabelPredictions) -> Iterator[Suggestion | None]:
    offers = _best_f1(predictions), _few_alarms(predictions, 0.9), _few_misses(predictions, 0.9)
    for offer in filter(None, offers):
        yield replace(offer, name=f"{offer.name} in each label")


def _for_top_scores(predictions: Predictions) -> Iterator[Suggestion | None]:
    tally = predictions.top_tally
    if not tally.negatives or len(tally) < 2:
        return
    reached = []
    for level in _usual_first(_stricter_than(tally.positives / tally.total)):
        purpose = f"Answer only the surest items, so that at least {share(level)} are right."
        name = f"{share(level)} right"
        offer = _offer(name, purpose, choose_min_score, predictions, precision=level)
        if offer and sum(tally.above(offer.policy.rule["min_score"])) >= 0.1 * tally.total:
            reached.append((level, offer))
        if len(reached) == 2:
            break
    yield from (offer for _, offer in sorted(reached, key=lambda pair: pair[0]))
    if reached:
        level = reached[0][0]
        purpose = "A minimum score for each class, so that no weak class hides behind strong ones."
        name = f"{share(level)} right in each class"
        yield _offer(name, purpose, choose_min_score, predictions, precision=level, per_class=True)
    if predictions.n >= _ENOUGH_ITEMS:
        purpose = "People check the least sure 10% of items, and the model answers the rest."
        yield _offer("Review the hardest", purpose, choose_min_score, predictions, max_review=0.1)
