"""Inputs on which other tools have given wrong numbers."""

import math
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

import prcbook as pb


def test_tied_scores():
    for truth in set(permutations([1, 0, 0, 0, 0])):
        assert pb.evaluate(truth, [0.3] * 5).metric("average_precision") == approx(0.2)


def test_one_class_in_the_truth():
    ev = pb.evaluate([1, 1, 1], [0.2, 0.6, 0.9])
    assert math.isnan(ev.metric("roc_auc"))
    assert "one class only" in ev.metrics().to_frame().loc["roc_auc", "reason"]
    assert "one class only" in ev._repr_html_()
    assert pb.evaluate([1, 1], [0.9, 0.5]).metric("log_loss") == approx(0.399254, abs=1e-6)


def test_the_matrix_does_not_shrink():
    assert pb.evaluate([0, 0, 0], y_pred=[0, 0, 0]).confusion().counts.tolist() == [[3, 0], [0, 0]]


def test_rows_are_true_classes():
    matrix = pb.evaluate(list("aaab"), y_pred=list("abbb")).confusion()
    assert matrix.counts.tolist() == [[1, 2], [0, 1]]
    assert matrix.to_frame().loc["a", "b"] == 2


def test_the_positive_class_is_never_picked_by_alphabet():
    given = (["fraud", "ok", "fraud", "ok"], [0.9, 0.6, 0.4, 0.1])
    with pytest.raises(pb.InputError, match="pos_label"):
        pb.evaluate(*given)
    assert pb.evaluate(*given, pos_label="fraud").metric("roc_auc") == 0.75


def test_without_a_positive_class_both_are_shown_and_one_is_asked_for():
    ev = pb.evaluate(["ham", "spam"], [[0.8, 0.2], [0.4, 0.6]])
    assert ev.pos_label is None
    assert {"precision[ham]", "precision[spam]"} <= set(ev.metrics())
    for needs_one in (
        lambda: ev.metric("precision"),
        ev.pr_curve,
        lambda: ev.at(pb.Threshold(0.5)),
    ):
        with pytest.raises(pb.InputError, match="pos_label"):
            needs_one()


def test_column_order():
    scores = pd.DataFrame([[0.8, 0.2], [0.4, 0.6]], columns=["low", "high"])
    assert pb.evaluate(["low", "high"], scores).metric("log_loss") == approx(0.366985, abs=1e-6)


def test_a_real_zero():
    assert pb.evaluate([1, 1, 0, 0], y_pred=[0, 0, 1, 0]).metric("f1") == 0


def test_absent_class():
    ev = pb.evaluate(list("aabb"), y_pred=list("abbb"), labels=list("abc"))
    assert ev.metric("f1", average="macro") == approx(11 / 15)
    assert any("leave out “c”" in note for note in ev.notes)


def test_class_never_predicted():
    ev = pb.evaluate(list("aab"), y_pred=list("aaa"))
    assert math.isnan(ev.metric("precision", label="b"))
    assert ev.metric("recall", label="b") == ev.metric("f1", label="b") == 0
    assert ev.metric("precision", average="macro") == approx(1 / 3)
    assert "counts “b” as 0" in repr(ev.metrics())


def test_weights():
    given = ([0, 1, 0, 1], [0.95, 0.8, 0.6, 0.3])
    assert pb.evaluate(*given, sample_weight=[0, 1, 1, 1]).metric("ap") == approx(5 / 6)
    with pytest.raises(pb.InputError, match="negative"):
        pb.evaluate(*given, sample_weight=[1, -1, 1, 1])


def test_float32_sums():
    weights = np.array([16777216, 1, 1], np.float32)
    ev = pb.evaluate([1, 1, 1], y_pred=[1, 1, 1], sample_weight=weights)
    assert ev.confusion().counts[1, 1] == 16777218


def test_large_logits():
    ev = pb.evaluate([0, 0, 1, 1], [40, 41, 42, 43])
    assert ev.metric("roc_auc") == 1
    assert math.isnan(ev.metric("log_loss"))
    with pytest.raises(pb.InputError, match="not probabilities"):
        ev.metric("accuracy")
    assert ev.at(pb.Threshold(42)).metric("accuracy") == 1


def test_missing_score():
    with pytest.raises(pb.InputError, match="row 1"):
        pb.evaluate([0, 1, 1], [0.2, math.nan, 0.7])


def test_curve_columns_have_one_length():
    curve = pb.evaluate([0, 1, 1], [0.2, 0.5, 0.7]).pr_curve().to_frame()
    rows = curve[["threshold", "precision", "recall"]].to_numpy().tolist()
    assert rows == [[0.7, 1, 0.5], [0.5, 1, 1], [0.2, 2 / 3, 1]]


def test_top_1_is_accuracy_on_a_tie():
    ev = pb.evaluate([0], [[0.4, 0.4, 0.2]], labels=[0, 1, 2])
    assert ev.metric("top_k_accuracy", k=1) == ev.metric("accuracy") == 1


def test_confidence_is_not_the_positive_score():
    ev = pb.evaluate([1, 0, 1, 0], y_pred=[1, 0, 1, 0], top_score=[0.7, 0.95, 0.6, 0.8])
    assert ev.metric("roc_auc") == 1


def test_top_score_alone_gives_a_coverage_curve_but_no_pr_curve():
    ev = pb.evaluate(list("abca"), y_pred=list("abcb"), top_score=[0.9, 0.8, 0.5, 0.6])
    assert ev.coverage_curve().to_frame()["precision"].tolist() == [1, 1, 2 / 3, 3 / 4]
    assert ev.at(pb.MinScore(0.8)).coverage == 0.5
    with pytest.raises(pb.InputError, match="top score only"):
        ev.pr_curve("a")


def test_hard_labels_as_scores():
    assert "two values" in " ".join(pb.evaluate([1, 0, 1, 0], [1.0, 0.0, 0.0, 0.0]).notes)


def test_text_is_not_a_score_and_not_a_number():
    with pytest.raises(pb.InputError, match="y_pred="):
        pb.evaluate(["a", "b"], ["a", "b"])
    with pytest.raises(pb.InputError, match=r"str.*int"):
        pb.evaluate([0, 1, 1], y_pred=["0", "1", "0"])


def test_thresholds_are_exact_in_the_scores_own_type():
    ev = pb.evaluate([1, 0], np.array([0.7, 0.2], np.float32))
    assert ev.at(pb.Threshold(0.7)).metric("recall") == 1
    ev = pb.evaluate([1, 1, 1], [0.8, np.nextafter(0.8, 0), 0.81])
    assert ev.at(pb.Threshold(0.8)).metric("recall") == 2 / 3


def test_abstention_does_not_flatter_an_average():
    point = pb.read(pb.datasets.toy_multiclass()).at(pb.MinScore(0.7))
    assert point.metric("precision", average="macro") == approx(2 / 3)
    assert any("“2” was never answered" in note for note in point.notes)


def test_many_classes_need_a_label_or_an_average():
    with pytest.raises(pb.InputError, match=r"label=.*average="):
        pb.read(pb.datasets.toy_multiclass()).metric("precision")
