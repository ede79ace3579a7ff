"""Tables of every layout, and the check that an engine and memory agree on one."""

import numpy as np
import pandas as pd
import pytest

import prcbook as pb
from prcbook._utils.errors import MissingInputError

CLASSES = ["ant", "bee", "cat", "dog"]


def read(source, **options):
    return pb.read(source, **options)._predictions


def binary(rows=400, digits=2, dtype=np.float64, seed=0):
    random = np.random.default_rng(seed)
    truth = (random.random(rows) < 0.35).astype(int)
    score = 1 / (1 + np.exp(-2 * (random.normal(size=rows) + 2 * truth - 1)))
    frame = pd.DataFrame({"truth": truth, "score": score.round(digits).astype(dtype)})
    return frame.assign(**extras(rows, random))


def multiclass(rows=400, digits=2, dtype=np.float64, classes=CLASSES):
    random = np.random.default_rng(1)
    truth = random.integers(len(classes), size=rows)
    raw = np.exp(random.normal(size=(rows, len(classes))) + 2 * np.eye(len(classes))[truth])
    scores = (raw / raw.sum(axis=1, keepdims=True)).round(digits).astype(dtype)
    frame = pd.DataFrame(scores, columns=[f"score_{name}" for name in classes])
    return frame.assign(truth=np.array(classes)[truth], **extras(rows, random))


def extras(rows, random):
    return {
        "region": random.choice(np.array(["north", "south", " south", None]), rows),
        "shop": random.integers(3, size=rows),
        "price": random.lognormal(size=rows),
        "w": random.random(rows) * (random.random(rows) > 0.1),
        "times": random.integers(4, size=rows),
    }


def with_top(frame):
    scores = frame.filter(like="score_")
    best = scores.idxmax(axis=1).str.removeprefix("score_")
    return frame.drop(columns=scores.columns).assign(pred=best, confidence=scores.max(axis=1))


def layouts():
    """Name: the table and the options that read it."""
    two, four = binary(), multiclass()
    pair = multiclass(classes=["ham", "spam"])
    logits = two.assign(score=(two.score * 40 - 13).round())
    return {
        "binary": (two, {}),
        "float32": (binary(dtype=np.float32), {}),
        "other class positive": (two.rename(columns={"score": "score_1"}), {"pos_label": 0}),
        "booleans": (two.assign(truth=two.truth == 1), {}),
        "float labels": (two.assign(truth=two.truth * 1.0), {}),
        "one class": (two.assign(truth=1), {}),
        "hard scores": (two.assign(score=two.score.round()), {}),
        "overshoot": (two.assign(score=two.score * 1.0001 - 5e-5), {}),
        "amounts": (two.assign(score=two.score * 1e6), {}),
        "logits": (logits, {}),
        "own threshold": (two.assign(pred=(two.score > 0.3) * 1), {}),
        "weights": (two, {"sample_weight": "w"}),
        "counts": (two, {"counts": "times"}),
        "two columns": (pair, {}),
        "two columns, one positive": (pair, {"pos_label": "spam"}),
        "two classes, top score": (
            with_top(multiclass(dtype=np.float32, classes=["no", "yes"])),
            {},
        ),
        "multiclass": (four, {}),
        "multiclass float32": (multiclass(dtype=np.float32), {"labels": CLASSES[::-1]}),
        "multiclass weighted": (four, {"sample_weight": "w", "counts": "times"}),
        "multiclass margins": (four.assign(score_ant=four.score_ant * 3 - 1), {}),
        "multiclass overshoot": (four.assign(score_ant=four.score_ant - 5e-5), {}),
        "absent class": (four[four.truth != "bee"], {}),
        "twenty classes": (multiclass(digits=4, classes=[f"k{k:02}" for k in range(20)]), {}),
        "top score": (with_top(four), {}),
        "labels only": (with_top(four).drop(columns="confidence"), {}),
        "categories": (four.astype({"truth": "category"}), {}),
    }


def policies(labels):
    return [
        None,
        pb.Threshold(0.7),
        pb.Threshold(0.305),
        pb.Band(0.2, 0.7),
        pb.Band(0.6, 0.8, include_lower=True),
        pb.Band(0.3, 0.3, include_lower=True),
        pb.Band(-np.inf, np.inf),
        pb.MinScore(0.7),
        pb.MinScore({label: None if k == 1 else 0.6 + k / 10 for k, label in enumerate(labels)}),
        pb.Abstain(),
    ]


def outcome(ask, predictions):
    try:
        return ask(predictions)
    except pb.InputError as error:
        return type(error), str(error)


def assert_same(ask, ours, theirs, note=""):
    """Both give the same arrays, or both refuse in the same words."""
    found, expected = outcome(ask, ours), outcome(ask, theirs)
    if isinstance(expected, tuple) and expected[0] in (pb.InputError, MissingInputError):
        assert found == expected, note
        return
    assert not isinstance(found[0], type), (note, found)
    for mine, other in zip(found, expected, strict=True):
        assert np.asarray(mine).dtype == np.asarray(other).dtype, note
        np.testing.assert_allclose(mine, other, rtol=1e-11, atol=1e-11, err_msg=str(note))


def columns(*tallies):
    return [x for one in tallies for x in (one.thresholds, *one.above(one.thresholds), one.exact)]


def assert_agree(ours, theirs, tried=None):
    """Everything that the rest of prcbook asks of predictions."""
    assert not ours.has_rows
    for name in ("labels", "pos", "n", "notes", "is_probability", "has_decisions", "fingerprint"):
        assert getattr(ours, name) == getattr(theirs, name), name
    classes = range(len(theirs.labels))
    assert_same(lambda p: [p.support, p.squared.support], ours, theirs)
    assert_same(lambda p: columns(*map(p.class_tally, classes)), ours, theirs, "class tallies")
    assert_same(lambda p: columns(p.pooled_tally.drop_intermediate()), ours, theirs, "pooled")
    assert_same(lambda p: columns(p.top_tally, *p.top_tallies), ours, theirs, "top tallies")
    for policy in tried or policies(theirs.labels):

        def matrix(predictions, policy=policy):
            found = predictions.confusion(policy)
            return [found.table, found.withheld]

        assert_same(matrix, ours, theirs, policy)
    if theirs.has_scores:
        assert ours.why_not_probabilities == theirs.why_not_probabilities
        names = ["top_k_accuracy"] + ["log_loss", "brier"] * theirs.is_probability
        for name in names:
            assert ours.mean_loss(name) == pytest.approx(theirs.mean_loss(name), rel=1e-11), name
