"""What a set of decisions amounts to, in sentences that a product manager can read."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from prcbook._utils.formatting import (
    amount,
    counted,
    decimal,
    fraction,
    joined,
    named,
    percent,
    rate,
    score,
)
from prcbook.core.data.direction import sign_of
from prcbook.core.metrics.measure import Measurement, measure
from prcbook.core.metrics.query import resolve
from prcbook.core.policy.decisions import Decisions
from prcbook.core.policy.policies import Abstain, Band, MinScore, Policy, Threshold
from prcbook.core.tally.counts import Counts, divide

OPTIMISTIC = (
    "These figures are optimistic, since this data also chose the policy. Check it on other data."
)


def figure(decisions: Decisions, name: str, **details: Any) -> Measurement:
    return measure(decisions, resolve(decisions.predictions, name, **details))


def describe_data(decisions: Decisions) -> str:
    """The task and its size."""
    predictions = decisions.predictions
    items, size = counted(predictions.n, "item"), len(predictions.labels)
    weighted = ", weighted" if predictions.is_weighted else ""
    if predictions.task == "multilabel":
        return f"{items}{weighted}, each with any of {counted(size, 'label')}"
    if predictions.pos is None:
        return f"{items}{weighted}, in {size:,} classes"
    share = percent(predictions.support[predictions.pos] / predictions.support.sum())
    return (
        f"{items}{weighted}, {share} of them in the positive class {named(predictions.pos_label)}"
    )


def describe_rule(decisions: Decisions) -> str:
    """How scores become answers."""
    policy, predictions = decisions.policy, decisions.predictions
    if policy is None:
        if predictions.default_threshold is not None:
            return f"at the default threshold of {score(predictions.default_threshold)}"
        return "as the model predicted" if predictions.has_pred else "by the top score"
    return describe_policy(policy)


def describe_policy(policy: Policy) -> str:
    by_class = any(isinstance(cut, Mapping) for cut in policy.rule.values())
    if isinstance(policy, Abstain):
        return "with a policy that never answers"
    if by_class:
        nouns = {Threshold: "threshold for each label", Band: "band for each label"}
        return f"with a {nouns.get(type(policy), 'minimum score for each class')}"
    cuts = [score(cut) for cut in policy.rule.values() if isinstance(cut, float)]
    direction = " (lower is positive)" if policy.lower_is_positive else ""
    if isinstance(policy, Band):
        return f"with a band from {cuts[0]} to {cuts[1]}{direction}"
    cuts[0] += direction
    return f"at a {'minimum score' if isinstance(policy, MinScore) else 'threshold'} of {cuts[0]}"


def headline(decisions: Decisions) -> str:
    """The one sentence that answers "how good is it?"."""
    predictions = decisions.predictions
    if not decisions.exist:
        return _ranking_headline(decisions)
    if decisions.policy is not None or predictions.abstains:
        return point_sentence(decisions)
    if predictions.task == "multilabel":
        pooled = decisions.counts.map(lambda part: part.sum())
        return (
            f"The model finds {rate(pooled.tp, pooled.actual)} of the true labels, and "
            f"{_flags_sentence(pooled, 'labels it gives')}."
        )
    if predictions.pos is None:
        return against_chance(decisions)
    counts, name = decisions.counts.of_class(predictions.pos), named(predictions.pos_label)
    found = f"The model finds {rate(counts.tp, counts.actual)} of the {name} items"
    if not counts.actual:
        found = f"There are no {name} items to find"
    return f"{found}, and {_flags_sentence(counts, 'items it flags')}."


def _flags_sentence(counts: Counts, what: str) -> str:
    if not counts.predicted:
        return "it flags nothing"
    return f"{rate(counts.tp, counts.predicted)} of the {what} are right"


def _ranking_headline(decisions: Decisions) -> str:
    average = None if decisions.predictions.pos is not None else "macro"
    area = figure(decisions, "roc_auc", average=average)
    if area.reason:
        return f"The scores cannot be judged: {area.reason}."
    beats = "outscores" if sign_of(decisions.predictions) > 0 else "scores lower than"
    return (
        f"A positive item {beats} a negative one {percent(area.value)} of the time, against 50% "
        "by chance. The scores are not probabilities, so nothing is decided until you choose a "
        "threshold."
    )


def point_sentence(decisions: Decisions) -> str:
    """What a policy does: its coverage, its precision and its review queue."""
    predictions, counts = decisions.predictions, decisions.counts
    opening = describe_rule(decisions)
    opening = opening[0].upper() + opening[1:]
    multilabel = predictions.task == "multilabel"
    left = counts.unclassified.sum() if multilabel else counts.unclassified.flat[0]
    review = f"{amount(left)} {'goes' if left == 1 else 'go'} to review"
    if counts.never_answered.any():
        review = f"{counted(left, 'decision')} {'is' if left == 1 else 'are'} left open"
    elif multilabel:
        review = f"{counted(left, 'decision')} {'goes' if left == 1 else 'go'} to review"
    if not counts.classified.any():
        return f"{opening}, nothing is classified; {review}."
    by_top_score = isinstance(decisions.policy, MinScore)
    if predictions.pos is None or by_top_score:
        own = counts.over_labels().map(lambda part: part.sum())
    else:
        own = counts.of_class(predictions.pos)
    precision, recall = rate(own.tp, own.predicted), rate(own.tp, own.actual)
    if isinstance(decisions.policy, Threshold) and not left:
        whose = "over all labels" if multilabel else f"for {named(predictions.pos_label)}"
        return f"{opening}, precision {whose} is {precision} and recall is {recall}."
    if by_top_score and predictions.pos is not None:
        precision += " over both classes"
    what = "label decisions are made" if multilabel else "items are classified"
    said = (
        f"{opening}, {percent(figure(decisions, 'coverage').value)} of {what}, with precision "
        f"{precision}; {review if left else 'none go to review'}."
    )
    # Pooled over classes that exclude each other, there are no positives to account for.
    is_pooled = by_top_score or (predictions.pos is None and not multilabel)
    if is_pooled or not own.support:
        return said
    positives = "true labels" if multilabel else f"{named(predictions.pos_label)} items"
    return f"{said} {_fate_of_positives(own, positives)}"


def _fate_of_positives(own: Counts, positives: str) -> str:
    """Every positive, as found, in review or missed. Recall alone hides those in review."""
    fates = [f"finds {rate(own.tp, own.support)}"]
    if own.unclassified_positives:
        fates.append(f"leaves {amount(own.unclassified_positives)} to review")
    fates.append(f"misses {amount(own.fn) if own.fn else 'none'}")
    return f"Of all {positives}, it {joined(fates)}."


def describe_rates(decisions: Decisions) -> str | None:
    """What the figures are shares of, where that is not every item."""
    if not decisions.exist or not decisions.counts.classified.any():
        return None
    predictions = decisions.predictions
    if not decisions.counts.over_labels().unclassified.any():
        return None
    if predictions.task == "multilabel":
        return (
            "F1 and Hamming loss leave out the decisions in review, and exact match every item "
            "that has one."
        )
    if predictions.pos is None:
        return "Precision, accuracy and F1 leave out the items in review."
    return (
        "Precision, recall, NPV and accuracy leave out the items in review; overall recall counts "
        "them as not found."
    )


def against_chance(decisions: Decisions) -> str:
    """Accuracy beside that of always naming the largest class."""
    counts, predictions = decisions.counts, decisions.predictions
    if not counts.classified.any():
        return "No item is classified."
    if predictions.task == "multilabel":
        counts = counts.over_labels()
        made = " that it makes" if counts.unclassified.any() else ""
        wrong, total = (counts.fp + counts.fn).sum(), counts.classified.sum()
        blind = np.minimum(counts.actual, counts.fp + counts.tn).sum()
        return (
            f"{rate(wrong, total)} of the label decisions{made} are wrong, against "
            f"{percent(blind / total)} for always giving each label's commoner answer."
        )
    largest, total = int(counts.actual.argmax()), counts.actual.sum()
    some, same = ("classified ", " on those") if counts.unclassified.any() else ("", "")
    return (
        f"The model is right on {rate(counts.tp.sum(), total)} of the {some}items, against "
        f"{percent(counts.actual[largest] / total)} for always answering "
        f"{named(predictions.labels[largest])}{same}."
    )


def strengths(decisions: Decisions) -> list[str]:
    """How good the model is against chance, beyond the headline."""
    predictions, found = decisions.predictions, []
    positive = predictions.pos
    if decisions.exist and against_chance(decisions) != headline(decisions):
        found.append(against_chance(decisions))
    if decisions.exist and positive is not None:
        counts = decisions.counts.of_class(positive)
        base_rate = counts.support / (counts.classified + counts.unclassified)
        lift = divide(counts.tp, counts.predicted * base_rate)
        if not math.isnan(lift):
            found.append(
                f"An item that it flags is {lift:,.1f} times as likely to be "
                f"{named(predictions.pos_label)} as one picked at random "
                f"({percent(counts.tp / counts.predicted)} against {percent(base_rate)})."
            )
    elif decisions.exist and predictions.task != "multilabel":
        found += _class_by_class(decisions)
    if predictions.has_scores and decisions.exist:
        found += _ranking_strength(decisions)
    return found


def _class_by_class(decisions: Decisions) -> list[str]:
    balanced, counts = figure(decisions, "balanced_accuracy"), decisions.counts
    if balanced.reason:
        return []
    if counts.unclassified.any():
        # Classes go to review at different rates, so balanced accuracy is no accuracy here.
        found = np.nanmean(divide(counts.tp, counts.support))
        return [
            f"Counting every class alike, it finds {percent(found)} of a class's items, or "
            f"{percent(balanced.value)} of those that it classifies."
        ]
    classes = np.count_nonzero(counts.support)
    return [
        f"If every class were equally common, it would be right on {percent(balanced.value)}, "
        f"against {percent(1 / classes)} for guessing."
    ]


def _ranking_strength(decisions: Decisions) -> list[str]:
    predictions = decisions.predictions
    area = figure(decisions, "roc_auc", average="macro" if predictions.pos is None else None)
    if area.reason:
        return []
    if predictions.pos is not None:
        mean, member = "", f"an item that is {named(predictions.pos_label)} above one that is not"
    elif predictions.task == "multilabel":
        mean, member = " for the average label", "an item with the label above one without it"
    else:
        mean, member = " for the average class", "an item of the class above one outside it"
    return [
        f"In {percent(area.value)} of pairs{mean}, its scores rank {member} (ROC AUC "
        f"{decimal(area.value)}). Guessing gets 50%."
    ]


def failures(decisions: Decisions) -> list[str]:
    """Where the mistakes are. A share of a class is of all its items, with those in review."""
    predictions = decisions.predictions
    if not decisions.exist or not decisions.counts.classified.any():
        return []
    counts, labels = decisions.counts.over_labels(), predictions.labels
    flawless = not (counts.fn.any() or counts.fp.any())
    found = ["It makes no mistake on the items that it classifies here."] if flawless else []
    if predictions.pos is not None:
        return [*found, *_binary_failures(decisions, predictions.pos)]
    hardest = ("Hardest to find is", "Hardest to find are")
    shakiest = ("Its least reliable answer is", "Its least reliable answers are")
    weakest = _weakest(labels, counts.tp, counts.support, hardest, "found")
    if weakest and counts.unclassified_positives.any():
        weakest += " Items in review count as not found here."
    found += [weakest, _weakest(labels, counts.tp, counts.predicted, shakiest, "right")]
    if predictions.task == "multiclass" and not flawless:
        ((true, given, size),) = decisions.confusion.worst_pairs(1)
        found.append(
            f"Its commonest mistake is to answer {named(labels[given])} for an item that is "
            f"{named(labels[true])}: {rate(size, counts.fn.sum())} of all mistakes."
        )
    return [text for text in found if text]


def _binary_failures(decisions: Decisions, positive: int) -> list[str]:
    own, other = (decisions.counts.of_class(k) for k in (positive, 1 - positive))
    name, rest = (named(decisions.predictions.labels[k]) for k in (positive, 1 - positive))
    found = []
    if own.fn:
        found.append(
            f"It misses {rate(own.fn, own.support)} of the {name} items, calling them {rest}."
        )
    if own.fp:
        found.append(f"It wrongly flags {rate(own.fp, other.support)} of the {rest} items.")
    if own.unclassified:
        shares = (
            f"{rate(side.unclassified_positives, side.support)} of the {whose} items"
            for side, whose in ((own, name), (other, rest))
            if side.support
        )
        found.append(f"It leaves {joined(shares)} to review.")
    return found


def unevenness(decisions: Decisions) -> list[str]:
    """A word on class shares, if they are far enough apart to flatter accuracy."""
    predictions = decisions.predictions
    present = np.flatnonzero(predictions.support)
    if predictions.task == "multilabel" or len(present) < 2:
        return []
    shares = predictions.support / predictions.support.sum()
    largest, smallest = shares.argmax(), present[shares[present].argmin()]
    if shares[largest] < (1.5 if len(present) == 2 else 3) * shares[smallest]:
        return []
    return [
        f"The classes are uneven: {named(predictions.labels[largest])} is "
        f"{percent(shares[largest])} of the items and {named(predictions.labels[smallest])} is "
        f"{percent(shares[smallest])}. Precision and accuracy will move if that mix does."
    ]


def _weakest(labels: Any, parts: Any, wholes: Any, openings: tuple[str, str], verb: str) -> str:
    """The classes with the lowest rate. `openings` are for one class and for several."""
    rates = divide(parts, wholes)
    worst = [k for k in np.argsort(rates, kind="stable") if rates[k] < 1]
    worst = worst[: 1 if len(labels) < 4 else 2 if len(labels) < 10 else 3]
    described = (
        f"{named(labels[k])} ({percent(rates[k])} {verb}, {fraction(parts[k], wholes[k])})"
        for k in worst
    )
    return f"{openings[len(worst) > 1]} {joined(described)}." if worst else ""
