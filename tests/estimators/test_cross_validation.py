import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn import model_selection as ms
from sklearn.datasets import make_classification, make_multilabel_classification
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

import prcbook as pb

X, Y = make_classification(120, 5, flip_y=0.2, random_state=0)
MODEL = LogisticRegression()


def test_scores_are_those_of_cross_val_predict():
    ev = pb.from_estimator(MODEL, X, Y, cv=4)
    scores = ms.cross_val_predict(MODEL, X, Y, cv=4, method="predict_proba")[:, 1]
    assert ev.metric("log_loss") == pytest.approx(metrics.log_loss(Y, scores))
    by_fold = [ev.by("fold")[k].metric("accuracy") for k in (1, 2, 3, 4)]
    assert by_fold == pytest.approx(ms.cross_val_score(MODEL, X, Y, cv=4))
    assert not hasattr(MODEL, "coef_")


def test_repeated_splits_add_no_certainty():
    repeats = ms.RepeatedStratifiedKFold(n_splits=3, n_repeats=5, random_state=0)
    frame = pd.DataFrame(X, index=np.arange(120)[::-1]).add_prefix("x")
    truth = pd.Series(Y, frame.index)
    once, often = (pb.from_estimator(MODEL, frame, truth, cv=cv) for cv in (3, repeats))
    assert np.ptp(often.interval("accuracy")) > 0.8 * np.ptp(once.interval("accuracy"))


@pytest.mark.parametrize("named", [True, False])
def test_folds_keep_groups_whole(named):
    rows = np.tile(np.arange(120), 3)
    frame, truth = pd.DataFrame({"x": X[rows, 0]}), np.random.default_rng(0).integers(2, size=120)
    groups = {"groups": rows} if named else {}
    frame = frame if named else frame.assign(patient_id=rows)
    memoriser = KNeighborsClassifier(1)
    assert pb.from_estimator(memoriser, frame, truth[rows], cv=3, **groups).metric("accuracy") < 0.7
    leaky = pb.from_estimator(memoriser, frame, truth[rows], cv=ms.KFold(3), **groups)
    assert leaky.metric("accuracy") == 1
    assert "do not hold for new groups" in " ".join(repr(leaky).split())


def test_a_class_that_one_fold_never_saw_scores_zero_there():
    truth = np.where(np.arange(120) < 2, "a", np.where(Y, "b", "c"))
    ev = pb.from_estimator(MODEL, X, truth, cv=ms.KFold(3), labels=["c", "b", "a"])
    with pytest.warns(RuntimeWarning):
        scores = ms.cross_val_predict(MODEL, X, truth, cv=ms.KFold(3), method="predict_proba")
    assert ev.metric("roc_auc", label="b") == pytest.approx(
        metrics.roc_auc_score(truth == "b", scores[:, 1])
    )
    with pytest.raises(pb.InputError, match="trains on no item of 'a'"):
        pb.from_estimator(SVC(), X, truth, cv=ms.KFold(3))


def test_multilabel_kernels_weights_and_time_series():
    items, tags = make_multilabel_classification(60, n_classes=3, random_state=0)
    given = ms.cross_val_predict(KNeighborsClassifier(), items, tags, cv=3)
    ev = pb.from_estimator(KNeighborsClassifier(), items, tags, cv=3)
    assert ev.metric("f1_micro") == pytest.approx(metrics.f1_score(tags, given, average="micro"))
    kernel, weights = SVC(kernel="precomputed"), np.arange(120) % 3 + 1
    given = ms.cross_val_predict(kernel, X @ X.T, Y, cv=3)
    ev = pb.from_estimator(kernel, X @ X.T, Y, cv=3, sample_weight=weights)
    assert ev.metric("f1") == pytest.approx(metrics.f1_score(Y, given, sample_weight=weights))
    assert pb.from_estimator(MODEL, X, Y, cv=ms.TimeSeriesSplit(3)).confusion().counts.sum() == 90


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cv": 1}, "`cv=` cannot split"),
        ({"cv": "five"}, "`cv=` cannot split"),
        ({"cv": ms.GroupKFold(3)}, "groups"),
        ({"cv": 5, "groups": np.arange(120) % 3}, "there are 3 groups"),
        ({"cv": 3, "groups": [1, 2]}, "groups"),
        ({"cv": [(np.arange(120), np.arange(9))]}, "no row that it trains on"),
    ],
)
def test_bad_folds_are_refused(options, message):
    with pytest.raises(pb.InputError, match=message):
        pb.from_estimator(MODEL, X, Y, **options)
