"""An evaluation or operating point of every shape that displays and reports must cope with."""

import warnings

import numpy as np
import pandas as pd

import prcbook as pb
from tests.support import HOSTILE_NAMES


def many_classes(classes, rows, labels=None, **options):
    random = np.random.default_rng(classes)
    truth = np.r_[np.arange(classes), random.integers(0, classes, rows - classes)]
    scores = np.exp(random.normal(size=(rows, classes)).astype(np.float32))
    scores[np.arange(rows), truth] *= 30
    labels = labels or [f"class {k}" for k in range(classes)]
    scores /= scores.sum(axis=1, keepdims=True)
    return pb.evaluate(np.array(labels)[truth], scores, labels=labels, **options)


def binary(rows=300, **options):
    random = np.random.default_rng(0)
    truth = random.random(rows) < 0.3
    scores = 1 / (1 + np.exp(-random.normal(2.0 * truth - 1.2, 1.2)))
    return pb.evaluate(truth * 1, scores, **options)


def hostile():
    rows = 40 * len(HOSTILE_NAMES)
    data = pd.DataFrame({HOSTILE_NAMES[1]: np.resize(HOSTILE_NAMES, rows)})
    return many_classes(len(HOSTILE_NAMES), rows, HOSTILE_NAMES, data=data)


def multilabel():
    return pb.read(pb.datasets.photo_tags().head(300))


def out_of_reach():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pb.TargetWarning)
        return pb.evaluate([0, 1, 0], [0.9, 0.5, 0.1]).choose_threshold(precision=0.9)


def per_class(ev, precision):
    with warnings.catch_warnings(action="ignore", category=pb.TargetWarning):
        return ev.choose_min_score(precision=precision, per_class=True)


def on_an_engine():
    import duckdb

    return pb.read(duckdb.from_df(pb.datasets.payments(2000)))


SUBJECTS = {
    "binary": binary,
    "toy band": lambda: pb.read(pb.datasets.toy_binary()).at(pb.Band(0.2, 0.7, True)),
    "toy by class": lambda: per_class(pb.read(pb.datasets.toy_multiclass()), 0.95),
    "weights": lambda: binary(sample_weight=np.linspace(0, 2, 300)).choose_threshold(recall=0.8),
    "counts": lambda: binary(counts=np.arange(300) % 5).at(pb.MinScore(0.7)),
    "costs": lambda: binary().choose_band(costs=pb.Costs(fp=5, fn=20, review=1)),
    "out of reach": out_of_reach,
    "one item": lambda: pb.evaluate([1], [0.7]),
    "no positives": lambda: pb.evaluate([0] * 20, np.linspace(0, 0.4, 20)),
    "one score": lambda: pb.evaluate([0, 1] * 10, [0.5] * 20),
    "logit": lambda: pb.evaluate([0, 1, 1, 0] * 5, np.linspace(-40, 90, 20)),
    "other class's score": lambda: pb.evaluate(
        list("abba"), pd.DataFrame({"a": [0.9, 0.2, 0.6, 0.7]}), pos_label="b"
    ),
    "no positive class": lambda: many_classes(2, 100),
    "labels only": lambda: pb.evaluate(list("aabbc"), y_pred=list("abbba"), labels=list("abcd")),
    "binary labels only": lambda: pb.evaluate([0, 1, 1], y_pred=[0, 1, 0]),
    "top score": lambda: pb.evaluate(list("abca"), y_pred=list("abcb"), top_score=[9, 8, 5, 6]),
    "twelve classes": lambda: per_class(many_classes(12, 400), 0.9),
    "one against the rest": lambda: pb.read(pb.datasets.toy_multiclass()).one_vs_rest(2),
    "rollup": lambda: many_classes(4, 200, ["a/1", "a/2", "b/1", "b/2"]).rollup("/"),
    "multilabel": multilabel,
    "multilabel band": lambda: multilabel().choose_band(precision=0.9, npv=0.9),
    "multilabel sets": lambda: pb.evaluate([["a"], [], ["a", "b"]], y_pred=[["a"], ["b"], []]),
    "engine": on_an_engine,
}
