"""A million text labels in 100 classes: the confusion matrix and each class's figures."""

import numpy as np
import pandas as pd

import prcbook as pb
from benchmarks import data
from benchmarks.harness import SPEED_COLUMNS, agree, print_table, print_versions, speed_row, timed

ROWS, CLASSES = 1_000_000, 100


def with_prcbook(truth, pred):
    ev = pb.evaluate(truth, y_pred=pred)
    table = ev.per_class().to_frame()
    return ev.confusion().counts, table[["precision", "recall", "f1"]].to_numpy().T


def with_scikit_learn(truth, pred):
    from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

    return confusion_matrix(truth, pred), precision_recall_fscore_support(truth, pred)[:3]


def with_pycm(truth, pred):
    from pycm import ConfusionMatrix

    found = ConfusionMatrix(truth, pred)
    figures = [[by[name] for name in found.classes] for by in (found.PPV, found.TPR, found.F1)]
    return found.to_array(), figures


def main() -> None:
    truth, pred = data.text_labels(ROWS, CLASSES)
    forms = {
        "NumPy text arrays": (truth.astype(str), pred.astype(str)),
        "lists": (truth.tolist(), pred.tolist()),
        "pandas columns": (pd.Series(truth), pd.Series(pred)),
    }
    for route in (with_prcbook, with_scikit_learn, with_pycm):
        route(truth[:5000].tolist(), pred[:5000].tolist())  # Imports are not part of the work.
    # Each peer gets the form that it is quickest with, and prcbook is timed on every form.
    scikit = timed(lambda: with_scikit_learn(*forms["NumPy text arrays"]))
    pycm = timed(lambda: with_pycm(*forms["lists"]))
    rows = []
    for form, given in forms.items():
        ours = timed(lambda given=given: with_prcbook(*given))
        for peer in (scikit, pycm):
            agree("the matrix", ours.result[0], peer.result[0])
            agree("the per-class figures", ours.result[1], np.array(peer.result[1]))
        work = f"matrix and per-class table, from {form}"
        rows.append(speed_row(work, ours, "scikit-learn", scikit, must=25, goal=50))
        rows.append(speed_row(work, ours, "PyCM", pycm, must=2, goal=4))
    print_table("1 million text labels, 100 classes", SPEED_COLUMNS, rows)
    print_versions("scikit-learn", "pycm", "pandas")


if __name__ == "__main__":
    main()
