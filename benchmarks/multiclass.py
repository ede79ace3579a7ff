"""200,000 items with scores for 100 classes: the macro average of one-against-the-rest AUCs."""

import prcbook as pb
from benchmarks import data
from benchmarks.harness import SPEED_COLUMNS, agree, print_table, print_versions, speed_row, timed

ROWS, CLASSES = 200_000, 100


def macro_auc(ev):
    return ev.metric("roc_auc", average="macro")


def with_prcbook(truth, scores):
    return macro_auc(pb.evaluate(truth, scores))


def main() -> None:
    from sklearn.metrics import roc_auc_score

    truth, scores = data.multiclass(ROWS, CLASSES)
    ours = timed(lambda: with_prcbook(truth, scores))
    scikit = timed(lambda: roc_auc_score(truth, scores, multi_class="ovr"))
    agree("the macro AUC", ours.result, scikit.result)
    row = speed_row("macro one-against-the-rest AUC", ours, "scikit-learn", scikit, must=6, goal=15)
    print_table("200,000 × 100 scores", SPEED_COLUMNS, [row])
    print_versions("scikit-learn")


if __name__ == "__main__":
    main()
