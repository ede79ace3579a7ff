"""The binary quiz."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from prcbook._utils.types import Array
from prcbook.api.entry import evaluate
from prcbook.core.policy.policies import Band, Threshold
from prcbook.teaching.exercises import Exercise
from prcbook.teaching.parts import Part
from prcbook.teaching.quizzes.question import ITEMS, TARGET, Question, require, share_question

if TYPE_CHECKING:
    from prcbook.api.evaluation import Evaluation

RULE = "Class 1 is positive. An item is predicted positive if its score is at least the threshold."


def draw(random: np.random.RandomState) -> tuple[dict[str, Array], list[Question]]:
    scores = np.sort(random.choice(np.arange(5, 100, 5), ITEMS, replace=False))[::-1] / 100
    truth = (random.random_sample(ITEMS) < scores).astype(np.int64)
    threshold = float(scores[random.randint(2, 6)])
    lower, upper = float(scores[random.randint(4, 7)]), float(scores[random.randint(1, 3)])
    order = random.permutation(ITEMS)
    require(3 <= truth.sum() <= 5 and truth[0])
    ev = evaluate(truth, scores)
    require(0.6 < ev.metric("roc_auc") < 0.95)
    questions = [
        *_at_threshold(ev, threshold),
        _recall_at_precision(ev),
        _best_f1(ev, scores.tolist()),
        _coverage(ev, lower, upper),
        _auc(ev, int(truth.sum())),
    ]
    return {"truth": truth[order], "score": scores[order]}, questions


def _cells(point: Any) -> list[int]:
    (tn, fp), (fn, tp) = np.asarray(point.confusion().counts, dtype=int).tolist()
    return [tp, fp, fn, tn]


def _at_threshold(ev: Evaluation, threshold: float) -> list[Question]:
    tp, fp, fn, tn = cells = _cells(ev.at(Threshold(threshold)))
    require(all(cells) and fp != fn)
    strictly = _cells(ev.at(Threshold(threshold + 0.01)))
    counting = Exercise(
        {name: Part(count) for name, count in zip(("TP", "FP", "FN", "TN"), cells, strict=True)},
        hint="Rank the items by score, draw the cut, and count each class on each side.",
        solution=f"TP = {tp}, FP = {fp}, FN = {fn}, TN = {tn}.",
        mistakes=[
            ([tp, fn, fp, tn], "FP and FN are swapped. A false positive was predicted positive."),
            (strictly, "An item exactly at the threshold is predicted positive."),
        ],
    )
    precision, recall, at = tp / (tp + fp), tp / (tp + fn), f"At threshold {threshold:g}, what"
    return [
        Question(f"{at} are TP, FP, FN and TN, in that order?", counting),
        share_question(
            f"{at} is the precision?",
            tp,
            tp + fp,
            "TP / (TP + FP)",
            "Divide by the items predicted positive.",
            {"That is recall, which divides by the true positives and misses.": recall},
        ),
        share_question(
            f"{at} is the recall?",
            tp,
            tp + fn,
            "TP / (TP + FN)",
            "Divide by the items that are truly positive.",
            {"That is precision, which divides by the items predicted positive.": precision},
        ),
        share_question(
            f"{at} is the false positive rate?",
            fp,
            fp + tn,
            "FP / (FP + TN)",
            "Divide by the items that are truly negative.",
            {"That is the false discovery rate, FP / (FP + TP).": 1 - precision},
        ),
    ]


def _recall_at_precision(ev: Evaluation) -> Question:
    point = ev.choose_threshold(precision=TARGET)
    tp, fp, fn, _ = _cells(point)
    return share_question(
        f"What is the highest recall with a precision of at least {TARGET:.0%}?",
        tp,
        tp + fn,
        f"Recall at threshold {point.policy.rule['threshold']:g}",
        "Lower the threshold one item at a time, for as long as the precision holds.",
        {"That divides by all the items, not by the positives.": (tp + fp) / ITEMS},
    )


def _best_f1(ev: Evaluation, scores: list[float]) -> Question:
    f1 = {score: ev.at(Threshold(score)).metric("f1") for score in scores}
    best, second = sorted(f1, key=f1.__getitem__, reverse=True)[:2]
    require(f1[best] - f1[second] > 0.01 and best != min(scores))
    exercise = Exercise(
        best,
        hint="Work out 2 TP / (2 TP + FP + FN) at the score of each positive item.",
        solution=f"Threshold {best:g}, where F1 is {f1[best]:.3f}.",
    )
    return Question("Which of the scores, used as the threshold, gives the best F1?", exercise)


def _coverage(ev: Evaluation, lower: float, upper: float) -> Question:
    classified = sum(_cells(ev.at(Band(lower, upper))))
    return share_question(
        f"Answer positive from {upper:g} up, negative below {lower:g}, and not at all between. "
        "What is the coverage?",
        classified,
        ITEMS,
        "Classified items / all items",
        "Count the items that get an answer, right or wrong.",
        {
            "That is the share left unclassified.": 1 - classified / ITEMS,
            f"An item exactly at {lower:g} is not below it.": (classified + 1) / ITEMS,
        },
    )


def _auc(ev: Evaluation, positives: int) -> Question:
    pairs, auc = positives * (ITEMS - positives), ev.metric("roc_auc")
    return share_question(
        "What is the ROC AUC?",
        round(auc * pairs),
        pairs,
        "Pairs of a positive and a negative in which the positive scores higher",
        "For each positive, count the negatives that score lower.",
        {"That is the share of pairs in the wrong order.": 1 - auc},
    )
