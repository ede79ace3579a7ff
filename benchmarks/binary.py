"""Ten million binary rows: ROC AUC, average precision and the threshold with the best F1."""

import numpy as np

import prcbook as pb
from benchmarks import data
from benchmarks.harness import (
    COST_COLUMNS,
    SPEED_COLUMNS,
    agree,
    cost_row,
    print_table,
    print_versions,
    speed_row,
    timed,
    timed_in_turn,
)

ROWS = 10_000_000


def figures(ev):
    areas = ev.metric("roc_auc"), ev.metric("average_precision")
    return *areas, ev.choose_threshold(maximize="f1").policy.threshold


def with_prcbook(truth, scores):
    return figures(pb.evaluate(truth, scores))


def with_scikit_learn(truth, scores):
    from sklearn.metrics import precision_recall_curve, roc_auc_score

    # Average precision is read off the curve, which spares average_precision_score's own sort.
    precision, recall, thresholds = precision_recall_curve(truth, scores)
    average_precision = -np.sum(np.diff(recall) * precision[:-1])
    f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-300)
    return roc_auc_score(truth, scores), average_precision, thresholds[f1[:-1].argmax()]


def with_scikit_learn_counts(truth, scores):
    """One sort, and the rest by hand: not what people write, but the best scikit-learn allows."""
    from sklearn.metrics import auc, confusion_matrix_at_thresholds

    _, fp, _, tp, thresholds = confusion_matrix_at_thresholds(truth, scores)
    roc_auc = auc(np.r_[0, fp / fp[-1]], np.r_[0, tp / tp[-1]])
    average_precision = np.sum(np.diff(tp, prepend=0) * tp / (tp + fp)) / tp[-1]
    return roc_auc, average_precision, thresholds[np.argmax(tp / (tp + fp + tp[-1]))]


def with_rapidstats(truth, scores):
    from rapidstats.metrics import average_precision, roc_auc

    return roc_auc(truth, scores), average_precision(truth, scores)


def main() -> None:
    truth, scores = data.binary(ROWS)
    for route in (with_prcbook, with_scikit_learn, with_scikit_learn_counts, with_rapidstats):
        route(truth[:1000], scores[:1000])  # Imports are not part of the work.
    ours = timed(lambda: with_prcbook(truth, scores))
    scikit = timed(lambda: with_scikit_learn(truth, scores))
    by_hand = timed(lambda: with_scikit_learn_counts(truth, scores))
    rapid = timed(lambda: with_rapidstats(truth, scores))
    agree("the areas and the threshold", ours.result, scikit.result)
    agree("the areas and the threshold", ours.result, by_hand.result)
    agree("the areas", ours.result[:2], rapid.result)
    work = "ROC AUC, average precision, best F1"
    rows = [
        speed_row(work, ours, "scikit-learn", scikit, must=10, goal=25),
        speed_row(work, ours, "scikit-learn (one sort, then NumPy)", by_hand, must=10, goal=25),
        speed_row(work, ours, "rapidstats (the two areas only)", rapid, must=2, goal=4),
    ]
    print_table("10 million binary rows", SPEED_COLUMNS, rows)
    again, sort = timed_in_turn(
        lambda: with_prcbook(truth, scores), lambda: np.sort(scores), rounds=5
    )
    floor = cost_row(work, again, "one np.sort of the scores", sort, must=2)
    print_table("The same, against sorting alone", COST_COLUMNS, [floor])
    print_versions("scikit-learn", "rapidstats")


if __name__ == "__main__":
    main()
