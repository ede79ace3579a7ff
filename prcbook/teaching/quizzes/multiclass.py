"""The three-class quiz."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING

import numpy as np

from prcbook._utils.errors import TargetWarning
from prcbook._utils.types import Array
from prcbook.api.entry import evaluate
from prcbook.core.policy.policies import MinScore
from prcbook.teaching.exercises import Exercise
from prcbook.teaching.quizzes.question import ITEMS, TARGET, Question, require, share_question

if TYPE_CHECKING:
    from prcbook.api.evaluation import Evaluation

RULE = (
    "Each item is predicted as the class with its top score. With a minimum score, it is "
    "classified only if its top score is at least that."
)
_CLASSES = (1, 2, 3)
_TWENTIETHS = 20


def draw(random: np.random.RandomState) -> tuple[dict[str, Array], list[Question]]:
    tops = np.sort(random.choice(np.arange(8, 19), ITEMS, replace=False))[::-1]
    predicted = random.permutation([0, 0, 1, 1, 2, 2, *random.randint(3, size=2)])
    right = random.random_sample(ITEMS) < tops / _TWENTIETHS
    truth = np.where(right, predicted, (predicted + random.randint(1, 3, ITEMS)) % 3) + 1
    scores = np.array([_row(random, top, k) for top, k in zip(tops, predicted, strict=True)])
    asked, minimum = random.randint(3), float(tops[random.randint(3, 6)] / _TWENTIETHS)
    order = random.permutation(ITEMS)
    require(right[0] and 5 <= right.sum() <= 6 and len(set(truth)) == len(_CLASSES))
    ev = evaluate(truth, scores)
    questions = [*_from_matrix(ev, asked), *_at_minimum(ev, minimum), *_choosing(ev)]
    columns = {f"score_{label}": scores[order, k] for k, label in enumerate(_CLASSES)}
    return {"truth": truth[order], **columns}, questions


def _row(random: np.random.RandomState, top: int, predicted: int) -> Array:
    rest = _TWENTIETHS - top
    second = random.randint(max(1, rest - top + 1), min(top, rest))
    twentieths: Array = np.roll([top, second, rest - second], predicted)
    return twentieths / _TWENTIETHS


def _from_matrix(ev: Evaluation, asked: int) -> list[Question]:
    counts, label = np.asarray(ev.confusion().counts, dtype=int), _CLASSES[asked]
    micro, macro = ev.metric("accuracy"), ev.metric("balanced_accuracy")
    hits, actual, given = counts[asked, asked], counts[asked].sum(), counts[:, asked].sum()
    require(abs(micro - macro) > 0.02)
    recalls = " + ".join(f"{row[k]}/{row.sum()}" for k, row in enumerate(counts))
    averaging = Exercise(
        macro,
        hint="Work out the recall of each true class, then take their plain mean.",
        solution=f"({recalls}) / 3 = {macro:.3f}.",
        mistakes={micro: "That is micro accuracy, in which large classes count for more."},
    )
    return [
        share_question(
            "What is the micro accuracy?",
            counts.trace(),
            ITEMS,
            "Right answers / all items",
            "Mark each item's top score, and see whether it is in the true class's column.",
            {"That is macro accuracy.": macro},
        ),
        Question("What is the macro accuracy?", averaging),
        share_question(
            f"What is the precision of class {label}?",
            hits,
            given,
            f"Right answers among those predicted as class {label}",
            f"Divide by the items predicted as class {label}.",
            {"That is the class's recall.": hits / actual},
        ),
        share_question(
            f"What is the recall of class {label}?",
            hits,
            actual,
            f"Right answers among those truly in class {label}",
            f"Divide by the items that are truly in class {label}.",
            {"That is the class's precision.": hits / given},
        ),
    ]


def _at_minimum(ev: Evaluation, minimum: float) -> list[Question]:
    counts = np.asarray(ev.at(MinScore(minimum)).confusion().counts, dtype=int)
    kept, right, at = counts.sum(), counts.trace(), f"With a minimum score of {minimum:g}, what"
    return [
        share_question(
            f"{at} is the coverage?",
            kept,
            ITEMS,
            "Classified items / all items",
            "Count the items that get an answer, right or wrong.",
            {"That leaves out the wrong answers, which are covered too.": right / ITEMS},
        ),
        share_question(
            f"{at} is the overall precision?",
            right,
            kept,
            "Right answers / classified items",
            "Leave the unclassified items out of both counts.",
            {"That divides by all the items, not by the classified ones.": right / ITEMS},
        ),
    ]


def _choosing(ev: Evaluation) -> list[Question]:
    shared = ev.choose_min_score(precision=TARGET)
    with warnings.catch_warnings(action="ignore", category=TargetWarning):
        own = ev.choose_min_score(precision=TARGET, per_class=True)
    cuts = ", ".join(
        f"class {label}: {'none' if cut is None else cut}"
        for label, cut in own.policy.rule["min_score"].items()
    )
    return [
        share_question(
            f"What is the most coverage that one minimum score gives at {TARGET:.0%} precision?",
            round(shared.coverage * ITEMS),
            ITEMS,
            f"Coverage at {shared.policy.rule['min_score']:g}",
            "Rank the items by top score, and stop before the first mistake.",
            {},
        ),
        share_question(
            f"What is the most coverage at {TARGET:.0%} precision in every answered class, with a "
            "minimum score for each?",
            round(own.coverage * ITEMS),
            ITEMS,
            f"Coverage at the minimum scores ({cuts})",
            "Group the items by predicted class, and in each stop before the first mistake.",
            {"That is the coverage of one shared minimum score.": shared.coverage},
        ),
    ]
