"""What a reader should know before trusting the figures, in plain words."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from prcbook._utils import formatting
from prcbook._utils.types import Array
from prcbook.core.data.direction import as_given, sign_of
from prcbook.core.data.multilabel import AnyPredictions, class_shares
from prcbook.core.data.predictions import Predictions
from prcbook.core.policy.decisions import Decisions
from prcbook.core.tally.tally import Tally

_Z = 2.58
_NEAR_CHANCE = 0.05
_FEWEST_TO_JUDGE = 30
_LARGE_TIE = 0.2
_FEW_SCORES = 25
_FEWEST_TIED = 10
_RARE = 0.1
_UNEVEN = 20
_MOST_SCORES_CHECKED = 2_000_000


def diagnose(decisions: Decisions) -> list[str]:
    """Sentences on inverted scores, chance, ties, imbalance and classes that averages mistreat.

    >>> from prcbook.core.data.validation import build_predictions
    >>> backwards = build_predictions([1] * 5 + [0] * 5, np.linspace(0.1, 0.9, 10))
    >>> diagnose(Decisions(backwards))[0]
    'The scores seem inverted: ...'
    """
    predictions = decisions.predictions
    return [
        *_on_skill(decisions),
        *_on_ties(predictions),
        *on_balance(predictions),
        *_on_classes(decisions),
    ]


def _names(predictions: AnyPredictions, indices: Iterable[int | np.integer]) -> str:
    return formatting.joined(formatting.named(predictions.labels[index]) for index in indices)


def _items_per_weight(predictions: AnyPredictions) -> float:
    """What turns a sum of weights into a rough number of equally weighted items."""
    if not predictions.is_weighted:
        return 1.0
    if not predictions.has_rows:
        return predictions.n / float(predictions.support.sum())
    rows = predictions.need_rows()
    weights, squares = rows.weights, rows.squared.weights
    assert weights is not None
    assert squares is not None
    return float(weights.sum() / squares.sum())


def _standard_errors_above_chance(tally: Tally, scale: float) -> float:
    """The Mann-Whitney statistic; NaN without both classes."""
    positives, negatives = tally.positives * scale, tally.negatives * scale
    if not (positives and negatives):
        return math.nan
    error = math.sqrt((positives + negatives + 1) / (12 * positives * negatives))
    return (tally.roc_auc - 0.5) / error


def _on_skill(decisions: Decisions) -> Iterator[str]:
    predictions = decisions.predictions
    scale = _items_per_weight(predictions)
    if predictions.has_scores and predictions.task == "binary":
        yield from _on_binary_ranking(predictions, scale)
    elif predictions.has_scores and predictions.task == "multilabel":
        yield from _on_each_ranking(predictions, scale)
    elif isinstance(predictions, Predictions):
        yield from _on_answers(predictions, scale)
    else:
        counts = decisions.counts
        spread = (
            counts.actual * (counts.fp + counts.tn) * counts.predicted * (counts.fn + counts.tn)
        )
        lead = (counts.tp * counts.tn - counts.fp * counts.fn) * np.sqrt(counts.classified * scale)
        weak = (lead <= _Z * np.sqrt(spread)) & (counts.actual * scale >= _FEWEST_TO_JUDGE)
        if weak.any():
            yield f"The answers are no better than chance for {_flagged(predictions, weak)}."


def _flagged(predictions: AnyPredictions, flags: Array) -> str:
    return _names(predictions, np.flatnonzero(flags))


def _on_binary_ranking(predictions: AnyPredictions, scale: float) -> Iterator[str]:
    index = 1 if predictions.pos is None else predictions.pos
    tally = predictions.area_tally(index)
    lead, area = _standard_errors_above_chance(tally, scale), formatting.decimal(tally.roc_auc)
    enough = predictions.n >= _FEWEST_TO_JUDGE
    if (lead < -_Z and tally.roc_auc < 0.5 - _NEAR_CHANCE) or tally.roc_auc <= 0.25:
        way, hint = "lower", ""
        if sign_of(predictions) < 0:
            way, hint = "higher", " Perhaps leave out `lower_is_positive=`."
        elif predictions.score_ndim == 1:  # type: ignore[union-attr]
            hint = " For a distance or the like, give `lower_is_positive=`."
        yield (
            f"The scores seem inverted: items of {_names(predictions, [index])} tend to score "
            f"{way} than the others (ROC AUC {area}, where guessing gets 0.5). Check which class "
            f"the scores are for.{hint}"
        )
    elif tally.roc_auc <= 0.5 or (enough and lead < _Z and tally.roc_auc < 0.7):
        yield (
            f"The model is no better than chance, as far as this data can tell: its ROC AUC is "
            f"{area}, and guessing gets 0.5."
        )
    elif tally.roc_auc < 0.5 + _NEAR_CHANCE:
        yield f"The model is barely better than chance: its ROC AUC is {area}, against 0.5."


def _on_each_ranking(predictions: AnyPredictions, scale: float) -> Iterator[str]:
    predictions.rank_classes()
    tallies = map(predictions.area_tally, range(len(predictions.labels)))
    leads = np.array([_standard_errors_above_chance(tally, scale) for tally in tallies])
    # Among many labels, some would look inverted by luck at the usual bar.
    inverted = leads < -math.sqrt(_Z**2 + 2 * math.log(len(leads)))
    weak = ~inverted & (leads < _Z) & (predictions.support * scale >= _FEWEST_TO_JUDGE)
    if inverted.any():
        yield (
            f"The scores of {_flagged(predictions, inverted)} seem inverted: items with the label "
            "tend to score lower than the others. Check which column is which."
        )
    if weak.any():
        yield f"The scores are no better than chance for {_flagged(predictions, weak)}."


def _on_answers(predictions: Predictions, scale: float) -> Iterator[str]:
    counts = predictions.confusion().per_class
    total = counts.actual.sum()
    if np.count_nonzero(counts.actual) < 2:
        return
    accuracy, largest = counts.tp.sum() / total, counts.actual.max() / total
    lucky = float((counts.actual / total * (counts.predicted / total)).sum())
    margin = _Z * math.sqrt(lucky * (1 - lucky) / (total * scale))
    right = f"It is right {formatting.percent(accuracy)} of the time"
    guessing = f"{right}, and guessing would get {formatting.percent(lucky)}"
    if accuracy < lucky - margin:
        cause = "scores" if predictions.has_scores else "answers"
        yield (
            f"The {cause} seem inverted or mixed up: the model does worse than chance. "
            f"{guessing}. Check the order of the classes, and that a high score means likely."
        )
    elif accuracy <= lucky or (accuracy < lucky + margin and predictions.n >= _FEWEST_TO_JUDGE):
        yield f"The model is no better than chance, as far as this data can tell. {guessing}."
    elif accuracy < largest and predictions.task != "binary":
        yield (
            f"On accuracy, the model is no better than chance. {right}, and always answering "
            f"{_names(predictions, [counts.actual.argmax()])} would get "
            f"{formatting.percent(largest)}."
        )


def _on_ties(predictions: AnyPredictions) -> Iterator[str]:
    if not isinstance(predictions, Predictions):
        if predictions.has_scores and predictions.truth.size <= _MOST_SCORES_CHECKED:
            tied = np.array([_heavy_ties(one) is not None for one in predictions.members])
            if tied.any():
                yield (
                    f"Many scores of {_flagged(predictions, tied)} are tied. No threshold can "
                    "separate tied items, so their curves move in jumps."
                )
    elif (ties := _heavy_ties(predictions)) is not None:
        yield (
            f"Many scores are tied: {ties}. No threshold can separate tied items, so precision "
            "and recall move in jumps and some targets cannot be met closely."
        )


def _heavy_ties(predictions: Predictions) -> str | None:
    if predictions.task == "binary" and predictions.has_scores:
        tally = predictions.class_tally(1 if predictions.pos is None else predictions.pos)
    elif predictions.has_top_score:
        tally = predictions.top_tally
    else:
        return None
    if predictions.n < _FEWEST_TIED or not tally.exact or not len(tally):
        return None
    if len(tally) <= min(_FEW_SCORES, predictions.n / 4):
        return f"{predictions.n:,} items share {formatting.counted(len(tally), 'score')}"
    if len(tally) > (1 - _LARGE_TIE) * predictions.n + 1:
        return None
    sizes = np.add(*tally.gains())
    share, score = float(sizes.max()) / tally.total, float(tally.thresholds[sizes.argmax()])
    score = as_given(score, sign_of(predictions))
    if share < _LARGE_TIE or share * predictions.n < _FEWEST_TIED:
        return None
    return f"{formatting.percent(share)} of the items score exactly {formatting.score(score)}"


def on_balance(predictions: AnyPredictions) -> Iterator[str]:
    """A caution if the classes are strongly imbalanced."""
    support = predictions.support
    if not isinstance(predictions, Predictions):
        shares = class_shares(predictions)
        if (rare := (shares > 0) & (shares < _RARE)).any():
            verb = "are each" if rare.sum() > 1 else "is"
            yield (
                f"The labels are imbalanced: {_flagged(predictions, rare)} {verb} on under "
                f"{formatting.percent(_RARE)} of the items. Never giving such a label is almost "
                "always right, so judge it by precision and recall, not by accuracy or Hamming "
                "loss."
            )
        return
    present, shares = np.flatnonzero(support), support / support.sum()
    if len(present) < 2:
        yield f"Every item is {_names(predictions, present)}, so many figures are undefined."
        return
    rarest, largest = present[support[present].argmin()], support.argmax()
    small, large = (formatting.percent(shares[index]) for index in (rarest, largest))
    if predictions.task == "binary" and shares[rarest] <= _RARE:
        yield (
            f"The classes are strongly imbalanced: {_names(predictions, [rarest])} is {small} of "
            f"the items. Always answering {_names(predictions, [largest])} would be {large} "
            "accurate over all items, so judge by precision and recall, not by accuracy."
        )
    elif support[largest] >= _UNEVEN * support[rarest]:
        yield (
            f"The classes are strongly imbalanced: {_names(predictions, [largest])} is {large} of "
            f"the items and {_names(predictions, [rarest])} is {small}. Accuracy mostly reflects "
            "the large classes, while macro averages count each class alike."
        )


def _on_classes(decisions: Decisions) -> Iterator[str]:
    predictions = decisions.predictions
    if not decisions.exist or not decisions.counts.classified.any():
        return
    counts = decisions.counts
    if predictions.task == "binary":
        if (silent := (counts.support > 0) & (counts.predicted == 0)).any():
            name = _flagged(predictions, silent)
            yield f"No item was given {name}, so its precision is undefined."
        return
    if not counts.occurs.all():
        yield (
            f"Macro averages leave out {_flagged(predictions, ~counts.occurs)}, found in neither "
            "the truth nor the answers."
        )
    if (given_up := counts.never_answered).any():
        yield (
            f"No item gets a yes or a no for {_flagged(predictions, given_up)}. Figures over all "
            "labels count such a label as never given, so every item that has it is a miss."
        )
    if (silent := counts.occurs & (counts.predicted == 0) & ~given_up).any():
        verb = "was" if silent.sum() == 1 else "were"
        # A label that always gets a no is answered.
        what = "given" if predictions.task == "multilabel" else "answered"
        yield (
            f"{_flagged(predictions, silent)} {verb} never {what}. Precision is undefined "
            "there, and macro averages count it as 0."
        )
    if (unreal := (counts.support == 0) & (counts.predicted > 0)).any():
        yield (
            f"The model answers {_flagged(predictions, unreal)}, which no item really is. Recall "
            "is undefined there, and macro averages count it as 0."
        )
