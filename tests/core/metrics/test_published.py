"""Figures that others have published for real predictions."""

import pytest

import prcbook as pb


def figures(judged, expected, places):
    assert dict(judged.metrics(*expected)) == pytest.approx(expected, abs=0.51 * 10**-places)


def test_yardstick_two_class(shared_data):
    ev = pb.read(shared_data / "yardstick_two_class.csv", pos_label="Class1")
    figures(ev, {"accuracy": 0.838, "kappa": 0.675, "roc_auc": 0.939}, 3)
    exact = {"average_precision": 0.94655702, "brier": 0.10561859, "log_loss": 0.32830965}
    figures(ev, {**exact, "mcc": 0.67684756}, 8)


def test_yardstick_hpc_cv(shared_data):
    ev = pb.read(shared_data / "yardstick_hpc_cv.csv")
    figures(ev, {"precision_macro": 0.631, "precision_micro": 0.709}, 3)
    figures(ev, {"average_precision_macro": 0.623566079, "log_loss": 0.80213675}, 8)


def test_liver_scans(shared_data):
    path = shared_data / "yardstick_pathology.csv"
    ev = pb.read(path, truth="pathology", pred="scan", pos_label="abnorm")
    figures(ev, {"recall": 231 / 258, "specificity": 54 / 86, "npv": 2 / 3}, 12)
    figures(ev, {"precision": 0.87832}, 4)


def test_equivocal_zone(shared_data):
    ev = pb.read(shared_data / "probably_segment_logistic.csv", pos_label="good")
    point = ev.at(pb.Band(0.45, 0.55))
    given = point.confusion().to_frame().sum().to_dict()
    assert given == {"good": 340, "poor": 625, "unable to classify": 45}
    figures(point, {"coverage": 0.955, "precision": 0.694}, 3)
    figures(ev, {"precision": 0.680}, 3)


def test_ecg(shared_data):
    table = pb.read(shared_data / "ecg_multilabel.csv").per_class("f1").to_frame()
    assert table["f1"].round(3).tolist() == [0.897, 0.944, 1.0, 0.882, 0.870, 0.960]


def test_probabilities_a_little_over_one_or_exactly_zero(shared_data):
    assert 0 < pb.read(shared_data / "cleanlab_imdb.npz").metric("log_loss") < 1
    assert 0 < pb.read(shared_data / "cleanlab_20news.npz").metric("log_loss") < 1
